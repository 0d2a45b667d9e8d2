"""The Gaussian, the MGGD and the Student-t, fitted to a table's columns and compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats
from raolab.core.elliptical.methods import LawFitter, unless_failed
from raolab.core.elliptical.mixtures.mixture import NAMES, model_for
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import BUDGET_USED, MATCHED, ON_BOUND, RunState
from raolab.core.elliptical.ties import PointMass, Ties, find_ties
from raolab.core.errors import InputError
from raolab.core.io.rows import numeric_rows
from raolab.core.io.tables import Table
from raolab.core.io.transforms import AS_THEY_ARE, Transformation
from raolab.core.populations.population_set import LeftOut
from raolab.core.populations.sampling import plotted_ranks
from raolab.core.steps import Steps, finish, part

_FOLDS, _MAX_VALIDATED = 5, 50_000
# A gap in held-out likelihood counts if it exceeds this many standard errors.
_CLEAR = 2
# In median distances. No Gaussian sample reaches so far.
_FAR = 10


class FamilyFit:
    """One family's law, with its scores on the samples that it was fitted to."""

    def __init__(
        self, key: str, model: Model, state: RunState, samples: Floats, held_out_rows: Floats
    ) -> None:
        law, n = model.law(state.estimate), len(samples)
        self.name, self.law, self.ending = NAMES[key], law, state.ending.advice
        if key == "student-t" and np.isclose(law.beta, model.bounds[1]):
            self.ending = "β reached its upper bound: these tails are no heavier than a Gaussian's."
        self.log_likelihood = float(law.logpdf(samples).sum())
        self.bic = float(model.unknowns * np.log(n) - 2 * self.log_likelihood)
        #: Each row's cross-validated log-likelihood; NaN in a fold that could not be fitted.
        self.held_out_rows = held_out_rows
        self.held_out = float(held_out_rows.mean())
        ranks = plotted_ranks(n) - 1
        observed = np.sort(law.squared_radii(samples))[ranks]
        #: Pairs of expected and observed Mahalanobis radii.
        self.quantiles = np.sqrt(np.column_stack([law.radial_ppf((ranks + 0.5) / n), observed]))
        #: The least and the greatest value of the first column.
        self.extent = float(samples[:, 0].min()), float(samples[:, 0].max())

    @property
    def relative_quantiles(self) -> Floats:
        """In units of the expected median, since each family has its own scale of distance."""
        return np.asarray(self.quantiles / np.sqrt(self.law.radial_ppf(0.5)))

    def curve(self) -> Floats:
        """For a fit to one column, pairs (x, density) across the data."""
        low, high = self.extent
        # Far values stretch the even grid, so the law's own quantiles fill in its peak.
        radii = self.law.factor.item() * np.sqrt(self.law.radial_ppf(np.linspace(0, 0.99, 60)))
        even = np.linspace(low - (high - low) / 20, high + (high - low) / 20, 200)
        x = np.unique(np.r_[even, self.law.loc - radii, self.law.loc + radii].clip(*even[[0, -1]]))
        return np.column_stack([x, np.exp(self.law.logpdf(x))])


@dataclass(frozen=True, eq=False)
class FamilyComparison:
    columns: tuple[str, ...]
    rows: Floats
    left_out: tuple[LeftOut, ...]
    #: A family that could not be fitted is missing here, and a note says why.
    fits: dict[str, FamilyFit]
    notes: tuple[str, ...]
    masses: tuple[PointMass, ...]

    @property
    def best(self) -> str:
        """The key of the fit with the least BIC, among those that do not fail on held-out rows."""
        sound = [key for key in self.fits if key not in _overfitted(self.fits)]
        return min(sound, key=lambda key: self.fits[key].bic)

    @property
    def far_reaching(self) -> bool:
        """Whether some distances, seen or expected, would crush the rest on an even axis."""
        return any(fit.relative_quantiles.max() > _FAR for fit in self.fits.values())

    @np.errstate(all="ignore")
    def held_out_gap(self, key: str) -> tuple[float, float]:
        """A fit's lead over the best one on a held-out row, and that lead's standard error."""
        gaps = self.fits[key].held_out_rows - self.fits[self.best].held_out_rows
        return float(gaps.mean()), float(gaps.std(ddof=1) / np.sqrt(len(gaps)))

    @property
    def verdict(self) -> str:
        """A sentence for when held-out rows do not clearly support BIC's choice, or else ""."""
        best, passed_over = self.fits[self.best].name, (self.best, *_overfitted(self.fits))
        gaps = {NAMES[key]: self.held_out_gap(key) for key in self.fits if key not in passed_over}
        if ahead := [name for name, (gap, error) in gaps.items() if gap > _CLEAR * error]:
            return (
                f"BIC prefers the {best}, but the {max(ahead, key=gaps.__getitem__)} predicts "
                "held-out rows better, so the choice is open."
            )
        if level := [name for name, (gap, error) in gaps.items() if abs(gap) <= _CLEAR * error]:
            return f"Held-out rows cannot tell the {best} from the {' or the '.join(level)}."
        return ""


def _overfitted(fits: dict[str, FamilyFit]) -> list[str]:
    """From few rows, an MGGD can take tails so light that any new row is all but impossible."""
    best = np.fmax.reduce([fit.held_out for fit in fits.values()])
    return [key for key, fit in fits.items() if key == "mggd" and fit.held_out < best - 1]


def compare_families(
    table: Table,
    columns: Sequence[str],
    *,
    families: Sequence[str] = tuple(NAMES),
    method: str = "auto",
    most_rows: int | None = None,
    transformation: Transformation = AS_THEY_ARE,
) -> Steps[FamilyComparison]:
    """Fit each family to the complete rows, or to `most_rows` of them, drawn at random."""
    columns = tuple(dict.fromkeys(table.find(name) or name for name in columns))
    read = numeric_rows(table, columns, transformation)
    rows, names, rng, notes = read.values, read.names, np.random.default_rng(0), list[str]()
    if most_rows and (n := len(rows)) > most_rows:
        rows = rows[rng.choice(n, most_rows, replace=False)]
        notes.append(f"They are drawn at random from the table's {n:,}.")
    ties = find_ties(as_samples(rows, names))
    notes += read.notes
    largest = sorted(ties.masses, key=lambda mass: -mass.share)
    notes += [mass.describe(names) for mass in largest[:2]]
    if others := [f"“{names[mass.column]}” at {mass.value:.10g}" for mass in largest[2:]]:
        notes.append(f"Smaller point masses: {', '.join(others)}.")
    if ties.masses:
        notes.append("No single law has a point mass, but a mixture gives it a component.")
    fitters = {
        key: LawFitter(model_for(key, len(names)), "moments" if key == "gaussian" else method)
        for key in families
    }
    # All families are judged on the same parted values: ties would reward the sharpest peak.
    samples = ties.dither(rows, rng) if any(f.needs_noise for f in fitters.values()) else rows
    if samples is not rows:
        notes.append(
            f"Values repeat in {', '.join(np.array(names)[ties.rounded])}, so noise as wide as "
            "their rounding was added, though not for a Gaussian's mean and variance."
        )
    validated = samples[rng.permutation(len(samples))[:_MAX_VALIDATED]]
    if len(validated) < len(samples):
        notes.append(f"The held-out figures are from {len(validated):,} rows, drawn at random.")
    fits = {}
    for done, (key, fitter) in enumerate(fitters.items()):
        first, parts = done * (_FOLDS + 1), len(families) * (_FOLDS + 1)
        try:
            state = unless_failed((yield from part(fitter.fit(samples, ties), first, parts)))
        except InputError as reason:
            notes.append(f"{NAMES[key]}: {reason}")
            continue
        # Each fold is fitted in the way that all rows were.
        fitter = replace(fitter, method="moments") if state.ending is MATCHED else fitter
        folds = []
        for fold in range(_FOLDS):
            steps = _held_out(fitter, validated, ties, fold)
            folds.append((yield from part(steps, first + 1 + fold, parts)))
        fits[key] = FamilyFit(key, fitter.model, state, samples, np.concatenate(folds))
        if samples is not rows and not fitter.needs_noise:
            exact = unless_failed(finish(fitter.fit(rows, ties)))
            fits[key].law = fitter.model.law(exact.estimate)
        if state.ending in (ON_BOUND, BUDGET_USED, MATCHED):
            notes.append(f"{NAMES[key]}: {fits[key].ending}")
    if not fits:
        raise InputError(" ".join(notes[-len(families) :]))
    notes += [
        f"{NAMES[key]} does far worse on held-out rows: there are too few rows to trust its shape."
        for key in _overfitted(fits)
    ]
    return FamilyComparison(names, rows, read.left_out, fits, tuple(notes), ties.masses)


def comparison_table(comparison: FamilyComparison) -> pd.DataFrame:
    """A row for each family and column: the fit's scores, its location and a row of its Σ."""
    return pd.DataFrame(
        {
            "family": fit.name,
            "beta": np.nan if key == "gaussian" else fit.law.beta,
            "log-likelihood": fit.log_likelihood,
            "BIC": fit.bic,
            "held-out log-likelihood a row": fit.held_out,
            "column": column,
            "location": fit.law.loc[k],
        }
        | {f"scatter: {name}": fit.law.scatter[k, j] for j, name in enumerate(comparison.columns)}
        for key, fit in comparison.fits.items()
        for k, column in enumerate(comparison.columns)
    )


def _held_out(fitter: LawFitter, samples: Floats, ties: Ties, fold: int) -> Steps[Floats]:
    tested = np.arange(len(samples)) % _FOLDS == fold
    try:
        state = unless_failed((yield from fitter.fit(as_samples(samples[~tested]), ties)))
    except InputError:
        return np.full(tested.sum(), np.nan)
    return fitter.model.law(state.estimate).logpdf(samples[tested])
