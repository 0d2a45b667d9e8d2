"""The pictures that the classes are learnt from."""

from dataclasses import dataclass, field
from typing import Self

from raolab.core.imaging.pictures import Progress
from raolab.core.io.images import read_image
from raolab.core.io.texture_files import read_textures
from raolab.viz.figure.files import Source
from raolab.viz.images.parts import SAMPLE_TEXTURES
from raolab.viz.images.shown import Shown


@dataclass(frozen=True)
class Collection:
    samples: tuple[str, ...] = tuple(SAMPLE_TEXTURES)
    own: tuple[Source, ...] = ()

    def adding(self, sources: list[Source]) -> "Collection":
        """Several files of the user's replace the samples; a single one joins them."""
        by_name = {source.name: source for source in (*self.own, *sources)}
        keep_samples = self.own or len(sources) == 1
        return Collection(self.samples if keep_samples else (), tuple(by_name.values()))


@dataclass(eq=False)
class Library:
    collection: Collection
    classes: list[str] = field(default_factory=list)
    pictures: list[Shown] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    skipped: tuple[str, ...] = ()

    @classmethod
    def read(cls, collection: Collection, progress: Progress) -> Self:
        library = cls(collection)
        if collection.own:
            own = read_textures([(each.name, each.path) for each in collection.own], progress)
            library = cls(collection, list(own.classes), [], list(own.labels), own.skipped)
            for picture in own.pictures:
                library.pictures.append(Shown(picture))
                progress(1)
        for name in collection.samples:
            library.labels.append(len(library.classes))
            library.classes.append(f"{name} (sample)" if name in library.classes else name)
            library.pictures.append(Shown(read_image(SAMPLE_TEXTURES[name], name)))
        return library
