"""Binomial distributions of a fixed number of trials, by their chance p."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit, gammaln, logit, rel_entr, xlogy

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.exponential import power_blend
from raolab.core.families.kinds.one_parameter import OneParameter
from raolab.core.geometry.line import Line


@dataclass(frozen=True)
class Binomial(OneParameter):
    trials: int = 10

    name, title, order, support = "binomial", "Binomial", 31, "counts"
    symbols, example = ("p",), np.array([0.5])

    def __post_init__(self) -> None:
        if not (1 <= self.trials < 2**31 and self.trials == int(self.trials)):
            raise InputError(f"trials must be a whole number from 1 up, not {self.trials}.")

    @property
    def axis(self) -> str:  # type: ignore[override]
        return f"chance{{of}} in each of {self.trials:,} trials, p"

    def _arc_length(self, chance: Floats) -> Floats:
        return 2 * math.sqrt(self.trials) * np.arctan2(np.sqrt(chance), np.sqrt(1 - chance))

    def _chance(self, length: Floats) -> Floats:
        return np.sin(length / (2 * math.sqrt(self.trials))) ** 2

    @cached_property
    def manifold(self) -> Line:
        return Line(self._arc_length, self._chance, (0, 1))

    def _fit(self, rows: Floats) -> Floats:
        if (most := rows.max()) > self.trials:
            raise InputError(f"A count of {most:g} cannot come from {self.trials} trials.")
        return super()._fit(rows)

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        chance, rest = points[..., 0], self.trials - x
        ways = math.lgamma(self.trials + 1) - gammaln(x + 1) - gammaln(rest + 1)
        return np.where(rest < 0, -np.inf, ways + xlogy(x, chance) + xlogy(rest, 1 - chance))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.binomial(int(self.trials), points[..., 0], shape)

    @np.errstate(divide="ignore")
    def _fisher(self, points: Floats) -> Floats:
        return (self.trials / (points * (1 - points)))[..., None]

    def _natural(self, points: Floats) -> Floats:
        return np.asarray(logit(points))

    def _from_natural(self, theta: Floats) -> Floats:
        return np.asarray(expit(theta))

    def _expectation(self, points: Floats) -> Floats:
        return self.trials * points

    def _from_expectation(self, eta: Floats) -> Floats:
        return eta / self.trials

    def _potential(self, points: Floats) -> Floats:
        return np.asarray(-self.trials * np.log1p(-points[..., 0]))

    def _potential_at(self, theta: Floats, point: Floats) -> Floats:
        return np.asarray(self.trials * np.logaddexp(0, theta[..., 0]))

    def _kl(self, p: Floats, q: Floats) -> Floats:
        return np.asarray(self.trials * (rel_entr(p, q) + rel_entr(1 - p, 1 - q)))[..., 0]

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        won, lost = (power_blend(*ends, t, (1 - alpha) / 2) for ends in ((p, q), (1 - p, 1 - q)))
        return won / (won + lost)

    def outline(self, points: Floats, reach: float = 4.0) -> Floats:
        return self._bars(points, 0 * points, 0 * points + self.trials)


FAMILY = Binomial
