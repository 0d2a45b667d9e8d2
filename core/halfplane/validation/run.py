"""Repeated cross-validation of decision rules on a set of populations."""

from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.halfplane.optional import take
from raolab.core.halfplane.population_set import UNLABELLED, PopulationSet
from raolab.core.halfplane.rules import fit_rule
from raolab.core.halfplane.rules.shrinkage import Shrinkage
from raolab.core.halfplane.validation.folds import Split, at_most, split
from raolab.core.halfplane.validation.result import (
    UNTESTED,
    Validation,
    least_variance,
    sampling_variance,
)

# Limits on the work for one rule, in points: a population in one band.
_POINTS_A_FIT = 20_000
_POINTS_FITTED = 300_000
_SCORES = 2_000_000
# No limit cuts a class's training populations, or the tested ones, below these.
_LEAST_A_CLASS = 50
_LEAST_TESTED = 1000


def cross_validate(
    populations: PopulationSet,
    rules: Sequence[str],
    *,
    shrinkage: Shrinkage = "auto",
    priors: Literal["equal", "frequency"] = "equal",
    repeats: int = 5,
    folds: int = 5,
    random_state: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Validation:
    """Test every rule on the same folds, with everything fitted inside each fold.

    `progress` is told the share done after each fit, and may raise to cancel.
    """
    _check_options(rules, priors, repeats, folds)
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

    splits = [split(labels, groups, times, folds, 0, int(generator.integers(2**31)))]
    fitted_a_repeat = (
        len(splits[0].folds) * bands * np.bincount(labels).clip(max=most_trained).sum()
    )
    affordable = min(_POINTS_FITTED // fitted_a_repeat, most_tested // len(rows))
    for repeat in range(1, min(repeats, affordable)):
        splits.append(split(labels, groups, times, folds, repeat, int(generator.integers(2**31))))

    guesses = np.full((len(rules), len(splits), len(rows)), UNTESTED)
    steps, done, capped = len(rules) * sum(len(each.folds) for each in splits), 0, False
    for repeat, each in enumerate(splits):
        for in_train, in_test in each.folds:
            counts = np.bincount(labels[in_train], minlength=labels.max() + 1).astype(np.float64)
            capped |= counts.max() > most_trained
            train = at_most(most_trained, np.flatnonzero(in_train), labels, generator)
            test = np.flatnonzero(in_test & chosen & (counts[labels] > 0))
            for number, rule in enumerate(rules):
                if len(test) and np.count_nonzero(counts) > 1:
                    guesses[number, repeat, test] = predict(rule, train, test, counts)
                done += 1
                if progress:
                    progress(done / steps)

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
    marks = np.array([_mark(by_repeat, labels, splits, independent) for by_repeat in guesses])
    return Validation(
        scheme="; ".join(notes) + ".",
        accuracies=dict(zip(rules, marks[..., 0], strict=True)),
        sampling_variances=dict(zip(rules, marks[..., 1], strict=True)),
        chance=float(np.bincount(labels[tested]).max() / tested.sum()),
        predictions=dict(zip(rules, predictions, strict=True)),
        labels=populations.labels,
        classes=populations.classes,
    )


def _check_options(rules: Sequence[str], priors: str, repeats: int, folds: int) -> None:
    if not rules:
        raise InputError("Name at least one rule to validate.")
    if priors not in ("equal", "frequency"):
        raise InputError(f"priors must be 'equal' or 'frequency', not {priors!r}.")
    if repeats < 1 or folds < 2:
        raise InputError("Cross-validation needs at least 1 repeat and 2 folds.")


def _check_classes(labels: Indices, groups: Indices | None, times: Floats | None) -> None:
    if len(np.unique(labels)) < 2:
        raise InputError("Cross-validation needs labelled populations of at least two classes.")
    for unit, column in (
        ("populations", np.arange(len(labels))),
        ("groups", groups),
        ("dates", times),
    ):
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
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    verb = "population is" if len(missed) == 1 else "populations are"
    return f"{len(missed):,} {verb} untested, with too little left to train on ({listed})"


def _mark(guesses: Indices, labels: Indices, splits: list[Split], independent: int) -> Floats:
    """For each repeat, the accuracy and its sampling variance."""
    marks = []
    for guess, each in zip(guesses, splits, strict=True):
        tested = guess != UNTESTED
        right = (guess == labels)[tested].astype(np.float64)
        variance = sampling_variance(right, each.units[tested])
        marks.append((right.mean(), max(variance, least_variance(right, independent))))
    return np.array(marks)
