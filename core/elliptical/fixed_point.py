"""One iteration of FP, the damped fixed-point method."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import FULL, move
from raolab.core.elliptical.families import GeneralisedGaussian
from raolab.core.elliptical.model import Estimate, map_eigenvalues
from raolab.core.elliptical.scores import Scores

#: The most that an offline iteration changes ln β.
SHAPE_CLIP = 0.5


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
    """The next estimate. The sample weights may have any total."""
    model, estimate, m = scores.model, scores.estimate, scores.model.dimension
    loc, beta, white = estimate.loc, estimate.beta, scores.white
    generalised = isinstance(model.family, GeneralisedGaussian)
    # Light tails make the undamped iteration overshoot.
    excess = 2 * np.maximum(beta - 1, 0) * generalised
    total = scores.average(scores.pull)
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
