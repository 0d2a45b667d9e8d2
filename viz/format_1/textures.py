"""The classes that the first release made of the files that were dropped on its Textures page.

It stored the drops as they came, and worked the classes out from their names each time. A later
file could replace an earlier one of the same name.
"""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeAlias

from raolab.core.io.texture_files import (
    Skipped,
    class_names,
    find_pictures,
    read_texture,
    stem,
    unused_name,
)
from raolab.core.steps import finish
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.page import MissingFile

File: TypeAlias = Source | MissingFile
_Parts: TypeAlias = tuple[str, ...]


@dataclass(eq=False)
class _Entry:
    label: str
    #: A file, then those that came to replace it.
    versions: list[File]


def sort_drops(
    drops: Sequence[Sequence[File]], one_class: Mapping[str, bool]
) -> tuple[list[tuple[str, File]], list[tuple[str, File]]]:
    """The pictures that were in use and those that had been replaced, each after its class."""
    catalogue = _Catalogue(one_class)
    for drop in drops:
        catalogue.add(sorted(filter(_is_picture, drop), key=lambda file: file.name))
    used, replaced = [], []
    for entry in catalogue.entries:
        whole = [(entry.label, file) for file in entry.versions if _is_whole(file)]
        used += whole[-1:]
        replaced += whole[:-1]
    return used, replaced


def _is_picture(file: File) -> bool:
    if isinstance(file, MissingFile):
        return True
    return bool(finish(find_pictures([(file.name, file.path)], Skipped())))


def _is_whole(file: File) -> bool:
    with Skipped().noting(file.name):
        return isinstance(file, MissingFile) or bool(read_texture((file.name, file.path)))
    return False


def _same(a: File, b: File) -> bool:
    if isinstance(a, Source) and isinstance(b, Source):
        return filecmp.cmp(a.path, b.path, shallow=False)
    return a.size == b.size


class _Catalogue:
    def __init__(self, one_class: Mapping[str, bool]) -> None:
        self.entries: list[_Entry] = []
        #: Whether each folder of pictures that came alone is one class, or a class a picture.
        self._folders = dict(one_class)
        #: Whether each class is named after a folder.
        self._classes: dict[str, bool] = {}

    def add(self, files: Sequence[File]) -> None:
        replaced = self._replaced(files)
        for at, entry in replaced.items():
            entry.versions.append(files[at])
        if len(replaced) == len(files):
            return
        classes = self._named([file.name for file in files])
        for at, (file, (label, is_folder)) in enumerate(zip(files, classes, strict=True)):
            if at not in replaced:
                own = label if is_folder else self._unused(label, stem(file.name))
                self._classes.setdefault(own, is_folder)
                self.entries.append(_Entry(own, [file]))

    def _named(self, names: Sequence[str]) -> list[tuple[str, bool]]:
        folder, *others = {PurePosixPath(name).parent for name in names}
        if folder.name and not others:
            likely = folder.name in self._classes or (
                2 * sum(self._classes.values()) > len(self._classes)
            )
            if self._folders.setdefault(str(folder), likely):
                return [(folder.name, True)] * len(names)
        return class_names(names)

    def _unused(self, label: str, path: str) -> str:
        if label in self._classes and path not in self._classes:
            return path
        return unused_name(label, self._classes)

    def _replaced(self, files: Sequence[File]) -> dict[int, _Entry]:
        """The same file comes under a longer or shorter name, by what was picked to bring it."""
        named: dict[_Parts, set[_Entry]] = defaultdict(set)
        ending: dict[_Parts, set[_Entry]] = defaultdict(set)
        for entry in self.entries:
            first = PurePosixPath(entry.versions[0].name).parts
            named[first].add(entry)
            for start in range(len(first)):
                ending[first[start:]].add(entry)
        paths = [PurePosixPath(file.name).parts for file in files]
        # A folder is where earlier files came from only if it holds one of them, byte for byte.
        homes = {
            path[:start]
            for path, file in zip(paths, files, strict=True)
            for start in range(1, len(path))
            for entry in named.get(path[start:], ())
            if _same(file, entry.versions[-1])
        }
        replaced = {}
        for at, path in enumerate(paths):
            within = (named.get(path[n:]) for n in range(1, len(path)) if path[:n] in homes)
            matches = named.get(path) or ending.get(path) or next(filter(None, within), set())
            if len(matches) == 1:
                (replaced[at],) = matches
        claims = Counter(replaced.values())
        return {at: entry for at, entry in replaced.items() if claims[entry] == 1}
