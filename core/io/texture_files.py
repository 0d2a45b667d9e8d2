"""Files to labelled pictures: an image a class, or a subfolder a class."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Indices
from raolab.core.imaging.pictures import Progress
from raolab.core.io.images import (
    FORMAT_NAMES,
    SUFFIXES,
    NotAPictureError,
    Picture,
    TooLargeError,
    count_pixels,
    read_image,
)

MOST_CLASSES = 200
MOST_FILES = 20_000
MOST_TOTAL_PIXELS = 400_000_000

#: A relative name with forward slashes, and where the content is.
File: TypeAlias = tuple[str, Path]

_HIDDEN = "hidden"
_OTHER = f"not {FORMAT_NAMES}"
_DAMAGED = "damaged or unreadable"
# Data sets often come in parts, each with a subfolder a class.
_PARTS = {"train", "training", "test", "testing", "val", "valid", "validation"}


@dataclass(frozen=True, eq=False)
class Textures:
    classes: tuple[str, ...]
    pictures: tuple[Picture, ...]
    #: Each picture's place in `classes`.
    labels: Indices
    #: A sentence for each reason why files were left out.
    skipped: tuple[str, ...]


def list_files(paths: Sequence[Path]) -> list[File]:
    """Every file in or under `paths`. If there are several, names start with their folder's."""
    files: list[File] = []
    for path in {path.resolve(): path for path in paths}.values():
        if path.is_dir():
            top = PurePosixPath(path.resolve().name if len(paths) > 1 else "")
            files += islice(_walk(path, top), MOST_FILES + 1)
        elif path.exists():
            files.append((path.name, path))
        else:
            raise ValueError(f"There is no file or folder {path}.")
        _check_count(files)
    return sorted(files)


def read_textures(files: Sequence[File], progress: Progress | None = None) -> Textures:
    """Classes come from the names alone. `progress` gets the share that has been read."""
    _check_count(files)
    skipped: dict[str, list[str]] = defaultdict(list)
    found, pixels = _survey(sorted(files), skipped, progress)
    wanted = _class_names([name for name, _ in found])
    if len(set(wanted)) > MOST_CLASSES:
        raise ValueError(
            f"These pictures make {len(set(wanted)):,} classes, and the limit is {MOST_CLASSES}. "
            "Put the pictures of each class in a subfolder, or take fewer."
        )
    if pixels > MOST_TOTAL_PIXELS:
        raise ValueError(
            f"These pictures have {pixels / 1e6:,.0f} megapixels in all, and the limit is "
            f"{MOST_TOTAL_PIXELS // 10**6}. Take fewer, or save smaller copies."
        )
    pictures, kept = [], []
    for done, ((name, path), label) in enumerate(zip(found, wanted, strict=True), 1):
        try:
            pictures.append(read_image(path, name))
            kept.append(label)
        except ValueError:
            skipped[_DAMAGED].append(name)
        if progress:
            progress(done / len(found))
    sentences = tuple(_sentence(reason, names) for reason, names in skipped.items())
    if not pictures:
        raise ValueError(" ".join(("No picture was found.", *sentences)))
    classes, labels = np.unique(kept, return_inverse=True)
    return Textures(tuple(classes.tolist()), tuple(pictures), labels, sentences)


def _walk(top: Path, prefix: PurePosixPath) -> Iterator[File]:
    seen = set()
    for place, folders, names in os.walk(top, onerror=_refuse, followlinks=True):
        here = Path(place)
        if here.resolve() in seen:
            folders.clear()
            continue
        seen.add(here.resolve())
        # A hidden folder is listed, to be reported, but not entered.
        for name in [*names, *filter(_is_hidden, folders)]:
            yield str(prefix / here.relative_to(top).as_posix() / name), here / name
        folders[:] = sorted(name for name in folders if not _is_hidden(name))


def _refuse(error: OSError) -> None:
    raise ValueError(f"The folder {error.filename} cannot be read: {error.strerror}.")


def _check_count(files: Sequence[File]) -> None:
    if len(files) > MOST_FILES:
        raise ValueError(f"There are more than {MOST_FILES:,} files here. Take a smaller folder.")


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def _survey(
    files: Sequence[File], skipped: dict[str, list[str]], progress: Progress | None
) -> tuple[list[File], int]:
    """The files whose headers are those of pictures, and their pixels in all."""
    found, pixels = [], 0
    for name, path in files:
        if progress:
            progress(0.0)
        if _is_hidden(name):
            skipped[_HIDDEN].append(name)
            continue
        try:
            pixels += count_pixels(path, name)
            found.append((name, path))
        except TooLargeError:
            raise
        except ValueError as error:
            other = isinstance(error, NotAPictureError) and not name.lower().endswith(SUFFIXES)
            skipped[_OTHER if other else _DAMAGED].append(name)
    return found, pixels


def _class_names(names: Sequence[str]) -> list[str]:
    paths = [PurePosixPath(name).parts for name in names]
    while _folders_only_wrap(paths):
        paths = [path[1:] or path for path in paths]
    taken = Counter(_stem(path[0]) for path in paths if len(path) == 1)
    taken.update({path[0] for path in paths if len(path) > 1})
    met: Counter[str] = Counter()
    classes = []
    for first, *rest in paths:
        if rest:
            classes.append(first)
            continue
        met[first] += 1
        name = _stem(first) if taken[_stem(first)] == 1 else first
        classes.append(name if met[first] == 1 else f"{name} ({met[first]})")
    return classes


def _folders_only_wrap(paths: Sequence[tuple[str, ...]]) -> bool:
    """Whether the outermost folders hold the classes, and are not classes themselves."""
    folders = {path[0] for path in paths if len(path) > 1}
    inner = {path[1] for path in paths if len(path) > 2}
    if len(folders) == 1:
        return len(inner) > 1 or all(len(path) > 1 for path in paths)
    return bool(inner) and {folder.lower() for folder in folders} <= _PARTS


def _stem(name: str) -> str:
    # In "Bark.0000", what follows the dot is no suffix.
    return PurePosixPath(name).stem if name.lower().endswith(SUFFIXES) else name


def _sentence(reason: str, names: Sequence[str]) -> str:
    files = "1 file that is" if len(names) == 1 else f"{len(names):,} files that are"
    more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return f"Skipped {files} {reason}: {', '.join(names[:3])}{more}."
