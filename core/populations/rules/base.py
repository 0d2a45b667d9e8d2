"""What every fitted decision rule can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy.special import softmax

from raolab.core.arrays import Floats, Indices, Mask, row_blocks
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.manifold import Manifold


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    #: Each class's centre in each band, of shape (classes, bands, 2).
    centres: Floats
    #: Where a class had no spread of its own and took the pooled one: (classes, bands).
    borrowed: Mask
    manifold: Manifold = field(default=HALF_PLANE, kw_only=True)

    @abstractmethod
    def class_score(self, label: int, points: Floats) -> Floats:
        """One class's log density at points (..., bands, 2), up to a term that all share."""

    @abstractmethod
    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        """For each mass, the closed rings that hold that much of the class's prior."""

    def band(self, band: int) -> Self:
        """The same fitted rule, seen in one band alone."""
        alone = {
            name: value[:, [band]]
            for name, value in vars(self).items()
            if name in self.__dataclass_fields__ and np.shape(value)[:2] == self.borrowed.shape
        }
        return replace(self, **alone)

    def parameters(self, label: int, band: int) -> dict[str, float]:
        """What was fitted to one class in one band, by plain name."""
        mean, sd = self.centres[label, band]
        return {"centre_mean": float(mean), "centre_sd": float(sd)}

    def scores(self, points: Floats, sizes: Floats | None = None) -> Floats:
        """Every class's score, along a new last axis. The best wins.

        `sizes` (..., bands) holds the populations' effective n, for a rule that can use it.
        """
        by_class = np.concatenate(list(self._scores_by_block(points)), axis=1)
        return np.moveaxis(by_class.reshape(len(by_class), *points.shape[:-2]), 0, -1)

    def rough_scores(self, points: Floats) -> Floats:
        """`scores`, as exactly as a picture of the regions needs them."""
        return self.scores(points)

    def decide(self, points: Floats) -> Indices:
        winners = np.concatenate(list(map(_winners, self._scores_by_block(points))))
        return winners.astype(np.intp).reshape(points.shape[:-2])

    def class_scores(self, points: Floats) -> Floats:
        """Every class's score at points (n, bands, 2), with a row a class."""
        return np.stack([self.class_score(k, points) for k in range(len(self.centres))])

    def _scores_by_block(self, points: Floats) -> Iterator[Floats]:
        rows = points.reshape(-1, *points.shape[-2:])
        for block in row_blocks(max(len(rows), 1), rows.shape[1]):
            yield self.class_scores(rows[block])

    def posteriors(self, points: Floats, sizes: Floats | None = None) -> Floats:
        """Each class's probability, if all are equally frequent."""
        return np.asarray(softmax(self.scores(points, sizes), axis=-1))


def _winners(scores: Floats) -> Indices:
    """`scores.argmax(axis=0)`, which NumPy does ten times slower, a column at a time."""
    last = len(scores) - 1
    to_last = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, None]
    return np.asarray(last - ((scores == scores.max(axis=0)) * to_last).max(axis=0))


def named_entries(name: str, matrix: Floats) -> dict[str, float]:
    """A symmetric matrix of the tangent plane, for an export."""
    entries = {"mean": matrix[0, 0], "sd": matrix[1, 1], "mean_sd": matrix[0, 1]}
    return {f"{name}_{axes}": float(entry) for axes, entry in entries.items()}
