"""Files to labelled pictures: an image a class, or a subfolder a class."""

import filecmp
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Sized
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
_Parts: TypeAlias = tuple[str, ...]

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
    #: A sentence on the pictures that later batches replaced, if any did.
    replaced: tuple[str, ...]
    #: Whether each folder of pictures that came alone is one class, or a class a picture.
    folders: Mapping[str, bool]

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
        found = []
        for name, path in sorted(files):
            yield 0.0
            try:
                if _is_hidden(name):
                    raise UnreadableError(name, "hidden")
                header = read_header(path, name)
            except UnreadableError as error:
                skipped[error.reason].append(name)
            else:
                found.append((name, path))
                sizes[name, path] = header.pixels, header.nbytes
        catalogue.add(found)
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
                if picture.alpha is not None and not picture.alpha.any():
                    raise UnreadableError(name, "transparent all over or without data")
            except UnreadableError as error:
                skipped[error.reason].append(name)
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


def _sentence(reason: str, names: Sequence[str]) -> str:
    files = "1 file that is" if len(names) == 1 else f"{len(names):,} files that are"
    return f"Skipped {files} {reason}: {listed(names, 4)}."


@dataclass(eq=False)
class Entry:
    label: str
    #: A file, then those that came to replace it.
    versions: list[File]


class Catalogue:
    """Classes from files' names, in batches. No batch changes the class of an earlier file."""

    def __init__(self, one_class: Mapping[str, bool]) -> None:
        self.entries: list[Entry] = []
        #: Whether each folder of pictures that came alone is one class, or a class a picture.
        self.folders: dict[str, bool] = {}
        self._chosen = one_class
        #: Whether each class is named after a folder.
        self._classes: dict[str, bool] = {}

    def add(self, files: Sequence[File]) -> None:
        replaced = self._replaced(files)
        for at, entry in replaced.items():
            entry.versions.append(files[at])
        if len(replaced) == len(files):
            return
        classes = self._named([name for name, _ in files])
        for at, (file, (label, is_folder)) in enumerate(zip(files, classes, strict=True)):
            if at not in replaced:
                own = label if is_folder else self._unused(label, file[0])
                self._classes.setdefault(own, is_folder)
                self.entries.append(Entry(own, [file]))

    def _named(self, names: Sequence[str]) -> list[tuple[str, bool]]:
        folder, *others = {PurePosixPath(name).parent for name in names}
        if folder.name and not others:
            # Names cannot tell a set of textures from one texture's pictures: go by the rest.
            likely = folder.name in self._classes or (
                2 * sum(self._classes.values()) > len(self._classes)
            )
            if self.folders.setdefault(str(folder), self._chosen.get(str(folder), likely)):
                return [(folder.name, True)] * len(names)
        return _class_names(names)

    def _unused(self, label: str, name: str) -> str:
        options = chain([label, _stem(name)], (f"{label} ({n})" for n in count(2)))
        return next(each for each in options if each not in self._classes)

    def _replaced(self, files: Sequence[File]) -> dict[int, Entry]:
        """The same file comes under a longer or shorter name, by what was picked to bring it."""
        named: dict[_Parts, set[Entry]] = defaultdict(set)
        ending: dict[_Parts, set[Entry]] = defaultdict(set)
        for entry in self.entries:
            first = PurePosixPath(entry.versions[0][0]).parts
            named[first].add(entry)
            for start in range(len(first)):
                ending[first[start:]].add(entry)
        paths = [PurePosixPath(name).parts for name, _ in files]
        # A folder is where earlier files came from only if it holds one of them, byte for byte.
        homes = {
            path[:start]
            for path, (_, content) in zip(paths, files, strict=True)
            for start in range(1, len(path))
            for entry in named.get(path[start:], ())
            if filecmp.cmp(content, entry.versions[-1][1], shallow=False)
        }
        replaced = {}
        for at, path in enumerate(paths):
            within = (named.get(path[n:]) for n in range(1, len(path)) if path[:n] in homes)
            matches = named.get(path) or ending.get(path) or next(filter(None, within), set())
            if len(matches) == 1:
                (replaced[at],) = matches
        claims = Counter(replaced.values())
        return {at: entry for at, entry in replaced.items() if claims[entry] == 1}


def _class_names(names: Sequence[str]) -> list[tuple[str, bool]]:
    """Each file's class within one batch, and whether that is a folder."""
    paths = [PurePosixPath(name).parts for name in names]
    while _folders_only_wrap(paths):
        paths = [path[1:] or path for path in paths]
    taken = Counter(_stem(path[0]) for path in paths if len(path) == 1)
    taken.update({path[0] for path in paths if len(path) > 1})
    met: Counter[str] = Counter()
    classes = []
    for first, *rest in paths:
        if rest:
            classes.append((first, True))
            continue
        met[first] += 1
        name = _stem(first) if taken[_stem(first)] == 1 else first
        classes.append((name if met[first] == 1 else f"{name} ({met[first]})", False))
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
    return (
        name.removesuffix(PurePosixPath(name).suffix) if name.lower().endswith(SUFFIXES) else name
    )
