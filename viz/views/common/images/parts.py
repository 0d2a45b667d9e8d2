"""Dropping a picture, showing one, and the list of those that the user has opened."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np

from raolab.assets import ROOT
from raolab.core.arrays import Floats
from raolab.core.io.images import MAX_BYTES, SUFFIXES, Picture, read_image
from raolab.viz.runtime.fields import File, Integer, ListOf, Maybe
from raolab.viz.runtime.files import FileDrop, FileSlot, Source
from raolab.viz.runtime.jobs import Job
from raolab.viz.runtime.state import State
from raolab.viz.runtime.tasks import Run
from raolab.viz.scene.blocks import Camera, Plot
from raolab.viz.scene.controls import Button
from raolab.viz.scene.layers import Box, Layer, Raster
from raolab.viz.scene.layout import back_to
from raolab.viz.scene.pictures import Bitmap

SAMPLE_TEXTURES = {path.stem: path for path in sorted((ROOT / "textures").glob("*.jpg"))}


def picture_drop(
    id: str,
    label: str,
    invitation: str,
    read: Callable[[Source], object],
    admit: Callable[[Source], None],
) -> FileDrop:
    """A file is admitted only once it has been read without a refusal."""

    def take(sources: list[Source]) -> Job:
        yield Run("Reading", read, sources[0])
        admit(sources[0])

    return FileDrop(
        id, label, take, invitation=invitation, suffixes=tuple(SUFFIXES), max_bytes=MAX_BYTES
    )


def picture_box(shape: Sequence[int]) -> Box:
    """In a picture's plot, x is the column and y is minus the row."""
    return Box(0, shape[1], -shape[0], 0)


def picture_plot(
    id: str,
    description: str,
    bitmap: Bitmap,
    shape: Sequence[int],
    over: Sequence[Layer] = (),
    **options: Any,
) -> Plot:
    box = picture_box(shape)
    camera = Camera(id, str(box), locked=True)
    return Plot(
        id, description, box, [Raster(bitmap, box), *over], camera=camera, bare=True, **options
    )


def square(row: float, column: float, size: float) -> Floats:
    """The outline of a square of a picture, from its top left corner."""
    corners = np.array([[0, 0], [1, 0], [1, -1], [0, -1], [0, 0], [1, 0]], float)
    return np.asarray(size * corners + [column, -row])


class Shown:
    """A picture with its bitmap for the screen. That is slow to make, so a task makes it."""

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

    def file_slots(self) -> dict[str, FileSlot]:
        def fill(source: Source) -> None:
            self.files, self.shown, self.displaced = (source,), 0, None

        return {"picture": FileSlot(self.source, fill)}

    def back_button(self) -> Button | None:
        earlier = self._file(self.displaced)
        if not (earlier and self.source) or earlier is self.source:
            return None
        return back_to(earlier.name, partial(self.show, self.displaced))
