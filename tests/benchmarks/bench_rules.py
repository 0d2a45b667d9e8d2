"""The anisotropic, mixture and joint rules and clustering, on seeded draws."""

import time

import numpy as np

from raolab.core import exp_map
from raolab.core.geometry.halfplane import pair
from raolab.core.populations.clustering import cluster
from raolab.core.populations.rules import fit_rule
from support.results import Result

NAMES = ("riemannian", "anisotropic", "joint", "mixture")


def run(_data):
    rng = np.random.default_rng(0)
    for name in NAMES:
        target = 15 if name in ("anisotropic", "joint") else None
        title = f"{name}: a drag frame, 6 classes × 250, 160×100 grid"
        yield Result(title, 1000 * _drag_frame(name, rng), "ms", at_most=target)
    for classes, each, bands in ((54, 8, 24), (54, 8, 90), (5, 20_000, 1), (5, 20_000, 6)):
        points, labels = _classes(classes, each, bands, rng)
        for name in NAMES:
            target = 0.1 if each == 8 and name in ("anisotropic", "joint") else None
            seconds = min(
                _fit_and_predict(name, points, labels) for _ in range(5 if each == 8 else 1)
            )
            title = f"{name}: fit and predict, {classes} classes × {each:,} × {bands} bands"
            yield Result(title, seconds, "s", at_most=target)
        if each > 8:
            start = time.process_time()
            cluster(points)
            yield Result(f"cluster 100,000 × {bands} bands", time.process_time() - start, "s")


def _classes(classes, each, bands, rng):
    """Each class has two lumps."""
    centres = pair(
        rng.normal(0, 3, (classes, 1, bands)), rng.lognormal(0, 0.5, (classes, 1, bands))
    )
    vectors = rng.normal(0, 0.2, (classes, each, bands, 2))
    vectors[:, ::2, 0, 0] += 0.8
    return exp_map(centres, vectors).reshape(-1, bands, 2), np.arange(classes).repeat(each)


def _fit_and_predict(name, points, labels, places=None, shrinkage="auto"):
    start = time.process_time()
    fit_rule(name, points, labels, shrinkage).scores(points if places is None else places)
    return time.process_time() - start


def _drag_frame(name, rng):
    points, labels = _classes(6, 250, 1, rng)
    grid = pair(np.linspace(-9, 9, 160), np.linspace(0.02, 6, 100)[:, None])[..., None, :]
    seconds = []
    for frame in range(30):
        points[labels == frame % 6, 0, 0] += 0.01
        seconds.append(_fit_and_predict(name, points, labels, grid, 0))
    return np.median(seconds)
