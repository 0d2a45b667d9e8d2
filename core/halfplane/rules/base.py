"""What every fitted decision rule can do."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from raolab.core.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Rule(ABC):
    #: Each class's centre in each band, of shape (classes, bands, 2).
    centres: Floats
    #: Where a class had no spread of its own and took the pooled one: (classes, bands).
    borrowed: Mask

    @abstractmethod
    def class_score(self, label: int, points: Floats) -> Floats:
        """One class's log density at points (..., bands, 2), up to a term that all share."""

    @abstractmethod
    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        """For each mass, the closed rings that hold that much of the class's prior."""

    def scores(self, points: Floats) -> Floats:
        """Every class's score, along a new last axis. The best wins."""
        by_class = np.stack([self.class_score(k, points) for k in range(len(self.centres))])
        return np.moveaxis(by_class, 0, -1)

    def decide(self, points: Floats) -> Indices:
        return np.asarray(self.scores(points).argmax(axis=-1))

    def posteriors(self, points: Floats) -> Floats:
        """Each class's probability, if all are equally frequent."""
        return np.asarray(softmax(self.scores(points), axis=-1))
