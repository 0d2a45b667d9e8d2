"""Repeated cross-validation, in which no fold trains on the group or the time that it tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask, take
from raolab.core.errors import InputError, check_choice
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.prose import listed
from raolab.core.steps import Steps

# Balancing groups of mixed classes is slow, and past this many chance does as well.
_MAX_GROUPS_TO_BALANCE = 500

#: The prediction for a population that is unlabelled, or that no fold could test.
UNTESTED = -1

# Limits on the work for one rule, in points: a population in one band.
_POINTS_A_FIT = 20_000
_POINTS_FITTED = 300_000
_SCORES = 2_000_000
# No limit cuts a class's training populations, or the tested ones, below these.
_LEAST_A_CLASS = 50
_LEAST_TESTED = 1000


@dataclass(frozen=True)
class Split:
    """One repeat: every population is in the test set of exactly one fold."""

    #: Each fold's training and test populations.
    folds: list[tuple[Mask, Mask]]
    #: Populations with the same number tend to be right or wrong together.
    units: Indices
    #: Completes "5 repeats of …".
    description: str


def split(
    labels: Indices,
    groups: Indices | None,
    times: Floats | None,
    folds: int,
    repeat: int,
    seed: int,
) -> Split:
    """The folds of one repeat: blocks of time if there are `times`, and else stratified."""
    if times is None:
        units = np.arange(len(labels)) if groups is None else groups
        fold = _stratified(labels, units, folds, seed)
        how = "stratified by class" if groups is None else "that keep each group whole"
        tests = _members(fold)
        return Split([(~test, test) for test in tests], units, f"{len(tests)} folds {how}")
    block, by_class = _time_blocks(labels, times, folds, repeat)
    tests = _members(block)
    how = f"{len(tests)} contiguous blocks of time"
    if by_class:
        how += ", cut within each class where classes follow one another"
    if groups is None:
        return Split([(~test, test) for test in tests], block, how)

    def apart(test: Mask, period: Mask) -> tuple[Mask, Mask]:
        return ~period & ~np.isin(groups, groups[test]), test

    # Groups that last through most of the time would leave nothing to train on.
    purged = [apart(test, test) for test in tests]
    if sum(train.sum() for train, _ in purged) >= 0.5 * (len(tests) - 1) * len(labels) > 0:
        return Split(purged, groups, f"{how}, never training on a group that is being tested")
    parts = _members(_stratified(labels, groups, folds, seed))
    crossed = [apart(test & part, test) for test in tests for part in parts if (test & part).any()]
    how += f", crossed with {len(parts)} folds of whole groups"
    return Split(crossed, groups, f"{how}, never training on a group or block that is being tested")


def subsample_classes(
    most: int, rows: Indices, labels: Indices, generator: np.random.Generator
) -> Indices:
    """The rows, with each class cut down at random to at most so many."""
    shuffled = generator.permutation(rows)
    shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(labels[shuffled], labels[shuffled])
    return np.sort(shuffled[rank < most])


def _members(fold: Indices) -> list[Mask]:
    return [fold == number for number in np.unique(fold)]


def _stratified(labels: Indices, groups: Indices, folds: int, seed: int) -> Indices:
    """Each population's fold, with groups whole and classes spread as evenly as they allow.

    scikit-learn's splitters would do, but a browser has none, and they take a second to import.
    """
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    mixed = (labels != labels[first][groups]).any()
    balance = mixed and len(first) <= _MAX_GROUPS_TO_BALANCE
    # Without balancing, each group's first population stands for it.
    count = min(folds, len(first), int(np.bincount(labels if balance else labels[first]).max()))
    order, fold = np.random.default_rng(seed).permutation(len(first)), np.zeros(len(first), np.intp)
    if not balance:
        fold[order[np.argsort(labels[first][order], kind="stable")]] = np.arange(len(first)) % count
        return fold[groups]
    shares, held = np.zeros((len(first), labels.max() + 1)), np.zeros((count, labels.max() + 1))
    np.add.at(shares, (groups, labels), 1 / np.bincount(labels)[labels])
    # The largest groups go first, each to the fold that has least of its classes so far.
    for group in order[np.argsort(-shares.sum(axis=1).round(9)[order], kind="stable")]:
        fold[group] = np.lexsort((held.sum(axis=1).round(9), (held @ shares[group]).round(9)))[0]
        held[fold[group]] += shares[group]
    return fold[groups]


def _time_blocks(labels: Indices, times: Floats, folds: int, repeat: int) -> tuple[Indices, bool]:
    """Each population's block, and whether any class had to be cut on its own."""
    stamps, moment = np.unique(times, return_inverse=True)
    # The golden ratio spreads the repeats' borders evenly, within half a block of the first's.
    shift = (repeat * 0.618 + 0.5) % 1 - 0.5
    block = np.full(len(stamps), -1)

    def cut(moments: Indices) -> None:
        moments = moments[block[moments] < 0]
        place = (np.arange(len(moments)) + 0.5) / max(len(moments), 1)
        block[moments] = np.clip(np.floor(place * folds + shift), 0, folds - 1)

    # A class that lasts only a short while would fall into one block, with none left to train on.
    by_class = [np.unique(moment[labels == label]) for label in np.unique(labels)]
    short = min(0.5, 2 / folds) * len(stamps)
    brief = [own for own in by_class if len(own) > 1 and own[-1] - own[0] < short]
    for own in sorted(brief, key=len):
        cut(own)
    cut(np.arange(len(stamps)))
    return block[moment], bool(brief)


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


def cross_validate(
    populations: PopulationSet,
    rules: Sequence[str],
    *,
    shrinkage: Shrinkage = "auto",
    priors: Literal["equal", "frequency"] = "equal",
    repeats: int = 5,
    folds: int = 5,
    random_state: int = 0,
) -> Steps[Validation]:
    """Test every rule on the same folds, with everything fitted inside each fold.

    It yields the share done after each fit.
    """
    if not rules:
        raise InputError("Name at least one rule to validate.")
    check_choice("priors", priors, ("equal", "frequency"))
    if repeats < 1 or folds < 2:
        raise InputError("Cross-validation needs at least 1 repeat and 2 folds.")
    rows = np.flatnonzero(populations.labels != UNLABELLED)
    points, labels = populations.points[rows], populations.labels[rows]
    effective = populations.effective_sizes
    sizes = take(populations.sizes if effective is None else effective, rows)
    groups, times = take(populations.groups, rows), take(populations.times, rows)
    _check_classes(labels, groups, times)
    generator = np.random.default_rng(random_state)
    bands, classes = points.shape[1], len(np.unique(labels))
    most_trained = max(_POINTS_A_FIT // (bands * classes), _LEAST_A_CLASS)
    most_tested = max(_SCORES // (bands * classes), _LEAST_TESTED)
    chosen = generator.permutation(len(rows)) < most_tested

    def predict(rule: str, train: Indices, test: Indices, counts: Floats) -> Indices:
        present, numbered = np.unique(labels[train], return_inverse=True)
        fitted = fit_rule(rule, points[train], numbered, shrinkage, take(sizes, train))
        scores = fitted.scores(points[test], take(sizes, test))
        if priors == "frequency":
            scores = scores + np.log(counts[present])
        return np.asarray(present[scores.argmax(axis=1)])

    def split_for(repeat: int) -> Split:
        return split(labels, groups, times, folds, repeat, int(generator.integers(2**31)))

    splits = [split_for(0)]
    points_a_fit = bands * np.bincount(labels).clip(max=most_trained).sum()
    fitted_a_repeat = len(splits[0].folds) * points_a_fit
    affordable = min(_POINTS_FITTED // fitted_a_repeat, most_tested // len(rows))
    splits += map(split_for, range(1, min(repeats, affordable)))

    guesses = np.full((len(rules), len(splits), len(rows)), UNTESTED)
    steps, done, capped = len(rules) * sum(len(each.folds) for each in splits), 0, False
    for repeat, each in enumerate(splits):
        for in_train, in_test in each.folds:
            counts = np.bincount(labels[in_train], minlength=labels.max() + 1).astype(np.float64)
            capped |= counts.max() > most_trained
            train = subsample_classes(most_trained, np.flatnonzero(in_train), labels, generator)
            test = np.flatnonzero(in_test & chosen & (counts[labels] > 0))
            for number, rule in enumerate(rules):
                if len(test) and np.count_nonzero(counts) > 1:
                    guesses[number, repeat, test] = predict(rule, train, test, counts)
                done += 1
                yield done / steps

    # A repeat that could test only one class would measure nothing.
    usable = [r for r, g in enumerate(guesses[0]) if len(np.unique(labels[g != UNTESTED])) > 1]
    if not usable:
        raise InputError(
            "Cross-validation is impossible: with related populations kept together, "
            "fewer than two classes can be both trained on and tested."
        )
    guesses, splits = guesses[:, usable], [splits[repeat] for repeat in usable]
    tested = guesses[0, 0] != UNTESTED
    notes = [f"{len(splits)} repeat{'s' * (len(splits) > 1)} of {splits[0].description}"]
    if affordable < repeats and repeats > 1:
        notes.append("a table this large gets fewer repeats")
    if capped:
        notes.append(f"each fit takes at most {most_trained:,} random populations a class")
    if not chosen.all():
        notes.append(f"a random {most_tested:,} of the {len(rows):,} populations are tested")
    if (missed := labels[chosen & ~tested]).size:
        notes.append(_untested_note(missed, populations.classes))

    predictions = np.full((len(rules), len(populations)), UNTESTED)
    predictions[:, rows] = guesses[:, 0]
    independent = len(rows) if groups is None else len(np.unique(groups))
    found = np.empty((len(rules), len(splits), 2))
    for number, repeat in np.ndindex(found.shape[:2]):
        units = splits[repeat].units
        found[number, repeat] = _accuracy(guesses[number, repeat], labels, units, independent)
    return Validation(
        scheme="; ".join(notes) + ".",
        accuracies=dict(zip(rules, found[..., 0], strict=True)),
        sampling_variances=dict(zip(rules, found[..., 1], strict=True)),
        chance=float(np.bincount(labels[tested]).max() / tested.sum()),
        predictions=dict(zip(rules, predictions, strict=True)),
        labels=populations.labels,
        classes=populations.classes,
    )


def _check_classes(labels: Indices, groups: Indices | None, times: Floats | None) -> None:
    if len(np.unique(labels)) < 2:
        raise InputError("Cross-validation needs labelled populations of at least two classes.")
    columns = {"populations": np.arange(len(labels)), "groups": groups, "dates": times}
    for unit, column in columns.items():
        if column is None:
            continue
        divisible = sum(np.ptp(column[labels == label]) > 0 for label in np.unique(labels))
        if divisible < 2:
            raise InputError(
                f"Cross-validation needs at least two classes that each have two {unit} or more, "
                "one to train on and one to test."
            )


def _untested_note(missed: Indices, classes: tuple[str, ...]) -> str:
    names = [f"“{classes[label]}”" for label in np.unique(missed)]
    verb = "population is" if len(missed) == 1 else "populations are"
    return f"{len(missed):,} {verb} untested, with too little left to train on ({listed(names, 3)})"


def _accuracy(
    guesses: Indices, labels: Indices, units: Indices, independent: int
) -> tuple[float, float]:
    """A repeat's accuracy, and its sampling variance if only different units are independent."""
    tested = guesses != UNTESTED
    right, units = (guesses == labels)[tested], np.unique(units[tested], return_inverse=True)[1]
    errors = np.bincount(units, right - right.mean()) / len(right)
    variance = (errors**2).sum() * len(errors) / max(len(errors) - 1, 1)
    # The binomial variance is a floor. One more hit and miss keep it above 0 for a perfect record.
    share = (right.sum() + 1) / (len(right) + 2)
    binomial = share * (1 - share) / (len(right) + 2)
    return right.mean(), max(variance, binomial, (independent + 2) ** -2.0)
