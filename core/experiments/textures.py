"""The texture experiment of Said, Bombrun and Berthoumieu (2014), with more rules and baselines."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.errors import InputError, check_choice
from raolab.core.experiments.textures_baselines import lbp_histograms, lda_scores
from raolab.core.experiments.textures_splits import SPLITS, describe, draw_split, most_training
from raolab.core.imaging.banks import Bank
from raolab.core.imaging.confidence import Confidence
from raolab.core.imaging.pictures import Progress
from raolab.core.imaging.recognition import Recogniser, fit_to_tiles
from raolab.core.imaging.tiles import TileSet

METHODS = {
    "riemannian": "Riemannian",
    "nearest": "Nearest centre",
    "conjugate": "Conjugate",
    "euclidean": "Euclidean",
    "anisotropic": "Anisotropic",
    "mixture": "Mixture",
    "joint": "Joint",
    "lda": "Shrinkage LDA",
    "lbp-lda": "LBP + LDA",
}
BASELINES = ("lda", "lbp-lda")
#: The paper's accuracy and its standard deviation, on 40 VisTex images and with its own filters.
PUBLISHED = {
    "riemannian": (0.7188, 0.0216),
    "nearest": (0.6906, 0.0196),
    "conjugate": (0.6873, 0.0292),
}
_CURVE_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48)


@dataclass(frozen=True, eq=False)
class Features:
    tiles: TileSet
    bank: Bank
    #: Of shape (tiles, bands, 2).
    points: Floats
    _histograms: list[Floats] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def of(cls, tileset: TileSet, bank: Bank, progress: Progress | None = None) -> Self:
        return cls(tileset, bank, bank.points(tileset.pixels, progress))

    def lbp(self, progress: Progress | None = None) -> Floats:
        """Each tile's LBP histograms, in the bank's channels. They are computed once."""
        if not self._histograms:
            rows = []
            for tile in self.tiles.pixels:
                rows.append(lbp_histograms(tile, self.bank.colour))
                if progress:
                    progress(len(rows) / len(self.points))
            self._histograms.append(np.array(rows))
        return self._histograms[0]

    @cached_property
    def logarithms(self) -> Floats:
        return self.bank.logarithms(self.points)

    def recogniser(self, rule: str) -> Recogniser:
        """Trained on all tiles."""
        fitted = fit_to_tiles(rule, self.points, self.tiles.labels)
        confidence = Confidence.fit(partial(fit_to_tiles, rule), self.points, self.tiles.labels)
        return Recogniser(fitted, self.bank, self.tiles.size, confidence)


class Mistake(NamedTuple):
    tile: int
    #: The class that it was taken for, in `times` of its `tests`.
    given: int
    times: int
    tests: int


@dataclass(frozen=True, eq=False)
class Outcome:
    """The splits so far."""

    done: int
    total: int
    scheme: str
    #: For each method, the share of test tiles that were right in each split.
    accuracies: dict[str, Floats]
    _labels: Indices = field(repr=False)
    _votes: dict[str, Indices] = field(repr=False)

    def mean(self, method: str) -> float:
        return float(self.accuracies[method].mean())

    def sd(self, method: str) -> float:
        """Between splits, which share tiles: it is no error bar for other pictures. 0 for one."""
        return float(self.accuracies[method].std(ddof=min(1, self.done - 1)))

    def running_mean(self, method: str) -> Floats:
        return np.asarray(self.accuracies[method].cumsum() / np.arange(1, self.done + 1))

    def votes(self, method: str) -> Indices:
        """How often each tile was taken for each class: (tiles, classes)."""
        return self._votes[method]

    def confusion(self, method: str) -> Indices:
        """Counts, with a row for each true class and a column for each predicted one."""
        votes = self.votes(method)
        firsts = np.searchsorted(self._labels, np.arange(votes.shape[1]))
        return np.add.reduceat(votes, firsts)

    def mistakes(
        self, method: str, most: int, cell: tuple[int, int] | None = None
    ) -> list[Mistake]:
        """The tiles most often taken for one other class, or those of a (true, given) cell."""
        votes = self.votes(method)
        tiles = np.arange(len(votes))
        if cell:
            given = np.full(len(votes), cell[1])
            times = votes[:, cell[1]] * (self._labels == cell[0])
        else:
            wrong = votes.copy()
            wrong[tiles, self._labels] = 0
            given = wrong.argmax(axis=1)
            times = wrong[tiles, given]
        tests = votes.sum(axis=1)
        worst = np.argsort(-times / np.maximum(tests, 1), kind="stable")[:most]
        rows = np.column_stack([tiles, given, times, tests])[worst]
        return [Mistake(*row) for row in rows[times[worst] > 0].tolist()]


@dataclass(frozen=True, eq=False)
class Curve:
    #: Training tiles a class, so far. There will be `total` of them.
    sizes: Indices
    #: For each method, its mean accuracy at each size.
    accuracies: dict[str, Floats]
    total: int


def run_protocol(
    features: Features,
    *,
    splits: int = 100,
    split: str = "random",
    training: int | None = None,
    methods: Iterable[str] = METHODS,
    random_state: Seed = 0,
    progress: Progress | None = None,
) -> Iterator[Outcome]:
    """Train and test every method on the same splits, and yield all so far after each.

    `training` is tiles a class, by default half. `progress` is told before every fit.
    """
    tiles, methods = features.tiles, tuple(dict.fromkeys(methods))
    _check(tiles, splits, split, training, methods)
    rng, scheme = np.random.default_rng(random_state), describe(split, training)
    if progress and "lbp-lda" in methods:
        features.lbp(lambda _: progress(0.0))
    accuracies = {method: np.empty(0) for method in methods}
    votes = dict.fromkeys(methods, np.zeros((len(tiles.labels), len(tiles.classes)), np.intp))
    for done in range(1, splits + 1):
        train, test = draw_split(tiles, split, training, rng)
        for method in methods:
            if progress:
                progress((done - 1) / splits)
            guesses = _decide(features, method, train, test)
            right = np.mean(guesses == tiles.labels[test])
            accuracies[method] = np.append(accuracies[method], right)
            votes[method] = votes[method].copy()
            votes[method][test, guesses] += 1
            accuracies[method].flags.writeable = votes[method].flags.writeable = False
        yield Outcome(done, splits, scheme, dict(accuracies), tiles.labels, dict(votes))


def learning_curve(
    features: Features,
    *,
    splits: int = 10,
    split: str = "random",
    sizes: Iterable[int] | None = None,
    methods: Iterable[str] = METHODS,
    random_state: Seed = 0,
    progress: Progress | None = None,
) -> Iterator[Curve]:
    """Mean accuracy against training tiles a class, one more size each time.

    Each size's training tiles hold the smaller sizes'. `progress` is told before every fit.
    """
    methods = tuple(methods)
    _check(features.tiles, splits, split, None, methods)
    most = most_training(features.tiles, split)
    sizes = [size for size in _CURVE_SIZES if size <= most] if sizes is None else list(sizes)
    seed = int(np.random.default_rng(random_state).integers(2**32))
    means: dict[str, list[float]] = {method: [] for method in methods}
    for index, size in enumerate(sizes):

        def report(share: float, index: int = index) -> None:
            if progress:
                progress((index + share) / len(sizes))

        run = run_protocol(
            features,
            splits=splits,
            split=split,
            training=size,
            methods=methods,
            random_state=seed,
            progress=report,
        )
        outcome = deque(run, maxlen=1)[0]
        for method, so_far in means.items():
            so_far.append(outcome.mean(method))
        accuracies = {method: np.array(so_far) for method, so_far in means.items()}
        yield Curve(np.array(sizes[: index + 1]), accuracies, len(sizes))


def _decide(features: Features, method: str, train: Indices, test: Indices) -> Indices:
    labels = features.tiles.labels[train]
    if method in BASELINES:
        rows = features.logarithms if method == "lda" else features.lbp()
        return np.asarray(lda_scores(rows[train], labels, rows[test]).argmax(axis=1))
    return fit_to_tiles(method, features.points[train], labels).decide(features.points[test])


def _check(
    tiles: TileSet, splits: int, split: str, training: int | None, methods: tuple[str, ...]
) -> None:
    for method in methods:
        check_choice("method", method, METHODS)
    check_choice("split", split, SPLITS)
    if not isinstance(splits, Integral) or splits < 1:
        raise InputError(f"The number of splits must be a whole number from 1 up, not {splits}.")
    if training is not None and training not in range(1, (most := most_training(tiles, split)) + 1):
        raise InputError(f"Each class can train on 1 to {most} tiles here, not {training}.")
