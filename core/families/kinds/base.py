"""What every family can do."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Seed, row_blocks
from raolab.core.errors import InputError
from raolab.core.geometry.charts import Chart
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.manifold import TOO_FAR, Manifold

Support: TypeAlias = Literal["reals", "positive", "shares", "counts", "categories", "vectors"]

_OUTSIDE: dict[Support, tuple[Callable[[Floats], Any], str]] = {
    "positive": (lambda x: x <= 0, "above 0"),
    "shares": (lambda x: (x <= 0) | (x >= 1), "above 0 and below 1"),
    "counts": (lambda x: (x < 0) | (x != np.rint(x)), "whole numbers from 0 up"),
    "categories": (lambda x: (x < 0) | (x != np.rint(x)), "categories' numbers, from 0 up"),
}
NO_SPREAD = "A population whose values are all equal has no {} fit."
_NOT_NUMBERS = "A sample must hold only numbers."


@dataclass(frozen=True)
class Family(ABC):
    """A family of distributions, as `family` gives it.

    Its methods broadcast over arrays of points, and its lengths are in Fisher–Rao units. It also
    has `divergence`, `log`, `exp`, `transport` and `curvature`.

    Notes
    -----
    A subclass writes the methods whose names start with an underscore. Those take the `manifold`'s
    points, which are always vectors.
    """

    # A subclass sets these as class attributes, or as properties.
    name = title = ""
    #: Its place in a menu.
    order = 100
    #: What a sample's values can be.
    support = "reals"
    #: The number of axes of a point: 0 for a number, and 2 for a matrix.
    point_axes = 1

    @property
    @abstractmethod
    def manifold(self) -> Manifold: ...

    @property
    @abstractmethod
    def symbols(self) -> Sequence[str]:
        """The names of a point's `parameters`."""

    @property
    @abstractmethod
    def example(self) -> Floats:
        """An ordinary point of the manifold."""

    @abstractmethod
    def _fit(self, rows: Floats) -> Floats:
        """The points of samples that are the rows of an array."""

    @abstractmethod
    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        """Outside the support it may give anything."""

    @abstractmethod
    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Any: ...

    @abstractmethod
    def _fisher(self, points: Floats) -> Floats: ...

    @abstractmethod
    def _divergence(self, p: Floats, q: Floats, alpha: float) -> Floats:
        """For α from −1 to just below 1, and maybe beyond."""

    @abstractmethod
    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        """Its flat pictures about a point, the usual one first. `quantity` is what is measured."""

    @abstractmethod
    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        """For each of the `parameters`, what a figure about `origin` can show."""

    def parameters(self, point: Floats) -> Floats:
        """The numbers by which a user knows a point of the manifold."""
        return point

    def from_parameters(self, values: Floats) -> Floats:
        return self.manifold.check(values)

    def flat(self, points: ArrayLike) -> Floats:
        """The points as vectors, which is how the `manifold` holds them."""
        array = as_numbers(points, "Points must be numbers, in an array of even rows.")
        return self.manifold.check(array if self.point_axes else array[..., None])

    def shaped(self, points: Floats) -> Floats:
        """The reverse of `flat`."""
        return points if self.point_axes else points[..., 0][()]

    def fit(self, sample: ArrayLike | Sequence[ArrayLike]) -> Floats:
        """The maximum-likelihood point of the values along the last axis.

        Many populations are fitted at once, as the rows of an array or as a list of any lengths.
        Missing values are refused. A categorical sample holds the categories' numbers, from 0.
        A covariance's sample is rows by channels, and its mean is taken off.
        """
        if getattr(sample, "dtype", None) == np.dtype(object) and getattr(sample, "ndim", 0) == 1:
            sample = list(np.asarray(sample))  # pandas holds a column of samples in this way.
        if isinstance(sample, list | tuple) and len(sample) and hasattr(sample[0], "__len__"):
            by_shape, populations = defaultdict(list), [as_numbers(x, _NOT_NUMBERS) for x in sample]
            for at, population in enumerate(populations):
                by_shape[population.shape].append(at)
            if len(by_shape) > 1:
                return self._fit_ragged(populations, list(by_shape.values()))
            sample = populations
        values = self._checked(sample)
        own = 2 if self.support == "vectors" else 1
        if values.ndim < own or not values.size:
            raise InputError("A population needs at least one measurement.")
        rows = values.reshape(-1, *values.shape[-own:])
        blocks = (
            [slice(None)] if self.support == "categories" else row_blocks(len(rows), rows[0].size)
        )
        with np.errstate(all="ignore"):
            points = np.concatenate([self._fit(rows[block]) for block in blocks])
        if not np.isfinite(points).all():
            raise InputError(f"These values are too large for a {self.name} fit. Change the unit.")
        return self.shaped(points.reshape(*values.shape[:-own], -1))

    def _fit_ragged(self, sample: Sequence[Any], groups: list[list[int]]) -> Floats:
        if len({np.ndim(sample[group[0]]) for group in groups}) > 1:
            raise InputError("The populations must all have the same number of axes.")
        parts = [self.fit([sample[at] for at in group]) for group in groups]
        if len({part.shape[1:] for part in parts}) > 1:
            raise InputError("The populations must have the same channels.")
        return np.concatenate(parts)[np.argsort(np.concatenate(groups))]

    def _checked(self, sample: Any) -> Floats:
        values = as_numbers(sample, _NOT_NUMBERS)
        if not np.isfinite(values).all():
            raise InputError("A sample has a missing or an infinite value. Leave those out first.")
        if self.support in _OUTSIDE and (wrong := self._is_outside(values)).any():
            words, example = _OUTSIDE[self.support][1], values[wrong][0]
            raise InputError(f"A {self.name} sample must be {words}, but it holds {example:g}.")
        return values

    def _is_outside(self, x: Floats) -> Any:
        return _OUTSIDE[self.support][0](x)  # type: ignore[index]

    def logpdf(self, point: ArrayLike, x: ArrayLike) -> Floats:
        """The log density, or log probability, of the values x."""
        points, values = self.flat(point), as_numbers(x, _NOT_NUMBERS)
        shape, is_infinite = values.shape, np.isinf(values)
        if self.support == "vectors":
            if shape[-1:] != (channels := self.shaped(points).shape[-1],):
                raise InputError(f"A value here has {channels} channels, but x has shape {shape}.")
            shape, is_infinite = shape[:-1], np.asarray(is_infinite.any(axis=-1))
        _common_shape(points.shape[:-1], shape)
        with np.errstate(all="ignore"):
            found = self._logpdf(points, values)
            if self.support in _OUTSIDE:
                is_infinite |= self._is_outside(values) & ~np.isnan(values)
        return (np.where(is_infinite, -np.inf, found) if is_infinite.any() else found)[()]

    def rvs(
        self, point: ArrayLike, size: int | tuple[int, ...] | None = None, random_state: Seed = None
    ) -> Any:
        """Draws of shape `size`, against which the points broadcast. By default, one for each."""
        points, generator = self.flat(point), np.random.default_rng(random_state)
        wanted = np.atleast_1d(() if size is None else size)
        if wanted.size and (wanted.dtype.kind not in "iu" or wanted.ndim > 1 or wanted.min() < 0):
            raise InputError(f"The size must be whole numbers from 0 up, not {size}.")
        shape = _common_shape(points.shape[:-1], tuple(wanted.tolist()))
        with np.errstate(over="ignore"):
            return np.asarray(self._draw(points, shape, generator))[()]

    def fisher(self, point: ArrayLike) -> Floats:
        """Fisher's information of one observation. It has a point's axes twice."""
        matrices = self._fisher(self.flat(point))
        return matrices if self.point_axes else matrices[..., 0, 0][()]

    def kl(self, p: ArrayLike, q: ArrayLike) -> Floats:
        """The Kullback–Leibler divergence KL(p‖q), in nats."""
        return self.divergence(p, q, -1)

    def divergence(self, p: ArrayLike, q: ArrayLike, alpha: float) -> Floats:
        """Amari's α-divergence, 4/(1 − α²)·(1 − ∫ p^((1−α)/2)·q^((1+α)/2)), for α from −1 to 1.

        It is KL(p‖q) at α = −1, KL(q‖p) at α = 1, and ½d² for close points.
        """
        if not -1 <= (alpha := _as_alpha(alpha)) <= 1:
            raise InputError(f"A divergence's α must lie between −1 and 1, not {alpha}.")
        first, second = self._ends(p, q) if alpha <= 0 else self._ends(q, p)
        with np.errstate(all="ignore"):
            return np.maximum(self._divergence(first, second, -abs(alpha)), 0)[()]

    def distance(self, p: ArrayLike, q: ArrayLike) -> Floats:
        """The Fisher–Rao distance."""
        return self.manifold.distance(*self._ends(p, q))[()]

    def _ends(self, p: ArrayLike, q: ArrayLike) -> tuple[Floats, Floats]:
        start, end = self.flat(p), self.flat(q)
        if start.shape[-1] != end.shape[-1]:
            parts = "channels" if self.support == "vectors" else "categories"
            raise InputError(f"The points have different numbers of {parts}.")
        _common_shape(start.shape[:-1], end.shape[:-1])
        return start, end

    def geodesic(self, p: ArrayLike, q: ArrayLike, t: ArrayLike, alpha: float = 0) -> Floats:
        """The point at t on the α-geodesic from p to q.

        α = 0 is the shortest path, at a constant speed. In an exponential family α = 1 is straight
        in the natural coordinates and α = −1 in the mean coordinates, and other α lie between.
        """
        (start, end), alpha = self._ends(p, q), _as_alpha(alpha)
        if not np.isfinite(share := as_numbers(t, "The share t must be a number.")).all():
            raise InputError("The share t must be finite.")
        _common_shape(start.shape[:-1], end.shape[:-1], share.shape)
        with np.errstate(all="ignore"):
            if alpha == 0:
                return self._reached(self.manifold.geodesic(start, end, share), TOO_FAR)
            points = self._alpha_geodesic(start, end, share, alpha)
        return self._reached(points, f"The path of α = {alpha:g} leaves the family there.")

    def _reached(self, points: Floats, refusal: str) -> Floats:
        """Computed points in the user's form, if they are points at all."""
        try:
            return self.shaped(self.manifold.check(points))
        except InputError:
            raise InputError(refusal) from None

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        raise InputError(f"The {self.name} family is not exponential, so α must be 0.")

    def mean(self, points: ArrayLike, weights: ArrayLike | None = None) -> Floats:
        """The centre of mass of the points along the first axis: the point of least mean d²."""
        flat = self.flat(points)
        if flat.ndim < 2:
            raise InputError("A mean needs an array with a row a point.")
        centres = np.empty(flat.shape[1:])
        for at in np.ndindex(centres.shape[:-1]):
            centres[at] = self.manifold.mean(flat[:, *at], weights)[0]
        return self.shaped(centres)

    def log(self, p: ArrayLike, q: ArrayLike) -> Floats:
        """The tangent vector from p to q, in an orthonormal frame: its norm is their distance."""
        return self.manifold.log(*self._ends(p, q))

    def exp(self, p: ArrayLike, v: ArrayLike) -> Floats:
        """The reverse of `log`. A path that meets an edge of the family ends on it."""
        start = self.flat(p)
        with np.errstate(all="ignore"):
            return self._reached(self.manifold.exp(start, self._tangent(start, v)), TOO_FAR)

    def transport(self, p: ArrayLike, q: ArrayLike, v: ArrayLike) -> Floats:
        """The tangent vector v at p, moved in parallel along the shortest path to q."""
        start, end = self._ends(p, q)
        return self.manifold.transport(start, end, self._tangent(start, self._tangent(end, v)))

    def _tangent(self, points: Floats, v: ArrayLike) -> Floats:
        size = self.manifold.dimension(points)
        vectors = as_numbers(v, refusal := f"A tangent vector here is {size} finite numbers.")
        if vectors.shape[-1:] != (size,) or not np.isfinite(vectors).all():
            raise InputError(refusal)
        _common_shape(points.shape[:-1], vectors.shape[:-1])
        return vectors

    def curvature(self, point: ArrayLike) -> Floats:
        """Gauss's curvature or, in more than two dimensions, the lowest sectional one."""
        return self.manifold.curvature(self.flat(point))[()]

    def _values_at(self, points: Floats, z: Floats) -> Floats:
        """Values that lie about as far out in each law as z does in the standard normal one."""
        raise NotImplementedError

    def outline(self, points: Floats, reach: float = 4.0) -> Floats:
        """For each point of the manifold, the vertices of a picture of its law.

        By default they are pairs (value, density), out to about `reach` standard deviations.
        """
        own = points[..., None, :]
        with np.errstate(all="ignore"):
            values = self._values_at(own, np.linspace(-reach, reach, 81))
            return pair(values, np.nan_to_num(np.exp(self._logpdf(own, values))))


def as_numbers(given: Any, refusal: str) -> Floats:
    """An array of floats, in which a masked value is a missing one."""
    try:
        if (array := np.asanyarray(given)).dtype.kind in "cmM":
            raise TypeError
        floats = array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        raise InputError(refusal) from None
    return np.asarray(floats.filled(np.nan) if hasattr(floats, "filled") else floats)


def _as_alpha(alpha: float) -> float:
    value = as_numbers(alpha, refusal := "α must be one finite number.")
    if value.ndim or not np.isfinite(value):
        raise InputError(refusal)
    return float(value)


def _common_shape(*shapes: tuple[int, ...]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*shapes)
    except ValueError:
        listed = " and ".join(map(str, shapes))
        raise InputError(
            f"Batches of shapes {listed} do not broadcast. For all pairs, give one of them a new "
            "axis, as in points[:, None]."
        ) from None


def converge(
    step: Callable[[Floats, Floats], Floats], state: Floats, rows: Floats, last_step: float
) -> Floats:
    """Repeat `step(state, rows)` for each population, which leaves once it has stopped moving.

    A state is a row of numbers of about the size of 1. Newton's method squares the error, so for it
    a `last_step` of 1e-6 is short enough.
    """
    found, active = state.copy(), np.arange(len(rows))
    for _ in range(5000):
        before, state = state, step(state, rows)
        found[active] = state
        moving = np.abs(state - before).max(axis=1) > last_step
        if not moving.any():
            break
        if moving.sum() < 0.7 * len(active):
            active, state, rows = active[moving], state[moving], rows[moving]
    return found


def matrices_of(first: ArrayLike, mixed: ArrayLike, second: ArrayLike) -> Floats:
    """Symmetric 2×2 matrices, from their three entries."""
    a, b, c = np.broadcast_arrays(first, mixed, second)
    return np.stack([pair(a, b), pair(b, c)], axis=-2)


def about(value: float) -> tuple[float, float]:
    """Round numbers some 10,000 times below and above a positive one."""
    power = round(float(np.log10(value)))
    return 10.0 ** (power - 4), 10.0 ** (power + 4)
