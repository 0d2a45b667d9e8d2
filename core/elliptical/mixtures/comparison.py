"""Mixtures of each family and size, fitted to the same rows and compared by BIC."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.fitting import HELD, Mixture
from raolab.core.elliptical.mixtures.mixture import model_for
from raolab.core.elliptical.mixtures.solving import FEW_ROWS, PARTED, STRAYS, Plan, without_strays
from raolab.core.elliptical.states import Ending
from raolab.core.elliptical.ties import dither_for


@dataclass(frozen=True, eq=False)
class MixtureFit:
    mixture: Mixture
    log_likelihood: float
    bic: float
    ending: Ending
    events: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class MixtureComparison:
    #: By family and number of components.
    fits: dict[tuple[str, int], MixtureFit]
    notes: tuple[str, ...]

    @property
    def sound(self) -> dict[tuple[str, int], MixtureFit]:
        """A held component may owe its likelihood to a collapse, so such a fit does not compete."""
        return {key: fit for key, fit in self.fits.items() if fit.ending is not HELD} or self.fits

    @property
    def best(self) -> MixtureFit:
        return min(self.sound.values(), key=lambda fit: fit.bic)


def sizes_to_try(rows: Floats, most: int = 8) -> range:
    """BIC counts on each component having more rows than parameters."""
    n, m = rows.shape
    return range(1, max(1, min(most, n // (model_for("mggd", m).unknowns + 1))) + 1)


def compare_mixtures(
    rows: Floats,
    families: Sequence[str],
    sizes: Sequence[int],
    progress: Callable[[float], object] = lambda _: None,
    method: str = "auto",
) -> MixtureComparison:
    """Fit rows that `as_samples` has passed."""
    n, notes, fits, done = len(rows), [], {}, 0
    # All are judged on the same rows: strays would swamp a BIC, and ties reward the sharpest peak.
    for family in families:
        rows = without_strays(rows, family)
    if len(rows) < n:
        notes.append(STRAYS.format(n - len(rows)))
    rows = rows[np.lexsort(rows.T)] if n <= FEW_ROWS else rows
    if (dither := dither_for(rows)).levels.any():
        notes.append(PARTED)
    rows = dither(rows, np.random.default_rng(0))
    work = len(families) * sum(sizes)
    for family, k in product(families, sizes):
        last = Plan(k, family, method).solve(rows, pulse=partial(progress, done / work))
        assert last.ending is not None
        total, bic = float(last.mixture.logpdf(rows).sum()), last.mixture.bic(rows)
        fits[family, k] = MixtureFit(last.mixture, total, bic, last.ending, last.events)
        done += k
    progress(1.0)
    return MixtureComparison(fits, tuple(notes))
