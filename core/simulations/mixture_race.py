"""The race of the mixture estimators: points to fit, and a run recorded for playing back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.distributions import law_on_axes
from raolab.core.elliptical.mixtures.algorithms import MixtureState, iterate
from raolab.core.elliptical.mixtures.fitting import PARTED, compare_mixtures, sizes_to_try, stratify
from raolab.core.elliptical.mixtures.mixture import Mixture, Posterior, matched_error
from raolab.core.elliptical.mixtures.starts import mixture_from_centres, start_mixture
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.ties import PointMass, find_ties
from raolab.core.errors import InputError
from raolab.core.steps import Steps

_SIZE = 3000
_DOTS_A_PUFF = 12
_STREAM, _BUDGET = 15_000, 150
_MAX_FITTED, _MAX_SCORED = 5000, 3000
_MAX_STRATA = 32


@dataclass(frozen=True, eq=False)
class MixtureSample:
    points: Floats
    truth: Mixture | None = None
    #: Suggestions: the number of components, their family, and where they start.
    components: int = 3
    family: str = "student-t"
    start_centres: Floats | None = None


def _mixture(family: str, *rows: tuple[float, ...]) -> Mixture:
    """Each row is a weight, a centre, the half-axes that hold half the mass, a tilt and β."""
    laws = []
    for _, x, y, long, short, degrees, beta in rows:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        axes = np.array([[cos, -sin], [sin, cos]]) * [long, short]
        laws.append(law_on_axes(family, [x, y], axes, beta))
    return Mixture(np.array([row[0] for row in rows]), tuple(laws))


def _drawn(truth: Mixture, centres: ArrayLike, seed: int, outliers: int = 0) -> MixtureSample:
    """Some points may be replaced by gross outliers, which the truth does not model."""
    points, rng = truth.draw(_SIZE, seed)[0], np.random.default_rng([1, seed])
    points[rng.choice(_SIZE, outliers, False)] = rng.uniform(-40, 40, (outliers, 2))
    return MixtureSample(points, truth, len(truth.components), truth.family, np.array(centres))


_SEPARATED = _mixture(
    "mggd",
    (0.40, -4.5, -1.8, 1.7, 0.7, 30, 0.7),
    (0.35, 4.5, -1.5, 1.6, 0.9, -40, 2.0),
    (0.25, 0.0, 3.6, 1.4, 0.7, 0, 1.0),
)
_OVERLAPPING = _mixture(
    "mggd",
    (0.40, -1.5, -0.4, 2.2, 0.7, 40, 0.8),
    (0.35, 1.4, -0.2, 2.2, 0.8, -45, 1.5),
    (0.25, 0.0, -1.8, 1.6, 0.6, 0, 1.0),
)
_HEAVY = _mixture(
    "student-t",
    (0.40, -3.6, -1.4, 1.4, 0.6, 30, 2.5),
    (0.35, 3.6, -1.2, 1.3, 0.7, -40, 2.0),
    (0.25, 0.0, 2.8, 1.1, 0.6, 0, 3.0),
)
_FOUR = _mixture(
    "student-t",
    (0.35, -5.5, 0.0, 1.7, 0.9, 80, 8.0),
    (0.25, 1.5, 3.2, 1.2, 0.6, 20, 6.0),
    (0.20, 1.5, -3.2, 1.2, 0.6, -20, 6.0),
    (0.20, 6.0, 0.0, 1.0, 0.7, 90, 10.0),
)
#: Each draws its points from a seed.
PRESETS: dict[str, Callable[[int], MixtureSample]] = {
    "separated": partial(_drawn, _SEPARATED, [[-2.5, -3.0], [2.5, -2.5], [1.5, 1.8]]),
    "overlapping": partial(_drawn, _OVERLAPPING, [[-3.0, 0.5], [3.0, 0.5], [0.0, -3.0]]),
    "outliers": partial(_drawn, _HEAVY, [[-2.5, -2.5], [2.5, -2.5], [1.0, 1.8]], outliers=30),
    # Three centres share one cluster, and the fourth is left with the other three.
    "bad-start": partial(_drawn, _FOUR, [[-6.5, 2.0], [-6.5, -2.0], [-4.0, 0.0], [3.0, 0.0]]),
}


def spray(trail: ArrayLike, width: float, seed: int) -> Floats:
    """A Gaussian puff of deviation `width` at each place of a pointer's trail, in its order."""
    places = np.asarray(trail, dtype=np.float64).reshape(-1, 2).repeat(_DOTS_A_PUFF, axis=0)
    if not (np.isfinite(places).all() and 0 < width < np.inf):
        raise InputError("A stroke needs finite places and a width above 0.")
    return places + width * np.random.default_rng([1, seed]).standard_normal(places.shape)


class MixtureTrack:
    """An entry for each state, the start first."""

    @np.errstate(all="ignore")
    def __init__(
        self, steps: list[MixtureState], rows: Floats, truth: Mixture | None, notes: list[str]
    ) -> None:
        start, ending = steps[0].mixture, steps[-1].ending
        assert ending is not None
        self.steps, self.ending = tuple(steps), ending
        self.iterations = np.array([step.iteration for step in steps])
        self.seconds = np.array([step.seconds for step in steps])
        self.step_sizes = np.array([step.step_size for step in steps], dtype=np.float64)
        events = [f"Step {step.iteration}: {event}" for step in steps for event in step.events]
        self.events = (*notes, *events)
        model, k, fits = start.model, len(start.weights), [step.parameters for step in steps]
        # Scoring every state must not cost more than the run.
        count = max(500, min(_MAX_SCORED, 40_000 // (k * model.dimension)))
        scored = np.asfortranarray(rows[:count])
        #: The mean, on points that all methods share.
        self.log_likelihoods = np.array([-Posterior(model, fit, scored).cost for fit in fits])
        #: NaN unless the truth has the fit's family and number of components.
        self.errors = np.full(len(steps), np.nan)
        if truth and truth.family == start.family and len(truth.components) == k:
            self.errors[:] = [matched_error(model, truth.parameters, fit) for fit in fits]

    def __len__(self) -> int:
        return len(self.steps)

    def mixture(self, index: int) -> Mixture:
        return self.steps[index].mixture


def split_off_masses(rows: Floats) -> tuple[Mask, tuple[PointMass, ...]]:
    """Which rows the race sets aside because they lie on point masses, and those masses."""
    masses = find_ties(rows).masses
    rest = stratify(rows, masses, _MAX_STRATA)[-1]
    return ~np.isin(np.arange(len(rows)), rest.members) & rest.free.all(), masses


def _subsample(points: ArrayLike, k: int, rng: np.random.Generator) -> Floats:
    """All the points or, of many, some; in random order."""
    rows = np.asarray(points, dtype=np.float64)
    if rows.ndim == 2 and len(rows) < (least := max(10, k * (rows.shape[1] + 1))):
        fitting = f"{k} components need" if k > 1 else "One component needs"
        raise InputError(f"{fitting} at least {least} points, and there are {len(rows)}.")
    n = len(rows := as_samples(rows))
    return rows[rng.choice(n, min(n, _MAX_FITTED), replace=False)]


def _prepared(points: ArrayLike, k: int) -> tuple[Floats, list[str]]:
    """The points to fit, in random order, and what was done to them."""
    notes, rng = [], np.random.default_rng(0)
    rows = _subsample(points, k, rng)
    if len(rows) < (n := np.shape(points)[0]):
        notes.append(f"Fitted to {len(rows):,} of the {n:,} points, drawn at random.")
    if (ties := find_ties(rows)).rounded.any():
        notes.append(PARTED)
    return ties.dither(rows, rng), notes


def default_centres(points: ArrayLike, k: int, family: str, seed: int = 0) -> Floats:
    """The centres of the trimmed start, ordered by their first coordinate."""
    centres = start_mixture(_prepared(points, k)[0], k, family, random_state=seed).centres
    return centres[centres[:, 0].argsort()]


def record(
    sample: MixtureSample, centres: ArrayLike, family: str, method: str, seed: int = 0
) -> Steps[MixtureTrack]:
    """Run a method of `METHODS`, or "gaussian", which is EM for a Gaussian mixture."""
    if method == "gaussian":
        family, method = "gaussian", "em"
    rows, notes = _prepared(sample.points, len(np.asarray(centres)))
    start, passes = mixture_from_centres(rows, centres, family), _STREAM / max(len(rows), 100)
    steps = []
    for step in iterate(rows, start, method, passes=passes, random_state=seed, budget=_BUDGET):
        steps.append(step)
        yield None
    return MixtureTrack(steps, rows, sample.truth, notes)


def choose_k(points: ArrayLike, family: str, most: int = 8) -> Steps[dict[int, float]]:
    """BIC, least for the best K, on the rows that `record` fits. A K too large is left out."""
    rows = _subsample(points, 1, np.random.default_rng(0))
    found = yield from compare_mixtures(rows, [family], sizes_to_try(rows, most))
    return {k: fit.bic for (_, k), fit in found.sound.items()}
