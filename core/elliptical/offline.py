"""Estimators that see all the samples at once: moments, the fixed point (FP) and offline CIG.

The iterative ones yield their start, and then the state after each iteration.

The likelihood can have several maxima in μ for an MGGD with β < ½ or a Student-t with β < 1. A row
some 10¹⁵ deviations out makes an MGGD collapse.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.directions import (
    FULL,
    UNGUARDED,
    Gradient,
    LawDirection,
    TangentVector,
    move,
)
from raolab.core.elliptical.families import GeneralisedGaussian
from raolab.core.elliptical.model import Estimate, Model, map_eigenvalues
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import centre_and_spread, robust_start
from raolab.core.elliptical.states import (
    BUDGET_USED,
    COLLAPSED,
    CONVERGED,
    DIVERGED,
    NO_MOMENTS,
    SOLVED,
    RunState,
    last,
)
from raolab.core.elliptical.step_rules.backtracking import Attempt, armijo

#: The most that an offline iteration changes ln β.
SHAPE_CLIP = 0.5
_MAX_TRIES, _LONGEST_TRY = 31, 2.0

#: It is shown each line search of offline CIG: the direction, and the steps that were tried.
Watcher: TypeAlias = Callable[[LawDirection, list[Attempt[Scores]]], None]
_FLAT_DIRECTION, _FLAT_COST, _CLEAR_GAIN = 1e-4, 1e-10, 1e-3
# An ellipsoid this much narrower than the samples, in some column, has collapsed.
_NARROWEST = 1e-6
_RUINOUS_COST = 1e4
_FP_BUDGET, _CIG_BUDGET = 500, 2000


def _beta_with(model: Model, kurtosis: Floats) -> Floats:
    """Bisect ln β, which ends on a bound where there is no root."""
    low, high = np.log(model.bounds)
    middle, width = np.full(kurtosis.shape, (low + high) / 2), (high - low) / 4
    for _ in range(42):
        heavier = model.family.kurtosis(np.exp(middle), model.dimension) > kurtosis
        middle, width = middle + np.where(heavier, width, -width), width / 2
    return np.asarray(np.exp(middle))


@np.errstate(all="ignore")
def moments(model: Model, samples: Floats) -> RunState:
    """Match the mean, the covariance and, if β is unknown, Mardia's kurtosis."""
    n, m = samples.shape[-2:]
    columns = np.ascontiguousarray(samples.mT)
    loc = columns.mean(-1) if model.loc is None else model.loc
    residuals = columns - loc[..., None]
    covariance = residuals @ residuals.mT / n
    spread = np.sqrt(covariance.diagonal(0, -1, -2))
    spread = np.where((spread > 0) & np.isfinite(spread), spread, 1.0)[..., None, :]
    beta = np.full(samples.shape[:-2], float(model.beta or model.family.first_beta))
    state = RunState.starting(Estimate(loc, np.eye(m) / spread, beta), seen=n)
    whitener = map_eigenvalues(covariance / spread / spread.mT, lambda v: v**-0.5) / spread
    if model.beta is None:
        delta = Scores(model, Estimate(loc, whitener, beta), samples).delta
        beta = _beta_with(model, np.asarray(np.mean(delta**2, axis=-1)))
    ratio = model.family.covariance_factor(beta, m)
    matched = Estimate(state.estimate.loc, whitener * np.sqrt(ratio)[..., None, None], beta)
    state = state.ended(NO_MOMENTS, np.isinf(ratio)).advanced(matched, n, COLLAPSED)
    return state.settled(model, SOLVED)


def _inverse_root(values: Floats) -> Floats:
    # Beside a gross outlier the small eigenvalues are rounding error, and may be negative.
    return np.asarray(np.maximum(values, 1e-8 * values[..., -1:]) ** -0.5)


def _with_best_scale(scores: Scores) -> Scores:
    """An MGGD's likeliest multiple of Σ, in closed form."""
    estimate, m = scores.estimate, scores.model.dimension
    beta, largest = estimate.beta, scores.delta.max(-1)
    power = scores.average((scores.delta / largest[..., None]) ** beta[..., None]) / scores.mass
    ratio = largest * (beta * power / m) ** (1 / beta)
    scaled = scores.at(
        Estimate(estimate.loc, estimate.whitener / np.sqrt(ratio)[..., None, None], beta)
    )
    scaled.delta = scores.delta / ratio[..., None]
    return scaled


@np.errstate(all="ignore")
def fixed_point_step(scores: Scores) -> Estimate:
    """One iteration of FP, the damped fixed-point method. The sample weights may have any total."""
    model, estimate, m = scores.model, scores.estimate, scores.model.dimension
    loc, beta, white = estimate.loc, estimate.beta, scores.white
    generalised = isinstance(model.family, GeneralisedGaussian)
    # Light tails make the undamped iteration overshoot.
    excess = 2 * np.maximum(beta - 1, 0) * generalised
    total = scores.average(scores.radial_weights)
    if model.loc is None:
        shift = scores.loc * (m / (m + excess) / total)[..., None]
        loc = loc + np.vecdot(estimate.factor, shift[..., None, :])
        white = white - shift[..., None]
    moment = scores.second_moment(white)
    if generalised:
        share = ((m + 2) / (m + 2 + excess))[..., None, None]
        moment = moment * (m / moment.trace(0, -1, -2))[..., None, None]
        moment = (1 - share) * np.eye(m) + share * moment
    else:
        moment = moment / total[..., None, None]
    whitener = map_eigenvalues(moment, _inverse_root) @ estimate.whitener
    scores = scores.at(Estimate(loc, whitener, beta))
    if generalised:
        scores = _with_best_scale(scores)
    if model.beta is not None:
        return scores.estimate
    direction = FULL(scores, ["β"])
    return move(model, scores.estimate, direction, 1 / scores.mass, SHAPE_CLIP)


def _first_step(scores: Scores, direction: TangentVector) -> Floats:
    if direction.shape is None:
        return np.asarray(np.minimum(1, _LONGEST_TRY / np.sqrt(direction.squared_norm)))
    low, high = scores.model.bounds
    room = np.abs(np.log(np.where(direction.shape < 0, low, high) / scores.estimate.beta))
    return np.asarray(np.fmin(1, np.minimum(room, SHAPE_CLIP) / np.abs(direction.shape)))


def _cig_step(scores: Scores, gradient: Gradient, watch: Watcher | None) -> Scores:
    """One iteration of offline CIG: Armijo's search along μ, then Σ, then β."""
    for block in scores.model.blocks:
        direction = LawDirection(scores, gradient, UNGUARDED, [block])
        attempts = armijo(direction, _first_step(scores, direction.tangent), _MAX_TRIES)
        if watch:
            watch(direction, tried := list(attempts))
        found = tried[-1] if watch else last(attempts)
        kept = found.after.estimate.where(found.accepted, scores.estimate)
        scores = found.after if found.accepted.all() else scores.at(kept)
    return scores


@np.errstate(all="ignore")
def _first_estimate(model: Model, samples: Floats) -> Estimate:
    """The robust start, with the heaviest tails if those are far likelier.

    Under a Gaussian's tails one gross outlier would drag μ and Σ after it before β could fall.
    """
    usual, family, m = robust_start(model, samples), model.family, model.dimension
    if model.beta is not None or not isinstance(family, GeneralisedGaussian):
        return usual
    least = model.bounds[0]
    ratio = family.quantile(0.5, least, m) / family.quantile(0.5, family.first_beta, m)
    heavy = Estimate(usual.loc, usual.whitener * np.sqrt(ratio), np.full_like(usual.beta, least))
    scores = Scores(model, usual, samples)
    return usual.where(np.asarray(scores.cost <= scores.at(heavy).cost + _RUINOUS_COST), heavy)


def _off_the_cusp(scores: Scores, stalled: Mask, medians: Floats) -> tuple[Estimate, Mask]:
    """A pointed density's μ can stick on a sample. Move it to the medians if they are likelier."""
    estimate = scores.estimate
    central = Estimate(medians, estimate.whitener, estimate.beta).broadcast_to(stalled.shape)
    freed = np.asarray(stalled & (scores.at(central).cost < scores.cost - _CLEAR_GAIN))
    return estimate.where(~freed, central), freed


def _iterate(
    model: Model,
    samples: Floats,
    start: Estimate | None,
    budget: int,
    step: Callable[[Scores], Scores],
) -> Iterator[RunState]:
    n = samples.shape[-2]
    state = RunState.starting(start or _first_estimate(model, samples), samples.shape[:-2])
    yield state
    scores = Scores(model, state.estimate, samples)
    medians, spread = centre_and_spread(samples[..., :: n // 500 + 1, :])
    while state.running.any():
        with np.errstate(all="ignore"):
            before, scores = scores, step(scores)
            state = state.ended(DIVERGED, ~np.isfinite(before.cost))
            state = state.advanced(scores.estimate, n, COLLAPSED)
            if state.estimate is not scores.estimate:
                scores = scores.at(state.estimate)
            norm, fall = FULL(scores).squared_norm, before.cost - scores.cost
            state = state.ended(DIVERGED, ~np.isfinite(norm))
            radius = model.median_radius(state.estimate)[..., None]
            widths = radius * np.linalg.norm(state.estimate.factor, axis=-1)
            shrunk = (widths < _NARROWEST * spread).any(-1)
            level = norm < _FLAT_DIRECTION**2
            flat = level | (np.abs(fall) < _FLAT_COST)
            if model.loc is None and (stalled := flat & ~level & state.running).any():
                estimate, freed = _off_the_cusp(scores, np.asarray(stalled), medians)
                state, scores = replace(state, estimate=estimate), scores.at(estimate)
                flat = flat & ~freed
        if (ending := flat | (state.iteration >= budget)).any() or shrunk.any():
            # A narrow start grows; only a Σ that ends narrow, or goes on shrinking, has collapsed.
            shrinking = state.estimate.log_det < before.estimate.log_det
            state = state.ended(COLLAPSED, shrunk & (ending | shrinking))
            state = state.settled(model, CONVERGED, flat).ended(BUDGET_USED, ending)
        yield state


def fixed_point(
    model: Model, samples: Floats, start: Estimate | None = None, *, budget: int = _FP_BUDGET
) -> Iterator[RunState]:
    """FP, for at most `budget` iterations."""
    return _iterate(model, samples, start, budget, lambda s: s.at(fixed_point_step(s)))


def offline_cig(
    model: Model,
    samples: Floats,
    start: Estimate | None = None,
    *,
    gradient: Gradient = FULL,
    budget: int = _CIG_BUDGET,
    watch: Watcher | None = None,
) -> Iterator[RunState]:
    """CIG with Armijo steps, for at most `budget` iterations."""
    return _iterate(model, samples, start, budget, lambda s: _cig_step(s, gradient, watch))


def run_offline(
    model: Model,
    method: str,
    samples: Floats,
    start: Estimate | None = None,
    gradient: Gradient = FULL,
    budget: int | None = None,
) -> Iterator[RunState]:
    """The states of the method "moments" or "fixed-point", or else of offline CIG."""
    if method == "moments":
        return iter([moments(model, samples)])
    if method == "fixed-point":
        return fixed_point(model, samples, start, budget=budget or _FP_BUDGET)
    return offline_cig(model, samples, start, gradient=gradient, budget=budget or _CIG_BUDGET)
