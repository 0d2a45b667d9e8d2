"""Logistic distributions (location, scale)."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.kinds.location_scale import LocationScale, concave_fit


def _slopes(z: Floats) -> tuple[Floats, Floats]:
    first = np.tanh(z / 2)
    return first, 0.5 - 0.5 * first * first


class Logistic(LocationScale):
    name, title, order = "logistic", "Logistic", 2
    metric, width = (1 / 3, 0.0, (np.pi**2 + 3) / 9), 1.8

    def _standard_logpdf(self, z: Floats) -> Floats:
        return np.asarray(-np.abs(z) - 2 * np.log1p(np.exp(-np.abs(z))))

    def _standard_draws(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.logistic(size=shape)

    def _location_scale(self, rows: Floats) -> Floats:
        return concave_fit(rows, _slopes, np.sqrt(3) / np.pi)


FAMILY = Logistic
