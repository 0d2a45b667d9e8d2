"""Nodes and weights on the interval from 0 to 1, and polynomials that are held at such nodes."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from raolab.core.arrays import Floats


@cache
def gauss(count: int) -> tuple[Floats, Floats]:
    nodes, weights = legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


class Lobatto(NamedTuple):
    """A polynomial is its values at the nodes, which include both ends."""

    nodes: Floats
    weights: Floats
    #: These matrices give, at the nodes, the derivative and the integral from 0.
    derivative: Floats
    integral: Floats
    #: The eigenvalues of −d²/dt² with both ends held at 0, and the ways to and from its modes.
    stiffness: Floats
    to_modes: Floats
    from_modes: Floats
    to_legendre: Floats

    def at(self, t: Floats) -> Floats:
        """With a new last axis, the weights that give a polynomial's value at t."""
        powers = legendre.legvander(2 * t - 1, len(self.nodes) - 1).reshape(*t.shape, -1)
        return np.asarray(powers @ self.to_legendre)


@cache
def lobatto(degree: int) -> Lobatto:
    ranks = np.arange(1, degree - 1)
    couplings = np.sqrt(ranks * (ranks + 2) / ((2 * ranks + 1) * (2 * ranks + 3)))
    x = np.concatenate([[-1], np.linalg.eigvalsh(np.diag(couplings, -1)), [1]])
    powers = legendre.legvander(x, degree)
    last, to_legendre = powers[:, -1], np.asarray(np.linalg.inv(powers), np.float64)
    weights = 1 / (degree * (degree + 1) * last**2)
    derivative = 2 * last[:, None] / last / (x[:, None] - x + np.diag(np.full(len(x), np.inf)))
    derivative -= np.diag(derivative.sum(axis=1))
    integrated = legendre.legint(to_legendre, lbnd=-1, scl=0.5)
    integral = np.asarray(legendre.legvander(x, degree + 1) @ integrated, np.float64)
    roots = np.sqrt(weights[1:-1])
    slopes = np.sqrt(weights)[:, None] * derivative[:, 1:-1] / roots
    stiffness, modes = np.linalg.eigh(slopes.T @ slopes)
    to_modes, from_modes = np.zeros((2, degree + 1, degree - 1))
    to_modes[1:-1], from_modes[1:-1] = modes * roots[:, None], modes / roots[:, None]
    nodes = (x + 1) / 2
    return Lobatto(
        nodes, weights, derivative, integral, stiffness, to_modes.T, from_modes, to_legendre
    )
