"""Controls, as blocks of a scene. Most show one `param` parameter, which checks what is set."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import param

from raolab.viz.figure.layers import Box
from raolab.viz.figure.scene import Block, Blocks

Parameter: TypeAlias = "param.Parameter[Any]"


@dataclass(frozen=True)
class Choice(Block):
    id: str
    label: str
    options: list[str]
    chosen: int
    on_choose: Callable[[int], None]
    style: Literal["menu", "segments", "tabs", "contents"] = "menu"
    hint: str = ""


@dataclass(frozen=True)
class Picks(Block):
    """Any number of the options, from a menu."""

    id: str
    label: str
    options: Sequence[str]
    picked: Sequence[int]
    on_set: Callable[[list[int]], None]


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
    on_set: Callable[[bool], None]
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


@dataclass(frozen=True)
class Button(Block):
    id: str
    label: str
    #: May return a `Download`.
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
    on_seek: Callable[[int], None]
    _: KW_ONLY
    frames_per_second: float = 60
    #: How many frames the step buttons move.
    stride: int = 1
    #: Run to and fro instead of stopping at the end.
    bounce: bool = False
    #: When this changes, and is not empty, play starts from the beginning.
    autoplay: str = ""


@dataclass(frozen=True)
class Address(Block):
    """Unseen. It keeps the browser's address up to date, and hears when the user changes it."""

    id: str
    #: What follows the #. None leaves the address as it is.
    fragment: str | None
    #: Ask again after a pause, for the present one.
    stale: bool
    #: Counts the views opened, so that `cameras` are set once for each.
    opening: int
    cameras: Sequence[tuple[str, Box]]
    #: Another page to go to.
    destination: str
    on_follow: Callable[[str], None]
    #: Gets the id of the plot in sight.
    on_see: Callable[[str], None]


@dataclass(frozen=True)
class CopyLink(Block):
    id: str
    label: str
    fragment: str


@dataclass(frozen=True)
class Presenter(Block):
    """The button for the presentation mode, which is the browser's own affair."""


def selector(
    label: str, options: Mapping[str, Any], hint: str | None = None
) -> "param.Selector[Any]":
    """A parameter that holds one of the options' values: at first, the first."""
    return param.Selector(objects=dict(options), label=label, doc=hint)


def _setter(parameter: Parameter) -> Callable[[Any], None]:
    return partial(setattr, parameter.owner, str(parameter.name))


def _value(parameter: Parameter) -> Any:
    return getattr(parameter.owner, str(parameter.name))


def choice(
    parameter: Parameter,
    style: Literal["menu", "segments", "tabs", "contents"] = "menu",
    options: Mapping[str, Any] | None = None,
) -> Choice:
    """A choice among a selector's objects, or among `options` where those depend on the data."""
    if options is None:
        assert isinstance(parameter, param.Selector)
        options = parameter.get_range()
    name, label, hint = str(parameter.name), str(parameter.label), parameter.doc or ""
    return choose(name, label, options.items(), _value(parameter), _setter(parameter), style, hint)


def choose(
    id: str,
    label: str,
    options: Iterable[tuple[str, Any]],
    value: Any,
    on_choose: Callable[[Any], None],
    style: Literal["menu", "segments", "tabs", "contents"] = "menu",
    hint: str = "",
) -> Choice:
    """A choice among pairs of a name and a value. Names may repeat, as users' names can."""
    names, values = zip(*options, strict=True)
    chosen = values.index(value)
    return Choice(id, label, list(names), chosen, lambda at: on_choose(values[at]), style, hint)


def toggle(parameter: Parameter, style: Literal["checkbox", "button"] = "checkbox") -> Toggle:
    name, hint = str(parameter.name), parameter.doc or ""
    return Toggle(name, str(parameter.label), _value(parameter), _setter(parameter), style, hint)


def slider(parameter: Parameter, marks: tuple[tuple[float, str], ...] = ()) -> Slider:
    assert isinstance(parameter, param.Number)
    bounds: Any = parameter.bounds
    return Slider(
        str(parameter.name),
        str(parameter.label),
        _value(parameter),
        bounds,
        parameter.step or 1,
        _setter(parameter),
        marks,
        parameter.doc or "",
    )


def axis_choices(names: Sequence[str], axes: list[int]) -> list[Choice]:
    """Two choices that set `axes` in place. Choosing the other axis's coordinate swaps them."""

    def set_axis(which: int, coordinate: int) -> None:
        if axes[1 - which] == coordinate:
            axes[1 - which] = axes[which]
        axes[which] = coordinate

    options = [(name, at) for at, name in enumerate(names)]
    return [
        choose(f"axis-{which}", label, options, axes[which], partial(set_axis, which))
        for which, label in enumerate(("Across", "Up"))
    ]
