"""The picture to be segmented: a mosaic of samples, or the user's own."""

from typing import Self

from raolab.core.arrays import Pixels
from raolab.core.imaging.mosaics import compose
from raolab.core.io.images import Picture, read_image
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES
from raolab.viz.views.common.images.shown import Shown

_SHOWN_PIXELS = 640


class Subject(Shown):
    #: A mosaic's right labels.
    truth: Pixels | None = None

    @classmethod
    def mosaic(cls, textures: tuple[str, ...], layout: str, seed: int) -> Self:
        pictures = [read_image(SAMPLE_TEXTURES[name]).rgb for name in textures]
        rgb, truth = compose(pictures, layout, seed)
        subject = cls(Picture.of("mosaic", rgb))
        subject.truth = truth
        return subject

    @property
    def shown_shape(self) -> tuple[int, int]:
        """The size at which labels are shown. A mosaic's is its own, so its truth fits."""
        height, width = self.rgb.shape[:2]
        scale = _SHOWN_PIXELS / max(height, width) if self.truth is None else 1
        return max(round(height * scale), 1), max(round(width * scale), 1)
