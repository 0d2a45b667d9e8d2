"""Carries folds into a browser, which lacks the scikit-learn that makes them.

A fit to several bands is calibrated on folds. They depend on the table, but not on the model.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from raolab.core.arrays import Indices
from raolab.core.populations import validation

#: Each population's fold, by all that it was made from.
Folds = dict[tuple[int, ...], Indices]


@contextmanager
def remembered(known: Folds) -> Iterator[None]:
    """Meanwhile, folds are looked up in `known`. Any others are made, and added to it."""
    make = validation._stratified

    def look_up(labels: Indices, groups: Indices, folds: int, seed: int) -> Indices:
        if (key := (*labels.tolist(), *groups.tolist(), folds, seed)) not in known:
            known[key] = make(labels, groups, folds, seed)
        return known[key]

    validation._stratified = look_up
    try:
        yield
    finally:
        validation._stratified = make
