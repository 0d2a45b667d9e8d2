"""MM, the method of moments."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.model import Estimate, Model, map_eigenvalues
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.states import COLLAPSED, NO_MOMENTS, SOLVED, State


def _beta_with(model: Model, kurtosis: Floats) -> Floats:
    """Bisect ln β, which ends on a bound where there is no root."""
    low, high = np.log(model.bounds)
    middle, width = np.full(kurtosis.shape, (low + high) / 2), (high - low) / 4
    for _ in range(42):
        heavier = model.family.kurtosis(np.exp(middle), model.dimension) > kurtosis
        middle, width = middle + np.where(heavier, width, -width), width / 2
    return np.asarray(np.exp(middle))


@np.errstate(all="ignore")
def moments(model: Model, samples: Floats) -> State:
    """Match the mean, the covariance and, if β is unknown, Mardia's kurtosis."""
    n, m = samples.shape[-2:]
    columns = np.ascontiguousarray(samples.mT)
    loc = columns.mean(-1) if model.loc is None else model.loc
    residuals = columns - loc[..., None]
    covariance = residuals @ residuals.mT / n
    spread = np.sqrt(covariance.diagonal(0, -1, -2))
    spread = np.where((spread > 0) & np.isfinite(spread), spread, 1.0)[..., None, :]
    beta = np.full(samples.shape[:-2], float(model.beta or model.family.first_beta))
    state = State.starting(Estimate(loc, np.eye(m) / spread, beta), seen=n)
    whitener = map_eigenvalues(covariance / spread / spread.mT, lambda v: v**-0.5) / spread
    if model.beta is None:
        delta = Scores(model, Estimate(loc, whitener, beta), samples).delta
        beta = _beta_with(model, np.asarray(np.mean(delta**2, axis=-1)))
    ratio = model.family.covariance_factor(beta, m)
    matched = Estimate(state.estimate.loc, whitener * np.sqrt(ratio)[..., None, None], beta)
    state = state.ended(NO_MOMENTS, np.isinf(ratio)).advanced(matched, n, COLLAPSED)
    return state.settled(model, SOLVED)
