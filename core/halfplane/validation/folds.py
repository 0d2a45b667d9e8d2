"""Ways to split labelled populations, so that no fold trains on a relative of what it tests."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from raolab.core.arrays import Floats, Indices, Mask

# Balancing groups of mixed classes is slow, and past this many chance does as well.
_MOST_GROUPS_TO_BALANCE = 500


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


def at_most(most: int, rows: Indices, labels: Indices, generator: np.random.Generator) -> Indices:
    """The rows, with each class cut down at random to at most so many."""
    shuffled = generator.permutation(rows)
    shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(labels[shuffled], labels[shuffled])
    return np.sort(shuffled[rank < most])


def _members(fold: Indices) -> list[Mask]:
    return [fold == number for number in np.unique(fold)]


def _stratified(labels: Indices, groups: Indices, folds: int, seed: int) -> Indices:
    """Each population's fold, with groups whole and classes spread as evenly as they allow."""
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    fold = np.zeros(len(labels), np.intp)
    mixed = (labels != labels[first][groups]).any()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        if mixed and len(first) <= _MOST_GROUPS_TO_BALANCE:
            count = min(folds, len(first), int(np.bincount(labels).max()))
            if count < 2:
                return fold
            balanced = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
            for number, (_, test) in enumerate(balanced.split(labels, labels, groups)):
                fold[test] = number
            return fold
        count = min(folds, int(np.bincount(labels[first]).max()))
        if count < 2:
            return fold
        splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
        for number, (_, test) in enumerate(splitter.split(first, labels[first])):
            fold[test] = number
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
