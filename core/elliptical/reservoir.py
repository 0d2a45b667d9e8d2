"""A uniform sample of a stream, by which an online estimate is checked."""

import numpy as np
from scipy import special

from raolab.core.arrays import Floats

MAX_KEPT_ROWS = 10_000
_LEVEL = 1e-4


class Reservoir:
    """Every row so far is equally likely to be in `rows`, whatever their order (algorithm R)."""

    def __init__(self, m: int, seed: int) -> None:
        self.rows: Floats = np.empty((0, m))
        self.seen = 0
        self._rng = np.random.default_rng([seed, 1])

    def add(self, batch: Floats) -> None:
        if not self.seen and len(batch) > MAX_KEPT_ROWS:
            self.rows = batch[self._rng.choice(len(batch), MAX_KEPT_ROWS, replace=False)]
        else:
            if room := MAX_KEPT_ROWS - len(self.rows):
                self.rows = np.concatenate([self.rows, batch[:room]])
            numbers = self.seen + 1 + np.arange(room, len(batch))
            places = (self._rng.random(len(numbers)) * numbers).astype(np.intp)
            taken = np.flatnonzero(places < MAX_KEPT_ROWS)
            self.rows[places[taken]] = batch[room + taken]
        self.seen += len(batch)

    @property
    def is_whole(self) -> bool:
        return self.seen == len(self.rows)

    def chance_gain(self, unknowns: int) -> float:
        """The most log-likelihood that a fit to the sample gains on it over a fit to all rows."""
        unsampled = max(1 - len(self.rows) / self.seen, 0.1)
        return float(unsampled * special.chdtri(unknowns, _LEVEL) / 2)
