"""The recorded race of several estimators, and how far each has come at a frame."""

from collections.abc import Generator
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.simulations import mixture_race as lab
from raolab.core.steps import part
from raolab.viz.scene.blocks import Span
from raolab.viz.views.common.elliptical.racing import span_of, state_at
from raolab.viz.views.mixtures.setup import RaceData

ESTIMATORS = {**METHODS, "gaussian": "Gaussian mixture"}
# The palette's first colours are left to the components.
COLOURS = {"em": 9, "sg": 10, "cig-ds": 5, "cig-ob": 6, "cig-as": 8, "literal": 7, "gaussian": 11}
COLOURS |= dict(zip([key for key in METHODS if key not in COLOURS], cycle((4, 3))))
NAMES = {key: Span(name, COLOURS[key], swatch="line") for key, name in ESTIMATORS.items()}
FRAMES = 240


@dataclass(frozen=True)
class Lineup:
    estimators: tuple[str, ...]
    #: It is run first. That changes no result, so choosing another does not start the race again.
    first: str = field(compare=False)


@dataclass(frozen=True, eq=False)
class MixtureRace:
    data: RaceData
    tracks: dict[str, lab.MixtureTrack]

    def clock(self, key: str, against: str) -> Floats:
        track = self.tracks[key]
        return np.asarray(
            track.iterations if against == "iterations" else 1000 * track.seconds, float
        )

    def span(self, against: str) -> tuple[float, float]:
        return span_of(self.clock(key, against) for key in self.tracks)

    def moment(self, frame: int, against: str) -> tuple[float, dict[str, int]]:
        """The clock, which runs evenly in its logarithm, and the index of each track's state."""
        now = float(np.geomspace(*self.span(against), FRAMES - 1)[frame - 1]) if frame else 0.0
        return now, {key: state_at(self.clock(key, against), now) for key in self.tracks}


def record(
    data: RaceData, start: Floats, family: str, lineup: Lineup, seed: int
) -> Generator[float | MixtureRace | None, None, MixtureRace]:
    keys, tracks = lineup.estimators, dict[str, lab.MixtureTrack]()
    race = MixtureRace(data, {})
    for key in sorted(keys, key=lambda key: key != lineup.first):
        steps = lab.record(data.sample, start, family, key, seed)
        tracks[key] = yield from part(steps, len(tracks), len(keys))
        yield (race := MixtureRace(data, {key: tracks[key] for key in keys if key in tracks}))
    return race
