"""Simulated populations whose classes are known."""

import numpy as np
import pandas as pd

from raolab.core.geometry import radial
from raolab.core.geometry.halfplane import exp_map, pair
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.sampling import observe


def draw(rng, gammas, count, bands=1, n=None, correlation=0.0, stretch=1):
    """Points, labels and sizes for classes of `count` populations, from G((k, 1), gammas[k]).

    `n` is one size, or several to choose from. `stretch` widens the classes along μ.
    """
    labels = np.repeat(np.arange(len(gammas)), count)
    shared, own = rng.normal(size=(len(labels), 1, 2)), rng.normal(size=(len(labels), bands, 2))
    normal = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    length = np.linalg.norm(normal, axis=-1, keepdims=True)
    radius = radial.radius_holding(
        -np.expm1(-(length**2) / 2), np.array(gammas)[labels, None, None]
    )
    points = exp_map(pair(labels, 1)[:, None], normal / length * radius * [stretch, 1])
    if n is None:
        return points, labels, None
    sizes = rng.choice(np.atleast_1d(n).astype(float), (len(labels), bands))
    return observe(points, sizes, rng), labels, sizes


def population_set(points, labels, **known):
    return PopulationSet(
        keys=pd.DataFrame({"name": np.arange(len(points)).astype(str)}),
        bands=tuple(f"band {band}" for band in range(points.shape[1])),
        points=points,
        classes=tuple(f"class {label}" for label in range(labels.max() + 1)),
        labels=labels,
        **known,
    )
