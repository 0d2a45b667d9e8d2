"""Three ways to step against a gradient on the simplex, as paths for a cost that is linear in p."""

from collections.abc import Callable

import numpy as np

from raolab.core.arrays import Floats


def plain_step(shares: Floats, move: Floats) -> Floats:
    """`move` is the gradient times the step size. The sum stays 1, but a share can pass 0."""
    return np.asarray(shares - (move - move.mean()))


def natural_step(shares: Floats, move: Floats) -> Floats:
    """Along the natural gradient, in a straight line in the shares."""
    return np.asarray(shares * (1 - (move - shares @ move)))


def mirror_step(shares: Floats, move: Floats) -> Floats:
    """Mirror descent with negative entropy, which is also called the exponentiated gradient."""
    weights = shares * np.exp(move.min() - move)
    return np.asarray(weights / weights.sum())


def descend(
    step: Callable[[Floats, Floats], Floats], start: Floats, move: Floats, steps: int
) -> Floats:
    """The path, which ends early at the first point outside the simplex."""
    path = [start]
    while len(path) <= steps and path[-1].min() > -1e-12:
        path.append(step(path[-1], move))
    return np.array(path)
