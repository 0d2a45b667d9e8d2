"""Which class each picture belongs to, from the files' names."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from raolab.core.io.images import SUFFIXES

#: A relative name with forward slashes, and where the content is.
File: TypeAlias = tuple[str, Path]
_Parts: TypeAlias = tuple[str, ...]

# Data sets often come in parts, each with a subfolder a class.
_PARTS = {"train", "training", "test", "testing", "val", "valid", "validation"}


@dataclass(eq=False)
class Entry:
    label: str
    #: A file, then those that came to replace it.
    versions: list[File]


class Catalogue:
    """Takes files in batches. No batch changes the class of an earlier file."""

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
