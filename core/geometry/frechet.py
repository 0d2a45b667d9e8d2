"""Weighted means and centres of mass (Fréchet means), for many classes and bands at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices, row_blocks
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import SQRT2, as_points, exp_map, pair, sinh_from_excess

# Newton's method squares the error, so after a step this short only rounding is left.
_LAST_STEP = 1e-7
# A step up to this long is also the last, if the steps shrink so fast that it leaves this error.
_SHORT_STEP, _LAST_ERROR = 1e-5, 1e-13
_MAX_STEPS = 500
# Spares a point at the centre from 0/0.
_TINY = 1e-200
TOO_SPREAD = "These laws lie too far apart for a float to hold their centre of mass."


@dataclass(frozen=True)
class CostDerivatives:
    """The cost f = ½·mean d² at a trial centre, with its gradient and Hessian."""

    centre: Floats
    mean_square: Floats
    #: This is the mean of log(centre, point).
    negative_gradient: Floats
    #: The Hessian's entries xx, xy and yy.
    hessian: tuple[Floats, Floats, Floats]

    @cached_property
    def newton_step(self) -> Floats:
        xx, xy, yy = self.hessian
        x, y = self.negative_gradient[..., 0], self.negative_gradient[..., 1]
        determinant = xx * yy - xy * xy
        return pair((yy * x - xy * y) / determinant, (xx * y - xy * x) / determinant)


class FrechetMean:
    """Weighted points in groups, and each group's centre of mass: the point of least mean d².

    `points` has shape (N, ..., 2), and the axes in the middle, such as bands, are independent.
    `groups` numbers each row from 0 with no number unused; results have shape (groups, ...).
    `weights` is (N,) or (N, ...).
    """

    def __init__(
        self, points: ArrayLike, weights: ArrayLike | None = None, groups: Indices | None = None
    ) -> None:
        points = as_points(points)
        if points.ndim < 2 or not len(points):
            raise InputError("A fit needs at least one point, in an array with a row a point.")
        self.counts = np.array([len(points)]) if groups is None else np.bincount(groups)
        if self.counts.sum() != len(points) or not self.counts.all():
            raise InputError("Every point needs a group, and every group a point.")
        #: Where each group begins in `self.points`, which are sorted by group.
        self.starts = np.cumsum(self.counts) - self.counts
        order = slice(None) if groups is None else np.argsort(groups, kind="stable")
        self.points: Floats = points[order]
        if weights is None:
            shares = self.per_point(1 / self.counts)
        else:
            raw = _checked_weights(weights, points)[order]
            totals = np.add.reduceat(raw, self.starts)
            if not (totals > 0).all():
                raise InputError("The weights are all 0.")
            shares = raw / self.per_point(totals)
        shares = shares.reshape(shares.shape + (1,) * (points.ndim - 1 - shares.ndim))
        self._weights = np.broadcast_to(shares, (len(points), *shares.shape[1:]))

    def mean(self, values: Floats) -> Floats:
        """Each group's weighted mean of values that line up with `self.points`."""
        return np.add.reduceat(self._weights * values, self.starts)

    def location(self, values: Floats, weights: Floats | float = 1.0) -> Floats:
        """As `mean`, with further weights that average 1, and exact where the values are equal."""
        rough = self.mean(weights * values)
        return rough + self.mean(weights * (values - self.per_point(rough)))

    def per_point(self, values: Floats) -> Floats:
        """Each group's value, lined up with `self.points`."""
        return values.repeat(self.counts, axis=0)

    @cached_property
    def _blocks(self) -> list[tuple[slice, slice, Indices]]:
        """Rows few enough to stay in the cache, their groups, and how many rows each has there."""
        blocks, ends = [], self.starts + self.counts
        for rows in row_blocks(len(self.points), self.points[0].size // 2):
            first, last = ends.searchsorted([rows.start, rows.stop - 1], side="right")
            counts = np.minimum(ends, rows.stop) - np.maximum(self.starts, rows.start)
            blocks.append((rows, slice(first, last + 1), counts[first : last + 1]))
        return blocks

    @np.errstate(over="ignore", invalid="ignore")
    def derivatives(self, centre: Floats) -> CostDerivatives:
        totals = np.zeros((6, *centre.shape[:-1]))
        for rows, groups, counts in self._blocks:
            points, weights = self.points[rows], self._weights[rows]
            totals[:, groups] += _derivative_sums(centre[groups], points, weights, counts)
        if not np.isfinite(totals).all():
            raise InputError(TOO_SPREAD)
        square, right, up, excess, along_x, mixed = totals
        # Half the squared distance curves by 1 towards its point and by r·coth r across.
        hessian = (1 + excess - along_x, -mixed, 1 + along_x)
        return CostDerivatives(centre, square, pair(right, up), hessian)

    def newton(self, start: Floats) -> Iterator[CostDerivatives]:
        """Newton's method, with the safe step wherever Newton's does not lower f."""
        here = self.derivatives(start)
        yield here
        for _ in range(_MAX_STEPS):
            step = here.newton_step
            there = self.derivatives(exp_map(here.centre, step))
            # Near the minimum f changes by less than its rounding, which is no reason to refuse.
            rose = there.mean_square > here.mean_square * (1 + 1e-12)
            if rose.any():
                # The mean of r·coth r bounds the Hessian's eigenvalues, so this step is safe.
                safe = here.negative_gradient / (here.hessian[0] + here.hessian[2] - 1)[..., None]
                chosen = np.where(rose[..., None], safe, step)
                there = self.derivatives(exp_map(here.centre, chosen))
            yield there
            resolution = np.spacing(np.abs(here.centre[..., :1])) / here.centre[..., 1:]
            # Rounding μ may keep a step from shrinking, but it must not leave σ far off.
            if (np.abs(step) < _LAST_STEP + np.minimum(resolution, [np.inf, 0.1])).all():
                return
            here = there
        raise InputError(TOO_SPREAD)

    def centre_of_mass(self) -> tuple[Floats, Floats]:
        """Each group's centre of mass, and its points' mean squared distance from it."""
        previous = np.zeros(())
        for here in self.newton(self._hyperboloid_mean()):
            step = here.newton_step
            length = np.abs(step[..., 0]) + np.abs(step[..., 1])
            # Each step is about c times the square of the one before, and the last two tell c.
            quick = (length < _SHORT_STEP) & (length * length**2 < _LAST_ERROR * previous**2)
            previous = length
            if (quick | (length < _LAST_STEP)).all():
                # f is quadratic over so short a step, which spares a last pass over the points.
                fall = (here.negative_gradient * step).sum(axis=-1)
                return exp_map(here.centre, step), np.maximum(here.mean_square - fall, 0)
        return here.centre, here.mean_square

    def _hyperboloid_mean(self) -> Floats:
        """A start in closed form, which follows the data through any change of unit."""
        mu, sigma = self.points[..., 0], self.points[..., 1]
        shares = self._weights / sigma
        total = np.add.reduceat(shares, self.starts)
        middle = _dot(shares, mu, self.counts) / total
        offset = mu - self.per_point(middle)
        shares *= offset
        height = _dot(shares, offset, self.counts) / 2 + self.mean(sigma)
        return pair(middle, np.sqrt(height) / np.sqrt(total))


def _dot(first: Floats, second: Floats, counts: Indices) -> Floats:
    """The sum of products over each run of `counts` rows."""
    if len(counts) == 1:
        return np.asarray(np.vecdot(first.T, second.T).T)[None]
    return np.add.reduceat(first * second, counts.cumsum() - counts)


def _checked_weights(weights: ArrayLike, points: Floats) -> Floats:
    array = np.asarray(weights, dtype=np.float64)
    if array.shape not in ((len(points),), points.shape[:-1]):
        raise InputError(f"There are {len(points)} points but weights of shape {array.shape}.")
    if not (np.isfinite(array) & (array >= 0)).all():
        raise InputError("A weight is negative, NaN or infinite.")
    return array


def _derivative_sums(
    centre: Floats, points: Floats, weights: Floats, counts: Indices
) -> list[Floats]:
    """The weighted sums behind `CostDerivatives`, over runs of `counts` points."""
    # Seen from the centre, a point of the hyperboloid is (right, up, 1 + rise).
    mu, sigma = (centre[..., k].repeat(counts, axis=0) for k in (0, 1))
    across, above = (points[..., 0] - mu) / SQRT2, points[..., 1] - sigma
    right, up = across / points[..., 1], above / points[..., 1]
    # Dividing first lets nothing overflow before cosh d does.
    rise = (across / sigma * right + above / sigma * up) / 2
    sinh = sinh_from_excess(rise + _TINY)
    length, right, up = np.log1p(rise + sinh), right / sinh, (up + rise) / sinh
    excess = weights * ((1 + rise) / sinh * length - 1)
    weighted, turned = weights * length, excess * right
    return [
        *(_dot(weighted, factor, counts) for factor in (length, right, up)),
        np.add.reduceat(excess, counts.cumsum() - counts),
        *(_dot(turned, factor, counts) for factor in (right, up)),
    ]
