"""Two classes of populations that differ in one aspect of their second band, or in none."""

import numpy as np
import pandas as pd

from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.samples import Samples

#: Each takes standard normal rows, and gives the second class's second band.
CHANGES = {
    "level": lambda rows, rng: rows[..., 1] + 0.5,
    "spread": lambda rows, rng: 1.5 * rows[..., 1],
    "skewness": lambda rows, rng: rng.exponential(size=rows.shape[:2]) - 1,
    "tails": lambda rows, rng: rng.standard_t(3, rows.shape[:2]) / np.sqrt(3),
    "correlation": lambda rows, rng: 0.8 * rows[..., 1] + 0.6 * rows[..., 2],
}


def _rows(change, each, size, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(2 * each, size, 3))
    if change:
        rows[each:, :, 1] = CHANGES[change](rows[each:], rng)
    return rows


def population_set(rows, labels):
    points = np.array([np.c_[np.nanmean(x, axis=0), np.nanstd(x, axis=0)] for x in rows])
    return PopulationSet(
        pd.DataFrame({"name": map(str, range(len(rows)))}),
        tuple("xyz"[: points.shape[1]]),
        points,
        tuple(map(str, np.unique(labels))),
        labels,
        sizes=np.array([np.isfinite(x).sum(axis=0) for x in rows], float),
        samples=Samples.of(rows),
    )


def two_classes(change, each, size=60, seed=0):
    return population_set(list(_rows(change, each, size, seed)), np.arange(2).repeat(each))


def as_table(change, each=20, size=60, seed=0):
    """Bands x, y and z of batches that are "plain" or "changed"."""
    table = pd.DataFrame(_rows(change, each, size, seed).reshape(-1, 3).round(4), columns=[*"xyz"])
    batch = np.arange(2 * each).repeat(size)
    return table.assign(
        batch=[f"b{at}" for at in batch], label=np.where(batch < each, "plain", "changed")
    )
