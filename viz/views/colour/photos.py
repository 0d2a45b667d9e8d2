"""The photographs to choose from."""

from functools import cache

from raolab.assets import ROOT
from raolab.core.imaging.transfer.pixels import resized
from raolab.core.io.images import Picture, read_image
from raolab.viz.runtime.files import Source
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.shown import Shown

_CREDITS = {
    "sunset": "Aitzol Berasategi, CC BY 4.0",
    "dandelions": "Clemens Engelhardt, CC0",
    "autumn-hills": "Aitzol Berasategi, CC BY 4.0",
    "brushes": "Trevor “Freespace”, CC BY 4.0",
    "mountain-path": "Aitzol Berasategi, CC BY 4.0",
    "stream": "Aitzol Berasategi, CC BY 4.0",
}
_SMALL_PIXELS = 720 * 405


class Photo(Shown):
    def __init__(self, picture: Picture, source: Source | None = None) -> None:
        picture = picture.as_photograph()
        super().__init__(picture, source)
        size = min(picture.rgb[..., 0].size, _SMALL_PIXELS)
        alpha = None if picture.alpha is None else resized(picture.alpha, size)
        #: A copy small enough to recolour many times a second.
        self.small = Picture(picture.name, resized(picture.rgb, size), alpha)
        self.thumbnail = Bitmap.photo(self.small.on_white(), 220)

    @property
    def credit(self) -> str:
        return "" if self.source else _CREDITS[self.name]


@cache
def samples() -> tuple[Photo, ...]:
    return tuple(Photo(read_image(ROOT / "photos" / f"{name}.jpg", name)) for name in _CREDITS)
