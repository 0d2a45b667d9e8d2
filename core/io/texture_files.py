"""Files to labelled pictures: an image a class, or a subfolder a class."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

import numpy as np

from raolab.core.arrays import Indices
from raolab.core.errors import InputError
from raolab.core.imaging.scaled_picture import Picture, SharedScale
from raolab.core.imaging.tiles import TileSet, cut_tiles
from raolab.core.io.decoders.base import UnreadableError
from raolab.core.io.images import read_header, read_image
from raolab.core.io.texture_classes import Catalogue, File
from raolab.core.prose import listed
from raolab.core.steps import Steps

MAX_CLASSES = 200
MAX_FILES = 20_000
MAX_TOTAL_PIXELS = 400_000_000
MAX_TOTAL_BYTES = 1_600_000_000

_HIDDEN = "hidden"
_BLANK = "transparent all over or without data"


@dataclass(frozen=True, eq=False)
class Textures:
    classes: tuple[str, ...]
    pictures: tuple[Picture, ...]
    #: Each picture's place in `classes`.
    labels: Indices
    #: A sentence for each reason why files were left out.
    skipped: tuple[str, ...]
    #: A sentence on the pictures that later batches replaced, if any did.
    replaced: tuple[str, ...]
    #: Whether each folder of pictures that came alone is one class, or a class a picture.
    folders: Mapping[str, bool]

    def tiles(self, size: int | None = None) -> TileSet:
        """On one scale, without those that hold a gap. A refusal names what was skipped."""
        pixels = list(map(SharedScale.of(self.pictures).levels, self.pictures))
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
    return read_batches([files], {})


def read_batches(
    batches: Sequence[Sequence[File]], one_class: Mapping[str, bool]
) -> Steps[Textures]:
    """Files that came at different times. `one_class` overrules `Textures.folders`."""
    skipped: dict[str, list[str]] = defaultdict(list)
    sizes: dict[File, tuple[int, int]] = {}
    catalogue = Catalogue(one_class)
    for files in batches:
        _check_count(files)
        found = yield from _survey(sorted(files), skipped)
        catalogue.add([file for file, _ in found])
        sizes |= dict(found)
    entries = catalogue.entries
    _check_count(entries)
    wanted = {entry.label for entry in entries}
    pixels, nbytes = (sum(sizes[entry.versions[-1]][k] for entry in entries) for k in (0, 1))
    if len(wanted) > MAX_CLASSES:
        raise InputError(
            f"These pictures make {len(wanted):,} classes, and the limit is {MAX_CLASSES}. "
            "Put the pictures of each class in a subfolder, or take fewer."
        )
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
    pictures, kept, newer = [], [], []
    for done, entry in enumerate(entries, 1):
        # A damaged file replaces nothing.
        for age, (name, path) in reversed(list(enumerate(entry.versions))):
            try:
                picture = read_image(path, entry.versions[0][0])
            except UnreadableError as error:
                skipped[error.reason].append(name)
                continue
            if picture.alpha is not None and not picture.alpha.any():
                skipped[_BLANK].append(name)
                continue
            pictures.append(picture)
            kept.append(entry.label)
            newer += [pictures[-1].name] * (age > 0)
            break
        yield done / len(entries)
    sentences = tuple(_sentence(reason, names) for reason, names in skipped.items())
    if not pictures:
        raise InputError(" ".join(("No picture was found.", *sentences)))
    classes, labels = np.unique(kept, return_inverse=True)
    replaced = (f"Replaced by a later file: {listed(newer, 4)}.",) if newer else ()
    return Textures(
        tuple(classes.tolist()), tuple(pictures), labels, sentences, replaced, catalogue.folders
    )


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


def _survey(
    files: Sequence[File], skipped: dict[str, list[str]]
) -> Steps[list[tuple[File, tuple[int, int]]]]:
    """The files whose headers are those of pictures, each with its pixels and unpacked bytes."""
    found = []
    for name, path in files:
        yield 0.0
        if _is_hidden(name):
            skipped[_HIDDEN].append(name)
            continue
        try:
            header = read_header(path, name)
        except UnreadableError as error:
            skipped[error.reason].append(name)
        else:
            found.append(((name, path), (header.pixels, header.nbytes)))
    return found


def _sentence(reason: str, names: Sequence[str]) -> str:
    files = "1 file that is" if len(names) == 1 else f"{len(names):,} files that are"
    return f"Skipped {files} {reason}: {listed(names, 4)}."
