"""The geometric decision rules against ordinary classifiers, on populations kept out of the fit."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.families.normal import Normal
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.baselines import BASELINES, fit_baseline
from raolab.core.populations.rules import fit_rule

#: The most training sets over which an accuracy is averaged.
REPEATS = 12


@dataclass(frozen=True, eq=False)
class ClassifierContest:
    """Labelled normal populations. Every class has equally many that are not held out."""

    points: Floats
    labels: Indices
    held_out: Mask

    @classmethod
    def drawn(cls, laws: list[RiemannianGaussian], training: int, testing: int) -> Self:
        """A class from each law."""
        generator, size = np.random.default_rng(0), training + testing
        labels, numbers = np.indices((len(laws), size)).reshape(2, -1)
        points = np.vstack([law.rvs(size, generator) for law in laws])
        return cls(points, labels, numbers >= training)

    def training_sets(self, size: int) -> list[Indices]:
        """Random sets of rows that do not overlap, each with `size` rows of every class."""
        generator, classes = np.random.default_rng(0), range(self.labels.max() + 1)
        own = (np.flatnonzero(~self.held_out & (self.labels == label)) for label in classes)
        rows = np.array([generator.permutation(each) for each in own])
        starts = range(0, rows.shape[1] - size + 1, size)[:REPEATS]
        return [np.sort(rows[:, start : start + size].ravel()) for start in starts]

    def scores(self, classifier: str, rows: Indices, new: Floats) -> Floats:
        """The scores of new points, from a classifier that is trained on these rows."""
        points, labels = self.points[rows], self.labels[rows]
        if classifier in BASELINES:
            return fit_baseline(classifier, Normal(), points, labels).scores(new[:, None])
        return fit_rule(classifier, points[:, None], labels, 0).scores(new[:, None])

    def accuracy(self, classifier: str, size: int) -> float:
        """The share of the held-out populations that it gets right, over all the training sets."""
        new, truth = self.points[self.held_out], self.labels[self.held_out]
        scores = [self.scores(classifier, rows, new) for rows in self.training_sets(size)]
        return float(np.mean(np.argmax(scores, axis=-1) == truth))
