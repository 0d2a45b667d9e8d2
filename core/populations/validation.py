"""Repeated cross-validation of the rules and of ordinary classifiers, all on the same folds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from raolab.core.arrays import Floats, Indices, take
from raolab.core.errors import InputError, check_choice
from raolab.core.populations.calibration import Priors, Reliability, class_priors, reliability
from raolab.core.populations.feature_baselines import BASELINES, baseline_posteriors, features
from raolab.core.populations.folds import Split, split, subsample_classes
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.predictor import STUDY_RULES, fit_predictor, posteriors
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.samples import Samples
from raolab.core.prose import listed
from raolab.core.steps import Steps, part

#: The prediction for a population that is unlabelled, or that no fold could test.
UNTESTED = -1

# Limits on the work for one rule, in points: a population in one band.
_POINTS_A_FIT = 20_000
_POINTS_FITTED = 300_000
_SCORES = 2_000_000
# Repeats average out the luck of the folds, which matters little once this many have been tested.
_TESTS = 3000
# No limit cuts a class's training populations, or the tested ones, below these.
_LEAST_A_CLASS = 50
_LEAST_TESTED = 1000
# Accuracies are shown to a tenth of a point, so a smaller lead is a tie.
_TIE = 0.0005

# The baselines may be validated one by one, and share their features while the rows last.
_FEATURES = WeakKeyDictionary[Samples, Floats]()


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
    #: For each rule, the probability that it gave to each of those predictions.
    confidences: dict[str, Floats]
    labels: Indices
    classes: tuple[str, ...]

    def joined(self, other: Self) -> Self:
        """With the rules of another validation of the same populations, and so the same folds."""
        return replace(
            self,
            accuracies=self.accuracies | other.accuracies,
            sampling_variances=self.sampling_variances | other.sampling_variances,
            predictions=self.predictions | other.predictions,
            confidences=self.confidences | other.confidences,
        )

    def mean(self, rule: str) -> float:
        return float(self.accuracies[rule].mean())

    def spread(self, rule: str) -> float:
        """The standard error of `mean`. Repeats reuse the data, so they do not reduce it."""
        return float(np.sqrt(self.sampling_variances[rule].mean() + self.accuracies[rule].var()))

    def verdict(self, chosen: str, names: Mapping[str, str]) -> str:
        """In words, which rule and which baseline beat the chosen rule, if any does."""

        def lead(rule: str) -> str:
            gap = self.mean(rule) - self.mean(chosen)
            clear = gap >= 2 * self.spread(rule)
            certainty = "more than twice the spread" if clear else "which may be chance"
            return f"{names[rule]} leads the chosen rule by {100 * gap:.1f} points, {certainty}."

        ahead = [rule for rule in self.accuracies if self.mean(rule) >= self.mean(chosen) + _TIE]
        if not ahead:
            return "None of these does better than the chosen rule."
        best, *others = sorted(ahead, key=self.mean, reverse=True)
        if best in BASELINES:
            return f"An ordinary classifier wins here: {lead(best)}"
        ordinary = [
            f"An ordinary classifier beats it too: {lead(x)}" for x in others if x in BASELINES
        ]
        return " ".join([lead(best), *ordinary[:1]])

    def reliability(self, rule: str) -> Reliability:
        """How often the rule was right, by how sure it was."""
        tested = self.predictions[rule] != UNTESTED
        right = self.predictions[rule] == self.labels
        return reliability(self.confidences[rule][tested], right[tested])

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
    priors: Priors = "equal",
    repeats: int = 5,
    folds: int = 5,
    random_state: int = 0,
    calibrated: bool = True,
) -> Steps[Validation]:
    """Test every rule or baseline on the same folds, with everything fitted inside each fold.

    The folds do not depend on which rules are named. A rule's calibration takes half the time and
    changes no decision, so `calibrated` can be turned off where only the accuracy matters.
    """
    if not rules:
        raise InputError("Name at least one rule to validate.")
    for rule in rules:
        check_choice("rule", rule, (*STUDY_RULES, *BASELINES))
    check_choice("priors", priors, ("equal", "frequency"))
    if repeats < 1 or folds < 2:
        raise InputError("Cross-validation needs at least 1 repeat and 2 folds.")
    rows = np.flatnonzero(populations.labels != UNLABELLED)
    labels = populations.labels[rows]
    groups, times = take(populations.groups, rows), take(populations.times, rows)
    _check_classes(labels, groups, times)
    generator = np.random.default_rng(random_state)
    bands, classes = len(populations.bands), len(np.unique(labels))
    most_trained = max(_POINTS_A_FIT // (bands * classes), _LEAST_A_CLASS)
    most_tested = max(_SCORES // (bands * classes), _LEAST_TESTED)
    chosen = generator.permutation(len(rows)) < most_tested

    def predict(
        rule: str, train: Indices, test: Indices, shares: Floats, kept: bool
    ) -> Steps[Floats]:
        """The posteriors of the classes that are among the training populations."""
        own = np.unique(populations.labels[train], return_inverse=True)[1]
        if rule in BASELINES:
            table = yield from part(_features_of(populations), 0, 2)
            steps = baseline_posteriors(rule, table[train], own, shares, table[test])
            return (yield from part(steps, 1, 2))
        fit = fit_predictor(
            rule, populations, train, own, shares, shrinkage, calibrated=calibrated and kept
        )
        predictor = yield from part(fit, 0, 2)
        return (yield from part(posteriors(predictor, populations, test), 1, 2))

    def split_for(repeat: int) -> Split:
        return split(labels, groups, times, folds, repeat, int(generator.integers(2**31)))

    splits = [split_for(0)]
    points_a_fit = bands * np.bincount(labels).clip(max=most_trained).sum()
    fitted_a_repeat = len(splits[0].folds) * points_a_fit
    affordable = min(_POINTS_FITTED // fitted_a_repeat, min(most_tested, _TESTS) // len(rows))
    splits += map(split_for, range(1, min(repeats, affordable)))

    guesses = np.full((len(rules), len(splits), len(rows)), UNTESTED)
    confidences = np.full((len(rules), len(populations)), np.nan)
    steps, done, capped = len(rules) * sum(len(each.folds) for each in splits), 0, False

    def is_usable(repeat: int) -> bool:
        """A repeat that could test only one class would measure nothing."""
        return len(np.unique(labels[guesses[0, repeat] != UNTESTED])) > 1

    for repeat, each in enumerate(splits):
        # The probabilities are kept from the first usable repeat alone.
        first = not any(map(is_usable, range(repeat)))
        for in_train, in_test in each.folds:
            counts = np.bincount(labels[in_train], minlength=labels.max() + 1)
            capped |= counts.max() > most_trained
            train = subsample_classes(most_trained, np.flatnonzero(in_train), labels, generator)
            test = np.flatnonzero(in_test & chosen & (counts[labels] > 0))
            present = np.flatnonzero(counts)
            for number, rule in enumerate(rules):
                if len(test) and len(present) > 1:
                    shares = class_priors(priors, counts[present])
                    work = predict(rule, rows[train], rows[test], shares, first)
                    chances = yield from part(work, done, steps)
                    guesses[number, repeat, test] = present[chances.argmax(axis=1)]
                    if first:
                        confidences[number, rows[test]] = chances.max(axis=1)
                done += 1
                yield done / steps

    usable = list(filter(is_usable, range(len(splits))))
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
        confidences=dict(zip(rules, confidences, strict=True)),
        labels=populations.labels,
        classes=populations.classes,
    )


def _features_of(populations: PopulationSet) -> Steps[Floats]:
    if (samples := populations.samples) is None:
        return (yield from features(populations.points))
    if samples not in _FEATURES:
        _FEATURES[samples] = yield from features(samples)
    return _FEATURES[samples]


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
