"""The merge tree: pieces are joined pair by pair, and a cut through it gives any K."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.features import COLOUR_GRAIN, LIGHTNESS, Features, blur
from raolab.core.imaging.segmentation.refining import RIDGE, refine_keeping_all
from raolab.core.imaging.segmentation.strokes import FREE

#: Costs are in these units, so that a merge that costs over 1 joins two regions that differ.
_GREY_UNIT, _COLOUR_UNIT = 3.2, 6.5
_SIZE_POWER, _BORDER_WEIGHT, _APART = 0.7, 0.6, 1.8
#: A variance added to the lightness in grey, where shading would otherwise split a texture.
_SHADING = 0.2
#: The grain of the colour owes as much to the camera and to compression as to the surface. So this
#: share of its squared gap counts as variance, which bounds what it adds to a distance.
_GRAIN_SHARE = 0.1
_SAFE_COST, _MAX_REFINED = 0.5, 14
#: Sizes are shares of the picture, whose area counts as between these numbers of cells. A few
#: cells differ by chance, and a large picture has room for more regions.
_AREAS = (64**2, 128**2)


class Level(NamedTuple):
    """The classes at one height of the tree. A class has the number of its main piece."""

    #: Each cell's class.
    classes: Indices
    #: The next merge: the class that stays, the class that joins it, and what that costs.
    kept: int = FREE
    gone: int = FREE
    cost: float = np.inf


def merge_levels(
    features: Features, pieces: Indices, owners: Indices, painted: Indices, refining: bool
) -> Iterator[Level]:
    """From the pieces up, until one class is left or strokes have claimed all that are left.

    `owners` has the region that has claimed each piece, and `painted` each cell's painted region.
    Claimed classes are never joined: if their owner is the same, each keeps its own model.
    """
    # Blurred, the features show less of the grain within a texture.
    smooth, fitted = blur(features.fine, 8), features.fitted
    grey, ridge = len(features.channels) == 1, RIDGE * np.eye(len(smooth))
    ridge[LIGHTNESS, LIGHTNESS] += _SHADING * grey
    grain = np.isin(np.arange(len(smooth)), COLOUR_GRAIN) & features.coloured
    classes, alive, late = pieces, np.arange(len(owners)), False
    pairs = _Pairs(smooth, classes, fitted, ridge, grain)
    unit = _GREY_UNIT if grey else _COLOUR_UNIT
    while len(alive) > 1 and (owners[alive] == FREE).any():
        free = owners[alive] == FREE
        allowed = free[:, None] | free
        # Cheap merges are safe. Before the last of the others, the borders get to settle.
        late = late or pairs.costs()[allowed].min() > _SAFE_COST * unit
        if late and refining and free.sum() <= _MAX_REFINED:
            classes = refine_keeping_all(features, classes, owners[alive], painted).argmax(axis=0)
            pairs = _Pairs(smooth, classes, fitted, ridge, grain)
        costs = np.where(allowed, pairs.costs() / unit, np.inf)
        pair = np.unravel_index(costs.argmin(), costs.shape)
        kept, gone = sorted(map(int, pair), key=lambda each: (free[each], -pairs.sizes[each]))
        yield Level(alive[classes], int(alive[kept]), int(alive[gone]), float(costs.min()))
        pairs.join(kept, gone)
        classes = np.where(classes == gone, kept, classes)
        classes, alive = classes - (classes > gone), np.delete(alive, gone)
    yield Level(alive[classes])


class _Pairs:
    """What it costs to join each pair of classes. Only the fitted cells count."""

    def __init__(
        self, planes: Planes, classes: Indices, fitted: Mask, ridge: Floats, grain: Mask
    ) -> None:
        count, self._ridge, self._grain = classes.max() + 1, ridge, grain
        cells = np.column_stack([np.ones(fitted.sum()), planes[:, fitted].T])
        members = (cells[classes[fitted] == each] for each in range(count))
        #: Each class's sums of products of (1, features), which add up when classes join.
        self.moments = np.array([rows.T @ rows for rows in members])
        self.shared = shared_edges(np.where(fitted, classes, count), count + 1)[:-1, :-1]
        self._squares = np.array([self._squares_from(each) for each in range(count)])

    @property
    def sizes(self) -> Floats:
        return self.moments[:, 0, 0]

    def _squares_from(self, one: int) -> Floats:
        """Squared Mahalanobis distances between means, under each pair's average covariance."""
        means = self.moments / self.sizes[:, None, None]
        centres = means[:, 1:, :1]
        covariances = means[:, 1:, 1:] - centres * centres.mT
        average = (covariances + covariances[one]) / 2 + self._ridge
        gaps = centres - centres[one]
        in_grain = gaps * self._grain[:, None]
        average += _GRAIN_SHARE * in_grain * in_grain.mT
        return np.asarray((gaps * np.linalg.solve(average, gaps)).sum(axis=(1, 2)))

    def costs(self) -> Floats:
        sizes, perimeters = self.sizes, np.maximum(self.shared.sum(axis=1), 1)
        touching = self.shared / np.minimum.outer(perimeters, perimeters)
        nearness = np.where(touching > 0, np.exp(-_BORDER_WEIGHT * touching), _APART)
        shares = sizes / np.clip(sizes.sum(), *_AREAS)
        weights = (np.outer(shares, shares) / np.add.outer(shares, shares)) ** _SIZE_POWER
        # A few large regions may each be more uneven than many small ones.
        costs = self._squares * weights * nearness * np.sqrt(len(sizes))
        np.fill_diagonal(costs, np.inf)
        return np.asarray(costs)

    def join(self, kept: int, gone: int) -> None:
        self.moments[kept] += self.moments[gone]
        self.shared[kept] += self.shared[gone]
        self.shared[:, kept] += self.shared[:, gone]
        self.shared[kept, kept] = 0
        self._squares[kept] = self._squares[:, kept] = self._squares_from(kept)
        left = np.arange(len(self.moments)) != gone
        self.moments = self.moments[left]
        self.shared, self._squares = self.shared[left][:, left], self._squares[left][:, left]


def shared_edges(classes: Indices, count: int) -> Indices:
    """The length of the border between each two classes."""
    pairs = (classes[1:] * count + classes[:-1], classes[:, 1:] * count + classes[:, :-1])
    edges = np.bincount(np.concatenate(pairs, axis=None), minlength=count**2).reshape(count, count)
    np.fill_diagonal(edges, 0)
    return edges + edges.T
