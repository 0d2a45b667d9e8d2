"""Estimators that see all the samples at every iteration. Each yields its start first."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.armijo import Attempt, armijo_step
from raolab.core.elliptical.directions import FULL, Gradient
from raolab.core.elliptical.families import GeneralisedGaussian
from raolab.core.elliptical.fixed_point import fixed_point_step
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import centre_and_spread, robust_start
from raolab.core.elliptical.states import BUDGET_USED, COLLAPSED, CONVERGED, DIVERGED, State

_FLAT_DIRECTION, _FLAT_COST, _CLEAR_GAIN = 1e-4, 1e-10, 1e-3
# An ellipsoid this much narrower than the samples, in some column, has collapsed.
_NARROWEST = 1e-6
_RUINOUS_COST = 1e4


def _has_shrunk(model: Model, estimate: Estimate, spread: Floats) -> Mask:
    median = model.family.quantile(0.5, estimate.beta, model.dimension)
    widths = np.sqrt(np.vecdot(estimate.factor, estimate.factor) * median[..., None])
    return np.asarray((widths < _NARROWEST * spread).any(-1))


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
    """Any sample can hold a pointed density's μ. Move it to the medians where they are likelier."""
    estimate = scores.estimate
    central = Estimate(medians, estimate.whitener, estimate.beta).broadcast_to(stalled.shape)
    freed = np.asarray(stalled & (scores.at(central).cost < scores.cost - _CLEAR_GAIN))
    return estimate.where(~freed, central), freed


def _iterate(
    model: Model,
    samples: Floats,
    start: Estimate | None,
    weights: Floats | None,
    budget: int,
    step: Callable[[Scores], Scores],
) -> Iterator[State]:
    n = samples.shape[-2]
    runs = np.broadcast_shapes(samples.shape[:-2], () if weights is None else weights.shape[:-1])
    state = State.starting(start or _first_estimate(model, samples), runs)
    yield state
    if weights is not None:
        weights = weights / weights.mean(-1, keepdims=True)
    scores = Scores(model, state.estimate, samples, weights)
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
            shrunk = _has_shrunk(model, state.estimate, spread)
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
    model: Model,
    samples: Floats,
    start: Estimate | None = None,
    *,
    weights: Floats | None = None,
    budget: int = 500,
) -> Iterator[State]:
    """FP, for at most `budget` iterations."""
    return _iterate(model, samples, start, weights, budget, lambda s: s.at(fixed_point_step(s)))


def offline_cig(
    model: Model,
    samples: Floats,
    start: Estimate | None = None,
    *,
    gradient: Gradient = FULL,
    weights: Floats | None = None,
    budget: int = 2000,
    watch: Callable[[Attempt], None] | None = None,
) -> Iterator[State]:
    """CIG with Armijo steps, for at most `budget` iterations."""
    return _iterate(
        model, samples, start, weights, budget, lambda s: armijo_step(s, gradient, watch)
    )
