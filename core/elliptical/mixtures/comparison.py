"""Mixtures of each family and size, fitted to the same rows and compared by BIC."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.algorithms import HELD
from raolab.core.elliptical.mixtures.fitting import PARTED, STRAYS, FitSettings, MixtureFitter
from raolab.core.elliptical.mixtures.mixture import Mixture, model_for
from raolab.core.elliptical.starts import without_strays
from raolab.core.elliptical.states import Termination
from raolab.core.elliptical.ties import PointMass
from raolab.core.errors import InputError
from raolab.core.steps import Steps, part

TOO_NARROW = Termination(
    "narrower than the rounding",
    "A component is narrower than the rounding, so it describes only the noise: try fewer.",
)


@dataclass(frozen=True, eq=False)
class MixtureFit:
    mixture: Mixture
    log_likelihood: float
    bic: float
    ending: Termination
    events: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class MixtureComparison:
    #: By family and number of components.
    fits: dict[tuple[str, int], MixtureFit]
    notes: tuple[str, ...]
    masses: tuple[PointMass, ...]

    @property
    def sound(self) -> dict[tuple[str, int], MixtureFit]:
        """The fits that compete: those that owe nothing to a collapse or to the dithering."""
        fits = self.fits.items()
        return {key: fit for key, fit in fits if fit.ending not in (HELD, TOO_NARROW)} or self.fits

    @property
    def best(self) -> MixtureFit:
        return min(self.sound.values(), key=lambda fit: fit.bic)


def sizes_to_try(rows: Floats, most: int = 8) -> range:
    """The numbers of components for which each has more rows than parameters, as BIC assumes."""
    n, m = rows.shape
    return range(1, max(1, min(most, n // (model_for("mggd", m).unknowns + 1))) + 1)


def compare_mixtures(
    rows: Floats,
    families: Sequence[str],
    sizes: Sequence[int],
    method: str = "auto",
    names: Sequence[str] | None = None,
) -> Steps[MixtureComparison]:
    """Fit rows that `as_samples` has passed."""
    n, notes, fits, done = len(rows), [], {}, 0
    # All are judged on the same rows: strays would swamp a BIC, and ties reward the sharpest peak.
    for family in families:
        rows = without_strays(rows, family)
    if len(rows) < n:
        notes.append(STRAYS.format(n - len(rows)))
    fitter, work = MixtureFitter(rows, names=names), len(families) * sum(sizes)
    if fitter.ties.rounded.any():
        notes.append(PARTED)
    for family, k in product(families, sizes):
        settings, before, done = FitSettings(k, family, method), done, done + k
        try:
            judged = (yield from part(fitter.fit(settings, exact=False), before, work)).mixture
        except InputError:
            # A search passes over the sizes that the rows cannot bear.
            if k == sizes[0]:
                raise
            continue
        found = yield from part(fitter.fit(settings), before, work)
        total, bic = float(judged.logpdf(fitter.rows).sum()), judged.bic(fitter.rows)
        events = tuple(event for event in found.events if event not in notes)
        wide = all(fitter.ties.resolves(law.covariance.diagonal()) for law in judged.components)
        ending = found.ending if wide else TOO_NARROW
        fits[family, k] = MixtureFit(found.mixture, total, bic, ending, events)
    return MixtureComparison(fits, tuple(notes), fitter.ties.masses)
