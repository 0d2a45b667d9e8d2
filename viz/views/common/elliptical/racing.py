"""What the races of estimators share: their menu, clock, figures and standings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.states import Termination
from raolab.viz.scene.blocks import Block, Plot, Span
from raolab.viz.scene.controls import Menu, Player, Toggle
from raolab.viz.scene.figure import Figure

NO_ESTIMATORS = "No estimator is in the race. Tick one in the menu above."
TRUTH = Span("the truth", "ink", swatch="dashes")


def estimators_menu(
    names: Mapping[str, str], entered: Sequence[str], enter: Callable[[tuple[str, ...]], None]
) -> Block:
    """Its label is a count: the standings give the names, which are too long for it."""

    def tick(key: str, ticked: bool) -> None:
        enter(tuple(each for each in names if (ticked if each == key else each in entered)))

    boxes = [
        Toggle(f"enter-{key}", name, key in entered, partial(tick, key))
        for key, name in names.items()
    ]
    return Menu("estimators", f"Estimators: {len(entered)} of {len(names)}", boxes)


def race_figure(
    plot: Plot, title: str, legend: Sequence[Span], note: str, player: Player | None, titled: bool
) -> Figure:
    """One of a race's figures. The page shows their player and the estimators' names only once."""
    once = ("legend", "note", "player")
    hidden: Any = once if titled else ("title", *once)
    return Figure(plot, title, legend=legend, note=note, player=player, hidden=hidden)


def span_of(clocks: Iterable[Floats]) -> tuple[float, float]:
    """The first and the last tick of any clock, for a logarithmic axis."""
    ticks = np.concatenate([[], *clocks])
    ticks = ticks[ticks > 0] if (ticks > 0).any() else np.ones(1)
    return ticks.min(), max(ticks.max(), 2 * ticks.min())


def state_at(clock: Floats, now: float) -> int:
    """The last state that has come by `now`. State 0, the start, always has."""
    return int(np.searchsorted(clock[1:], now * (1 + 1e-9), "right"))


def status(ending: Termination, ended: bool) -> Span:
    return Span(ending.name, bold=ending.failed) if ended else Span("running", "muted")
