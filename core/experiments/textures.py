"""The texture experiment of Said, Bombrun and Berthoumieu (2014), with more rules and baselines."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask, Seed
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.banks import Bank, channels
from raolab.core.imaging.levels import Levels
from raolab.core.imaging.recognition import Recogniser, fit_to_tiles
from raolab.core.imaging.tiles import TileSet
from raolab.core.prose import listed
from raolab.core.steps import Steps, finish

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
SPLITS = ("random", "half", "pictures")
Split: TypeAlias = tuple[Indices, Indices]
_RADII = (1, 2, 3)
_PATTERNS = 59


@dataclass(frozen=True, eq=False)
class TileFeatures:
    tiles: TileSet
    bank: Bank
    #: Of shape (tiles, bands, 2).
    points: Floats
    _histograms: list[Floats] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def of(cls, tileset: TileSet, bank: Bank) -> Steps[Self]:
        points = []
        for tile in tileset.pixels:
            points.append(bank.points([tile]))
            yield len(points) / len(tileset.pixels)
        return cls(tileset, bank, np.concatenate(points))

    def lbp(self) -> Steps[Floats]:
        """Each tile's LBP histograms, in the bank's channels. They are computed once."""
        if not self._histograms:
            rows = []
            for tile in self.tiles.pixels:
                rows.append(lbp_histograms(tile, self.bank.colour))
                yield len(rows) / len(self.points)
            self._histograms.append(np.array(rows))
        return self._histograms[0]

    @cached_property
    def logarithms(self) -> Floats:
        return self.bank.logarithms(self.points)

    def recogniser(self, rule: str) -> Recogniser:
        """Trained on all tiles."""
        tiles = self.tiles
        return Recogniser(rule, self.bank, tiles.size, self.points, tiles.labels, tiles.originals)


class Misclassification(NamedTuple):
    tile: int
    #: The class that it was taken for, in `times` of its `tests`.
    given: int
    times: int
    tests: int


@dataclass(frozen=True, eq=False)
class ProtocolResult:
    """The splits so far."""

    done: int
    total: int
    scheme: str
    #: For each method, the share of test tiles that were right in each split.
    accuracies: dict[str, Floats]
    _labels: Indices = field(repr=False)
    #: For each method, how often each tile was taken for each class: (tiles, classes).
    votes: dict[str, Indices] = field(repr=False)

    def mean(self, method: str) -> float:
        return float(self.accuracies[method].mean())

    def sd(self, method: str) -> float:
        """Between splits, which share tiles: it is no error bar for other pictures. 0 for one."""
        return float(self.accuracies[method].std(ddof=min(1, self.done - 1)))

    def running_mean(self, method: str) -> Floats:
        return np.asarray(self.accuracies[method].cumsum() / np.arange(1, self.done + 1))

    def confusion(self, method: str) -> Indices:
        """Counts, with a row for each true class and a column for each predicted one."""
        votes = self.votes[method]
        firsts = np.searchsorted(self._labels, np.arange(votes.shape[1]))
        return np.add.reduceat(votes, firsts)

    def mistakes(
        self, method: str, most: int, cell: tuple[int, int] | None = None
    ) -> list[Misclassification]:
        """The tiles most often taken for one other class, or those of a (true, given) cell."""
        votes = self.votes[method]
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
        return [Misclassification(*row) for row in rows[times[worst] > 0].tolist()]


@dataclass(frozen=True, eq=False)
class Curve:
    #: Training tiles a class, so far.
    sizes: Indices
    #: For each method, its mean accuracy at each size.
    accuracies: dict[str, Floats]
    #: The share of all splits that have been made.
    share: float


def run_protocol(
    features: TileFeatures,
    *,
    splits: int = 100,
    split: str | None = None,
    training: int | None = None,
    methods: Iterable[str] = METHODS,
    random_state: Seed = 0,
) -> Iterator[ProtocolResult]:
    """Train and test every method on the same splits, and yield all so far after each.

    `split` is by default the `default_split`, and `training` is tiles a class, by default half.
    """
    tiles, methods = features.tiles, tuple(dict.fromkeys(methods))
    split = split or default_split(tiles)
    for method in methods:
        check_choice("method", method, METHODS)
    check_choice("split", split, SPLITS)
    if not isinstance(splits, Integral) or splits < 1:
        raise InputError(f"The number of splits must be a whole number from 1 up, not {splits}.")
    if training is not None and training not in range(1, (most := most_training(tiles, split)) + 1):
        raise InputError(f"Each class can train on 1 to {most} tiles here, not {training}.")
    rng, scheme = np.random.default_rng(random_state), describe(tiles, split, training)
    accuracies = {method: np.empty(0) for method in methods}
    votes = dict.fromkeys(methods, np.zeros((len(tiles.labels), len(tiles.classes)), np.intp))
    for done in range(1, splits + 1):
        train, test = draw_split(tiles, split, training, rng)
        for method in methods:
            guesses = _decide(features, method, train, test)
            right = np.mean(guesses == tiles.labels[test])
            accuracies[method] = np.append(accuracies[method], right)
            votes[method] = votes[method].copy()
            votes[method][test, guesses] += 1
            accuracies[method].flags.writeable = votes[method].flags.writeable = False
        yield ProtocolResult(done, splits, scheme, dict(accuracies), tiles.labels, dict(votes))


def learning_curve(
    features: TileFeatures, *, splits: int = 10, random_state: Seed = 0
) -> Iterator[Curve]:
    """Mean accuracy against training tiles a class, as it stands after each split.

    It uses the `default_split`. Each size's training tiles hold the smaller sizes'.
    """
    most = most_training(features.tiles, default_split(features.tiles))
    sizes = [size for size in _CURVE_SIZES if size <= most]
    seed = int(np.random.default_rng(random_state).integers(2**32))
    means = {method: np.zeros(len(sizes)) for method in METHODS}
    for index, size in enumerate(sizes):
        for outcome in run_protocol(features, splits=splits, training=size, random_state=seed):
            for method in METHODS:
                means[method][index] = outcome.mean(method)
            so_far = {method: values[: index + 1].copy() for method, values in means.items()}
            share = (index + outcome.done / splits) / len(sizes)
            yield Curve(np.array(sizes[: index + 1]), so_far, share)


def _decide(features: TileFeatures, method: str, train: Indices, test: Indices) -> Indices:
    labels = features.tiles.labels[train]
    if method in BASELINES:
        rows = features.logarithms if method == "lda" else finish(features.lbp())
        return shrinkage_lda(rows[train], labels, rows[test])
    return fit_to_tiles(method, features.points[train], labels).decide(features.points[test])


def default_split(tiles: TileSet) -> str:
    """Whole pictures if some class has several, and otherwise random tiles, as published."""
    return "pictures" if tiles.picture_counts.max() > 1 else "random"


def draw_split(tiles: TileSet, split: str, training: int | None, rng: np.random.Generator) -> Split:
    trains, tests = [], []
    for label in range(len(tiles.classes)):
        own = rng.permutation(np.flatnonzero(tiles.labels == label))
        if split == "random":
            side = np.arange(len(own)) < (training or len(own) // 2)
        elif split == "half":
            side = _one_side(tiles.pictures[own], tiles.corners[own], rng)
        else:
            side = _whole_pictures(tiles.originals[own], tiles.corners[own], rng)
        trains.append(own[side][:training])
        tests.append(own[~side])
    return np.concatenate(trains), np.concatenate(tests)


def most_training(tiles: TileSet, split: str) -> int:
    """The most tiles that every class can train on, in every split."""
    if split == "random":
        return int(np.bincount(tiles.labels).min()) - 1
    sure = np.zeros(len(tiles.classes))
    pictures = tiles.originals if split == "pictures" else tiles.pictures
    for picture in np.unique(pictures):
        own = pictures == picture
        sizes = [half.sum() for half in _halves(tiles.corners[own])]
        sure[tiles.labels[own][0]] += min(sizes, default=0.5)
    for label in np.flatnonzero(tiles.picture_counts > 1) if split == "pictures" else ():
        counts = np.unique(pictures[tiles.labels == label], return_counts=True)[1]
        sure[label] = np.sort(counts)[: (len(counts) + 1) // 2].sum()
    return max(int(sure.min()), 1)


def describe(tiles: TileSet, split: str, training: int | None) -> str:
    """How training and test tiles are parted, in words."""
    several = tiles.picture_counts > 1
    flatters = " That flatters every method: to test on new pictures, keep pictures whole."
    if split == "random":
        some = f"{training} of each class's tiles" if training else "Half of each class's tiles"
        how = f"{some}, drawn at random, train; the others test, though they share pictures."
        return how + flatters * bool(several.any())
    if split == "half" or not several.any():
        some = f"{training} tiles a class from one half" if training else "The tiles of one half"
        return (
            f"{some} of each picture train, and the other half tests. Each split draws left, "
            "right, top or bottom for each picture, so the splits reuse the same four halves."
        ) + flatters * bool(several.any())
    some = f"{training} tiles from half" if training else "Half"
    how = f"{some} of each class's pictures, drawn at random, train, and its other pictures test."
    if alone := [tiles.classes[label] for label in np.flatnonzero(~several)]:
        return (
            f"{how} A class of one picture is cut in two, which is an easier test: "
            f"{listed(alone, 4)}."
        )
    return f"{how} No picture does both."


def _whole_pictures(pictures: Indices, corners: Indices, rng: np.random.Generator) -> Mask:
    """Which of a class's tiles train: those of half of its pictures, or of half of its only one."""
    if len(different := np.unique(pictures)) > 1:
        return np.isin(pictures, rng.permutation(different)[: (len(different) + 1) // 2])
    # Copies of a single tile have no halves, so any one of them trains.
    halves = _halves(corners) or [np.arange(len(corners)) == 0]
    return halves[rng.integers(len(halves))]


def _one_side(pictures: Indices, corners: Indices, rng: np.random.Generator) -> Mask:
    side, alone = np.zeros(len(pictures), bool), []
    for picture in np.unique(pictures):
        own = np.flatnonzero(pictures == picture)
        if halves := _halves(corners[own]):
            side[own] = halves[rng.integers(len(halves))]
        else:
            alone.append(own[0])
    # A picture of one tile has no halves, so half of such pictures train.
    side[sorted(alone)[: len(alone) // 2]] = True
    return side


def _halves(corners: Indices) -> list[Mask]:
    """Top, bottom, left and right: the most even cut along each axis that has one."""
    halves = []
    for places in corners.T:
        if cuts := [places < place for place in np.unique(places)[1:]]:
            best = min(cuts, key=lambda cut: abs(2 * int(cut.sum()) - len(cut)))
            halves += [best, ~best]
    return halves


def lbp_histograms(tile: Levels, colour: bool = False) -> Floats:
    """For each channel and radius, the root of the share of each uniform pattern of 8."""
    from skimage.feature import local_binary_pattern

    shares, white = [], 255 if tile.dtype == np.uint8 else 65535
    for plane in np.rint(white * channels(tile, colour)).astype(np.int32):
        for radius in _RADII:
            codes = local_binary_pattern(plane, 8, radius, "nri_uniform").astype(np.intp)
            shares.append(np.bincount(codes.ravel(), minlength=_PATTERNS) / codes.size)
    return np.asarray(np.sqrt(np.concatenate(shares)))


class _LedoitWolf:
    """The covariance that scikit-learn's LDA gives a class with `shrinkage="auto"`.

    That option takes twice as long, because it checks each class's rows again and again.
    """

    def fit(self, rows: Floats) -> None:
        from sklearn.covariance import ledoit_wolf_shrinkage

        means, sds = rows.mean(axis=0), rows.std(axis=0)
        # A column that varies only by rounding keeps its unit, as in `StandardScaler`.
        sds[sds <= len(rows) * np.finfo(float).eps * np.abs(means)] = 1
        standard = (centred := rows - means) / sds
        weight = ledoit_wolf_shrinkage(standard, assume_centered=True) if len(rows) > 1 else 0
        self.covariance_ = (1 - weight) / len(rows) * (centred.T @ centred)
        self.covariance_.flat[:: len(sds) + 1] += weight * np.mean(standard**2) * sds**2


def shrinkage_lda(known: Floats, labels: Indices, unknown: Floats) -> Indices:
    """The classes that scikit-learn's LDA gives, with Ledoit–Wolf shrinkage and equal priors.

    Ledoit and Wolf's estimate needs a class of three different rows. Without one the shrinkage is
    total, which leaves the nearest class mean in units of each column's deviation.
    """
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.metrics import pairwise_distances_argmin

    groups = [known[labels == label] for label in range(labels.max() + 1)]
    if any(len(np.unique(group, axis=0)) > 2 for group in groups):
        priors = np.full(len(groups), 1 / len(groups))
        lda = LinearDiscriminantAnalysis("lsqr", None, priors, covariance_estimator=_LedoitWolf())
        return np.asarray(lda.fit(known, labels).predict(unknown))
    means = np.array([group.mean(axis=0) for group in groups])
    within, overall = (known - means[labels]).std(axis=0), known.std(axis=0)
    unit = np.select([within > 1e-12, overall > 1e-12], [within, overall], 1.0)
    return np.asarray(pairwise_distances_argmin(unknown / unit, means / unit))
