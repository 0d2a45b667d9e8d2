"""What tells classes apart: the aspects in which they differ, ranked on held-out populations.

An aspect counts only if it passes a test that allows for groups, for unequal sizes and for the
number of aspects tried. docs/methods/why.md gives the method.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import fdtrc

from raolab.core.arrays import Floats, Indices, Mask, take
from raolab.core.errors import InputError
from raolab.core.populations.aspects import Aspect, Statistic, Statistics, statistics
from raolab.core.populations.blend.thinning import matched_sizes
from raolab.core.populations.folds import split, subsample_classes
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.steps import Steps, part

#: How often classes that do not differ may get any finding at all.
FALSE_FINDINGS = 0.01
MAX_FINDINGS = 40
# With fewer observations even ranks that do not overlap could be chance, so values are tested.
_FEWEST_RANKED = 20
# The p-value at which plain averages confirm what the ranks say.
_CONFIRMED = 0.001
# The score of a band of categories is from so many of its most telling shares.
_MAX_PARTS = 50
_MAX_POPULATIONS, _LEAST_A_CLASS = 5000, 50
# The two classes that differ most must be this far apart in their mean rank, from 0 to 1.
_LEAST_GAP = 0.06
# A gap this wide is not put down to a shape that differs less.
_WIDE_GAP = 0.25
# Two classes are told apart if their mean ranks differ by so many standard errors.
_APART = 3.0
# A channel is skewed from this L-skewness on. An exponential law has 1/3.
_SKEWED = 0.05
# A statistic that varies by less than this was made constant. Means and sds are in units of the sd.
_CONSTANT = 1e-4


@dataclass(frozen=True, eq=False)
class Finding:
    #: The one of its aspect in which the classes differ most.
    statistic: Statistic
    #: The share of a class's held-out populations that the aspect alone names rightly, on average.
    accuracy: float
    #: The classes at either end, the most extreme first.
    high: tuple[int, ...]
    low: tuple[int, ...]
    #: The statistic of each population that was judged.
    values: Floats
    #: A spread or a shape that only repeats what the level of its skewed channel says.
    follows_level: bool = False

    @property
    def aspect(self) -> Aspect:
        return self.statistic.aspect


@dataclass(frozen=True, eq=False)
class Explanation:
    populations: PopulationSet
    #: The populations that were judged, and their classes.
    members: Indices
    labels: Indices
    #: The best first, except that a level is followed by what goes with it.
    findings: list[Finding]
    #: If there is no finding, the aspect that came nearest to being one.
    nearest_miss: Finding | None
    #: How many aspects were tried, and how many passed the test, listed or not.
    tried: int
    passed: int
    #: Completes "held out in …".
    folds: str
    #: Whether the larger populations were cut down, so that size cannot tell the classes apart.
    equalised: bool
    #: Whether the test had so few observations that only a very large difference could pass.
    few: bool

    @property
    def chance(self) -> float:
        return 1 / len(np.unique(self.labels))

    def median(self, finding: Finding, classes: tuple[int, ...]) -> float:
        """The typical statistic in some classes, or NaN if it is undefined in all of them."""
        own = finding.values[np.isin(self.labels, classes) & ~np.isnan(finding.values)]
        return float(np.median(own)) if len(own) else np.nan


def explain(populations: PopulationSet, labels: Indices) -> Steps[Explanation]:
    """Find the aspects in which the classes differ. `labels` may be clusters, or UNLABELLED."""
    members = _judged(populations, labels, np.random.default_rng(0))
    classes, own = np.unique(labels[members], return_inverse=True)
    groups, times = take(populations.groups, members), take(populations.times, members)
    sizes = take(populations.sizes, members)
    equal = None if sizes is None else np.column_stack([_equal(n, own) for n in sizes.T])
    #: The bands in which the classes differ in n.
    unequal = set() if equal is None else set(np.flatnonzero((equal != sizes).any(axis=0)).tolist())
    thinned = unequal - populations.shares.keys() if populations.samples else set()
    shown = judged = yield from part(statistics(populations, members), 0, 4)
    if thinned:
        judged = yield from part(statistics(populations, members, equal), 1, 4)

    # Ten blocks of time leave the test more to go by than five would.
    units, held_out = split(own, groups, times, 10, 0, 0).units, split(own, groups, times, 5, 0, 0)
    few = len(np.unique(units * len(classes) + own)) < _FEWEST_RANKED
    names, scores = list(judged), (yield from part(_scores(judged, ranked=not few), 2, 4))
    contrast, threshold = _Contrast(scores, own, units), FALSE_FINDINGS / len(judged)
    #: Each aspect's statistics by their numbers, with the strongest first in both.
    columns: dict[Aspect, list[int]] = {}
    for column in np.argsort(-contrast.strengths, kind="stable"):
        columns.setdefault(names[column].aspect, []).append(column)
    passes = (contrast.p_values < threshold) & (contrast.gaps > _LEAST_GAP)
    passed = [aspect for aspect, (best, *_) in columns.items() if passes[best]]

    # Another shape or n shifts the ranks of means, sds and shares, but not their averages.
    for aspect in [each for each in passed if each.kind in ("level", "spread", "shares")]:
        is_slight = contrast.gaps[columns[aspect][0]] < _WIDE_GAP
        rivals = passed if is_slight else passed[: passed.index(aspect)]
        if Aspect("shape", aspect.channels) in rivals or aspect.channels[0] in unequal - thinned:
            values = _unbiased(
                judged[names[columns[aspect][0]]], aspect, equal if thinned else sizes
            )
            if _Contrast(values[:, None], own, units).p_values[0] > _CONFIRMED:
                passed.remove(aspect)

    def finding(aspect: Aspect) -> Finding:
        best, values = (
            columns[aspect][0],
            [judged[names[at]] for at in columns[aspect][:_MAX_PARTS]],
        )
        high, low = (tuple(classes[end].tolist()) for end in contrast.ends(best))
        accuracy = _accuracy(values, own, held_out.folds)
        return Finding(names[best], accuracy, high, low, shown[names[best]])

    found = {}
    for done, aspect in enumerate(shortlist := passed[: 2 * MAX_FINDINGS]):
        if (each := finding(aspect)).accuracy > 1 / len(classes):
            found[aspect] = each
        yield (3 + done / len(shortlist)) / 4
    for aspect, each in found.items():
        level = found.get(Aspect("level", aspect.channels))
        if level and level is not each and each.accuracy < level.accuracy + 0.03:
            pattern = contrast.means[:, [columns[aspect][0], columns[level.aspect][0]]]
            if _is_skewed(judged, aspect.channels) and np.abs(np.corrcoef(pattern.T)).min() > 0.8:
                found[aspect] = replace(each, follows_level=True)

    def place(each: Finding) -> tuple[float, int, bool]:
        leader = found[Aspect("level", each.aspect.channels)] if each.follows_level else each
        return -leader.accuracy, shortlist.index(leader.aspect), each.follows_level

    has_miss = not found and contrast.strengths.any()
    return Explanation(
        populations,
        members,
        labels[members],
        findings=sorted(found.values(), key=place)[:MAX_FINDINGS],
        nearest_miss=finding(next(iter(columns))) if has_miss else None,
        tried=len(columns),
        passed=len(passed) - len(shortlist) + len(found),
        folds=held_out.description,
        equalised=bool(thinned),
        few=few,
    )


def _judged(populations: PopulationSet, labels: Indices, generator: np.random.Generator) -> Indices:
    """Some of the populations of each class that has one group to train on and one to test."""
    groups = np.arange(len(labels)) if populations.groups is None else populations.groups
    known = labels != UNLABELLED
    cells = np.unique(labels[known] * (groups.max() + 1) + groups[known])
    classes = np.flatnonzero(np.bincount(cells // (groups.max() + 1)) > 1)
    if len(classes) < 2:
        unit = "populations" if populations.groups is None else "groups"
        raise InputError(
            f"To say what tells them apart takes two classes or clusters, each of two {unit} "
            "or more."
        )
    members = np.flatnonzero(np.isin(labels, classes))
    if len(members) <= _MAX_POPULATIONS:
        return members
    most = max(_MAX_POPULATIONS // len(classes), _LEAST_A_CLASS)
    return subsample_classes(most, members, labels, generator)


def _equal(sizes: Floats, labels: Indices) -> Floats:
    """The sizes, cut down if need be so that they have the same distribution in every class."""
    matched = matched_sizes(np.ceil(sizes).astype(np.intp), labels)
    return sizes if matched is None else np.minimum(sizes, matched)


def _unbiased(values: Floats, aspect: Aspect, sizes: Floats | None) -> Floats:
    """Means, variances or shares, standardised."""
    if aspect.kind == "spread":
        n = np.inf if sizes is None else sizes[:, aspect.channels[0]].clip(2)
        values = values**2 / (1 - 1 / n)
    return _standard(values)


def _standard(values: Floats) -> Floats:
    """The values, standardised. An undefined one becomes 0, the average."""
    known = values[~np.isnan(values)]
    return np.asarray(np.nan_to_num((values - known.mean()) / (known.std() or 1)))


def _is_skewed(found: Statistics, channels: tuple[int, ...]) -> bool:
    skewness = found.get(Statistic(Aspect("shape", channels), "skewness"), np.zeros(0))
    return bool(abs(np.nansum(skewness)) > _SKEWED * np.isfinite(skewness).sum())


def _scores(found: Statistics, ranked: bool) -> Steps[Floats]:
    """The ranks or the standardised values, of shape (populations, statistics).

    What differs only by rounding is tied, such as the means of populations that were each centred.
    """
    scores = np.zeros((len(next(iter(found.values()))), len(found)))
    for at, ((aspect, _), values) in enumerate(found.items()):
        sds = found.get(Statistic(Aspect("spread", aspect.channels)))
        has_unit = aspect.kind in ("level", "spread")
        unit = np.nan_to_num(np.fmin.reduce(sds)) if has_unit and sds is not None else 1
        if np.fmax.reduce(values) - np.fmin.reduce(values) > _CONSTANT * unit:
            alike = np.ones(len(values))
            scores[:, at] = _ranks(values, values, alike) if ranked else _standard(values)
        yield at / len(found)
    return scores


def _ranks(values: Floats, among: Floats, weights: Floats) -> Floats:
    """The share of the weight that lies below each value. An undefined one is in the middle.

    It is interpolated, so that a value in the gap between two classes goes with the nearer.
    """
    if not (known := ~np.isnan(among)).any():
        return np.full(len(values), 0.5)
    levels, level = np.unique(among[known], return_inverse=True)
    shares = np.bincount(level, weights[known]) / weights[known].sum()
    return np.where(np.isnan(values), 0.5, np.interp(values, levels, shares.cumsum() - shares / 2))


def _means(values: Floats, keys: Indices) -> Floats:
    """The mean row for each key. Every key up to the largest must occur."""
    counts = np.bincount(keys)
    sums = np.add.reduceat(values[np.argsort(keys, kind="stable")], counts.cumsum() - counts)
    return np.asarray(sums / counts[:, None])


class _Contrast:
    """An analysis of variance of each column of values, such as a statistic's ranks.

    A class's populations in one unit, such as a group, count as a single observation. A class that
    varies more than the others is weighed by its own variance.
    """

    def __init__(self, values: Floats, labels: Indices, units: Indices) -> None:
        classes = labels.max() + 1
        cells, cell = np.unique(units * classes + labels, return_inverse=True)
        values, labels = _means(values, cell), cells % classes
        counts, freedom = np.bincount(labels)[:, None], max(len(cells) - classes, 1)
        #: Each class's mean in each column, and its sampling variance.
        self.means: Floats = _means(values, labels)
        squares = counts * _means((values - self.means[labels]) ** 2, labels)
        pooled = squares.sum(axis=0) / freedom + 1e-9
        self.variances = np.maximum(squares / np.maximum(counts - 1, 1), pooled) / counts
        centre = np.average(self.means, axis=0, weights=1 / self.variances)
        self.gaps = np.asarray(np.ptp(self.means, axis=0))
        between = ((self.means - centre) ** 2 / self.variances).sum(axis=0)
        self.strengths = between / (classes - 1) * (self.gaps > 1e-9)
        self.p_values = np.asarray(fdtrc(classes - 1, freedom, self.strengths + 1e-9))

    def ends(self, column: int) -> tuple[Indices, Indices]:
        """The classes that are like the highest and unlike the lowest, and the reverse."""
        means, variances = self.means[:, column], self.variances[:, column]
        order = np.argsort(-means, kind="stable")

        def end(order: Indices) -> Indices:
            near, far = (
                np.abs(means - means[k])[order] / np.sqrt(variances + variances[k])[order]
                for k in order[[0, -1]]
            )
            # A class in the middle may be too small to be told from either end.
            belongs = (near < _APART) & (far > _APART) & (2 * near < far)
            return np.asarray(order[belongs | (order == order[0])])

        return end(order), end(order[::-1])


def _accuracy(values: list[Floats], labels: Indices, folds: list[tuple[Mask, Mask]]) -> float:
    """The balanced held-out accuracy of the nearest class mean, on the ranks of the values."""
    right, tested = np.zeros((2, labels.max() + 1))
    for train, test in folds:
        present, own, counts = np.unique(labels[train], return_inverse=True, return_counts=True)
        if len(present) < 2:
            continue
        ranks = np.stack([_ranks(x, x[train], 1 / counts[own]) for x in values], axis=1)
        means = _means(ranks[train], own)
        weighted = means / (((ranks[train] - means[own]) ** 2).mean(axis=0) + 1e-4)
        guesses = (2 * ranks[test] @ weighted.T - (weighted * means).sum(axis=1)).argmax(axis=1)
        known = np.isin(labels[test], present)
        right += np.bincount(labels[test], present[guesses] == labels[test], len(right))
        tested += np.bincount(labels[test], known, len(right))
    return float((right[tested > 0] / tested[tested > 0]).mean()) if tested.any() else 0.0
