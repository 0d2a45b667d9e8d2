"""Centres of mass, for many classes and bands in one array operation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import SQRT2, exp_map, pair, sinh_from_excess
from raolab.core.halfplane.groups import GroupedPoints, Stretch

# Newton's method squares the error, so after a step this short only rounding is left.
_LAST_STEP = 1e-7
_MOST_STEPS = 500
# Spares a point at the centre from 0/0.
_TINY = 1e-200


@dataclass(frozen=True)
class Slope:
    """What a descent knows of f = ½·mean d² at a trial centre."""

    centre: Floats
    mean_square: Floats
    #: The mean of log(centre, point): minus the gradient of f.
    pull: Floats
    #: The Hessian's entries xx, xy and yy.
    hessian: tuple[Floats, Floats, Floats]

    @cached_property
    def newton_step(self) -> Floats:
        xx, xy, yy = self.hessian
        x, y = self.pull[..., 0], self.pull[..., 1]
        determinant = xx * yy - xy * xy
        return pair((yy * x - xy * y) / determinant, (xx * y - xy * x) / determinant)

    def safe_step(self) -> Floats:
        """The pull over mean r·coth r, which bounds the Hessian's eigenvalues."""
        return self.pull / (self.hessian[0] + self.hessian[2] - 1)[..., None]

    def steepest_curvature(self) -> Floats:
        xx, xy, yy = self.hessian
        largest: Floats = (xx + yy) / 2 + np.hypot((xx - yy) / 2, xy)
        return largest


class Cloud(GroupedPoints):
    """Weighted points in groups, each with a centre of mass."""

    def slope(self, centre: Floats) -> Slope:
        square, right, up, excess, along_x, mixed = self.totals(partial(_slope_sums, centre))
        # Half the squared distance curves by 1 towards its point and by r·coth r across.
        hessian = (1 + excess - along_x, -mixed, 1 + along_x)
        return Slope(centre, square, pair(right, up), hessian)

    def newton(self, start: Floats) -> Iterator[Slope]:
        """Newton's method, with the safe step wherever Newton's does not lower f."""
        here = self.slope(start)
        yield here
        for _ in range(_MOST_STEPS):
            step = here.newton_step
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
            step = here.newton_step
            if (np.abs(step) < _LAST_STEP).all():
                # f is quadratic over so short a step, which spares a last pass over the points.
                fall = (here.pull * step).sum(axis=-1)
                return exp_map(here.centre, step), np.maximum(here.mean_square - fall, 0)
        return here.centre, here.mean_square

    def _hyperboloid_mean(self) -> Floats:
        """A start in closed form, which follows the data through any change of unit."""
        nearness, moment = self.totals(_nearness_sums)
        middle = moment / nearness
        spread, height = self.totals(partial(_height_sums, middle))
        return pair(middle, np.sqrt(spread / 2 + height) / np.sqrt(nearness))


def _nearness_sums(part: Stretch) -> list[Floats]:
    nearness = part.weights / part.points[..., 1]
    return [part.sum(nearness), part.dot(nearness, part.points[..., 0])]


def _height_sums(middle: Floats, part: Stretch) -> list[Floats]:
    offset, sigma = part.points[..., 0] - part.per_point(middle), part.points[..., 1]
    return [part.dot(part.weights * offset, offset / sigma), part.sum(part.weights * sigma)]


def _slope_sums(centre: Floats, part: Stretch) -> list[Floats]:
    # Seen from the centre, a point of the hyperboloid is (right, up, 1 + rise). The steps are in
    # place because this is the inner loop of every fit.
    mu, sigma = part.per_point(centre[..., 0]), part.per_point(centre[..., 1])
    rise, above = part.points[..., 0] - mu, part.points[..., 1].copy()
    nearness = 1 / above
    rise *= 1 / SQRT2
    above -= sigma
    right = rise * nearness
    up = np.multiply(above, nearness, out=nearness)
    rise *= right
    above *= up
    rise += above
    rise *= 0.5 / sigma
    up += rise
    rise += _TINY
    sinh = sinh_from_excess(rise)
    length = np.log1p(np.add(rise, sinh, out=above), out=above)
    right /= sinh
    up /= sinh
    excess = rise
    excess += 1
    excess /= sinh
    excess *= length
    excess -= 1
    excess *= part.weights
    pull, turned = part.weights * length, np.multiply(excess, right, out=sinh)
    return [
        *(part.dot(pull, factor) for factor in (length, right, up)),
        part.sum(excess),
        *(part.dot(turned, factor) for factor in (right, up)),
    ]
