"""The recorded race of several estimators, and how far each has come at a frame."""

from dataclasses import dataclass
from itertools import cycle

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.simulations import mixture_race as lab
from raolab.viz.views.common.elliptical.racing import span_of, state_at
from raolab.viz.views.mixtures.problem import Start

ENTRANTS = {**METHODS, "gaussian": "Gaussian mixture"}
# The palette's first colours are left to the components.
COLOURS = {"em": 9, "sg": 10, "cig-ds": 5, "cig-ob": 6, "cig-as": 8, "literal": 7, "gaussian": 11}
COLOURS |= dict(zip([key for key in METHODS if key not in COLOURS], cycle((4, 3))))
FRAMES = 240


@dataclass(frozen=True, eq=False)
class Recording:
    start: Start
    tracks: dict[str, lab.MixtureTrack]

    def clock(self, method: str, against: str) -> Floats:
        track = self.tracks[method]
        return np.asarray(
            track.iterations if against == "iterations" else 1000 * track.seconds, float
        )

    def span(self, against: str) -> tuple[float, float]:
        return span_of(self.clock(method, against) for method in self.tracks)

    def moment(self, frame: int, against: str) -> tuple[float, dict[str, int]]:
        """The clock, which runs evenly in its logarithm, and each track's state."""
        now = float(np.geomspace(*self.span(against), FRAMES - 1)[frame - 1]) if frame else 0.0
        return now, {method: state_at(self.clock(method, against), now) for method in self.tracks}
