"""What is done about a component that empties or collapses. All of it is ours."""

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.mixtures.mixture import Parameters
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.starts import centre_and_spread

# In units of the data's spread.
_NARROWEST, _FARTHEST = 1e-6, 1e8
_RESTARTS = 2


class ComponentRecovery:
    """A lost component restarts as half of the heaviest one, twice at most; then it is held."""

    def __init__(self, model: Model, rows: Floats, k: int) -> None:
        self._model = model
        centre, self._spread = centre_and_spread(rows[:1000])
        self._limits = centre - _FARTHEST * self._spread, centre + _FARTHEST * self._spread
        self._reach = np.abs(self._limits).min() if (np.prod(self._limits, 0) < 0).all() else 0
        self._restarts = np.zeros(k, int)
        self._reported = np.zeros(k, bool)
        #: The components that the last review held.
        self.held: Mask = np.zeros(k, bool)

    def clipped(self, rows: Floats) -> Floats:
        """The rows, clipped so that no power of them overflows."""
        if max(rows.max(), -rows.min()) < self._reach:
            return rows
        return np.asarray(np.clip(rows, *self._limits))

    def review(
        self, before: Parameters, after: Parameters, emptied: Mask
    ) -> tuple[Parameters, tuple[str, ...]]:
        """Sound parameters to go on from, and what was done to get them."""
        estimate = after.estimate
        sharpness = np.sqrt(((estimate.whitener * self._spread) ** 2).sum((-1, -2)))
        narrow = sharpness * _NARROWEST > self._model.median_radius(estimate)
        shrinking = narrow & (estimate.log_det < before.estimate.log_det) if narrow.any() else False
        lost = emptied | shrinking | ~estimate.is_sound()
        self.held = lost.copy()
        if not lost.any():
            return after, ()
        kept, events = Parameters(after.weights, estimate.where(~lost, before.estimate)), []
        for k in map(int, np.flatnonzero(lost)):
            what = f"Component {k + 1} {'emptied' if emptied[k] else 'collapsed'}"
            if self._restarts[k] < _RESTARTS and not lost.all():
                donor = int(np.where(lost, 0, kept.weights).argmax())
                kept = self._split(kept, donor, k)
                self._restarts[k] += 1
                self.held[k] = False
                events.append(f"{what}, and restarted as half of component {donor + 1}.")
            elif not self._reported[k]:
                self._reported[k] = True
                events.append(f"{what}, and is held as it last stood.")
        return kept, tuple(events)

    def _split(self, whole: Parameters, donor: int, k: int) -> Parameters:
        estimate, weights = whole.estimate, whole.weights.copy()
        axes, lengths, frame = np.linalg.svd(estimate.factor[donor] / self._spread[:, None])
        axis = axes[:, 0] * np.sign(axes[:, 0] @ np.sqrt(np.arange(2, len(axes) + 2)))
        reach = self._model.median_radius(estimate[donor]) / np.sqrt(len(axes))
        shift = reach * lengths[0] * axis * self._spread
        loc, whitener, beta = estimate.loc.copy(), estimate.whitener.copy(), estimate.beta.copy()
        loc[k], loc[donor] = loc[donor] + shift, loc[donor] - shift
        # Halves as wide as the whole would merge again.
        whitener[donor] += np.outer(frame[0], frame[0] @ whitener[donor])
        whitener[k], beta[k] = whitener[donor], beta[donor]
        weights[[k, donor]] = (weights[k] + weights[donor]) / 2
        return Parameters(weights, Estimate(loc, whitener, beta))
