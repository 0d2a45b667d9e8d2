"""Controls, as blocks of a scene. Most come from a field, through `State.control`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from raolab.viz.scene.blocks import Block, Blocks, Span
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.layers import Box


@dataclass(frozen=True)
class Choice(Block):
    id: str
    label: str
    options: list[str]
    chosen: int
    on_choose: Callable[[int], object]
    style: Literal["menu", "segments", "tabs", "contents"] = "menu"
    hint: str = ""
    #: In a list of contents, what stands over each option.
    headings: Sequence[str] = ()


@dataclass(frozen=True)
class Picks(Block):
    """Any number of the options, from a menu."""

    id: str
    label: str
    options: Sequence[str]
    picked: Sequence[int]
    on_set: Callable[[list[int]], None]
    #: The fewest and the most that may be picked. The menu then offers no way past them.
    bounds: tuple[int, int] | None = None


@dataclass(frozen=True)
class Count(Block):
    """A typed whole number."""

    id: str
    label: str
    value: int
    bounds: tuple[int, int]
    on_set: Callable[[int], None]


@dataclass(frozen=True)
class Toggle(Block):
    id: str
    label: str
    value: bool
    on_set: Callable[[bool], object]
    style: Literal["checkbox", "button"] = "checkbox"
    hint: str = ""


@dataclass(frozen=True)
class Slider(Block):
    id: str
    label: str
    value: float
    bounds: tuple[float, float]
    step: float
    on_set: Callable[[float], None]
    #: Values worth knowing along the track, with their names.
    marks: tuple[tuple[float, str], ...] = ()
    hint: str = ""
    #: Even in the logarithm, and rounded to two or three digits; `step` is then unused.
    log: bool = False
    #: Only whole numbers may be typed. Otherwise any within the bounds may, whatever the `step`.
    whole: bool = False


@dataclass(frozen=True)
class Button(Block):
    id: str
    label: str
    #: Like any callback, it may return a `Download` or a `Job`.
    on_press: Callable[[], object]
    _: KW_ONLY
    enabled: bool = True
    primary: bool = False
    #: A letter that presses the button along with Ctrl or ⌘; a capital adds Shift.
    shortcut: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Menu(Block):
    """A button that opens a card of further controls."""

    id: str
    label: str
    children: Blocks


@dataclass(frozen=True)
class Player(Block):
    """Play, pause, step and scrub. The browser keeps the clock and asks for each frame."""

    id: str
    frames: int
    frame: int
    caption: str
    #: Gets None for the end.
    on_seek: Callable[[int | None], None]
    _: KW_ONLY
    frames_per_second: float = 60
    #: How many frames the step buttons move.
    stride: int = 1
    #: Run to and fro instead of stopping at the end.
    bounce: bool = False
    #: When this changes, and is not empty, play starts from the beginning.
    autoplay: str = ""
    #: The frames at which a remote halts, besides the two ends. By default they are the quarters.
    stops: Sequence[int] | None = None
    timeline: PlayerAxis = PlayerAxis()  # noqa: RUF009


@dataclass(frozen=True)
class Address(Block):
    """Unseen. It keeps the browser's address up to date, and hears when the user changes it."""

    id: str
    #: What follows the #.
    fragment: str
    #: Ask again after a pause, for the present one.
    stale: bool
    #: The tab or lesson on show, which gets its own entry in the browser's history.
    view: str
    #: Counts the links opened, so that the cameras start afresh for each.
    opening: int
    cameras: Sequence[tuple[str, Box]]
    #: Another page to go to.
    destination: str
    on_follow: Callable[[str], None]
    on_go: Callable[[str], None]
    #: Gets the id of the plot in sight.
    on_see: Callable[[str], None]


@dataclass(frozen=True)
class Copy(Block):
    """A button that copies some text. For a link or a snippet, it is what follows the #."""

    id: str
    label: str
    text: str
    kind: Literal["link", "block", "script", "snippet"]
    #: For the snippet of an iframe, the id of the figure that it shows.
    figure: str = ""


@dataclass(frozen=True)
class Snapshot(Block):
    """A button by which the browser itself saves a figure as a PNG file."""

    id: str
    name: str
    title: str
    #: The id and the heading of each plot.
    panels: Sequence[tuple[str, str]]
    legend: Sequence[Span]


@dataclass(frozen=True)
class Presenter(Block):
    """The button for the presentation mode, which is the browser's own affair."""


def choose(
    id: str,
    label: str,
    options: Iterable[tuple[str, Any]],
    value: Any,
    on_choose: Callable[[Any], object],
    style: Literal["menu", "segments", "tabs", "contents"] = "menu",
    hint: str = "",
    headings: Sequence[str] = (),
) -> Choice:
    """A choice among pairs of a name and a value. Names may repeat, as users' names can."""
    names, values = zip(*options, strict=True)
    chosen = values.index(value)
    return Choice(
        id, label, list(names), chosen, lambda at: on_choose(values[at]), style, hint, headings
    )


def axis_choices(
    names: Sequence[str], axes: Sequence[int], change: Callable[[tuple[int, int]], None]
) -> list[Choice]:
    """The coordinates to show across and up. Choosing the other axis's coordinate swaps them."""
    across, up = axes

    def set_across(chosen: int) -> None:
        change((chosen, across if chosen == up else up))

    def set_up(chosen: int) -> None:
        change((up if chosen == across else across, chosen))

    options = [(name, at) for at, name in enumerate(names)]
    return [
        choose("axis-0", "Across", options, across, set_across),
        choose("axis-1", "Up", options, up, set_up),
    ]
