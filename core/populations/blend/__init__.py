"""The rule `auto`: classifiers on several manifolds, blended as held-out populations suggest.

Fitting needs SciPy itself, so it cannot be done in a published site.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import log_softmax, softmax

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.blend.learners import (
    BLOCK,
    KernelRidge,
    Learner,
    RelevanceKernelRidge,
    StudentDiscriminant,
)
from raolab.core.populations.blend.representations import (
    Coordinates,
    Representations,
    RobustScale,
    Singles,
)
from raolab.core.populations.blend.thinning import matched_sizes
from raolab.core.populations.folds import split, subsample_classes
from raolab.core.populations.samples import Samples
from raolab.core.steps import Steps, part


class _Part(NamedTuple):
    learner: type[Learner]
    representations: tuple[str, ...]
    #: Whether every coordinate gets unit spread. Otherwise each representation does, as a whole.
    standardised: bool = False


_ALL = ("normal", "covariance", "spacings", "histogram", "joint histogram", "joint shape", "shares")
_STATISTICS = ("normal", "quantiles", "standard quantiles", "spacings", "correlation", "shares")
_PARTS = {
    "means and spreads": _Part(StudentDiscriminant, ("normal",)),
    "covariances": _Part(StudentDiscriminant, ("covariance",)),
    "histograms": _Part(StudentDiscriminant, ("histogram", "shares")),
    "neighbours by covariance": _Part(KernelRidge, ("covariance",)),
    "neighbours by joint histogram": _Part(KernelRidge, ("joint histogram",)),
    "neighbours by everything": _Part(KernelRidge, _ALL),
    "neighbours by the telling statistics": _Part(RelevanceKernelRidge, _STATISTICS, True),
}
#: These representations have no metric of their own, so each coordinate gets unit spread.
_UNITLESS = ("normal", "spacings")
_FOLDS, _ENOUGH_HELD_OUT = 4, 700
#: How strongly the weights and the intercepts are pulled towards 0.
_PENALTY, _INTERCEPT_PENALTY = 0.3, 2.0
#: A Student-t costs the cube of its dimension, and is left out beyond this one.
_MAX_DIMENSION = 300
#: A table with more coordinates than these, in all, is fitted on a sample of its populations.
_MAX_COORDINATES = 50_000_000
#: A fold trains on at most so many populations, or so many a class. Only the last fit takes all.
_MAX_IN_A_FOLD, _ENOUGH_A_CLASS = 6000, 300


class _Inputs:
    """Turns coordinates into what one part's learner takes."""

    def __init__(self, coordinates: Coordinates, names: Iterable[str], standardised: bool) -> None:
        self.scalings = {}
        for name in names:
            some = coordinates[name][:: len(coordinates[name]) // 5000 + 1]
            spreads = some.std(axis=0, dtype=np.float64)
            whole = np.linalg.norm(spreads)
            if standardised or name in _UNITLESS:
                units = spreads * (1 if standardised else np.sqrt(len(spreads)))
            else:
                units = np.full(len(spreads), whole)
            # A coordinate that varies only by its rounding is left out.
            factors = (spreads > 1e-6 * np.abs(some).max(axis=0)) / np.maximum(units, 1e-20)
            self.scalings[name] = some.mean(axis=0), factors.astype(np.float32)

    def __call__(self, coordinates: Coordinates) -> Singles:
        scaled = [(coordinates[name] - at) * by for name, (at, by) in self.scalings.items()]
        return np.hstack(scaled).clip(-1e3, 1e3)


@dataclass(frozen=True, eq=False)
class Blend:
    """Takes `Samples` or, for a table of summaries, points of shape (populations, bands, 2)."""

    representations: Representations | RobustScale
    parts: dict[str, tuple[_Inputs, Learner]]
    #: What each part's scores are multiplied by, and what is then added to each class's sum.
    factors: Floats
    intercepts: Floats
    #: Each part's share in the decisions. All are 0 if none does better than chance.
    weights: dict[str, float]
    #: If the classes' sizes differ, populations are thinned to at most so many rows.
    thinned_to: int | None
    #: If asked for, each training population's posteriors from parts that were fitted without it.
    #: NaN is left where the blend never saw it, or where the rest of its class is held out too.
    held_out: Floats | None = None

    @classmethod
    def fit(
        cls,
        data: Samples | Floats,
        labels: Indices,
        priors: Floats,
        groups: Indices | None = None,
        match_sizes: bool = True,
        *,
        judge_own: bool = False,
    ) -> Steps[Self]:
        """Labels count from 0. Populations of one group are held out together.

        The kernels remember their training populations, and are nearly sure of each even among
        noise. `judge_own` gives them honest posteriors, in `held_out`.
        """
        judged = np.full((len(labels), len(priors)), np.nan) if judge_own else None
        rows = _order_by_content(data, labels)
        representations: Representations | RobustScale
        thinned_to, sizes = None, np.zeros(len(labels), np.intp)
        if isinstance(data, Samples):
            width = 130 + (channels := len(data.channels)) * (50 + min(channels, 64))
            if len(labels) * width > _MAX_COORDINATES:
                most = _MAX_COORDINATES // width // len(priors) + 2
                generator = np.random.default_rng(0)
                rows = rows[subsample_classes(most, np.arange(len(rows)), labels[rows], generator)]
            data, labels = data.take(rows), labels[rows]
            sizes = data.lengths
            if match_sizes and (matched := matched_sizes(sizes, labels)) is not None:
                sizes, thinned_to = matched, int(matched.max())
            representations = Representations(data, sizes)
        else:
            data, labels = data[rows], labels[rows]
            representations = RobustScale.fit(list(data[..., 0].T))
        if groups is not None:  # Each is renamed after its first population.
            _, first, numbered = np.unique(groups[rows], return_index=True, return_inverse=True)
            groups = first[numbered]
        count = 3 + judge_own
        coordinates = yield from part(_coordinates(representations, data, sizes), 0, count)
        offered, folds = _offered_parts(coordinates), _folds(labels, groups)
        stacked = yield from part(_held_out(offered.values(), coordinates, labels, folds), 1, count)
        tested = np.concatenate([test for _, test in folds])
        spreads = stacked.std(axis=(0, 1)) + 1e-12
        frequencies = np.bincount(labels) / len(labels)
        weights, intercepts = _stack(stacked / spreads, labels[tested], frequencies)
        shares = dict(zip(offered, (weights / (weights.sum() or 1)).tolist(), strict=True))
        used = {name: each for name, each in offered.items() if shares[name]}
        for number, (inputs, learner) in enumerate(used.values()):
            steps = learner.fit(inputs(coordinates), labels)
            yield from part(part(steps, number, len(used)), 2, count)
        factors = (weights / spreads)[weights > 0]
        intercepts = intercepts + np.log(priors)
        blend = cls(representations, used, factors, intercepts, shares, thinned_to, judged)
        if judged is not None:
            totals = np.full((len(labels), len(priors)), np.nan)
            totals[tested] = stacked @ (weights / spreads)
            yield from part(blend._score_the_rest(totals, coordinates, labels, groups), 3, count)
            judged[rows] = softmax(totals + intercepts, axis=1)
        return blend

    def _score_the_rest(
        self, totals: Floats, coordinates: Coordinates, labels: Indices, groups: Indices | None
    ) -> Steps[None]:
        """Fill the rows of `totals` that are NaN, since a large table's inner folds stop early."""
        unscored = np.isnan(totals[:, 0])
        every = split(labels, groups, None, _FOLDS, 0, 0).usable(labels)
        folds = [(train, test[unscored[test]]) for train, test in every if unscored[test].any()]
        if folds:
            scores = yield from _held_out(self.parts.values(), coordinates, labels, folds)
            totals[np.concatenate([test for _, test in folds])] = scores @ self.factors

    def log_posteriors(self, data: Samples | Floats) -> Steps[Floats]:
        """Of shape (populations, classes). They are calibrated, and include the priors."""
        totals = np.tile(self.intercepts, (len(data), 1))
        starts = range(0, len(data), BLOCK)
        for number, start in enumerate(starts):
            rows = slice(start, start + BLOCK)
            some = data.take(rows) if isinstance(data, Samples) else data[rows]
            sizes = some.lengths if isinstance(some, Samples) else np.zeros(0, np.intp)
            steps = _coordinates(self.representations, some, sizes.clip(0, self.thinned_to))
            coordinates = yield from part(steps, number, len(starts))
            for factor, (inputs, learner) in zip(self.factors, self.parts.values(), strict=True):
                totals[rows] += factor * learner.scores(inputs(coordinates))
        return np.asarray(log_softmax(totals, axis=1))


def _order_by_content(data: Samples | Floats, labels: Indices) -> Indices:
    """The random draws of a fit follow this order, so that sorting a table changes no result."""
    if not isinstance(data, Samples):
        return np.lexsort((labels, *data.reshape(len(data), -1).T[::-1]))
    means = []
    for batch in data.only(range(min(len(data.channels), 4))).batches():
        values, starts = batch.packed()
        means.append(np.add.reduceat(np.nan_to_num(values), starts, axis=1) / batch.lengths)
    return np.lexsort((labels, data.lengths, *np.hstack(means)[::-1]))


def _coordinates(
    representations: Representations | RobustScale, data: Samples | Floats, sizes: Indices
) -> Steps[Coordinates]:
    if isinstance(representations, Representations) and isinstance(data, Samples):
        return (yield from representations(data, sizes))
    if isinstance(representations, Representations) or isinstance(data, Samples):
        raise TypeError("A blend takes rows if it was fitted to rows, and else summaries.")
    means, sds = data.T
    normal = np.vstack([representations(means), np.log(sds / representations.units)])
    return {"normal": normal.T.astype(np.float32)}


def _folds(labels: Indices, groups: Indices | None) -> list[tuple[Indices, Indices]]:
    """Training and test populations. A large table needs only its first folds."""
    count = max(_FOLDS, min(len(labels) // _ENOUGH_HELD_OUT, 20))
    # If each class is a single group, the groups have to be cut.
    for units in (groups, None):
        if folds := split(labels, units, None, count, 0, 0).usable(labels):
            tested = np.cumsum([len(test) for _, test in folds])
            return folds[: np.searchsorted(tested, _ENOUGH_HELD_OUT) + 1]
    # With one population a class, there is nothing to hold out.
    return [(np.arange(len(labels)),) * 2]


def _offered_parts(coordinates: Coordinates) -> dict[str, tuple[_Inputs, Learner]]:
    """The parts that suit these coordinates, with their learners still to be fitted."""
    parts = {}
    for name, (kind, names, standardised) in _PARTS.items():
        present = [each for each in names if each in coordinates]
        dimension = sum(coordinates[each].shape[1] for each in present)
        if dimension and (kind is not StudentDiscriminant or dimension <= _MAX_DIMENSION):
            parts[name] = _Inputs(coordinates, present, standardised), kind()
    return parts


def _held_out(
    parts: Collection[tuple[_Inputs, Learner]],
    coordinates: Coordinates,
    labels: Indices,
    folds: list[tuple[Indices, Indices]],
) -> Steps[Floats]:
    """The scores of the folds' test populations, of shape (populations, classes, parts)."""
    scores = []
    for number, (train, test) in enumerate(folds):
        train = _affordable(train, labels)
        known, new = ({x: each[rows] for x, each in coordinates.items()} for rows in (train, test))
        scores.append(np.empty((len(test), labels.max() + 1, len(parts))))
        for at, (inputs, learner) in enumerate(parts):
            steps = _fit_and_score(
                type(learner)(), inputs(known), labels[train], inputs(new), scores[-1][..., at]
            )
            yield from part(steps, number * len(parts) + at, len(folds) * len(parts))
    stacked = np.concatenate(scores)
    return np.asarray(stacked - stacked.mean(axis=1, keepdims=True))


def _affordable(train: Indices, labels: Indices) -> Indices:
    """A sample of a large training set. The classes keep their shares, which the kernels learn."""
    counts = np.bincount(labels[train], minlength=labels.max() + 1)
    share = max(_MAX_IN_A_FOLD, _ENOUGH_A_CLASS * len(counts)) / len(train)
    most = np.ceil(share * counts).astype(np.intp)
    return subsample_classes(most, train, labels, np.random.default_rng(0))


def _fit_and_score(
    learner: Learner, known: Singles, labels: Indices, new: Singles, scores: Floats
) -> Steps[None]:
    """Fill the `scores` of `new`. A class that is not among the `known` gets the least score."""
    present, numbered = np.unique(labels, return_inverse=True)
    yield from learner.fit(known, numbered)
    for start in range(0, len(new), BLOCK):
        rows = slice(start, start + BLOCK)
        found = learner.scores(new[rows])
        scores[rows] = found.min(axis=1, keepdims=True)
        scores[rows, present] = found
        yield 1.0


def _stack(scores: Floats, labels: Indices, frequencies: Floats) -> tuple[Floats, Floats]:
    """The parts' weights, from 0 up, and the classes' intercepts, of least penalised log loss.

    `scores` has the shape (populations, classes, parts).
    """
    from scipy.optimize import minimize  # A published site only opens a fitted study.

    size, truth = scores.shape[-1], np.eye(len(frequencies))[labels]
    flat = scores.reshape(-1, size)
    penalties = np.r_[np.full(size, _PENALTY), np.full(len(frequencies), _INTERCEPT_PENALTY)]

    def loss(values: Floats) -> tuple[float, Floats]:
        logs = log_softmax(scores @ values[:size] + values[size:] + np.log(frequencies), axis=1)
        errors = np.exp(logs) - truth
        slope = np.r_[errors.ravel() @ flat, errors.sum(axis=0)] + 2 * penalties * values
        return penalties @ values**2 - np.vdot(truth, logs), slope

    bounds = [(0, None)] * size + [(None, None)] * len(frequencies)
    start = np.r_[np.full(size, 0.2), np.zeros(len(frequencies))]
    best = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-7}).x
    return best[:size], best[size:]
