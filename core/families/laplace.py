"""Laplace's distributions (median, mean absolute deviation)."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.kinds.location_scale import LocationScale, medians
from raolab.core.geometry.halfplane import pair


class Laplace(LocationScale):
    name, title, order = "laplace", "Laplace", 1
    metric, width = (1.0, 0.0, 1.0), 1.4

    def _standard_logpdf(self, z: Floats) -> Floats:
        return np.asarray(-np.abs(z) - np.log(2))

    def _standard_draws(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.laplace(size=shape)

    def _location_scale(self, rows: Floats) -> Floats:
        middle = medians(rows)
        return pair(middle, np.abs(rows - middle[:, None]).mean(axis=1))


FAMILY = Laplace
