"""The recorded race of several estimators, and how far each has come at a frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.fitting import METHODS
from raolab.core.experiments import mixtures as lab
from raolab.viz.pages.mixtures.problem import Start

ENTRANTS = {**METHODS, "gaussian": "Gaussian mixture"}
# The palette's first colours are left to the components.
COLOURS = {"em": 9, "sg": 10, "cig-ds": 5, "cig-ob": 6, "cig-as": 8, "literal": 7, "gaussian": 11}
FRAMES = 240


@dataclass(frozen=True, eq=False)
class Heat:
    start: Start
    tracks: dict[str, lab.Track]

    def clock(self, method: str, against: str) -> Floats:
        track = self.tracks[method]
        return np.asarray(
            track.iterations if against == "iterations" else 1000 * track.seconds, float
        )

    @cached_property
    def spans(self) -> dict[str, tuple[float, float]]:
        spans = {}
        for against in ("iterations", "time"):
            ticks = np.concatenate([[], *(self.clock(method, against) for method in self.tracks)])
            ticks = ticks[ticks > 0] if (ticks > 0).any() else np.ones(1)
            spans[against] = ticks.min(), max(ticks.max(), 2 * ticks.min())
        return spans

    def moment(self, frame: int, against: str) -> tuple[float, dict[str, int]]:
        """The clock, which runs evenly in its logarithm, and each track's state."""
        now = float(np.geomspace(*self.spans[against], FRAMES - 1)[frame - 1]) if frame else 0.0
        return now, {
            method: int(np.searchsorted(self.clock(method, against)[1:], now * (1 + 1e-9), "right"))
            for method in self.tracks
        }
