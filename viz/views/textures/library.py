"""The pictures that the classes are learnt from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Self

from raolab.core.imaging.pictures import Progress
from raolab.core.io.images import read_image
from raolab.core.io.texture_files import read_batches
from raolab.viz.runtime.files import Source
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES
from raolab.viz.views.common.images.shown import Shown


@dataclass(frozen=True)
class Collection:
    samples: tuple[str, ...] = tuple(SAMPLE_TEXTURES)
    own: tuple[Source, ...] = ()
    #: Where in `own` each drop after the first starts.
    starts: tuple[int, ...] = ()
    #: The user's word on whether a folder is one class.
    one_class: tuple[tuple[str, bool], ...] = ()

    def adding(self, sources: list[Source]) -> Self:
        """Several files of the user's replace the samples; a single one joins them."""
        if self.own:
            return replace(self, own=(*self.own, *sources), starts=(*self.starts, len(self.own)))
        return replace(self, samples=self.samples if len(sources) == 1 else (), own=tuple(sources))

    @property
    def drops(self) -> list[tuple[Source, ...]]:
        return [self.own[start:end] for start, end in pairwise((0, *self.starts, len(self.own)))]


@dataclass(eq=False)
class Library:
    collection: Collection
    classes: list[str] = field(default_factory=list)
    pictures: list[Shown] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    #: What was skipped or replaced.
    notes: tuple[str, ...] = ()
    #: Whether each folder of pictures that was dropped alone is one class.
    folders: Mapping[str, bool] = field(default_factory=dict)

    @classmethod
    def read(cls, collection: Collection, progress: Progress) -> Self:
        library = cls(collection)
        if collection.own:
            drops = [[(each.name, each.path) for each in drop] for drop in collection.drops]
            own = read_batches(drops, dict(collection.one_class), progress)
            notes = (*own.skipped, *own.replaced)
            library = cls(collection, list(own.classes), [], list(own.labels), notes, own.folders)
            for picture in own.pictures:
                library.pictures.append(Shown(picture))
                progress(1)
        for name in collection.samples:
            library.labels.append(len(library.classes))
            library.classes.append(f"{name} (sample)" if name in library.classes else name)
            library.pictures.append(Shown(read_image(SAMPLE_TEXTURES[name], name)))
        return library
