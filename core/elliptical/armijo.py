"""One iteration of offline CIG: a backtracking search along each block in turn."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.directions import Direction, Gradient, move
from raolab.core.elliptical.fixed_point import SHAPE_CLIP
from raolab.core.elliptical.model import Block, Estimate
from raolab.core.elliptical.scores import Scores

#: The share of the first-order prediction by which the cost must fall.
SUFFICIENT = 0.25
_MOST_HALVINGS = 30
_LONGEST_TRY = 2.0


@dataclass(frozen=True, eq=False)
class Attempt:
    """One trial step, for each run."""

    block: Block
    before: Scores
    direction: Direction
    first_step: Floats
    step: Floats
    after: Estimate
    cost: Floats
    accepted: Mask


def _first_step(scores: Scores, direction: Direction) -> Floats:
    if direction.shape is None:
        return np.asarray(np.minimum(1, _LONGEST_TRY / np.sqrt(direction.squared_norm)))
    low, high = scores.model.bounds
    room = np.abs(np.log(np.where(direction.shape < 0, low, high) / scores.estimate.beta))
    return np.asarray(np.fmin(1, np.minimum(room, SHAPE_CLIP) / np.abs(direction.shape)))


def _search(
    scores: Scores, block: Block, gradient: Gradient, watch: Callable[[Attempt], None] | None
) -> Scores:
    direction = gradient(scores, (block,))
    first = step = _first_step(scores, direction)
    ceiling = scores.cost + 1e-14 * np.maximum(1, np.abs(scores.cost))
    hopeless = ~np.isfinite(scores.cost + direction.squared_norm)
    for _ in range(_MOST_HALVINGS + 1):
        tried = scores.at(move(scores.model, scores.estimate, direction, step))
        required = ceiling - SUFFICIENT * step * direction.squared_norm
        accepted = np.asarray(tried.cost <= required) & ~hopeless
        if watch and not hopeless.all():
            outcome = tried.estimate, tried.cost, accepted
            watch(Attempt(block, scores, direction, first, step, *outcome))
        if accepted.all():
            return tried
        if (accepted | hopeless).all():
            break
        step = np.where(accepted, step, step / 2)
    return scores.at(tried.estimate.where(accepted, scores.estimate))


@np.errstate(all="ignore")
def armijo_step(
    scores: Scores, gradient: Gradient, watch: Callable[[Attempt], None] | None = None
) -> Scores:
    """Move μ, then Σ, then β. `watch` is shown every trial."""
    for block in scores.model.blocks:
        scores = _search(scores, block, gradient, watch)
    return scores
