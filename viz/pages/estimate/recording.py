"""A recorded race, and how far each estimator has come at a frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.experiments import lab

FRAMES = 330
_WARM_FRAMES = 45


@dataclass(frozen=True, eq=False)
class Recording:
    problem: lab.Problem
    against: str
    tracks: dict[str, lab.Track]

    def clock(self, track: lab.Track) -> Floats:
        return np.asarray(track.seen if self.against == "samples" else track.seconds, float)

    @cached_property
    def span(self) -> tuple[float, float]:
        ticks = np.concatenate([[], *(self.clock(track) for track in self.tracks.values())])
        ticks = ticks[ticks > 0] if (ticks > 0).any() else np.ones(1)
        last = self.problem.size if self.against == "samples" else ticks.max()
        warm = [self.clock(track)[1] for track in self.tracks.values() if track.warm_up]
        first = min(warm) if warm and self.against == "samples" else ticks.min()
        return first, max(last, 2 * first)

    def moment(self, frame: int) -> tuple[float, dict[str, int], bool]:
        """The clock, each track's state, and whether the warm start is still under way."""
        warms = self.against == "samples" and any(track.warm_up for track in self.tracks.values())
        lead = _WARM_FRAMES if warms else 0
        now = float(np.geomspace(*self.span, FRAMES - lead)[max(frame - lead, 0)])
        states = {}
        for key, track in self.tracks.items():
            states[key] = max(
                int(np.searchsorted(self.clock(track), now * (1 + 1e-9), "right")) - 1, 0
            )
            if frame == 0 or (frame < lead and track.warm_up):
                states[key] = frame * (track.warm_up + 1) // _WARM_FRAMES
        return now, states, frame < lead
