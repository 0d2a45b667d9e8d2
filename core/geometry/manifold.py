"""A space of distributions with a Riemannian metric: what G, the rules and the views build on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.radial_laws import HyperbolicLaw, RadialLaw

# Each of Newton's steps is far shorter than the last, so after one this short little is left.
_LAST_STEP, _MAX_STEPS = 1e-10, 200
_MAX_CACHED_POINTS = 5000
TOO_FAR = "The path is too long: its end is beyond the range of a float."


class Manifold(ABC):
    """A curved space, such as `family("gamma").manifold`.

    Notes
    -----
    A point is the last axis of an array, and all methods broadcast over the other axes.

    A tangent vector is held in an orthonormal frame, so its Euclidean norm is its length. A
    subclass gives `check`, `log`, `exp` and `curvature`, and must be hashable. It may replace any
    other method by a closed form.
    """

    #: Whether it has edges at a finite distance, at which G stops.
    has_edges: ClassVar[bool] = False
    #: Whether a distance takes an iteration, so that `rough_distance` is much the quicker.
    is_iterative: ClassVar[bool] = False

    @abstractmethod
    def check(self, points: ArrayLike) -> Floats:
        """The points as an array. It raises an `InputError` if one is not on the manifold."""

    @abstractmethod
    def log(self, p: Floats, q: Floats) -> Floats:
        """The tangent vector at p that points to q, and is as long as their distance."""

    @abstractmethod
    def exp(self, p: Floats, v: Floats) -> Floats:
        """The point that the geodesic from p with velocity v reaches at time 1."""

    @abstractmethod
    def curvature(self, points: Floats) -> Floats:
        """Gauss's curvature or, in more than two dimensions, the lowest sectional one."""

    def dimension(self, points: Floats) -> int:
        return int(points.shape[-1])

    def clip(self, points: Floats) -> Floats:
        """The points, moved into a range in which every computation is safe."""
        return points

    def nearest(self, numbers: Floats, inner: Floats) -> Floats:
        """Points for numbers that may have strayed from the point `inner` to below 0."""
        return self.clip(np.maximum(numbers, 1e-6 * inner))

    def within_reach(self, point: Floats, origin: Floats, reach: float) -> Floats:
        """The point or, if it is farther than `reach` from `origin`, the nearest that is not."""
        away = 0 if self.is_iterative else float(self.distance(origin, point))
        return point if away <= reach else self.exp(origin, self.log(origin, point) * reach / away)

    def stays_inside(self, p: Floats, v: Floats) -> Mask:
        """Whether the geodesic of `exp` meets no edge."""
        return np.ones(np.broadcast_shapes(p.shape[:-1], v.shape[:-1]), bool)

    def distance(self, p: Floats, q: Floats) -> Floats:
        return norm(self.log(p, q))

    def rough_distance(self, centre: Floats, points: Floats) -> Floats:
        """From one point to many, to about 1 %, which is enough for drawing."""
        return self.distance(centre, points)

    def geodesic(self, p: Floats, q: Floats, t: ArrayLike) -> Floats:
        """The point a share t of the way along the shortest path."""
        share = np.asarray(t, dtype=np.float64)[..., None]
        # Leaving from the nearer end makes both ends exact.
        late = share > 0.5
        vector = np.where(late, (1 - share) * self.log(q, p), share * self.log(p, q))
        return self.exp(np.where(late, q, p), vector)

    def arcs(self, p: Floats, q: Floats) -> Floats:
        """Geodesics, with a new axis of enough vertices that the longest is smooth."""
        longest = 6 if self.is_iterative else self.distance(p, q).max(initial=0)
        shares = np.linspace(0, 1, int(np.clip(8 * longest, 32, 400)))
        return self.geodesic(p[..., None, :], q[..., None, :], shares)

    def transport(self, p: Floats, q: Floats, v: Floats) -> Floats:
        """The parallel transport of v along the geodesic from p to q.

        On a surface a vector keeps its angle with the geodesic. More dimensions need a formula.
        """
        if self.dimension(p) == 1:
            return v + 0 * (p + q)
        leaving, arriving = _complex(self.log(p, q)), -_complex(self.log(q, p))
        turned = _complex(v) * np.exp(1j * np.angle(arriving * leaving.conj() + 0))
        return np.stack([turned.real, turned.imag], axis=-1)

    def along_angle(self, centre: Floats, radius: ArrayLike, angle: ArrayLike) -> Floats:
        """The point at a radius and an angle, in the plane of the frame's first two axes."""
        turn = np.asarray(angle, dtype=np.float64)
        axes = np.zeros((*turn.shape, max(self.dimension(centre), 2)))
        axes[..., 0], axes[..., 1] = np.cos(turn), np.sin(turn)
        vectors = np.asarray(radius)[..., None] * axes[..., : self.dimension(centre)]
        return self.exp(centre, vectors)

    def circle(self, centre: Floats, radius: ArrayLike, vertices: int = 64) -> Floats:
        """Closed rings at a distance from a centre, with a new axis of vertices."""
        angles = np.linspace(0, 2 * np.pi, vertices + 1)
        return self.along_angle(centre[..., None, :], np.asarray(radius)[..., None], angles)

    def carry(self, points: Floats, source: Floats, target: Floats, factor: float) -> Floats:
        """Points that lie about `target` as these do about `source`, `factor` times as far."""
        vectors = _cached_logs(self, source.tobytes(), points.tobytes(), len(source))
        return self.clip(self.exp(target, factor * vectors))

    def has_gaussian(self, points: Floats) -> bool:
        """Whether G is offered about such points."""
        return True

    def radial_law(self, centres: Floats) -> RadialLaw:
        """The law of the distance from the centre of G.

        By default it is that of the hyperbolic plane with the curvature at the centre.
        """
        return HyperbolicLaw(1 / np.sqrt(-self.curvature(centres)))

    def contour_law(self, centres: Floats) -> RadialLaw:
        """The same within the plane in which `circle` draws."""
        return self.radial_law(centres)

    def draw(
        self, centre: Floats, gamma: float, shape: tuple[int, ...], generator: np.random.Generator
    ) -> Floats:
        """Draws from G: a distance, and then any direction that stays inside."""
        radii = self.radial_law(centre).radius_holding(generator.random(shape), gamma).reshape(-1)
        vectors, waiting = np.empty((len(radii), self.dimension(centre))), np.arange(len(radii))
        for _ in range(1000):
            directions = _directions(len(waiting), vectors.shape[1], generator)
            vectors[waiting] = radii[waiting, None] * directions
            if not len(waiting := waiting[~self.stays_inside(centre, vectors[waiting])]):
                break
        return self.exp(centre, vectors).reshape(*shape, len(centre))

    def newton_step(self, centre: Floats, points: Floats, shares: Floats) -> tuple[float, Floats]:
        """The mean d² from a trial centre, and Newton's step towards the centre of mass.

        The Hessian is that of the space whose constant curvature is the centre's.
        """
        vectors, curvature = self.log(centre, points), float(self.curvature(centre))
        lengths = norm(vectors) + 1e-300
        bend, units = lengths * np.sqrt(abs(curvature)) + 1e-300, vectors / lengths[:, None]
        across = bend / (np.tan(bend) if curvature > 0 else np.tanh(bend))
        hessian = (units.T * (shares * (1 - across))) @ units
        hessian += max(shares @ across, 1e-6) * np.eye(len(hessian))
        return float(shares @ lengths**2), np.linalg.solve(hessian, shares @ vectors)

    def newton(
        self, start: Floats, points: Floats, shares: Floats
    ) -> Iterator[tuple[Floats, float]]:
        """Each trial centre with its mean d². A step that does not lower that is halved."""
        centre, (cost, step) = start, self.newton_step(start, points, shares)
        yield centre, cost
        for _ in range(_MAX_STEPS):
            if norm(step) < _LAST_STEP:
                return
            trial = self.exp(centre, step)
            new_cost, next_step = self.newton_step(trial, points, shares)
            # Near the minimum the cost changes by less than its rounding.
            if new_cost > cost * (1 + 1e-9):
                step = step / 2
            else:
                centre, cost, step = trial, new_cost, next_step
                yield centre, cost

    def first_guess(self, points: Floats, shares: Floats) -> Floats:
        """Where the search for the centre of mass starts."""
        return shares @ points

    def mean(self, points: Floats, weights: ArrayLike | None = None) -> tuple[Floats, float]:
        """The centre of mass of points (N, n), and their mean d² from it."""
        shares = as_shares(weights, points)
        *_, last = self.newton(self.first_guess(points, shares), points, shares)
        return last

    def likeliest_centre(self, points: Floats, shares: Floats) -> tuple[Floats, float]:
        """The centre of the G that fits best, and the mean d² from it."""
        centre, mean_square = self.mean(points, shares)
        if not self.has_edges or self.dimension(points) > 2 or mean_square < 1e-14:
            return centre, mean_square
        return _likeliest_near_edges(self, centre, mean_square, points, shares)

    def class_centres(self, points: Floats, labels: Indices) -> tuple[Floats, Floats]:
        """`likeliest_centre` for each class and band of points (N, bands, n)."""
        counts, (bands, size) = np.bincount(labels), points.shape[1:]
        centres, mean_squares = np.empty((len(counts), bands, size)), np.empty((len(counts), bands))
        for label, band in np.ndindex(mean_squares.shape):
            own = points[labels == label, band]
            fit = _cached_centre if len(own) <= _MAX_CACHED_POINTS else _cached_centre.__wrapped__
            centres[label, band], mean_squares[label, band] = fit(self, own.tobytes(), size)
        return centres, mean_squares


def norm(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))


def as_shares(weights: ArrayLike | None, points: Floats) -> Floats:
    """Weights for points (N, n), which add up to 1."""
    if points.ndim < 2 or not len(points):
        raise InputError("A mean needs at least one point, in an array with a row a point.")
    array = np.ones(len(points)) if weights is None else np.asarray(weights, dtype=np.float64)
    if array.shape != (len(points),):
        raise InputError(f"There are {len(points)} points but weights of shape {array.shape}.")
    if not ((np.isfinite(array) & (array >= 0)).all() and array.any()):
        raise InputError("The weights must be finite, not negative, and not all 0.")
    return np.asarray(array / array.sum())


def as_vectors(points: ArrayLike, size: int, what: str) -> Floats:
    """An array of finite numbers whose last axis has `size`. `what` says what one point is."""
    array = np.asarray(points, dtype=np.float64)
    if array.shape[-1:] != (size,):
        raise InputError(f"A point is {what}, but this array has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError("A point has a NaN or an infinity.")
    return array


def as_positive_pairs(points: ArrayLike, first: str, second: str) -> Floats:
    if not ((array := as_vectors(points, 2, f"a pair ({first}, {second})")) > 0).all():
        raise InputError(f"The parameters {first} and {second} must be above 0.")
    return array


def _complex(vectors: Floats) -> np.ndarray:
    return vectors[..., 0] + 1j * vectors[..., 1]


def _directions(count: int, dimension: int, generator: np.random.Generator) -> Floats:
    if dimension == 2:
        angles = generator.uniform(0, 2 * np.pi, count)
        return np.column_stack([np.cos(angles), np.sin(angles)])
    vectors = generator.standard_normal((count, dimension))
    return vectors / norm(vectors)[:, None]


# These two are cached by the bytes of their points, since a drag changes one class at a time.
@lru_cache(maxsize=64)
def _cached_centre(manifold: Manifold, content: bytes, size: int) -> tuple[Floats, float]:
    points = np.frombuffer(content).reshape(-1, size)
    return manifold.likeliest_centre(points, as_shares(None, points))


@lru_cache(maxsize=4)
def _cached_logs(manifold: Manifold, source: bytes, content: bytes, size: int) -> Floats:
    return manifold.log(np.frombuffer(source), np.frombuffer(content).reshape(-1, size))


def _likeliest_near_edges(
    manifold: Manifold, centre: Floats, mean_square: float, points: Floats, shares: Floats
) -> tuple[Floats, float]:
    """G is cut off at an edge, so its centre lies nearer to it than the centre of mass does.

    Newton's method runs on the centre and ln γ together, with derivatives from a small grid.
    """
    gamma = float(manifold.radial_law(centre).gamma_from_mean_square(mean_square))
    size, spacing = manifold.dimension(points) + 1, 1e-3
    grid = spacing * (np.indices((3,) * size).reshape(size, -1).T - 1.0)
    products = (grid[:, :, None] * grid[:, None, :]).reshape(len(grid), -1) / 2
    to_derivatives = np.linalg.pinv(np.column_stack([np.ones(len(grid)), grid, products]))

    def tried(moves: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        centres, gammas = manifold.exp(centre, gamma * moves[:, 1:]), gamma * np.exp(moves[:, 0])
        squares = manifold.distance(centres[:, None], points) ** 2 @ shares
        costs = squares / (2 * gammas**2) + manifold.radial_law(centres).log_normaliser(gammas)
        return costs, centres, gammas, squares

    for _ in range(20):
        slopes = to_derivatives @ tried(grid)[0]
        values, axes = np.linalg.eigh(slopes[1 + size :].reshape(size, size))
        step = -axes @ (slopes[1 : 1 + size] @ axes / np.maximum(np.abs(values), 1e-3))
        step /= max(norm(step), 1)
        costs, centres, gammas, squares = tried(np.outer([0, 1, 0.5, 0.2, 0.05, 0.01], step))
        if norm(step) < 1e-6 or not (best := int(costs.argmin())):
            break
        centre, gamma, mean_square = centres[best], float(gammas[best]), float(squares[best])
        if norm(step) < 1e-3:  # The next step would be about the square of this.
            break
    return centre, mean_square
