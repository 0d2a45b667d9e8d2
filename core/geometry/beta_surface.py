"""The surface of beta distributions (a, b).

With A = ln a, B = ln b, ν = a + b, p = a/ν and q = b/ν,
ds² = T(a)·dA² + T(b)·dB² − T(ν)·(p·dA + q·dB)² + νpq·(dA − dB)². A path is a polynomial in (A, B),
held at Lobatto's nodes: its arrays have the axes (A or B, node, path).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, row_blocks
from raolab.core.errors import InputError
from raolab.core.geometry import polygamma
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.manifold import TOO_FAR, Manifold, as_positive_pairs, norm
from raolab.core.geometry.quadrature import Lobatto, lobatto

#: The range of a and b in which distances have been checked to 1e-9.
RANGE = 0.05, 1000.0
SAFE = 0.1, 500.0
_MAX_ROUNDS, _MAX_DEGREE = 40, 160
#: The lines a side of the grid from which rough distances are interpolated.
_COARSE = 12


class _Metric:
    """The metric at points (A, B), which lie along the first axis."""

    def __init__(self, logs: Floats) -> None:
        self.sizes = np.empty((3, *logs.shape[1:]))
        np.exp(logs, out=self.sizes[:2])
        total = np.add(self.sizes[0], self.sizes[1], out=self.sizes[2])
        self.t, self.v = polygamma.tabulated(np.concatenate([logs, np.log(total)[None]]))
        self.shares = self.sizes[:2] / total
        product = self.shares[0] * self.shares[1]
        self.joint = total * product
        #: g_AA and g_BB, then g_AB.
        self.own = self.t[:2] - self.t[2] * self.shares**2 + self.joint
        self.mixed = -self.t[2] * product - self.joint
        self.determinant = self.own[0] * self.own[1] - self.mixed**2

    def lowered(self, vector: Floats) -> Floats:
        return np.asarray(self.own * vector + self.mixed * vector[::-1])

    def raised(self, covector: Floats) -> Floats:
        return np.asarray(
            (self.own[::-1] * covector - self.mixed * covector[::-1]) / self.determinant
        )

    def force(self, velocity: Floats) -> Floats:
        """Christoffel's symbols of the first kind, applied twice to a velocity."""
        parts = self.shares * velocity
        of_total, squares = parts[0] + parts[1], velocity * velocity
        large = self.joint * (velocity[::-1] - velocity) * (of_total + velocity)
        small = self.v[:2] * squares - self.shares * (self.v[2] * of_total**2)
        return np.asarray(self.lowered(squares) + (small + large) / 2)

    def curvature(self, t: Floats, v: Floats) -> Floats:
        third = v - self.sizes
        parts = self.sizes * (t + v) / third
        scale = self.joint / (2 * self.sizes[2] * self.determinant) ** 2
        return np.asarray(third[0] * third[1] * third[2] * (parts[0] + parts[1] - parts[2]) * scale)

    def to_frame(self, vector: Floats) -> Floats:
        """The frame's first axis lies along a."""
        root = np.sqrt(self.own[0])
        return pair(self.lowered(vector)[0] / root, vector[1] * np.sqrt(self.determinant) / root)

    def from_frame(self, v: Floats) -> Floats:
        root = np.sqrt(self.own[0])
        second = v[..., 1] * root / np.sqrt(self.determinant)
        return np.stack([(v[..., 0] * root - self.mixed * second) / self.own[0], second])


def _half_plane(logs: Floats) -> tuple[Floats, Floats]:
    """A chart in which the surface is roughly a half-plane."""
    return (logs[0] - logs[1]) / 1.7, np.sqrt(np.exp(-logs).sum(axis=0))


def _plain_distance(x: Floats, y: Floats, last_x: Floats, last_y: Floats) -> Floats:
    chord = np.sqrt(((last_x - x) ** 2 + (last_y - y) ** 2) / (y * last_y))
    return np.asarray(2 * np.arcsinh(chord / 2))


def _first_path(start: Floats, end: Floats, degree: int | None) -> tuple[Lobatto, Floats]:
    """The geodesic of that chart, as offsets from the start."""
    (x, y), (last_x, last_y) = _half_plane(start), _half_plane(end)
    length = _plain_distance(x, y, last_x, last_y) + 1e-100
    rule = lobatto(degree or 4 * int(2.8 + min(2 * length.max(initial=0), 14)))
    sinhs = np.sinh(rule.nodes[:, None] * length)
    early, late = sinhs[::-1] / y, sinhs / last_y
    ratio = 1.7 * (x + (last_x - x) * late / (early + late))
    first = np.log1p(np.exp(ratio)) + 2 * np.log((early + late) / sinhs[-1])
    path = np.stack([first, first - ratio]) - start[:, None]
    straight = (end - start)[:, None] * rule.nodes[:, None]
    path = np.where(length < 1e-4, straight, path)
    path[:, 0], path[:, -1] = 0, end - start
    return rule, path


def _relax(start: Floats, rule: Lobatto, path: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """The nearest geodesics with the same ends, and their squared lengths.

    Each round solves Jacobi's equation for the path's error, as if the curvature were its mean
    along the path. `tolerance` bounds the share of the squared length that the last round gains.
    """
    for count in range(_MAX_ROUNDS):
        metric, velocity = _Metric(start[:, None] + path), rule.derivative @ path
        residual = metric.force(velocity) + metric.lowered(rule.derivative @ velocity)
        momentum = metric.lowered(velocity)
        squares = momentum[0] * velocity[0] + momentum[1] * velocity[1]
        energy, speed = rule.weights @ squares, np.sqrt(squares) + 1e-150
        axes = np.empty((2, *path.shape))
        np.divide(velocity, speed, out=axes[0])
        np.divide(momentum[::-1], speed * np.sqrt(metric.determinant), out=axes[1])
        axes[1, 0] *= -1
        forces = rule.to_modes @ (axes[:, 0] * residual[0] + axes[:, 1] * residual[1])
        if count < 2:
            bend = -(rule.weights @ metric.curvature(metric.t, metric.v))
        moves = forces / rule.stiffness[:, None]
        moves[1] = forces[1] / (rule.stiffness[:, None] + bend * energy)
        gain, moves = (moves * forces).sum(axis=(0, 1)), rule.from_modes @ moves
        change = axes[0] * moves[0] + axes[1] * moves[1]
        path = path + change / np.maximum(np.abs(change).max(axis=(0, 1)), 1)
        if (gain <= tolerance * energy).all():
            return path, np.maximum(energy - gain, 0)
    raise InputError("The shortest path between two of these beta laws could not be found.")


def _geodesics(start: Floats, end: Floats, error: float) -> tuple[Lobatto, Floats, Floats]:
    """Their rule, their offsets from the start and their squared lengths.

    The degree grows until the paths are within about `error`. Their lengths have twice the digits.
    """
    rule, path = _first_path(start, end, None)
    while True:
        path, squares = _relax(start, rule, path, max(100 * error**2, 1e-19))
        degree = len(rule.nodes) - 1
        if np.abs(rule.to_legendre[-2:] @ path).max(initial=0) < error or degree >= _MAX_DEGREE:
            return rule, path, squares
        finer = lobatto(min(4 * (degree * 3 // 8 + 1), _MAX_DEGREE))
        rule, path = finer, rule.at(finer.nodes) @ path
        path[:, 0], path[:, -1] = 0, end - start


def _shoot(p: Floats, v: Floats) -> Iterator[tuple[Lobatto, Floats]]:
    """The geodesics from rows p with velocities v, in equal pieces that are at most 1 long.

    Each piece comes with its rule, and is found by Picard's iteration.
    """
    if (longest := float(norm(v).max(initial=0))) > 60:
        raise InputError(TOO_FAR)
    pieces, place = int(longest) + 1, np.log(p.T.copy())
    rule, velocity = lobatto(4 if longest < 0.01 else 12), _Metric(place).from_frame(v) / pieces
    for _ in range(pieces):
        start, launch = place[:, None], velocity[:, None]
        speeds = launch * np.ones((len(rule.nodes), 1))
        for _ in range(_MAX_ROUNDS):
            metric, before = _Metric(start + rule.integral @ speeds), speeds
            speeds = launch - rule.integral @ metric.raised(metric.force(speeds))
            if np.abs(speeds - before).max(initial=0) < 1e-11:
                break
        path = start + rule.integral @ speeds
        yield rule, path
        place, velocity = path[:, -1], speeds[:, -1]


def _as_columns(p: Floats, q: Floats) -> tuple[tuple[int, ...], Floats, Floats]:
    shape = np.broadcast_shapes(p.shape, q.shape)
    if any(((each < RANGE[0] * 0.999) | (each > RANGE[1] * 1.001)).any() for each in (p, q)):
        raise InputError(
            "Distances between beta laws are checked only for a and b "
            f"from {RANGE[0]:g} to {RANGE[1]:,.0f}."
        )
    start, end = (np.log(np.broadcast_to(each, shape).reshape(-1, 2).T.copy()) for each in (p, q))
    return shape, start, end


@dataclass(frozen=True)
class BetaSurface(Manifold):
    is_iterative = True

    def check(self, points: ArrayLike) -> Floats:
        return as_positive_pairs(points, "a", "b")

    def clip(self, points: Floats) -> Floats:
        return np.asarray(points.clip(*SAFE))

    def distance(self, p: Floats, q: Floats) -> Floats:
        shape, start, end = _as_columns(p, q)
        squares = np.empty(start.shape[1])
        for rows in row_blocks(len(squares), 100):
            squares[rows] = _geodesics(start[:, rows], end[:, rows], 1e-6)[2]
        return np.sqrt(squares).reshape(shape[:-1])

    def rough_distance(self, centre: Floats, points: Floats) -> Floats:
        if points.size < 100:
            return self.distance(centre, points)
        return _rough(centre.tobytes(), points.tobytes()).reshape(points.shape[:-1])

    def log(self, p: Floats, q: Floats) -> Floats:
        shape, start, end = _as_columns(p, q)
        vectors = np.empty(start.shape[::-1])
        for rows in row_blocks(start.shape[1], 100):
            rule, path, _ = _geodesics(start[:, rows], end[:, rows], 1e-8)
            first, turn = rule.derivative[0] @ path, rule.derivative[0] @ rule.derivative @ path
            metric = _Metric(start[:, rows])
            # This is the energy's gradient at the start, which has twice the velocity's digits.
            first += rule.weights[0] * (turn + metric.raised(metric.force(first)))
            vectors[rows] = metric.to_frame(first)
        return vectors.reshape(shape)

    def geodesic(self, p: Floats, q: Floats, t: ArrayLike) -> Floats:
        share = np.asarray(t, dtype=np.float64)
        if ((share < 0) | (share > 1)).any() or not (p.size and q.size and share.size):
            return super().geodesic(p, q, t)
        shape, start, end = _as_columns(p, q)
        rule, path, _ = _geodesics(start, end, 1e-10)
        offsets = np.vecdot(
            path.transpose(2, 0, 1).reshape(*shape, -1), rule.at(share)[..., None, :]
        )
        return np.asarray(p * np.exp(offsets))

    def exp(self, p: Floats, v: Floats) -> Floats:
        shape = np.broadcast_shapes(p.shape, v.shape)
        p, v = (np.broadcast_to(each, shape).reshape(-1, 2) for each in (p, v))
        *_, (_, last) = _shoot(p, v)
        return np.asarray(np.exp(last[:, -1].T).reshape(shape))

    def circle(self, centre: Floats, radius: ArrayLike, vertices: int = 64) -> Floats:
        """Rings about one centre all lie on the geodesics that lead to the widest."""
        radii = np.asarray(radius, dtype=np.float64)
        if centre.ndim > 1 or radii.size < 2 or not radii.min() > 0:
            return super().circle(centre, radius, vertices)
        angles = np.linspace(0, 2 * np.pi, vertices + 1)
        rays = radii.max() * pair(np.cos(angles), np.sin(angles))
        rules, paths = zip(*_shoot(np.broadcast_to(centre, rays.shape), rays), strict=True)
        along = len(paths) * radii / radii.max()
        piece = np.minimum(along.astype(np.intp), len(paths) - 1)
        logs = rules[0].at(along - piece)[..., None, None, :] @ np.array(paths)[piece]
        return np.asarray(np.exp(logs[..., 0, :].swapaxes(-1, -2)))

    def curvature(self, points: Floats) -> Floats:
        metric = _Metric(np.log(points.reshape(-1, 2).T))
        return metric.curvature(*polygamma.exact(metric.sizes)[:2]).reshape(points.shape[:-1])

    def first_guess(self, points: Floats, shares: Floats) -> Floats:
        """The hyperboloid's mean in the chart of `_half_plane`."""
        x, y = _half_plane(np.log(points.T))
        pulls = shares / y
        middle = pulls @ x / pulls.sum()
        square = (pulls @ (x - middle) ** 2 + shares @ y) / pulls.sum()
        return np.asarray(((1 + np.exp([1.7 * middle, -1.7 * middle])) / square).clip(*RANGE))


def _placed(logs: Floats) -> tuple[Floats, Floats]:
    """A chart in which the surface tends to a half-plane as a and b grow."""
    a, b = np.exp(logs) / (1 + 0.5 * np.exp(-logs))
    return np.sqrt(2) * np.arctan(np.sqrt(a / b)), (a + b) ** -0.5


def _nearly(start: Floats, ends: tuple[Floats, Floats]) -> Floats:
    """d² to ends in that chart. It holds where d² changes too fast to interpolate."""
    return 2 * _plain_distance(*_placed(start), *ends) ** 2


class _Stencil:
    """A coarse grid over some points, from whose nodes values are interpolated to them."""

    def __init__(self, points: Floats) -> None:
        ends = np.log(points.reshape(-1, 2).T.copy())
        # With round ends, the grid stays where it is while a drag moves some of the points.
        low = np.floor(4 * ends.min(axis=1, keepdims=True)) / 4
        span = np.floor(4 * ends.max(axis=1, keepdims=True) + 1) / 4 - low
        rule = lobatto(_COARSE + 4 * int(span.max() / 4))
        self.nodes = np.stack(np.meshgrid(*(low + span * rule.nodes), indexing="ij")).tobytes()
        self.placed = _placed(ends)
        # Points that are a grid themselves have few values of a, each of which is worked on once.
        across, up = (ends - low) / span
        distinct, self._column = np.unique(across, return_inverse=True)
        self._across, self._up = rule.at(distinct), rule.at(up)

    def interpolate(self, values: Floats) -> Floats:
        columns = self._across @ values.reshape(self._up.shape[1], -1)
        return np.asarray(np.vecdot(columns.take(self._column, axis=0), self._up))


@lru_cache(maxsize=4)
def _stencil(content: bytes) -> _Stencil:
    return _Stencil(np.frombuffer(content))


@lru_cache(maxsize=64)
def _beyond_nearly(centre: bytes, nodes: bytes) -> Floats:
    """What d² has over its closed form, from a centre to each node of a grid."""
    start, grid = np.log(np.frombuffer(centre))[:, None], np.frombuffer(nodes).reshape(2, -1)
    degree = 8 + 4 * int(np.sqrt((nearly := _nearly(start, _placed(grid))).max()) / 3)
    squares = _relax(start, *_first_path(start + 0 * grid, grid, degree), 1e-3)[1]
    return np.asarray(squares - nearly)


@lru_cache(maxsize=32)
def _rough(centre: bytes, content: bytes) -> Floats:
    """Cached, since a drag moves one centre over a grid that stays."""
    start, stencil = np.log(np.frombuffer(centre))[:, None], _stencil(content)
    rest = stencil.interpolate(_beyond_nearly(centre, stencil.nodes))
    return np.asarray(np.sqrt(np.maximum(_nearly(start, stencil.placed) + rest, 0)))
