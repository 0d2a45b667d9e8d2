"""Student's distributions (location, scale), with fixed degrees of freedom."""

import math
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import converge
from raolab.core.families.kinds.location_scale import LocationScale, medians
from raolab.core.geometry.halfplane import SQRT2, exp_map, pair
from raolab.core.geometry.manifold import norm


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
        """By Newton's method, from the medians."""
        ordered, n = np.sort(rows, axis=1), rows.shape[1]
        ties = min(math.ceil(n * self.df / (self.df + 1) - 1e-9), n)
        if ties < 2:
            raise InputError(f"A {self.name} fit needs more than {n} values.")
        if (ordered[:, ties - 1 :] == ordered[:, : n - ties + 1]).any():
            raise InputError(
                f"A {self.name} fit of {n} values needs fewer than {ties} of them to be equal."
            )
        middle = medians(rows)[:, None]
        unit = medians(np.abs(rows - middle))[:, None]
        unit = np.where(unit > 0, unit, np.ptp(rows, axis=1, keepdims=True))

        # A value farther out than this pulls no harder, and its square would overflow.
        standard = ((rows - middle) / unit).clip(-1e100, 1e100)
        start = np.tile([0, math.log(self.df) / 2], (len(rows), 1))
        shift, height = converge(self._step, start, standard, 1e-7).T
        scale = np.exp(height) / math.sqrt(self.df)
        return pair(middle[:, 0] + unit[:, 0] * shift, unit[:, 0] * scale)

    def _step(self, state: Floats, x: Floats) -> Floats:
        """Newton's step for (μ, ln y) along a geodesic of the half-plane of μ and y = s·√df.

        Each value pulls towards its place on the edge with a unit vector u, and adds 1 − uuᵀ to the
        Hessian. The rest pulls straight up. So the cost is convex from df = 1 up.
        """
        height, n = np.exp(state[:, 1]), x.shape[1]
        offsets = (x - state[:, :1]) / height[:, None]
        weights = 2 / (1 + offsets * offsets)
        offsets *= weights  # Now u = (offsets, 1 − weights).
        rest, right = n * (self.df - 1) / (self.df + 1), offsets.sum(axis=1)
        up, along = n + rest - weights.sum(axis=1), np.vecdot(offsets, offsets)
        ridge = 1e-12 * n
        a, b, c = (
            n + max(rest, 0) - along + ridge,
            np.vecdot(offsets, weights) - right,
            along + ridge,
        )
        move = pair(c * right - b * up, a * up - b * right) / (a * c - b * b)[:, None]
        length = norm(move)[:, None] + 1e-300
        moved = exp_map(pair(0, height), move * np.minimum(np.log1p(length), 1) / length)
        return pair(state[:, 0] + moved[:, 0] / SQRT2, np.log(moved[:, 1]))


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
