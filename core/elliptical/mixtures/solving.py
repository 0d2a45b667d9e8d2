"""A whole fit: preparing the rows, choosing a start, and running a method to its end."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.methods import MODES
from raolab.core.elliptical.mixtures.checks import check_components
from raolab.core.elliptical.mixtures.fitting import HELD, METHODS, Step, iterate
from raolab.core.elliptical.mixtures.mixture import FAMILY_KEYS, Mixture
from raolab.core.elliptical.mixtures.starts import STARTS, start_mixture
from raolab.core.elliptical.starts import without_strays
from raolab.core.elliptical.states import Pulse, no_pulse
from raolab.core.errors import InputError, check_choice

#: Up to this many rows "auto" is EM, and the order of the rows has no effect at all.
FEW_ROWS = 20_000
_PILOT_ROWS = 3000
# A stochastic method reads at least this many rows, if need be in many passes.
_LEAST_READ, _LEAST_READ_BY_AUTO = 50_000, 300_000
# After a pilot fit, the small batches of the first 25th of the rows would only add noise.
_HEAD_START = 25
PARTED = "Repeated values were parted by noise as wide as their rounding."
STRAYS = "Rows left out of the fit, as they lie far from all the others: {}."


def drain(steps: Iterable[Step], pulse: Pulse = no_pulse) -> Step:
    """The last step, with the events of all."""
    events: list[str] = []
    for step in steps:
        events += step.events
        pulse()
    return replace(step, events=tuple(events))


def _alike(one: Mixture, other: Mixture) -> bool:
    """Whether the centres pair off within half a deviation, so that EM would end alike."""
    near = np.array([each.squared_radii(other.centres) for each in one.components]) < 0.25
    return bool(near.any(0).all() and near.any(1).all())


@dataclass(frozen=True)
class Plan:
    """How to fit. "auto" is EM on few rows, and CIG-DS from a pilot fit on many."""

    k: int
    family: str
    method: str = "auto"
    mode: str = "full"
    start: str = "auto"
    passes: float | None = None

    def __post_init__(self) -> None:
        check_components(self.k)
        check_choice("family", self.family, FAMILY_KEYS)
        check_choice("method", self.method, ("auto", *METHODS))
        check_choice("mode", self.mode, MODES)
        check_choice("start", self.start, ("auto", *STARTS))

    @property
    def _has_pilot(self) -> bool:
        return self.start == self.method == "auto"

    def solve(self, rows: Floats, random_state: Seed = 0, pulse: Pulse = no_pulse) -> Step:
        """Fit rows that `as_samples` has passed, and whose ties a `MixtureFitter` has handled."""
        rng, (n, m), notes = np.random.default_rng(random_state), rows.shape, []
        if n < self.k * (m + 1):
            raise InputError(
                f"{self.k} components in {m} columns need at least {self.k * (m + 1)} rows, "
                f"not {n}."
            )
        if not (many := n > FEW_ROWS):
            rows = rows[np.lexsort(rows.T)[rng.permutation(n)]]
        method = ("cig-ds" if many else "em") if self.method == "auto" else self.method
        if method == "em" and len(rows := without_strays(rows, self.family)) < n:
            notes.append(STRAYS.format(n - len(rows)))
        least = _LEAST_READ_BY_AUTO if self.method == "auto" else _LEAST_READ
        passes = max(1, least / max(n, 100)) if self.passes is None else self.passes
        start, early = self._start(rows, rng, pulse)
        steps = iterate(
            rows,
            start,
            method,
            passes=passes,
            random_state=rng,
            mode=self.mode,
            growing=many,
            head_start=n // _HEAD_START if self._has_pilot and self.mode == "full" else 0,
            shape_prior=self.method == "auto",
        )
        last = drain(steps, pulse)
        return replace(last, events=(*notes, *early, *last.events))

    def _start(
        self, rows: Floats, rng: np.random.Generator, pulse: Pulse
    ) -> tuple[Mixture, tuple[str, ...]]:
        if not self._has_pilot:
            kind = "trimmed" if self.start == "auto" else self.start
            return start_mixture(rows, self.k, self.family, kind, rng), ()
        size = min(len(rows), max(_PILOT_ROWS, 20 * self.k * rows.shape[1]))
        pilot = without_strays(rows[rng.choice(len(rows), size, replace=False)], self.family)
        # Trimming withstands outliers, but overlooks a small, distant cluster.
        kinds = ("trimmed", "kmeans", "trimmed")[: 3 if self.k > 1 else 1]
        starts: list[Mixture] = []
        for kind in kinds:
            start = start_mixture(pilot, self.k, self.family, kind, rng)
            if not any(_alike(start, other) for other in starts):
                starts.append(start)
        fits = [
            drain(iterate(pilot, start, "em", budget=15, tolerance=3e-4, shape_prior=True), pulse)
            for start in starts
        ]
        fits = [fit for fit in fits if fit.ending is not HELD] or fits
        if len(fits) == 1:
            return fits[0].mixture, fits[0].events
        scores = np.array([fit.mixture.logpdf(pilot).mean() for fit in fits])
        best = fits[int(np.argmax(scores >= scores.max() - 1e-6))]
        return best.mixture, best.events
