"""The space of a family with one parameter, which is a piece of a straight line."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.manifold import Manifold, as_shares, as_vectors
from raolab.core.geometry.radial_laws import QuadratureLaw, RadialLaw


@dataclass(frozen=True)
class Line(Manifold):
    """A point is an array of one number, the parameter. A geodesic stops at an end."""

    has_edges = True

    #: The arc length u at a parameter, which it rises with, and the reverse.
    arc_length: Callable[[Floats], Floats]
    parameter: Callable[[Floats], Floats]
    #: The least and the greatest parameter. One at an infinite distance is no point.
    bounds: tuple[float, float]

    @property
    @np.errstate(divide="ignore")
    def ends(self) -> Floats:
        return self.arc_length(np.array(self.bounds, float))

    def check(self, points: ArrayLike) -> Floats:
        array, (low, high) = as_vectors(points, 1, "one number"), self.bounds
        is_open = math.isinf(self.ends[0])
        if (array < low).any() or (array > high).any() or (is_open and (array == low).any()):
            above = f"above {low:g}" if is_open else f"at least {low:g}"
            below = f" and at most {high:g}" if high < math.inf else ""
            raise InputError(f"The parameter must be {above}{below}.")
        return array

    def clip(self, points: Floats) -> Floats:
        return points.clip(*self.bounds)

    def log(self, p: Floats, q: Floats) -> Floats:
        return self.arc_length(q) - self.arc_length(p)

    def exp(self, p: Floats, v: Floats) -> Floats:
        return self.parameter((self.arc_length(p) + v).clip(*self.ends))

    def stays_inside(self, p: Floats, v: Floats) -> Mask:
        reached, (low, high) = (self.arc_length(p) + v)[..., 0], self.ends
        return np.asarray((reached >= low) & (reached <= high))

    def curvature(self, points: Floats) -> Floats:
        return np.zeros(points.shape[:-1])

    def mean(self, points: Floats, weights: ArrayLike | None = None) -> tuple[Floats, float]:
        shares, places = as_shares(weights, points), self.arc_length(points)
        middle = shares @ places
        return self.parameter(middle), float(shares @ (places - middle)[:, 0] ** 2)

    def radial_law(self, centres: Floats) -> RadialLaw:
        room = np.abs(self.ends - self.arc_length(centres))
        return QuadratureLaw(lambda r: 1.0 * (r < room[..., :1]) + (r < room[..., 1:]), room, 1)
