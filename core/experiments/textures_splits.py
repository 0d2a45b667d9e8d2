"""Which tiles train and which test."""

from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Indices, Mask
from raolab.core.imaging.tiles import TileSet

SPLITS = ("random", "half")
Split: TypeAlias = tuple[Indices, Indices]


def draw_split(tiles: TileSet, split: str, training: int | None, rng: np.random.Generator) -> Split:
    trains, tests = [], []
    for label in range(len(tiles.classes)):
        own = rng.permutation(np.flatnonzero(tiles.labels == label))
        if split == "half":
            side = _one_side(tiles.pictures[own], tiles.corners[own], rng)
        else:
            side = np.arange(len(own)) < (training or len(own) // 2)
        trains.append(own[side][:training])
        tests.append(own[~side])
    return np.concatenate(trains), np.concatenate(tests)


def most_training(tiles: TileSet, split: str) -> int:
    """The most tiles that every class can train on, in every split."""
    if split == "random":
        return int(np.bincount(tiles.labels).min()) - 1
    sure = np.zeros(len(tiles.classes))
    for picture in np.unique(tiles.pictures):
        own = tiles.pictures == picture
        sizes = [half.sum() for half in _halves(tiles.corners[own])]
        sure[tiles.labels[own][0]] += min(sizes, default=0.5)
    return int(sure.min())


def describe(split: str, training: int | None) -> str:
    if split == "random":
        some = f"{training} of each class's tiles" if training else "Half of each class's tiles"
        return f"{some}, drawn at random, train; the others test, though they share pictures."
    some = f"{training} tiles a class from one half" if training else "The tiles of one half"
    return (
        f"{some} of each picture train, and the other half tests. Each split draws left, right, "
        "top or bottom for each picture, so the splits reuse the same four halves."
    )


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
