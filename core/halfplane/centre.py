"""Centres of mass, for many classes and bands in one array operation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane.geometry import as_points, exp_map, log_polar, pair

# Newton's method squares the error, so after a step this short none is left.
_LAST_STEP = 1e-9
_MOST_STEPS = 500


@dataclass(frozen=True)
class Slope:
    """What a descent knows of f = ½·mean d² at a trial centre."""

    centre: Floats
    mean_square: Floats
    #: The mean of log(centre, point): minus the gradient of f.
    pull: Floats
    #: The Hessian's entries (xx, xy, yy) along the last axis.
    hessian: Floats

    def newton_step(self) -> Floats:
        xx, xy, yy = np.moveaxis(self.hessian, -1, 0)
        x, y = self.pull[..., 0], self.pull[..., 1]
        determinant = xx * yy - xy * xy
        return pair((yy * x - xy * y) / determinant, (xx * y - xy * x) / determinant)

    def safe_step(self) -> Floats:
        """The pull over mean r·coth r, which bounds the Hessian's eigenvalues."""
        return self.pull / (self.hessian[..., 0] + self.hessian[..., 2] - 1)[..., None]

    def steepest_curvature(self) -> Floats:
        xx, xy, yy = np.moveaxis(self.hessian, -1, 0)
        largest: Floats = (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
        return largest


class Cloud:
    """Weighted points in groups.

    `points` has shape (N, ..., 2), and whatever stands in the middle (bands, components) is
    independent. `groups` numbers each row from 0 with no number unused; results have shape
    (groups, ...). `weights` is (N,) or (N, ...).
    """

    def __init__(
        self, points: ArrayLike, weights: ArrayLike | None = None, groups: Indices | None = None
    ) -> None:
        points = as_points(points)
        if points.ndim < 2 or not len(points):
            raise ValueError("A fit needs at least one point, in an array with a row a point.")
        groups = np.zeros(len(points), np.intp) if groups is None else groups
        self.counts = np.bincount(groups)
        if len(groups) != len(points) or not self.counts.all():
            raise ValueError("Every point needs a group, and every group a point.")
        order = np.argsort(groups, kind="stable")
        self._starts = np.cumsum(self.counts) - self.counts
        self.points = points.take(order, axis=0)
        raw = _checked_weights(weights, points)[order]
        totals = np.add.reduceat(raw, self._starts)
        if not (totals > 0).all():
            raise ValueError("The weights are all 0.")
        self._weights = raw / self.per_point(totals)

    def mean(self, values: Floats) -> Floats:
        """Each group's weighted mean of values that line up with `self.points`."""
        return np.add.reduceat(self._weights * values, self._starts)

    def location(self, values: Floats, weights: Floats | float = 1.0) -> Floats:
        """As `mean`, with further weights that average 1, and exact where the values are equal."""
        rough = self.mean(weights * values)
        return rough + self.mean(weights * (values - self.per_point(rough)))

    def per_point(self, values: Floats) -> Floats:
        """Each group's value, lined up with `self.points`."""
        return values if len(self.counts) == 1 else np.repeat(values, self.counts, axis=0)

    def slope(self, centre: Floats) -> Slope:
        length, cosine, sine = log_polar(self.per_point(centre), self.points)
        nonzero = np.maximum(length, 1e-100)
        # Half the squared distance curves by 1 towards its point and by r·coth r across.
        excess = nonzero / np.tanh(nonzero) - 1
        entries = (1 + excess * sine * sine, -excess * cosine * sine, 1 + excess * cosine * cosine)
        return Slope(
            centre,
            self.mean(length * length),
            pair(self.mean(length * cosine), self.mean(length * sine)),
            np.stack([self.mean(entry) for entry in entries], axis=-1),
        )

    def newton(self, start: Floats) -> Iterator[Slope]:
        """Newton's method, with the safe step wherever Newton's does not lower f."""
        here = self.slope(start)
        yield here
        for _ in range(_MOST_STEPS):
            step = here.newton_step()
            there = self.slope(exp_map(here.centre, step))
            # Near the minimum f changes by less than its rounding, which is no reason to refuse.
            rose = there.mean_square > here.mean_square * (1 + 1e-12)
            if rose.any():
                chosen = np.where(rose[..., None], here.safe_step(), step)
                there = self.slope(exp_map(here.centre, chosen))
            yield there
            resolution = np.spacing(np.abs(here.centre[..., :1])) / here.centre[..., 1:]
            if (np.abs(step) < _LAST_STEP + resolution).all():
                return
            here = there

    def centre_of_mass(self) -> tuple[Floats, Floats]:
        """Each group's centre of mass, and its points' mean squared distance from it."""
        for here in self.newton(self._hyperboloid_mean()):
            step = here.newton_step()
            if (np.abs(step) < _LAST_STEP).all():
                # f is quadratic over so short a step, which spares a last pass over the points.
                fall = (here.pull * step).sum(axis=-1)
                return exp_map(here.centre, step), np.maximum(here.mean_square - fall, 0)
        return here.centre, here.mean_square

    def _hyperboloid_mean(self) -> Floats:
        """A start in closed form, which follows the data through any change of unit."""
        mu, sigma = self.points[..., 0], self.points[..., 1]
        nearness = self.mean(1 / sigma)
        middle = self.mean(mu / sigma) / nearness
        offset = mu - self.per_point(middle)
        height = self.mean(offset * (offset / sigma) / 2 + sigma)
        return pair(middle, np.sqrt(height) / np.sqrt(nearness))


def _checked_weights(weights: ArrayLike | None, points: Floats) -> Floats:
    array = np.ones(len(points)) if weights is None else np.asarray(weights, dtype=np.float64)
    if array.shape not in ((len(points),), points.shape[:-1]):
        raise ValueError(f"There are {len(points)} points but weights of shape {array.shape}.")
    if not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError("A weight is negative, NaN or infinite.")
    return array.reshape(array.shape + (1,) * (points.ndim - 1 - array.ndim))
