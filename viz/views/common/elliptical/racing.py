"""What the races of estimators share: their menu, their clock and their standings."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.states import Termination
from raolab.viz.scene.blocks import Block, Span
from raolab.viz.scene.controls import Menu, Toggle

NO_ENTRANTS = "No estimator is in the race. Tick one in the menu above."


def entrants_menu(
    names: Mapping[str, str], entered: Sequence[str], enter: Callable[[tuple[str, ...]], None]
) -> Block:
    """Its label is a count: the standings give the names, which are too long for it."""

    def tick(key: str, ticked: bool) -> None:
        enter(tuple(each for each in names if (ticked if each == key else each in entered)))

    boxes = [
        Toggle(f"enter-{key}", name, key in entered, partial(tick, key))
        for key, name in names.items()
    ]
    return Menu("entrants", f"Estimators: {len(entered)} of {len(names)}", boxes)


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
