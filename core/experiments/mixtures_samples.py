"""Points for the estimators to race on."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.elliptical.distributions import LAWS
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.errors import InputError

_SIZE = 3000
_DOTS_A_PUFF = 12


@dataclass(frozen=True, eq=False)
class Sample:
    points: Floats
    truth: Mixture | None = None
    #: Suggestions: the number of components, their family, and where they start.
    components: int = 3
    family: str = "student-t"
    start_centres: Floats | None = None


def _mixture(family: str, *rows: tuple[float, ...]) -> Mixture:
    """Each row is a weight, a centre, the half-axes that hold half the mass, a tilt and β."""
    laws = []
    for _, x, y, long, short, degrees, beta in rows:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        axes = np.array([[cos, -sin], [sin, cos]]) * [long, short]
        scatter = axes @ axes.T / FAMILIES[family].quantile(0.5, beta, 2)
        laws.append(LAWS[family]([x, y], scatter, beta))
    return Mixture(np.array([row[0] for row in rows]), tuple(laws))


def _drawn(truth: Mixture, seed: int, centres: ArrayLike) -> Sample:
    points, start = truth.draw(_SIZE, seed)[0], np.array(centres, dtype=np.float64)
    return Sample(points, truth, len(truth.components), truth.family, start)


def _separated(seed: int) -> Sample:
    truth = _mixture(
        "mggd",
        (0.40, -4.5, -1.8, 1.7, 0.7, 30, 0.7),
        (0.35, 4.5, -1.5, 1.6, 0.9, -40, 2.0),
        (0.25, 0.0, 3.6, 1.4, 0.7, 0, 1.0),
    )
    return _drawn(truth, seed, [[-2.5, -3.0], [2.5, -2.5], [1.5, 1.8]])


def _overlapping(seed: int) -> Sample:
    truth = _mixture(
        "mggd",
        (0.40, -1.5, -0.4, 2.2, 0.7, 40, 0.8),
        (0.35, 1.4, -0.2, 2.2, 0.8, -45, 1.5),
        (0.25, 0.0, -1.8, 1.6, 0.6, 0, 1.0),
    )
    return _drawn(truth, seed, [[-3.0, 0.5], [3.0, 0.5], [0.0, -3.0]])


def _outliers(seed: int) -> Sample:
    """One point in a hundred is replaced by a gross outlier, which the truth does not model."""
    truth = _mixture(
        "student-t",
        (0.40, -3.6, -1.4, 1.4, 0.6, 30, 2.5),
        (0.35, 3.6, -1.2, 1.3, 0.7, -40, 2.0),
        (0.25, 0.0, 2.8, 1.1, 0.6, 0, 3.0),
    )
    sample, rng = _drawn(truth, seed, [[-2.5, -2.5], [2.5, -2.5], [1.0, 1.8]]), _rng(seed)
    sample.points[rng.choice(_SIZE, _SIZE // 100, False)] = rng.uniform(-40, 40, (_SIZE // 100, 2))
    return sample


def _bad_start(seed: int) -> Sample:
    """Three centres share one cluster, and the fourth is left with the other three."""
    truth = _mixture(
        "student-t",
        (0.35, -5.5, 0.0, 1.7, 0.9, 80, 8.0),
        (0.25, 1.5, 3.2, 1.2, 0.6, 20, 6.0),
        (0.20, 1.5, -3.2, 1.2, 0.6, -20, 6.0),
        (0.20, 6.0, 0.0, 1.0, 0.7, 90, 10.0),
    )
    return _drawn(truth, seed, [[-6.5, 2.0], [-6.5, -2.0], [-4.0, 0.0], [3.0, 0.0]])


def _rng(*seeds: int) -> np.random.Generator:
    return np.random.default_rng([1, *seeds])


PRESETS: dict[str, Callable[[int], Sample]] = {
    "separated": _separated,
    "overlapping": _overlapping,
    "outliers": _outliers,
    "bad-start": _bad_start,
}


def spray(trail: ArrayLike, width: float, seed: int) -> Floats:
    """A Gaussian puff of deviation `width` at each place of a pointer's trail, in its order."""
    places = np.asarray(trail, dtype=np.float64).reshape(-1, 2).repeat(_DOTS_A_PUFF, axis=0)
    if not (np.isfinite(places).all() and 0 < width < np.inf):
        raise InputError("A stroke needs finite places and a width above 0.")
    return places + width * _rng(seed).standard_normal(places.shape)
