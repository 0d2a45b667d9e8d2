"""Distributions over k categories, by their shares. A sample holds the categories' numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import rel_entr, softmax

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.exponential import ExponentialFamily, power_blend
from raolab.core.geometry.charts import Chart
from raolab.core.geometry.charts.simplex import Octant, Triangle
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.simplex import Simplex

_MAX_CATEGORIES = 10_000


@dataclass(frozen=True)
class Categorical(ExponentialFamily):
    """θ holds the log odds of the other categories against the last, and η their shares."""

    #: How many there are. By default a fit takes one more than the largest number in its sample.
    categories: int | None = None

    name, title, order, support = "categorical", "Three categories", 20, "categories"
    manifold, symbols, example = Simplex(), ("p₁", "p₂"), np.full(3, 1 / 3)

    def __post_init__(self) -> None:
        if self.categories is not None and self.categories not in range(2, _MAX_CATEGORIES + 1):
            raise InputError(f"categories must be a whole number from 2 to {_MAX_CATEGORIES:,}.")

    def _count(self, largest: float) -> int:
        if largest >= (most := self.categories or _MAX_CATEGORIES):
            raise InputError(f"A category's number must be below {most:,}, but one is {largest:g}.")
        return int(self.categories or max(largest + 1, 2))

    def _fit(self, rows: Floats) -> Floats:
        count = self._count(rows.max())
        cells = rows.astype(np.intp) + count * np.arange(len(rows))[:, None]
        return np.bincount(cells.ravel(), minlength=count * len(rows)).reshape(-1, count) / len(
            rows.T
        )

    def _fit_ragged(self, sample: Sequence[Any], groups: list[list[int]]) -> Floats:
        if self.categories:
            return super()._fit_ragged(sample, groups)
        largest = max(self._checked(each).max(initial=0) for each in sample)
        return replace(self, categories=self._count(largest))._fit_ragged(sample, groups)

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        return np.asarray(np.log(np.vecdot(points, x[..., None] == np.arange(points.shape[-1]))))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return (rng.random(shape)[..., None] >= points.cumsum(axis=-1)[..., :-1]).sum(axis=-1)

    @np.errstate(divide="ignore")
    def _fisher(self, points: Floats) -> Floats:
        """It measures changes of the shares that add up to 0."""
        return np.where(np.eye(points.shape[-1]), 1 / points[..., None], 0)

    def _has_coordinates(self, size: int) -> bool:
        return size > 0

    def _natural(self, points: Floats) -> Floats:
        return np.log(points[..., :-1] / points[..., -1:])

    def _from_natural(self, theta: Floats) -> Floats:
        return np.asarray(
            softmax(np.concatenate([theta, np.zeros_like(theta[..., :1])], axis=-1), axis=-1)
        )

    def _expectation(self, points: Floats) -> Floats:
        return points[..., :-1]

    def _from_expectation(self, eta: Floats) -> Floats:
        rest = 1 - eta.sum(axis=-1, keepdims=True)
        return np.concatenate([eta, np.where(np.abs(rest) < 1e-15, 0, rest)], axis=-1)

    def _potential(self, points: Floats) -> Floats:
        return np.asarray(-np.log(points[..., -1]))

    def _potential_at(self, theta: Floats, point: Floats) -> Floats:
        return np.asarray(np.logaddexp.reduce(theta, axis=-1, initial=0))

    def _kl(self, p: Floats, q: Floats) -> Floats:
        return np.asarray((rel_entr(p, q) - (p - q)).sum(axis=-1))

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        weights = power_blend(p, q, t, (1 - alpha) / 2)
        return np.asarray(weights / weights.sum(axis=-1, keepdims=True))

    def parameters(self, point: Floats) -> Floats:
        return self._expectation(point)

    def from_parameters(self, values: Floats) -> Floats:
        return self.manifold.check(self._from_expectation(np.asarray(values, np.float64)))

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        """`quantity` names the three categories, with commas between them."""
        names = tuple(quantity.split(", ")) if quantity else ("1", "2", "3")
        return {"triangle": Triangle(names), "sphere": Octant(names)}

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        return (0, 1), (0, 1)

    def outline(self, points: Floats, reach: float = 4.0) -> Floats:
        edges = np.arange(1, points.shape[-1] + 1)[:, None] + [-0.4, -0.4, 0.4, 0.4]
        return pair(edges, points[..., None] * [0, 1, 1, 0]).reshape(*points.shape[:-1], -1, 2)


FAMILY = Categorical
