"""Rows in the orders that files come in, and an estimator fed with them in chunks."""

import numpy as np


def _radii(rows):
    return np.linalg.norm((rows - np.median(rows, axis=0)) / rows.std(axis=0), axis=1)


def _grouped(rows):
    return rows[np.argsort((rows > np.median(rows, axis=0))[:, :2] @ [2, 1], kind="stable")]


ORDERS = {
    "shuffled": lambda rows: rows,
    "first column rising": lambda rows: rows[rows[:, 0].argsort()],
    "last column falling": lambda rows: rows[(-rows[:, -1]).argsort()],
    "radius rising": lambda rows: rows[_radii(rows).argsort()],
    "radius falling": lambda rows: rows[(-_radii(rows)).argsort()],
    "in four groups": _grouped,
}


def streamed(estimator, rows, chunk):
    for start in range(0, len(rows), chunk):
        estimator.partial_fit(rows[start : start + chunk])
    return estimator
