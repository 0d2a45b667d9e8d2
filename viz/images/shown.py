"""A picture that is ready to be drawn."""

from typing import Self

from raolab.core.io.images import Picture, read_image
from raolab.viz.figure.files import Source
from raolab.viz.figure.pictures import Bitmap


class Shown:
    """Slow to make from a large picture, so it is made in a job."""

    def __init__(self, picture: Picture, source: Source | None = None) -> None:
        self.picture, self.source, self.name = picture, source, picture.name
        self.rgb = picture.on_white()
        self.bitmap = Bitmap.photo(self.rgb)

    @classmethod
    def read(cls, source: Source) -> Self:
        return cls(read_image(source.path, source.name), source)
