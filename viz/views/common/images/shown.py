"""A picture that is ready to be drawn, and the list of those that the user has opened."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from raolab.core.io.images import Picture, read_image
from raolab.viz.runtime.fields import File, Integer, ListOf, Maybe
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import State
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.controls import Button
from raolab.viz.scene.layers import Layer
from raolab.viz.scene.layout import back_to
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import picture_plot


class Shown:
    """Slow to make from a large picture, so it is made in a task."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.name = picture, picture.name
        self.rgb = picture.on_white()
        self.bitmap = Bitmap.photo(self.rgb)

    @classmethod
    def read(cls, source: Source) -> Self:
        return cls(read_image(source.path, source.name))

    def plot(self, id: str, description: str, over: Sequence[Layer] = (), **options: Any) -> Plot:
        return picture_plot(id, description, self.bitmap, self.rgb.shape, over, **options)


class Album(State):
    """Every picture that the user has opened, of which at most one is on show."""

    files = ListOf(File())
    #: Places in `files`: the picture on show, and the one that it displaced.
    shown = Maybe(Integer(), private=True)
    displaced = Maybe(Integer(), private=True)

    def _file(self, place: int | None) -> Source | None:
        return self.files[place] if place is not None and place < len(self.files) else None

    @property
    def source(self) -> Source | None:
        return self._file(self.shown)

    def add(self, source: Source) -> None:
        self.files = (*self.files, source)
        self.show(len(self.files) - 1)

    def show(self, place: int | None) -> None:
        if self.source and place != self.shown:
            self.displaced = self.shown
        self.shown = place

    def back_button(self) -> Button | None:
        earlier = self._file(self.displaced)
        if not (earlier and self.source) or earlier is self.source:
            return None
        return back_to(earlier.name, partial(self.show, self.displaced))
