"""A run of one estimator, recorded for playing back."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices
from raolab.core.elliptical.mixtures.comparison import compare_mixtures, sizes_to_try
from raolab.core.elliptical.mixtures.fitting import Step, iterate
from raolab.core.elliptical.mixtures.mixture import Mixture, matched_error
from raolab.core.elliptical.mixtures.moves import Posterior
from raolab.core.elliptical.mixtures.solving import PARTED
from raolab.core.elliptical.mixtures.starts import mixture_from_centres, start_mixture
from raolab.core.elliptical.mixtures.strata import stratify
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import Ending, Pulse, no_pulse
from raolab.core.elliptical.ties import PointMass, find_ties
from raolab.core.errors import InputError
from raolab.core.experiments.mixtures_samples import Sample

_STREAM, _BUDGET = 15_000, 150
_MOST_FITTED, _MOST_SCORED = 5000, 3000
_MAX_STRATA = 32


@dataclass(frozen=True, eq=False)
class Track:
    """An entry for each state, the start first."""

    steps: tuple[Step, ...]
    iterations: Indices
    seconds: Floats
    step_sizes: Floats
    #: The mean, on points that all methods share.
    log_likelihoods: Floats
    #: NaN unless the truth has the fit's family and number of components.
    errors: Floats
    ending: Ending
    events: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.steps)

    def mixture(self, index: int) -> Mixture:
        return self.steps[index].mixture


def split_off_masses(rows: Floats) -> tuple[Floats, Floats, tuple[PointMass, ...]]:
    """The rows to race on, those set aside because they lie on point masses, and the masses."""
    masses = find_ties(rows).masses
    rest = stratify(rows, masses, _MAX_STRATA)[-1]
    raced = np.isin(np.arange(len(rows)), rest.members) | ~rest.free.all()
    return rows[raced], rows[~raced], masses


def _drawn(points: ArrayLike, k: int, rng: np.random.Generator) -> Floats:
    """All the points or, of many, some; in random order."""
    rows = np.asarray(points, dtype=np.float64)
    if rows.ndim == 2 and len(rows) < (least := max(10, k * (rows.shape[1] + 1))):
        fitting = f"{k} components need" if k > 1 else "One component needs"
        raise InputError(f"{fitting} at least {least} points, and there are {len(rows)}.")
    n = len(rows := as_samples(rows))
    return rows[rng.choice(n, min(n, _MOST_FITTED), replace=False)]


def _prepared(points: ArrayLike, k: int) -> tuple[Floats, list[str]]:
    """The points to fit, in random order, and what was done to them."""
    notes, rng = [], np.random.default_rng(0)
    rows = _drawn(points, k, rng)
    if len(rows) < (n := np.shape(points)[0]):
        notes.append(f"Fitted to {len(rows):,} of the {n:,} points, drawn at random.")
    if (ties := find_ties(rows)).rounded.any():
        notes.append(PARTED)
    return ties.dither(rows, rng), notes


def default_centres(points: ArrayLike, k: int, family: str, seed: int = 0) -> Floats:
    """The centres of the trimmed start, ordered by their first coordinate."""
    centres = start_mixture(_prepared(points, k)[0], k, family, random_state=seed).centres
    return centres[centres[:, 0].argsort()]


@np.errstate(all="ignore")
def record(
    sample: Sample,
    centres: ArrayLike,
    family: str,
    method: str,
    seed: int = 0,
    pulse: Pulse = no_pulse,
) -> Track:
    """Run a method of `METHODS`, or "gaussian", which is EM for a Gaussian mixture."""
    if method == "gaussian":
        family, method = "gaussian", "em"
    k = len(np.asarray(centres))
    rows, events = _prepared(sample.points, k)
    start, passes = mixture_from_centres(rows, centres, family), _STREAM / max(len(rows), 100)
    steps = []
    for step in iterate(rows, start, method, passes=passes, random_state=seed, budget=_BUDGET):
        steps.append(step)
        pulse()
    model, truth, ending = start.model, sample.truth, steps[-1].ending
    assert ending is not None
    # Scoring every state must not cost more than the run.
    scored = np.asfortranarray(rows[: max(500, min(_MOST_SCORED, 40_000 // (k * model.dimension)))])
    errors = np.full(len(steps), np.nan)
    if truth and truth.family == family and len(truth.components) == k:
        errors[:] = [matched_error(model, truth.parameters, step.parameters) for step in steps]
    events += [f"Step {step.iteration}: {event}" for step in steps for event in step.events]
    return Track(
        tuple(steps),
        np.array([step.iteration for step in steps]),
        np.array([step.seconds for step in steps]),
        np.array([step.step_size for step in steps], dtype=np.float64),
        np.array([-Posterior(model, step.parameters, scored).cost for step in steps]),
        errors,
        ending,
        tuple(events),
    )


def choose_k(
    points: ArrayLike,
    family: str,
    most: int = 8,
    progress: Callable[[float], object] = lambda _: None,
) -> dict[int, float]:
    """BIC, least for the best K, on the rows that `record` fits. A K too large is left out."""
    rows = _drawn(points, 1, np.random.default_rng(0))
    found = compare_mixtures(rows, [family], sizes_to_try(rows, most), progress)
    return {k: fit.bic for (_, k), fit in found.sound.items()}
