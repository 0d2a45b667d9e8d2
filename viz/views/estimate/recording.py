"""A recorded race, and how far each estimator has come at a frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.views.common.elliptical.racing import span_of, state_at

FRAMES = 330
_WARM_FRAMES = 45


@dataclass(frozen=True, eq=False)
class Recording:
    problem: Problem
    against: str
    tracks: dict[str, lab.Track]

    def clock(self, track: lab.Track) -> Floats:
        """Samples or milliseconds."""
        return np.asarray(track.seen if self.against == "samples" else 1000 * track.seconds, float)

    @cached_property
    def span(self) -> tuple[float, float]:
        first, last = span_of(map(self.clock, self.tracks.values()))
        if self.against == "time":
            return first, last
        warmed = (track.seen[1] for track in self.tracks.values() if track.warm_up)
        first = min(warmed, default=first)
        return first, max(self.problem.size, 2 * first)

    def moment(self, frame: int) -> tuple[float, dict[str, int], bool]:
        """The clock, each track's state, and whether the warm start is still under way."""
        warms = self.against == "samples" and any(track.warm_up for track in self.tracks.values())
        lead = _WARM_FRAMES if warms else 0
        now = float(np.geomspace(*self.span, FRAMES - lead)[max(frame - lead, 0)])
        states = {}
        for key, track in self.tracks.items():
            states[key] = state_at(self.clock(track), now)
            if frame == 0 or (frame < lead and track.warm_up):
                states[key] = frame * (track.warm_up + 1) // _WARM_FRAMES
        return now, states, frame < lead
