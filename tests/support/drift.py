"""Seeded series of populations, steady or with one change, for tests and the benchmark."""

import numpy as np
import pandas as pd

PERIODS, ROWS = 100, 50


def _normal(rng, n):
    return rng.normal(size=n)


def _skewed(rng, n):
    return rng.exponential(size=n) - 1


def _pair(r):
    return lambda rng, n: rng.normal(size=(n, 2)) @ np.array([[1, r], [0, np.sqrt(1 - r * r)]])


def _steady(draw, sizes=lambda rng, count: [ROWS] * count):
    return lambda rng, count=PERIODS: [draw(rng, n) for n in sizes(rng, count)]


def _unequal(rng, count):
    return np.exp(rng.uniform(np.log(10), np.log(250), count)).astype(int)


def _growing(rng, count):
    return np.where(np.arange(count) < count // 2, 15, 150)


def _wandering(standard_errors):
    def make(rng, count=PERIODS):
        means = [rng.normal()]
        for shock in rng.normal(size=count - 1):
            means.append(0.5 * means[-1] + np.sqrt(0.75) * shock)
        return [rng.normal(mean * standard_errors / np.sqrt(ROWS), 1, ROWS) for mean in means]

    return make


STEADY = {
    "normal": _steady(_normal),
    "skewed (exponential)": _steady(_skewed),
    "very skewed (lognormal)": _steady(lambda rng, n: rng.lognormal(size=n)),
    "unequal sizes, 10 to 250": _steady(_normal, _unequal),
    "skewed, 15 rows and then 150": _steady(_skewed, _growing),
    "AR(1) means, sd 1 SE": _wandering(1),
    "AR(1) means, sd 5 SE": _wandering(5),
    "two correlated channels": _steady(_pair(0.6)),
}


def _changing(before, after):
    def make(rng):
        start = int(rng.integers(30, 81))
        return [(before if at < start else after)(rng, ROWS) for at in range(PERIODS)], start

    return make


def _level(errors):
    return _changing(_normal, lambda rng, n: rng.normal(errors / np.sqrt(ROWS), 1, n))


#: Each gives the populations, and the first of the new regime. The last five keep mean and sd.
CHANGING = {
    "level, 3 SE": _level(3),
    "spread, 3 SE": _changing(_normal, lambda rng, n: rng.normal(0, 1 + 3 / np.sqrt(2 * ROWS), n)),
    "level, 1 SE": _level(1),
    "normal to exponential": _changing(_normal, _skewed),
    "normal to uniform": _changing(_normal, lambda rng, n: rng.uniform(-(3**0.5), 3**0.5, n)),
    "normal to Laplace": _changing(_normal, lambda rng, n: rng.laplace(0, 0.5**0.5, n)),
    "correlation 0 to 0.5": _changing(_pair(0), _pair(0.5)),
    "correlation 0 to 0.2": _changing(_pair(0), _pair(0.2)),
}


def stepped(first="2020-01-01", last="2023-12-31", seed=0):
    """A table of daily weights, whose spread triples on 1 July 2022."""
    days = pd.date_range(first, last)
    noise = np.random.default_rng(seed).normal(size=len(days))
    weights = 50 + noise * np.where(days < "2022-07-01", 1, 3)
    return pd.DataFrame({"date": days.strftime("%Y-%m-%d"), "weight": weights.round(3)})
