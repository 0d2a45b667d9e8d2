"""What cross-validation found."""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats, Indices

#: The prediction for a population that is unlabelled, or that no fold could test.
UNTESTED = -1


@dataclass(frozen=True, eq=False)
class Validation:
    #: How the folds were made, and anything that limited them.
    scheme: str
    #: For each rule, the share of the tested populations that it got right in each repeat.
    accuracies: dict[str, Floats]
    #: For each rule and repeat, the variance of that share as an estimate from so few data.
    sampling_variances: dict[str, Floats]
    #: The largest class's share of the tested populations.
    chance: float
    #: For each rule, every population's out-of-fold class in the first repeat, or UNTESTED.
    predictions: dict[str, Indices]
    labels: Indices
    classes: tuple[str, ...]

    def mean(self, rule: str) -> float:
        return float(self.accuracies[rule].mean())

    def spread(self, rule: str) -> float:
        """The standard error of `mean`. Repeats reuse the data, so they do not reduce it."""
        return float(np.sqrt(self.sampling_variances[rule].mean() + self.accuracies[rule].var()))

    @property
    def best(self) -> str:
        return max(self.accuracies, key=self.mean)

    def lead_over(self, rule: str) -> tuple[float, bool]:
        """How far the best rule is ahead, and whether that is at least twice its spread."""
        lead = self.mean(self.best) - self.mean(rule)
        return lead, lead >= 2 * self.spread(self.best)

    def confusion(self, rule: str) -> Indices:
        """Counts, with a row for each true class and a column for each predicted one."""
        tested = self.predictions[rule] != UNTESTED
        counts = np.zeros((len(self.classes),) * 2, np.intp)
        np.add.at(counts, (self.labels[tested], self.predictions[rule][tested]), 1)
        return counts


def sampling_variance(right: Floats, units: Indices) -> float:
    """The variance of the mean of `right`, if only different units are independent."""
    _, units = np.unique(units, return_inverse=True)
    count = units.max() + 1
    errors = np.bincount(units, right - right.mean()) / len(right)
    return float((errors**2).sum() * count / max(count - 1, 1))


def least_variance(right: Floats, units: int) -> float:
    """The binomial variance, which one more hit and miss keep above 0 for a perfect record."""
    share = (right.sum() + 1) / (len(right) + 2)
    return float(max(share * (1 - share) / (len(right) + 2), (units + 2) ** -2.0))
