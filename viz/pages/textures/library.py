"""The pictures that the classes are learnt from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from raolab.core.arrays import Pixels
from raolab.core.io.images import read_image
from raolab.core.io.texture_files import read_textures
from raolab.viz.figure.files import Source
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.images.parts import SAMPLE_TEXTURES


@dataclass(frozen=True)
class Collection:
    samples: tuple[str, ...] = tuple(SAMPLE_TEXTURES)
    own: tuple[Source, ...] = ()

    def adding(self, sources: list[Source]) -> "Collection":
        """Several files of the user's replace the samples; a single one joins them."""
        by_name = {source.name: source for source in (*self.own, *sources)}
        keep_samples = self.own or len(sources) == 1
        return Collection(self.samples if keep_samples else (), tuple(by_name.values()))


@dataclass(frozen=True, eq=False)
class Shown:
    name: str
    rgb: Pixels

    @cached_property
    def bitmap(self) -> Bitmap:
        return Bitmap.photo(self.rgb)


@dataclass(eq=False)
class Library:
    collection: Collection
    classes: list[str] = field(default_factory=list)
    pictures: list[Shown] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    skipped: tuple[str, ...] = ()

    @classmethod
    def read(cls, collection: Collection, progress: Callable[[float], None]) -> "Library":
        library = cls(collection)
        if collection.own:
            own = read_textures([(each.name, each.path) for each in collection.own], progress)
            pictures = [Shown(picture.name, picture.rgb) for picture in own.pictures]
            library = cls(collection, list(own.classes), pictures, list(own.labels), own.skipped)
        for name in collection.samples:
            library.labels.append(len(library.classes))
            library.classes.append(f"{name} (sample)" if name in library.classes else name)
            library.pictures.append(Shown(name, read_image(SAMPLE_TEXTURES[name]).rgb))
        return library

    def patchwork(self, side: int) -> Shown:
        """Squares from up to six classes, side by side."""
        firsts = np.unique(self.labels, return_index=True)[1]
        squares = []
        for first in np.resize(firsts, 6):
            corner = self.pictures[first].rgb[:side, :side]
            lacking = [(0, side - length) for length in corner.shape[:2]]
            squares.append(np.pad(corner, [*lacking, (0, 0)], mode="symmetric"))
        return Shown(
            "Some classes side by side",
            np.vstack([np.hstack(squares[:3]), np.hstack(squares[3:])]),
        )
