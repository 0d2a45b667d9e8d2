"""Student's distributions (location, scale), with fixed degrees of freedom."""

import math
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import converge
from raolab.core.families.kinds.location_scale import LocationScale, medians
from raolab.core.geometry.halfplane import pair


class HeavyTailed(LocationScale):
    df: float
    width = 1.5

    @property
    def metric(self) -> tuple[float, float, float]:
        return (self.df + 1) / (self.df + 3), 0.0, 2 * self.df / (self.df + 3)

    def _standard_logpdf(self, z: Floats) -> Floats:
        df = self.df
        peak = math.lgamma((df + 1) / 2) - math.lgamma(df / 2) - math.log(math.pi * df) / 2
        return np.asarray(peak - (df + 1) / 2 * np.log1p(z * z / df))

    def _standard_draws(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.standard_t(self.df, shape)

    def _location_scale(self, rows: Floats) -> Floats:
        """The weighted mean and standard deviation, again and again, from the medians."""
        ordered, n = np.sort(rows, axis=1), rows.shape[1]
        ties = min(math.ceil(n * self.df / (self.df + 1) - 1e-9), n)
        if (ordered[:, ties - 1 :] == ordered[:, : n - ties + 1]).any():
            raise InputError(
                f"A {self.name} fit of {n} values needs fewer than {ties} of them to be equal."
            )
        middle = medians(rows)[:, None]
        unit = medians(np.abs(rows - middle))[:, None]
        unit = np.where(unit > 0, unit, np.ptp(rows, axis=1, keepdims=True))

        def step(state: Floats, x: Floats) -> Floats:
            offsets = x - state[:, :1]
            weights = 1 / (offsets * offsets + self.df * np.exp(2 * state[:, 1:]))
            total = weights.sum(axis=1)
            weights *= offsets
            move = weights.sum(axis=1) / total
            variance = np.vecdot(weights, offsets) / total - move**2
            return pair(state[:, 0] + move, np.log(variance) / 2)

        found = converge(step, np.zeros((len(rows), 2)), (rows - middle) / unit, 1e-12)
        return pair(middle[:, 0] + unit[:, 0] * found[:, 0], unit[:, 0] * np.exp(found[:, 1]))


@dataclass(frozen=True)
class StudentT(HeavyTailed):
    df: float = 4.0

    name, order = "student-t", 3

    def __post_init__(self) -> None:
        if not 0 < self.df <= 1e6:
            raise InputError(f"df must be above 0 and at most a million, not {self.df}.")

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"Student-t, ν = {self.df:g}"


FAMILY = StudentT
