"""The first stage: a mixture, or k-means, on a sample of the coarse features."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.mixtures.algorithms import METHODS, MixtureState, iterate
from raolab.core.elliptical.mixtures.kmeans import lloyd, squared_distances
from raolab.core.elliptical.mixtures.starts import start_mixture
from raolab.core.elliptical.states import clock, timed
from raolab.core.imaging.segmentation.features import Features

SEGMENTERS = {key: name for key, name in METHODS.items() if key != "literal"} | {
    "kmeans": "k-means",
    "gaussian": "Gaussian mixture",
}
BASELINES = ("kmeans", "gaussian")
#: The published estimators and the baselines, which comparisons show side by side.
COMPARED = {key: SEGMENTERS[key] for key in ("em", "sg", "cig-ds", "cig-ob", "cig-as", *BASELINES)}
FAMILIES = ("student-t", "mggd")
DEFAULT_METHOD, DEFAULT_FAMILY = "cig-ds", "student-t"
#: The share of a component that its ellipsoid holds.
MASS = 0.8

_BETA_BOUNDS = {"student-t": (3.0, 100.0), "mggd": (0.4, 2.0)}
_CELLS, _STARTS, _RIDGE, _PASSES, _MAX_ITERATIONS, _FRAMES = 2048, 5, 0.003, 3, 50, 20
_FEWEST_CELLS = 256


@dataclass(frozen=True, eq=False)
class Clusters:
    seconds: float
    #: From points (n, m) to (n, clusters).
    log_joint: Callable[[Floats], Floats]
    outlines: Callable[[], list[Floats]] = list
    notes: tuple[str, ...] = ()


def cluster(
    features: Features, count: int, method: str, family: str, random_state: Seed
) -> Iterator[Clusters]:
    """The start, which every method shares, and then up to 20 of the method's steps."""
    began, rng = clock(), np.random.default_rng(random_state)
    if features.flat:
        yield Clusters(0.0, lambda points: np.zeros((len(points), 1)))
        return
    cells = features.points[features.fitted.ravel()]
    # A small cut-out can have fewer cells than the mixture has components.
    size = min(max(len(cells), _FEWEST_CELLS), _CELLS)
    sample = cells[np.resize(rng.permutation(len(cells)), size)]
    family = "gaussian" if method == "gaussian" else family
    starts = (
        start_mixture(sample, count, family, "kmeans", rng, ridge=_RIDGE, unit=1)
        for _ in range(_STARTS)
    )
    start = min(starts, key=lambda each: squared_distances(sample, each.centres).min(axis=0).sum())
    setup = clock() - began
    if method == "kmeans":
        steps = _k_means(sample, start.centres, setup)
    else:
        run = iterate(
            sample,
            start,
            "em" if method == "gaussian" else method,
            passes=_PASSES,
            random_state=rng,
            ridge=_RIDGE,
            beta_bounds=_BETA_BOUNDS.get(family),
            budget=_MAX_ITERATIONS,
            tolerance=1e-3,
        )
        steps = _watched(run, setup)
    yield next(steps)
    later = list(steps)
    yield from (later[each] for each in _shown(len(later)))


def _shown(steps: int) -> list[int]:
    """The early steps, which change most, are shown more densely."""
    frames = min(steps, _FRAMES)
    skipped = (steps - frames) * np.linspace(0, 1, frames) ** 2.5
    return [shown + round(gap) for shown, gap in enumerate(skipped)]


def _watched(steps: Iterator[MixtureState], setup: float) -> Iterator[Clusters]:
    events: dict[str, None] = {}
    for step in steps:
        events |= dict.fromkeys(step.events)
        yield Clusters(
            setup + step.seconds, partial(_log_joint, step), partial(_outlines, step), (*events,)
        )


def _log_joint(step: MixtureState, points: Floats) -> Floats:
    return step.mixture.log_joint(points)


def _outlines(step: MixtureState) -> list[Floats]:
    return [component.ellipse(MASS) for component in step.mixture.components]


def _k_means(sample: Floats, start: Floats, setup: float) -> Iterator[Clusters]:
    """k-means, scored as the mixture of equal round Gaussians that it stands for."""
    for (centres, squares), seconds in timed(islice(lloyd(sample, start), _MAX_ITERATIONS), setup):
        variance = squares.min(axis=0).mean() / sample.shape[1] + _RIDGE
        yield Clusters(seconds, partial(_round_log_joint, centres, variance))


def _round_log_joint(centres: Floats, variance: float, points: Floats) -> Floats:
    return squared_distances(points, centres).T / (-2 * variance)
