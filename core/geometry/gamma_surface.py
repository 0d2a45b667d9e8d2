"""The surface of gamma distributions (shape k, mean).

With y = 1/√k and m = ln mean, ds² = (dm² + h²·dy²)/y², where h = 2√T(k) lies between √2 and 2. By
Clairaut's integral a geodesic has the heights y of a geodesic of the plain half-plane, along which
m advances by h·dx and the length by h·dτ. So only that geodesic's width has to be found.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, row_blocks
from raolab.core.errors import InputError
from raolab.core.geometry import polygamma
from raolab.core.geometry.halfplane import SQRT2, log_polar, pair
from raolab.core.geometry.manifold import TOO_FAR, Manifold, as_positive_pairs, norm
from raolab.core.geometry.quadrature import gauss

#: The range in which distances have been checked to 1e-9.
SHAPES, WIDEST_RATIO = (1e-3, 1e6), 1e12
SAFE = (0.01, 1e-5), (1e5, 1e6)


def _h(y: Floats) -> Floats:
    return np.asarray(2 * np.sqrt(polygamma.tabulated(-2 * np.log(y), 1)[0]))


def _nodes(lengths: Floats) -> tuple[Floats, Floats]:
    nodes, weights = gauss(4 * int(2.5 + 1.25 * lengths.max(initial=0)))
    return nodes[:, None], weights


def _solve(start: Floats, end: Floats, shift: Floats, rough: bool) -> tuple[Floats, Floats]:
    """For flat arrays of the two y and of |Δm|, the distance and the half-plane's width."""
    width, product, rise = shift / 1.55, start * end, (end - start) ** 2
    earlier = None
    for count in range(2 if rough else 12):
        length = 2 * np.arcsinh(np.sqrt((width**2 + rise) / (4 * product))) + 1e-100
        if not count:
            t, weights = (gauss(6)[0][:, None], gauss(6)[1]) if rough else _nodes(length)
        sinh, sinhs = np.sinh(length), np.sinh(t * length)
        y = sinh / (sinhs[::-1] / start + sinhs / end)
        h = _h(y)
        y *= y
        mean = (weights @ (h * y)) / (weights @ y)
        miss = shift - mean * width
        # The distance is stationary in the width, so this leaves only the square of the miss.
        distance = length * (weights @ h) + width * miss / (product * sinh)
        slope = mean
        if earlier:
            moved = width - earlier[0]
            secant = (earlier[1] - miss) / np.where(moved == 0, 1, moved)
            slope = np.where(np.abs(moved) > 1e-9 * width, secant, mean)
        earlier, width = (width, miss), width + miss / slope
        if (np.abs(miss) <= 1e-10 * shift).all():
            break
    return np.where(length > 1e-99, distance, 0), width


@dataclass(frozen=True)
class GammaSurface(Manifold):
    """The frame is (dm/y, h·dy/y)."""

    is_iterative = True

    def check(self, points: ArrayLike) -> Floats:
        return as_positive_pairs(points, "shape", "mean")

    def clip(self, points: Floats) -> Floats:
        return np.asarray(points.clip(*SAFE))

    def _solved(self, p: Floats, q: Floats, rough: bool = False) -> Floats:
        """The two y, Δm, the distance and the width, along a new first axis."""
        shift = np.log(q[..., 1] / p[..., 1])
        found = np.empty((5, *shift.shape))
        found[0], found[1], found[2] = p[..., 0] ** -0.5, q[..., 0] ** -0.5, shift
        shapes, flat = found[:2] ** -2, found.reshape(5, -1)
        is_wild = (shapes < SHAPES[0] * 0.999) | (shapes > SHAPES[1] * 1.001)
        if is_wild.any() or (np.abs(shift) > np.log(WIDEST_RATIO * 1.001)).any():
            raise InputError(
                f"Distances between gamma laws are checked only for shapes from {SHAPES[0]:g} to "
                f"{SHAPES[1]:,.0f}, and for means within {WIDEST_RATIO:.0e} times each other."
            )
        for rows in row_blocks(flat.shape[1], 6 if rough else 24):
            flat[3:, rows] = _solve(flat[0, rows], flat[1, rows], np.abs(flat[2, rows]), rough)
        return found

    def distance(self, p: Floats, q: Floats) -> Floats:
        return np.asarray(self._solved(p, q)[3])

    def rough_distance(self, centre: Floats, points: Floats) -> Floats:
        return _rough(centre.tobytes(), points.tobytes()).reshape(points.shape[:-1])

    def log(self, p: Floats, q: Floats) -> Floats:
        start, end, shift, distance, width = self._solved(p, q)
        _, cosine, sine = log_polar(pair(0, start), pair(SQRT2 * np.sign(shift) * width, end))
        return pair(distance * cosine, distance * sine)

    def exp(self, p: Floats, v: Floats) -> Floats:
        shape = np.broadcast_shapes(p.shape, v.shape)
        p, v = (np.broadcast_to(each, shape).reshape(-1, 2) for each in (p, v))
        wanted, start = norm(v), p[:, 0] ** -0.5
        if wanted.max(initial=0) > 300:
            raise InputError(TOO_FAR)
        angle = np.arctan2(np.abs(v[:, 0]), v[:, 1]) / 2  # half of that from straight up
        up, down = np.cos(angle) ** 2, np.sin(angle) ** 2
        length = wanted / _h(start)
        t, weights = _nodes(wanted / SQRT2)
        t = np.append(t, 1)[:, None]
        for _ in range(12):
            growth = np.exp(t * length)
            y = start / (down * growth + up / growth)
            h = _h(y)
            step = (wanted - length * (weights @ h[:-1])) / h[-1]
            if (np.abs(step) <= 1e-12 * length).all():
                break
            length = length + step
        shift = v[:, 0] / (wanted + 1e-300) / start * length * (weights @ (h * y * y)[:-1])
        with np.errstate(over="ignore"):
            return pair(y[-1] ** -2, p[:, 1] * np.exp(shift.clip(-600, 600))).reshape(shape)

    def curvature(self, points: Floats) -> Floats:
        t, v = polygamma.tabulated(np.log(points[..., :1]))
        return np.asarray((t + v) / (4 * t * t))[..., 0]

    def first_guess(self, points: Floats, shares: Floats) -> Floats:
        """The hyperboloid's mean, on the half-plane that has h fixed."""
        m, y = np.log(points[:, 1]), points[:, 0] ** -0.5
        pulls = shares / y
        middle = pulls @ m / pulls.sum()
        height = pulls @ ((m - middle) / _h(np.array([shares @ y]))) ** 2 + shares @ y
        return np.array([max(pulls.sum() / height, SHAPES[0]), np.exp(middle)])


@lru_cache(maxsize=32)
def _rough(centre: bytes, content: bytes) -> Floats:
    """Cached, since a drag moves one centre over a grid that stays."""
    points = np.frombuffer(content).reshape(-1, 2)
    return np.asarray(GammaSurface()._solved(np.frombuffer(centre), points, rough=True)[3])
