"""The blocks of a scene: plots, words and tables, and the groups that lay them out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, is_dataclass, replace
from typing import Any, Literal, TypeAlias, TypeVar

from raolab.core.arrays import Floats
from raolab.viz.scene.layers import Box, Drag, Layer
from raolab.viz.scene.palette import Colour
from raolab.viz.scene.pictures import Bitmap


class Block:
    """Anything that takes up room in a scene. Its class's name selects its view in the browser."""


#: `None` stands for a block that is not shown just now.
Blocks: TypeAlias = Sequence[Block | None]


@dataclass(frozen=True)
class Group(Block):
    """Blocks laid out by the style sheet's rule for `style`."""

    style: str
    children: Blocks
    id: str = ""
    #: For a style that is a grid.
    columns: int = 0
    #: For a style that is laid out round a picture: its width over its height.
    aspect: float = 0


@dataclass(frozen=True)
class Span:
    text: str
    colour: Colour | None = None
    _: KW_ONLY
    bold: bool = False
    #: A mark in the span's colour before the text, as in a legend.
    swatch: Literal["", "dot", "ring", "square", "line", "dashes", "hatch"] = ""
    #: The share, from 0 to 1, of a bar drawn with the text.
    bar: float | None = None
    #: Parts of a whole, drawn as one bar in the classes' colours.
    shares: tuple[float, ...] = ()
    #: A small tag on a line of its own, under the text.
    tag: str = ""
    #: Present leaves it out.
    aside: bool = False


@dataclass(frozen=True)
class Text(Block):
    """Words, which are never read as markup."""

    spans: str | Sequence[str | Span]
    #: A lead or a hint may ask the reader to act, so a saved file leaves it out. Present
    #: leaves out notes as well. A label looks like a note, but Present keeps it.
    role: Literal[
        "title",
        "lead",
        "heading",
        "body",
        "note",
        "label",
        "hint",
        "formula",
        "legend",
        "alert",
        "status",
        "summary",
    ] = "body"
    id: str = ""


def plain(spans: str | Sequence[str | Span], gap: str = "") -> str:
    """Their words alone."""
    spans = [spans] if isinstance(spans, str) else spans
    return gap.join(each if isinstance(each, str) else each.text for each in spans).strip()


@dataclass(frozen=True)
class Table(Block):
    id: str
    header: Sequence[str | Span]
    rows: Sequence[Sequence[str | Span]]
    _: KW_ONLY
    #: A sheet has a frame, and scrolls.
    style: Literal["compact", "sheet"] = "compact"
    marked: Sequence[int] = ()
    #: The column that it is sorted by, and whether downwards.
    order: tuple[int, bool] | None = None
    on_pick: Callable[[int], None] | None = None
    on_sort: Callable[[int], None] | None = None


@dataclass(frozen=True)
class Matrix(Block):
    """Counts of true classes, down, against given ones, across."""

    id: str
    names: Sequence[str]
    #: Row, column, count and share of the row, for each cell that is not empty.
    cells: Sequence[tuple[int, int, int, float]]
    marked: tuple[int, int] | None
    on_pick: Callable[[list[int]], None]
    #: The places in `names`, in the order in which they are drawn.
    order: Sequence[int]
    #: Its cells are too small for counts, so only mistakes are numbered, in per cent of their row.
    dense: bool


@dataclass(frozen=True)
class Progress(Block):
    """Work under way. While one is shown, the browser keeps asking for the next scene."""

    label: str
    share: float | None = None
    #: Ask, but show nothing: for work so short that a bar would only flicker.
    quiet: bool = False
    #: Seconds between the browser's questions.
    pause: float = 0.06


@dataclass(frozen=True)
class Thumbnail(Block):
    """A small picture."""

    bitmap: Bitmap
    description: str
    _: KW_ONLY
    id: str = ""
    caption: str = ""
    marked: bool = False
    on_press: Callable[[], object] | None = None


@dataclass(frozen=True)
class Axis:
    label: str = ""
    #: Along "decades", places are the decimal logarithms of the values that the ticks show.
    scale: Literal["linear", "log", "count", "decades"] = "linear"
    #: Places with their texts, such as dates or rows' names, which replace the round numbers.
    marks: tuple[tuple[float, str], ...] = ()


@dataclass(frozen=True)
class Popup:
    """A card that floats beside a place in a plot."""

    place: Floats
    children: Blocks


@dataclass(frozen=True)
class Camera:
    """Lets the user pan and zoom. Plots with the same camera move together."""

    id: str
    #: When this changes, the camera returns to the plot's box.
    subject: str
    #: How many times longer a unit of y is drawn than a unit of x. With 0, the box fills the plot.
    aspect: float = 1.0
    #: The view never goes below this y.
    floor: float | None = None
    #: Always show the plot's box, and leave the pointer to the lasso.
    locked: bool = False
    #: It moves and zooms only sideways.
    is_level: bool = False


@dataclass(frozen=True)
class Viewport:
    """What a camera shows, and on how many pixels."""

    subject: str
    box: Box
    width: float
    height: float
    #: The user has panned or zoomed.
    moved: bool = False


@dataclass(frozen=True)
class Plot(Block):
    id: str
    #: What a screen reader says.
    description: str
    #: The part worth showing; with a camera, what "fit" shows.
    box: Box
    layers: Sequence[Layer]
    _: KW_ONLY
    x: Axis | None = None
    y: Axis | None = None
    camera: Camera | None = None
    #: Draw only inside the unit disk.
    disk: bool = False
    popup: Popup | None = None
    cursor: Literal["", "copy", "crosshair", "pointer"] = ""
    #: Draw no ground and no frame.
    bare: bool = False
    #: Takes the place of panning.
    on_drag: Callable[[Drag], None] | None = None
    on_click: Callable[[Floats], None] | None = None
    #: Gets the corners of a loop that the user drew.
    on_lasso: Callable[[Floats], None] | None = None
    on_fit: Callable[[], None] | None = None


Kind = TypeVar("Kind")
_BRANCHES = ("children", "layers", "content", "plot", "player", "camera", "popup")


def blocks_in(scene: Block | None, kind: type[Kind]) -> Iterator[Kind]:
    """Every block of a kind, in reading order. Floating cards do not count."""
    waiting = [scene]
    while waiting:
        block = waiting.pop()
        if isinstance(block, kind):
            yield block
        if children := getattr(block, "children", None):
            waiting += reversed(children)


def scoped(node: Kind, prefix: str) -> Kind:
    """The node with a prefix on all the ids in it, so that one scene can show a view twice."""
    if not prefix:
        return node
    if isinstance(node, list | tuple):
        return [scoped(each, prefix) for each in node]  # type: ignore[return-value]
    if not is_dataclass(node) or isinstance(node, type):
        return node
    own: dict[str, Any] = vars(node)
    changes = {name: prefix + own[name] for name in ("id", "grips") if own.get(name)}
    changes |= {name: scoped(own[name], prefix) for name in _BRANCHES if own.get(name)}
    return replace(node, **changes) if changes else node
