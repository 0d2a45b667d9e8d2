"""The picture to be segmented: a mosaic of samples, or the user's own."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from raolab.core.arrays import Pixels
from raolab.core.imaging.mosaics import compose
from raolab.core.io.images import Picture, read_image
from raolab.viz.figure.files import Source
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.images.parts import SAMPLE_TEXTURES

_SHOWN_PIXELS = 640


@dataclass(frozen=True, eq=False)
class Subject:
    picture: Picture
    truth: Pixels | None = None

    @property
    def name(self) -> str:
        return self.picture.name

    @property
    def rgb(self) -> Pixels:
        return self.picture.rgb

    @classmethod
    def mosaic(cls, textures: tuple[str, ...], layout: str, seed: int) -> Self:
        if not 2 <= len(textures) <= 8:
            raise ValueError("A mosaic takes two to eight textures.")
        pictures = [read_image(SAMPLE_TEXTURES[name]).rgb for name in textures]
        rgb, truth = compose(pictures, layout, seed)
        return cls(Picture("mosaic", rgb, None), truth)

    @classmethod
    def read(cls, source: Source) -> Self:
        subject = cls(read_image(source.path, source.name))
        _ = subject.bitmap  # slow for a large picture, so not left to the event loop
        return subject

    @cached_property
    def bitmap(self) -> Bitmap:
        return Bitmap.photo(self.rgb)

    @cached_property
    def shown_shape(self) -> tuple[int, int]:
        """The size at which labels are shown. A mosaic's is its own, so its truth fits."""
        height, width = self.rgb.shape[:2]
        scale = _SHOWN_PIXELS / max(height, width) if self.truth is None else 1
        return max(round(height * scale), 1), max(round(width * scale), 1)
