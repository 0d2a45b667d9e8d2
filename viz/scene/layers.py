"""What a plot can show. Places are in the plot's data coordinates, and sizes in CSS pixels.

A field named `on_…` holds what to do when the user acts. Renderers see only whether it is set.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple, TypeAlias

from raolab.core.arrays import Floats, Indices, Mask
from raolab.viz.scene.exact import ExactValues
from raolab.viz.scene.palette import Colour
from raolab.viz.scene.pictures import Bitmap


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


class Drag(NamedTuple):
    """Where the pointer or the arrow keys have taken something.

    Each move finds the fields as they were at the press, so the moves of one drag do not add up.
    """

    place: Floats
    #: Which of a layer's dots it is.
    item: int = 0
    #: For a drag over a plot itself, all the places so far.
    trail: Floats | None = None


@dataclass(frozen=True)
class Dots:
    places: Floats
    colour: Colour | Indices = "ink"
    _: KW_ONLY
    radius: float = 2.5
    alpha: float = 1.0
    hollow: bool | Mask = False
    id: str = ""
    on_hover: Callable[[int | None], None] | None = None
    on_pick: Callable[[int], None] | None = None
    on_drag: Callable[[Drag], None] | None = None


@dataclass(frozen=True)
class Lines:
    paths: Sequence[Floats] | Floats
    colour: Colour = "ink"
    _: KW_ONLY
    width: float = 1.0
    alpha: float = 1.0
    dash: tuple[float, ...] = ()
    #: The id of the handle that a press on these lines takes hold of.
    grips: str = ""


@dataclass(frozen=True)
class Area:
    """Closed rings, filled by the even-odd rule."""

    paths: Sequence[Floats] | Floats
    colour: Colour = "ink"
    _: KW_ONLY
    alpha: float = 1.0
    #: Mix the colour with the paper by `alpha`, so that it hides what lies under it.
    opaque: bool = False
    hatched: bool = False
    outline: Colour | None = None


@dataclass(frozen=True)
class Raster:
    bitmap: Bitmap
    box: Box
    _: KW_ONLY
    alpha: float = 1.0
    #: Show only this part of it.
    clip: Box | None = None
    smooth: bool = True


@dataclass(frozen=True)
class Label:
    place: Floats
    text: str
    colour: Colour = "muted"
    _: KW_ONLY
    offset: tuple[float, float] = (0, 0)
    align: Literal["left", "center", "right"] = "center"
    bold: bool = False
    #: Stand in the nearest room that is free of dots, with a line to `place` if that is far.
    roams: bool = False


@dataclass(frozen=True)
class Handle:
    """A focusable mark that follows the pointer and the arrow keys. Its place can be typed."""

    id: str
    place: Floats
    #: What a screen reader and the tooltip say.
    label: str
    on_drag: Callable[[Drag], None]
    _: KW_ONLY
    colour: Colour = "ink"
    shape: Literal["disc", "knob", "diamond", "ring", "lens"] = "disc"
    caption: str = ""
    on_delete: Callable[[], None] | None = None
    #: What is typed, and what a drag snaps. By default it is the place, along the plot's axes.
    exact: ExactValues | None = None


Layer: TypeAlias = Dots | Lines | Area | Raster | Label | Handle


def caption_of(handle: Handle) -> Label:
    """For a saved figure, which has no element to carry it."""
    return Label(handle.place, handle.caption, "ink", offset=(0, -16), bold=True)
