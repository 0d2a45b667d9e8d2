"""A picture that is ready to be drawn."""

from raolab.core.io.images import Picture
from raolab.viz.runtime.files import Source
from raolab.viz.scene.pictures import Bitmap


class Shown:
    """Slow to make from a large picture, so it is made in a job."""

    def __init__(self, picture: Picture, source: Source | None = None) -> None:
        self.picture, self.name = picture, picture.name
        #: The upload, for a workspace to keep.
        self.source = source
        self.rgb = picture.on_white()
        self.bitmap = Bitmap.photo(self.rgb)
