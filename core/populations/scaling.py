"""A flat map of populations by their distances over all bands: classical scaling, on landmarks.

Distances are in the 2014 paper's scale, as the half-plane's are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.geometry.covariances import Covariances, calvo_oller, flattened
from raolab.core.geometry.halfplane import SQRT2, distance
from raolab.core.populations.aspects import correlations
from raolab.core.populations.population_set import PopulationSet
from raolab.core.steps import Steps, part

Metric: TypeAlias = Literal["fisher-rao", "calvo-oller"]
MAX_JOINT_BANDS = 16
_MAX_JOINT_ENTRIES = 20_000_000

_MAX_LANDMARKS, _FEWEST_LANDMARKS = 1000, 40
_MAX_JUDGED, _FEWEST_JUDGED, _PROBES, _NEIGHBOURS, _PAIRS_SHOWN = 2000, 200, 200, 10, 1500
# Work is counted in distances of one band: for a whole map, and between two yields.
_WORK, _STEP = 60_000_000, 1_000_000


@dataclass(frozen=True, eq=False)
class Distances:
    """The distances between the populations of some sets, numbered one set after another."""

    #: Of shape (populations, bands, 2), for the bands that count as normal laws on their own.
    points: Floats
    #: For each band of categories, every population's √shares.
    roots: Sequence[Floats] = ()
    #: For the bands that count as one normal law, every population's Calvo–Oller matrix.
    matrices: Floats | None = None

    @classmethod
    def among(cls, sets: Sequence[PopulationSet], metric: Metric) -> Steps[Self]:
        if metric == "calvo-oller" and (reason := why_not_joint(sets)):
            raise InputError(reason)
        numeric = [band for band in range(len(sets[0].bands)) if band not in sets[0].shares]
        points, roots = np.concatenate([each.points[:, numeric] for each in sets]), []
        for band, own in sets[0].shares.items():
            shares = np.concatenate([each.shares[band].values for each in sets])
            roots.append(np.sqrt(np.where(shares.any(axis=1, keepdims=True), shares, own.centre)))
        if metric == "fisher-rao":
            return cls(points, roots)
        found, rows = [], [each.samples.only(numeric) for each in sets if each.samples]
        for at, samples in enumerate(rows):
            found.append(np.nan_to_num((yield from part(correlations(samples), at, len(rows)))))
        sizes = np.concatenate([samples.lengths for samples in rows])
        return cls(points[:, :0], roots, _embedded(points, np.concatenate(found), sizes))

    def __len__(self) -> int:
        return len(self.points)

    @property
    def cost(self) -> int:
        """The work for one distance, as a multiple of that in a single band."""
        joint = 0 if self.matrices is None else 8 * self.matrices.shape[1]
        return int(self.points.shape[1] + 3 * len(self.roots) + joint)

    def between(self, rows: Indices, columns: Indices) -> Floats:
        squares = np.zeros((len(rows), len(columns)))
        for band in self.points.swapaxes(0, 1):
            squares += distance(band[rows, None], band[columns]) ** 2
        for roots in self.roots:
            squares += 2 * np.arccos((roots[rows] @ roots[columns].T).clip(0, 1)) ** 2
        if self.matrices is not None:
            joint = Covariances().distance(self.matrices[rows, None], self.matrices[columns])
            squares += (joint / SQRT2) ** 2
        return np.where(rows[:, None] == columns, 0, np.sqrt(squares))

    def in_blocks(self, rows: Indices, columns: Indices) -> list[Indices]:
        """The rows, cut so that each block takes a few hundredths of a second."""
        count = len(rows) * len(columns) * self.cost // _STEP + 1
        return np.array_split(rows, min(count, len(rows)))

    def table(self, rows: Indices, columns: Indices) -> Steps[Floats]:
        parts, blocks = [], self.in_blocks(rows, columns)
        for block in blocks:
            parts.append(self.between(block, columns))
            yield len(parts) / len(blocks)
        return np.concatenate(parts)

    def nearest(self, index: int, count: int = 5) -> Steps[tuple[Indices, Floats]]:
        """The other populations nearest to one, and their distances."""
        others = np.delete(np.arange(len(self)), index)
        distances = (yield from self.table(others, np.array([index])))[:, 0]
        order = np.argsort(distances, kind="stable")[:count]
        return others[order], distances[order]


def why_not_joint(sets: Sequence[PopulationSet]) -> str:
    """Why the Calvo–Oller distance cannot be had for these populations, or "" if it can."""
    if not all(each.samples for each in sets):
        return "Correlations need the rows, and only means and standard deviations are known."
    bands = len(sets[0].bands) - len(sets[0].shares)
    if not 2 <= bands <= MAX_JOINT_BANDS:
        return f"The distance with correlations takes 2 to {MAX_JOINT_BANDS} bands of numbers."
    if sum(map(len, sets)) > (most := _MAX_JOINT_ENTRIES // (bands + 1) ** 2):
        return f"With {bands} bands, the distance with correlations takes {most:,} populations."
    return ""


def _embedded(points: Floats, pairs: Floats, sizes: Indices) -> Floats:
    """The Calvo–Oller matrices, with each correlation shrunk by m/(n + m) for m bands."""
    count, bands, _ = points.shape
    within, (rows, columns) = np.zeros((count, bands, bands)), np.triu_indices(bands, 1)
    within[:, rows, columns] = within[:, columns, rows] = pairs
    # Correlations from different rows, where values are missing, may fit no covariance as they are.
    least = np.asarray(np.linalg.eigvalsh(within), np.float64)[:, 0]
    within *= (sizes / (sizes + bands) / np.maximum(-least, 1))[:, None, None]
    within += np.eye(bands)
    # No distance depends on the bands' origins and units, so these are chosen to save digits.
    origin, unit = np.median(points, axis=0).T
    means, sds = (points[..., 0] - origin) / unit, points[..., 1] / unit
    return flattened(calvo_oller(means, within * (sds[:, :, None] * sds[:, None, :])))


@dataclass(frozen=True, eq=False)
class Faithfulness:
    #: One less the sum of the errors in the distances, as a share of the distances' sum.
    distances_kept: float
    #: Of a population's `neighbours` nearest, how many are so on the map too, on average.
    neighbours_kept: float
    neighbours: int
    #: Among how many of the populations this was measured.
    judged: int
    #: For some pairs, the true distance and that on the map: a Shepard plot.
    pairs: Floats


@dataclass(frozen=True, eq=False)
class Scaling:
    distances: Distances
    #: Of shape (populations, 2).
    places: Floats
    landmarks: int
    faithfulness: Faithfulness


def scale(sets: Sequence[PopulationSet], metric: Metric = "fisher-rao") -> Steps[Scaling]:
    """Map the first set. The others are placed by their distances from it, and do not move it."""
    own, generator = len(sets[0]), np.random.default_rng(0)
    if own < 3:
        raise InputError("A map takes three populations or more.")
    distances = yield from part(Distances.among(sets, metric), 0, 4)
    count = np.clip(_WORK // (own * distances.cost), _FEWEST_LANDMARKS, _MAX_LANDMARKS)
    landmarks = np.sort(generator.permutation(own)[:count])
    squares = (yield from part(distances.table(landmarks, landmarks), 1, 4)) ** 2
    means = squares.mean(axis=0)
    values, axes = np.linalg.eigh((means + means[:, None] - means.mean() - squares) / 2)
    values, axes = values[:-3:-1], axes[:, :-3:-1]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    # Populations along a line, or all alike, leave an axis with nothing but rounding.
    axes /= 2 * np.sqrt(np.where(values > 1e-10 * values[0] + 1e-12, values, np.inf))
    places = np.empty((len(distances), 2))
    places[landmarks] = (means - squares) @ axes
    if len(rest := np.delete(np.arange(len(distances)), landmarks)):
        for done, rows in enumerate(blocks := distances.in_blocks(rest, landmarks)):
            places[rows] = (means - distances.between(rows, landmarks) ** 2) @ axes
            yield (2 + done / len(blocks)) / 4
    faithfulness = yield from part(_faithfulness(distances, places, generator), 3, 4)
    return Scaling(distances, places, len(landmarks), faithfulness)


def _faithfulness(
    distances: Distances, places: Floats, generator: np.random.Generator
) -> Steps[Faithfulness]:
    most = np.clip(_WORK // (_PROBES * distances.cost), _FEWEST_JUDGED, _MAX_JUDGED)
    judged = generator.permutation(len(distances))[:most]
    probes = judged[:_PROBES]
    true = yield from distances.table(probes, judged)
    drawn = np.linalg.norm(places[probes, None] - places[judged], axis=-1)
    others = probes[:, None] != judged
    true, drawn = (each[others].reshape(len(probes), -1) for each in (true, drawn))
    count = int(np.clip(len(judged) // 5, 1, _NEIGHBOURS))
    near = drawn.argpartition(count - 1, axis=1)[:, :count]
    reach = np.partition(true, count - 1, axis=1)[:, count - 1, None]
    kept = (np.take_along_axis(true, near, axis=1) <= reach).sum(axis=1).mean()
    error = np.abs(true - drawn).sum() / (true.sum() or 1)
    shown = generator.choice(true.size, min(true.size, _PAIRS_SHOWN), replace=False)
    pairs = np.column_stack([true.flat[shown], drawn.flat[shown]])
    return Faithfulness(max(1 - error, 0), kept, count, len(judged), pairs)
