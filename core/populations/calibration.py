"""Calibration of a rule's posteriors on held-out populations.

Most rules add up their bands' scores, and so count the evidence of correlated bands many times
over. Temperature scaling undoes that, and changes no decision.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_softmax

from raolab.core.arrays import Floats, Indices, Mask, take
from raolab.core.errors import InputError
from raolab.core.populations.folds import split, subsample_classes
from raolab.core.populations.rules.base import Rule
from raolab.core.steps import Steps

_FOLDS = 5
# Large tables are sampled, but no class is cut to fewer than the last of these.
_MAX_POPULATIONS = 2000
_MAX_POINTS = 20_000
_LEAST_A_CLASS = 20
# Every pair of these is tried, since the loss is not convex.
_LOG_TEMPERATURES = np.linspace(-1.5, 8.5, 101)
_DOUBTS = np.geomspace(1e-4, 0.5, 40)
# The log likelihood ratio by which held-out populations must refute the rule's own posteriors.
_EVIDENCE = 3.0
# The priors: the sd of ln(temperature), and imaginary populations that leave no doubt.
_LOG_SPREAD = 1.5
_TRUSTED = 20
#: The edges of the bins in which confidence is compared with accuracy.
BIN_EDGES = np.linspace(0, 1, 6)

Priors = Literal["equal", "frequency"]
#: Fits a rule to points, labels that count from 0, and sizes.
Fitter = Callable[[Floats, Indices, Floats | None], Rule]


@dataclass(frozen=True)
class Calibration:
    """(1 − doubt)·softmax(scores/temperature) + doubt/classes. The default changes nothing."""

    temperature: float = 1.0
    #: The share of populations about which the scores tell nothing, such as gross outliers.
    doubt: float = 0.0

    def log_posteriors(self, scores: Floats) -> Floats:
        """From scores that include the log priors, with the classes along the last axis."""
        tempered = np.asarray(log_softmax(scores / self.temperature, axis=-1))
        if not self.doubt:
            return tempered
        floor = np.log(self.doubt / scores.shape[-1])
        return np.asarray(np.logaddexp(tempered + np.log1p(-self.doubt), floor))

    def posteriors(self, scores: Floats) -> Floats:
        return np.exp(self.log_posteriors(scores))


@dataclass(frozen=True, eq=False)
class Reliability:
    """Predictions in bins by their probability. Bins that hold none are left out."""

    counts: Indices
    #: Each bin's mean probability, and the share of its predictions that were right.
    confidences: Floats
    accuracies: Floats

    @property
    def error(self) -> float:
        """The calibration error: the mean gap between confidence and accuracy."""
        return float(np.average(abs(self.confidences - self.accuracies), weights=self.counts))


def reliability(confidences: Floats, right: Mask) -> Reliability:
    """From the probability of each prediction, and whether it was right."""
    # Votes, such as 3 of 5, lie on the edges, where rounding must not decide their bin.
    bins = np.digitize(confidences - 1e-9, BIN_EDGES[1:-1])
    _, bins, counts = np.unique(bins, return_inverse=True, return_counts=True)
    return Reliability(
        counts, np.bincount(bins, confidences) / counts, np.bincount(bins, right) / counts
    )


def class_priors(priors: str | ArrayLike, counts: Indices) -> Floats:
    """The probabilities that `priors` stand for, among classes of these `counts`."""
    named = {"equal": np.ones(len(counts)), "frequency": counts}
    given = named.get(priors, ()) if isinstance(priors, str) else priors
    weights = np.asarray(given)
    one_a_class = weights.shape == counts.shape and np.issubdtype(weights.dtype, np.number)
    if not one_a_class or not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(
            f"priors must be 'equal', 'frequency' or {len(counts)} positive numbers, "
            f"not {priors!r}."
        )
    return np.asarray(weights / weights.sum(), dtype=np.float64)


def calibrate(
    fit: Fitter,
    points: Floats,
    labels: Indices,
    priors: Floats,
    sizes: Floats | None = None,
    groups: Indices | None = None,
    times: Floats | None = None,
    *,
    trust_rule: bool = True,
) -> Steps[Calibration]:
    """The calibration under which the labels of held-out populations are likeliest.

    With `trust_rule`, the rule's own posteriors stand unless those labels refute them, and in
    one band, where no evidence is counted twice.
    """
    if trust_rule and points.shape[1] == 1:
        return Calibration()
    most = min(_MAX_POPULATIONS, _MAX_POINTS // points.shape[1]) // (labels.max() + 1)
    rows = subsample_classes(
        max(most, _LEAST_A_CLASS), np.arange(len(labels)), labels, np.random.default_rng(0)
    )
    points, labels, sizes = points[rows], labels[rows], take(sizes, rows)

    def held_out(groups: Indices | None, times: Floats | None) -> Steps[tuple[Floats, Indices]]:
        """Populations' scores under rules fitted without them, and their labels."""
        scores, tested = np.full((len(rows), labels.max() + 1), -np.inf), np.zeros(len(rows), bool)
        folds = split(labels, groups, times, _FOLDS, 0, 0).usable(labels)
        for done, (train, test) in enumerate(folds):
            yield done / len(folds)
            present, numbered = np.unique(labels[train], return_inverse=True)
            rule = fit(points[train], numbered, take(sizes, train))
            scores[np.ix_(test, present)] = rule.scores(points[test], take(sizes, test))
            tested[test] = True
        return scores[tested], labels[tested]

    scores, truth = yield from held_out(take(groups, rows), take(times, rows))
    if not len(truth):  # each class may be a single group, which then has to be cut
        scores, truth = yield from held_out(None, None)
    if not len(truth):
        return Calibration()
    scores += np.log(priors)
    # Each class counts by its prior, and the weights add up to their effective number.
    weights = priors[truth] / np.bincount(truth)[truth]
    weights *= weights.sum() / (weights**2).sum()
    own = np.arange(len(truth)), truth
    gaps = np.ascontiguousarray(scores.T - scores.max(axis=1))
    doubts = _DOUBTS[:, None]
    likelihoods = np.empty((len(_LOG_TEMPERATURES), len(_DOUBTS)))
    for row, temperature in zip(likelihoods, np.exp(_LOG_TEMPERATURES), strict=True):
        odds = np.exp(gaps / temperature)
        chances = odds.T[own] / odds.sum(axis=0)
        row[:] = np.log((1 - doubts) * chances + doubts / len(priors)) @ weights
    # Without a held-out error the likelihood has no peak, and the priors decide. The
    # temperature is 1 for independent bands and their number for copies of one band.
    away = (_LOG_TEMPERATURES[:, None] - np.log(points.shape[1]) / 2) / _LOG_SPREAD
    prior = 0.5 * np.log(_DOUBTS) + _TRUSTED * np.log1p(-_DOUBTS) - away**2 / 2
    best, doubt = divmod(int((likelihoods + prior).argmax()), len(_DOUBTS))
    uncalibrated = log_softmax(scores, axis=1)[own] @ weights
    if trust_rule and likelihoods[best].max() - uncalibrated < _EVIDENCE:
        return Calibration()
    return Calibration(float(np.exp(_LOG_TEMPERATURES[best])), float(_DOUBTS[doubt]))
