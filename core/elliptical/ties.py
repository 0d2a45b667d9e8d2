"""Repeated values, on which a density can shrink without end: rounding, and point masses.

Rounded columns get noise, and all families are then compared on the same noisy values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from raolab.core.arrays import Floats, Indices, Mask

MAX_TALLIED_ROWS = 20_000
#: More heaps than this in one column are the marks of a coarser rounding.
MAX_COLUMN_MASSES = 6
_FEWEST_TIES = 3
# A pointed MGGD is drawn to a row that holds a few times this share of the samples.
_ROW_SHARE = 0.01
# A point mass holds this share of the rows, and this many times what its neighbours predict.
_MASS_SHARE, _MASS_RATIO, _MASS_LEVEL = 0.005, 3, 1e-4
# Values are neighbours within this many of the column's median gaps.
_REACH = 8
# A gap of this many times the least is no step of a rounding.
_UNEVEN = 2.5


@dataclass(frozen=True)
class PointMass:
    """A value that one column holds far more often than the values beside it."""

    column: int
    value: float
    share: float

    def describe(self, names: Sequence[str] | None = None) -> str:
        name = f"Column {self.column + 1}" if names is None else f"“{names[self.column]}”"
        share = f"{100 * self.share:.1f} %"
        return f"{name} has a point mass at {self.value:.10g}, which holds {share} of the rows."


@dataclass(frozen=True, eq=False)
class Ties:
    #: For each column, the step to which its values are recorded.
    steps: Floats
    #: The columns whose rounding is so coarse that a density could shrink onto its ties.
    rounded: Mask
    masses: tuple[PointMass, ...]

    def resolves(self, variances: Floats) -> bool:
        """Whether the columns' variances are wide enough to describe more than the noise."""
        # The noise's own deviation is 0.29 steps. A point mass has none.
        narrow = (variances > 0) & (variances < (self.steps / 4) ** 2)
        return not (narrow & self.rounded).any()

    def dither(self, samples: Floats, rng: np.random.Generator) -> Floats:
        """Add uniform noise, one step wide, to the coarsely rounded columns."""
        if not self.rounded.any():
            return samples
        return np.asarray(samples + self.steps * self.rounded * (rng.random(samples.shape) - 0.5))


def find_ties(samples: Floats) -> Ties:
    """Each column's rounding step and point masses, and the columns that need noise."""
    rows = samples
    if len(rows) > MAX_TALLIED_ROWS:
        rows = rows[np.random.default_rng(0).choice(len(rows), MAX_TALLIED_ROWS, replace=False)]
    m, masses = rows.shape[1], list[PointMass]()
    steps, ties, shares = np.zeros((3, m))
    on_mass = np.zeros(len(rows), dtype=bool)
    for k, column in enumerate(rows.T):
        values, counts = np.unique(column, return_counts=True)
        if len(values) < 2:
            continue
        heaps = _heaps(values, counts, alone=m == 1)
        if heaps.sum() > MAX_COLUMN_MASSES:
            values, counts, heaps = values[heaps], counts[heaps], ~heaps[heaps]
        for value in values[heaps]:
            masses.append(PointMass(k, float(value) + 0.0, float(np.mean(samples[:, k] == value))))
            on_mass |= column == value
        steps[k], ties[k] = _step(values, counts, heaps), counts[~heaps].max(initial=0)
        shares[k] = ties[k] / max(counts[~heaps].sum(), 1)
    others = rows[~on_mass] if masses else rows
    often = max(_FEWEST_TIES, _ROW_SHARE * len(others))
    rows_repeat = (ties >= often).all() and _most_repeats(others) >= often
    # A Student-t collapses onto a line that holds a share (β + 1)/(β + m), and β may be ½.
    rounded = (ties >= _FEWEST_TIES) & (rows_repeat | (shares >= 1 / (m + 0.5)))
    return Ties(steps, rounded, tuple(masses))


def _most_repeats(rows: Floats) -> int:
    ordered = rows[np.lexsort(rows.T)]
    changes = np.flatnonzero((ordered[1:] != ordered[:-1]).any(1))
    return int(np.diff(np.r_[-1, changes, len(rows) - 1]).max())


def _heaps(values: Floats, counts: Indices, *, alone: bool) -> Mask:
    """The values whose counts are significantly above what their neighbours' counts predict.

    A value's neighbours are the next two on each side. Its count is tested against a Poisson law,
    so among values that do not repeat it takes seven rows to make a heap.
    """
    heaps = np.zeros(len(values), dtype=bool)
    common = np.flatnonzero(counts >= max(_FEWEST_TIES, _MASS_SHARE * counts.sum()))
    if not len(common):
        return heaps
    gaps = np.diff(values)
    reach = _REACH * np.median(gaps)
    if len(common) == len(values) <= MAX_COLUMN_MASSES:
        # A few unevenly spaced values, or a table of only two, show no rounding.
        uneven = np.mean(gaps > _UNEVEN * gaps.min()) >= 0.5
        reach *= not (uneven or (alone and len(values) == 2))
    beside = common + 2 + np.array([[-1, 1], [-2, 2]])[..., None]
    near = np.abs(np.pad(values, 2)[beside] - values[common]) <= reach
    first, second = np.pad(counts, 2)[beside] * near
    # Counts that rise towards the value, as rare events' do towards 0, may go on rising.
    expected = np.max([first, second, first**2 / (second + 1)], axis=(0, 1))
    allowed = 1 + _MASS_RATIO * np.maximum(expected - 1, 0)
    heaps[common] = special.pdtrc(counts[common] - 1, allowed) < _MASS_LEVEL
    return heaps


def _step(values: Floats, counts: Indices, heaps: Mask) -> float:
    """The least gap between values, passing over rare ones and floating-point error."""
    runner_up = np.sort(np.where(heaps, 0, counts))[-2]
    gaps = np.diff(values[10 * counts >= runner_up])
    least = float(gaps[gaps >= 1e-9 * np.quantile(gaps, 0.9, method="lower")].min())
    # Point masses alone show no rounding, so they count as all but exact.
    return least / 1000 if heaps.all() else least
