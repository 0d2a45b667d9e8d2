"""Files to labelled pictures: an image a class, or a subfolder a class."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, count, islice
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Indices
from raolab.core.errors import InputError
from raolab.core.imaging.levels import Picture, SharedScale
from raolab.core.imaging.tiles import TileSet, cut_tiles
from raolab.core.io.decoders.base import UnreadableError
from raolab.core.io.images import SUFFIXES, read_header, read_image
from raolab.core.prose import listed
from raolab.core.steps import Steps

MAX_CLASSES = 200
MAX_FILES = 20_000
MAX_TOTAL_PIXELS = 400_000_000
MAX_TOTAL_BYTES = 1_600_000_000

#: A relative name with forward slashes, and where the content is.
File: TypeAlias = tuple[str, Path]

# Data sets often come in parts, each with a subfolder a class.
_PARTS = {"train", "training", "test", "testing", "val", "valid", "validation"}
_CAMERA_NAME = re.compile(r"(img|dsc[fn]?|pxl|photo|image|picture|scan)[\d\W_]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Textures:
    classes: tuple[str, ...]
    pictures: tuple[Picture, ...]
    #: Each picture's place in `classes`.
    labels: Indices
    #: A sentence for each reason why files were left out.
    skipped: tuple[str, ...]

    def tiles(self, size: int | None = None) -> TileSet:
        """On one scale, without those that hold a gap. A refusal names what was skipped."""
        pixels = list(map(SharedScale(self.pictures).levels, self.pictures))
        names = [picture.name for picture in self.pictures]
        alphas = [picture.alpha for picture in self.pictures]
        try:
            return cut_tiles(pixels, self.labels, self.classes, size, names, alphas)
        except InputError as error:
            raise InputError(" ".join((str(error), *self.skipped))) from error


def list_files(paths: Sequence[Path]) -> list[File]:
    """Every file in or under `paths`. If there are several, names start with their folder's."""
    files: list[File] = []
    for path in {path.resolve(): path for path in paths}.values():
        if path.is_dir():
            top = PurePosixPath(path.resolve().name if len(paths) > 1 else "")
            files += islice(_walk(path, top), MAX_FILES + 1)
        elif path.exists():
            files.append((path.name, path))
        else:
            raise InputError(f"There is no file or folder {path}.")
        _check_count(files)
    return sorted(files)


def read_textures(files: Sequence[File]) -> Steps[Textures]:
    """Classes come from the names alone."""
    skipped, files = Skipped(), sorted(files)
    files = [files[at] for at in (yield from find_pictures(files, skipped))]
    wanted = [name for name, _ in class_names([name for name, _ in files])]
    check_class_count(set(wanted))
    pictures, kept = [], []
    for done, (file, label) in enumerate(zip(files, wanted, strict=True), 1):
        with skipped.noting(file[0]):
            pictures.append(read_texture(file))
            kept.append(label)
        yield done / len(files)
    if not pictures:
        raise InputError(" ".join(("No picture was found.", *skipped.sentences)))
    classes, labels = np.unique(kept, return_inverse=True)
    return Textures(tuple(classes.tolist()), tuple(pictures), labels, skipped.sentences)


class Skipped:
    """The files that were left out, by the reason."""

    def __init__(self) -> None:
        self._names: dict[str, list[str]] = defaultdict(list)

    @contextmanager
    def noting(self, name: str) -> Iterator[None]:
        """If the file proves unreadable meanwhile, note why and go on."""
        try:
            yield
        except UnreadableError as error:
            self._names[error.reason].append(name)

    @property
    def sentences(self) -> tuple[str, ...]:
        return tuple(_sentence(reason, names) for reason, names in self._names.items())


def find_pictures(files: Sequence[File], skipped: Skipped) -> Steps[list[int]]:
    """The places of the files that are pictures. Too large a set is refused by its headers."""
    _check_count(files)
    found, pixels, nbytes = [], 0, 0
    for at, (name, path) in enumerate(files):
        yield 0.0
        with skipped.noting(name):
            if _is_hidden(name):
                raise UnreadableError(name, "hidden")
            header = read_header(path, name)
            found.append(at)
            pixels, nbytes = pixels + header.pixels, nbytes + header.nbytes
    if pixels > MAX_TOTAL_PIXELS:
        raise InputError(
            f"These pictures have {pixels / 1e6:,.0f} megapixels in all, and the limit is "
            f"{MAX_TOTAL_PIXELS // 10**6}. Take fewer, or save smaller copies."
        )
    if nbytes > MAX_TOTAL_BYTES:
        raise InputError(
            f"These pictures take {nbytes / 1e6:,.0f} MB once unpacked, and the limit is "
            f"{MAX_TOTAL_BYTES // 10**6:,}. Take fewer, or save smaller copies."
        )
    return found


def check_class_count(classes: Sized) -> None:
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"That makes {len(classes):,} classes, and the limit is {MAX_CLASSES}. "
            "Put the pictures of each class in a subfolder, or take fewer."
        )


def read_texture(file: File) -> Picture:
    name, path = file
    picture = read_image(path, name)
    if picture.alpha is not None and not picture.alpha.any():
        raise UnreadableError(name, "transparent all over or without data")
    return picture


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
    raise InputError(f"The folder {error.filename} cannot be read: {error.strerror}.")


def _check_count(files: Sized) -> None:
    if len(files) > MAX_FILES:
        raise InputError(f"There are more than {MAX_FILES:,} files here. Take a smaller folder.")


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def _sentence(reason: str, names: Sequence[str]) -> str:
    files = "1 file that is" if len(names) == 1 else f"{len(names):,} files that are"
    return f"Skipped {files} {reason}: {listed(names, 4)}."


def only_folder(names: Sequence[str]) -> str:
    """The name of the one folder that holds all these files directly, or else ""."""
    folders = {PurePosixPath(name).parent for name in names}
    return folders.pop().name if len(folders) == 1 else ""


def look_like_one_class(names: Sequence[str]) -> bool:
    """Whether a folder's files are only counted off, as 1.png, IMG_0412.jpg or bark/bark-2.png."""
    stems = [stem(PurePosixPath(name).name) for name in names]
    if all(each.isdecimal() for each in stems):
        return max(map(int, stems)) <= 2 * len(stems)
    counted = re.compile(re.escape(only_folder(names)) + r"[\d\W_]*", re.IGNORECASE)
    return all(_CAMERA_NAME.fullmatch(each) or counted.fullmatch(each) for each in stems)


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name itself, or else the first of "name (2)", "name (3)" and so on that is free."""
    options = chain([name], (f"{name} ({n})" for n in count(2)))
    return next(each for each in options if each not in taken)


def class_names(names: Sequence[str]) -> list[tuple[str, bool]]:
    """Each file's class, and whether that is named after a folder."""
    paths = [PurePosixPath(name).parts for name in names]
    while _folders_only_wrap(paths):
        paths = [path[1:] or path for path in paths]
    taken = Counter(stem(path[0]) for path in paths if len(path) == 1)
    taken.update({path[0] for path in paths if len(path) > 1})
    met: Counter[str] = Counter()
    classes = []
    for first, *rest in paths:
        if rest:
            classes.append((first, True))
            continue
        met[first] += 1
        name = stem(first) if taken[stem(first)] == 1 else first
        classes.append((name if met[first] == 1 else f"{name} ({met[first]})", False))
    return classes


def _folders_only_wrap(paths: Sequence[tuple[str, ...]]) -> bool:
    """Whether the outermost folders hold the classes, and are not classes themselves."""
    folders = {path[0] for path in paths if len(path) > 1}
    inner = {path[1] for path in paths if len(path) > 2}
    if len(folders) == 1:
        return len(inner) > 1 or all(len(path) > 1 for path in paths)
    return bool(inner) and {folder.lower() for folder in folders} <= _PARTS


def stem(name: str) -> str:
    # In "Bark.0000", what follows the dot is no suffix.
    return (
        name.removesuffix(PurePosixPath(name).suffix) if name.lower().endswith(SUFFIXES) else name
    )
