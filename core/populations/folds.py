"""Folds of populations, none of which trains on the group or the time that it tests.

Populations stay together if they share the group column's value, or are windows or periods of one
of a class's several recordings. Other dated populations, and the windows of a class's only series,
are split into contiguous blocks of time.
"""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask

# Balancing groups of mixed classes is slow, and past this many chance does as well.
_MAX_GROUPS_TO_BALANCE = 500


@dataclass(frozen=True)
class Split:
    """One repeat: every population is in the test set of exactly one fold."""

    #: Each fold's training and test populations.
    folds: list[tuple[Mask, Mask]]
    #: Populations with the same number tend to be right or wrong together.
    units: Indices
    #: Completes "5 repeats of …".
    description: str

    def usable(self, labels: Indices) -> list[tuple[Indices, Indices]]:
        """The folds that train on two classes or more, each testing only the classes it knows."""
        found = []
        for in_train, in_test in self.folds:
            test = np.flatnonzero(in_test & np.isin(labels, labels[in_train]))
            if len(test) and np.ptp(labels[in_train]):
                found.append((np.flatnonzero(in_train), test))
        return found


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


def related(labels: Indices, groups: Indices | None, times: Floats | None) -> Indices | None:
    """A number that is shared by the populations that `split` holds out together, if any are."""
    return groups if groups is not None or times is None else _time_blocks(labels, times, 5, 0)[0]


def subsample_classes(
    most: int | Indices, rows: Indices, labels: Indices, generator: np.random.Generator
) -> Indices:
    """The rows, with each class cut down at random to at most so many, or to its own number."""
    shuffled = generator.permutation(rows)
    shuffled = shuffled[np.argsort(labels[shuffled], kind="stable")]
    rank = np.arange(len(rows)) - np.searchsorted(labels[shuffled], labels[shuffled])
    return np.sort(shuffled[rank < np.broadcast_to(most, labels.max() + 1)[labels[shuffled]]])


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
