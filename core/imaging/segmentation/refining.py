"""The stages after the mixture: sharpening the borders, and merging classes into regions.

Strokes steer both: with them, the user says what belongs together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from raolab.core.arrays import Floats, Indices, Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.pictures import Planes, strips
from raolab.core.imaging.segmentation.features import Features, blur

#: Fewer cells than this do not pin down a scatter of the fine features.
LEAST_CELLS = 100
RIDGE = 0.001
_MAX_CELLS = 1000
_DF = 8
_FLOOR = -4
_FORBIDDEN, _NEAR_FORBIDDEN = -12, -2.5
#: The owner of a class that no stroke has claimed.
FREE = -1
_BORDER_COST = 25
_MERGING_RIDGE = 0.01

MAX_REGIONS = 32
# A stroke that only grazes a class does not claim it.
_GRAZE = 0.15
# In dividing a class, this many cells of distance weigh as much as one unit of the features.
_CELLS_A_UNIT = 12
_MAX_SEEDS = 400


def later_stages(
    features: Features, scores: Planes, regions: int, marks: Indices, painted: Indices
) -> Iterator[tuple[str, Planes, Indices]]:
    """Each stage's name, its classes' scores, and the region that has claimed each class."""
    fitted = features.fitted

    def refined(classes: Indices, owners: Indices, painted: Indices) -> tuple[Planes, Indices]:
        forbidden = (painted != FREE) & (painted != owners[:, None, None])
        scores = refine(features.fine, classes, forbidden, fitted)
        scores, left = without_specks(scores, owners, regions, fitted)
        # Refining may wipe out a class. If too few would be left, all stay as they were.
        if count_regions(left) >= min(regions, count_regions(owners)):
            return scores, left
        members = classes == np.arange(len(owners))[:, None, None]
        return 4 * (blur(members.astype(np.float32), 4) + members), owners

    scores, owners = without_specks(scores, np.full(len(scores), FREE), regions, fitted)
    scores, owners = refined(scores.argmax(axis=0), owners, np.full_like(painted, FREE))
    if (painted != FREE).any():
        scores, owners = refined(*claim(features, scores.argmax(axis=0), marks, painted), painted)
    yield "refining", scores, owners
    # Blurred, the features show less of the grain within a texture.
    smooth = blur(features.fine, 6)
    while count_regions(owners) > regions:
        scores, owners = refined(
            *merge_pair(smooth, scores.argmax(axis=0), owners, fitted), painted
        )
        yield "merging", scores, owners
    yield "refining", *refined(scores.argmax(axis=0), owners, painted)


def softmax(scores: Planes) -> Planes:
    # The floor keeps denormal numbers, which are slow, out of the blur.
    weights = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    return np.asarray(weights / weights.sum(axis=0))


def evidence(log_joint: Planes) -> Planes:
    """Log-posteriors, floored so that no one cell outvotes its neighbours."""
    return np.asarray(np.maximum(np.log(softmax(log_joint)), _FLOOR))


def refine(fine: Planes, classes: Indices, forbidden: Mask, fitted: Mask) -> Planes:
    """New scores, by mean-field steps. `forbidden` has a plane for each class 0, 1, …."""
    cells = fine.reshape(len(fine), -1)
    members = ((classes == each) & fitted for each in range(len(forbidden)))
    fits = [_log_density(cells, each.ravel(), fitted.ravel()) for each in members]
    unary = blur(evidence(np.array(fits).reshape(forbidden.shape)), 4)
    if forbidden.any():
        # Round a stroke, a pull that settles doubt but that a clear border still overrules.
        nearby = np.minimum(6 * blur(forbidden.astype(np.float32), 20), 1)
        unary += np.where(forbidden, _FORBIDDEN, _NEAR_FORBIDDEN * nearby)
    scores = 3 * blur(unary, 12)
    for _ in range(10):
        scores = unary + 6 * blur(softmax(scores), 12)
    return scores


def _log_density(cells: Planes, members: Mask, fitted: Mask) -> Planes:
    """Of a Student-t, two fixed-point steps from the members' moments, up to a constant."""
    chosen = np.flatnonzero(members)
    if not len(chosen):
        return np.full(len(members), -np.inf, np.float32)
    evenly = np.linspace(0, len(chosen) - 1, min(len(chosen), _MAX_CELLS)).astype(np.intp)
    sample, dimension = cells[:, chosen[evenly]].astype(np.float64), len(cells)
    # A class too small to have a scatter of its own borrows some from the whole picture.
    borrowed = max(1 - len(chosen) / LEAST_CELLS, 0)
    spreads = (
        0.25 * borrowed * cells.compress(fitted, axis=1).var(axis=1)
        if borrowed
        else np.zeros(dimension)
    )
    weights: Floats = np.ones(len(evenly))
    for _ in range(3):
        centre = (sample @ weights / weights.sum())[:, None]
        centred = sample - centre
        scatter = (centred * weights) @ centred.T / len(weights)
        scatter += np.diag(RIDGE + spreads)
        whiten = np.linalg.inv(np.linalg.cholesky(scatter))
        weights = (_DF + dimension) / (_DF + np.square(whiten @ centred).sum(axis=0))
    white = whiten.astype(np.float32) @ (cells - centre.astype(np.float32))
    tail = np.log1p(np.einsum("ij,ij->j", white, white) / _DF)
    return np.asarray(np.log(whiten.diagonal()).sum() - (_DF + dimension) / 2 * tail, np.float32)


def count_regions(owners: Indices) -> int:
    """Classes with one owner make one region."""
    return len(set(owners) - {FREE}) + int((owners == FREE).sum())


def without_specks(
    scores: Planes, owners: Indices, at_least: int, fitted: Mask
) -> tuple[Planes, Indices]:
    """Drops empty classes, and small unclaimed ones while over `at_least` regions are left."""
    sizes = np.bincount(scores.argmax(axis=0)[fitted], minlength=len(scores))
    kept = sizes > 0
    for each in np.argsort(sizes, kind="stable"):
        speck = sizes[each] < LEAST_CELLS and owners[each] == FREE
        if speck and count_regions(owners[kept]) > at_least:
            kept[each] = False
    return scores[kept], owners[kept]


def merge_pair(
    planes: Planes, classes: Indices, owners: Indices, fitted: Mask
) -> tuple[Indices, Indices]:
    """Joins the two classes that lose least likelihood for the border that they save.

    Two claimed classes are never joined: if their owner is the same, each keeps its own model.
    """
    # The other cells make one more class, which is then dropped.
    count = len(owners)
    apart = np.where(fitted, classes, count)
    moments, shared = _moments(planes, apart, count), _shared_edges(apart, count + 1)
    free = owners == FREE
    one, other = np.nonzero(np.triu(free[:, None] | free, 1))
    alone = _cost(moments)
    rise = _cost(moments[one] + moments[other]) - alone[one] - alone[other]
    best = np.argmin(rise - _BORDER_COST * shared[one, other])
    kept, gone = (other[best], one[best]) if free[one[best]] else (one[best], other[best])
    joined = np.where(classes == gone, kept, classes)
    return joined - (joined > gone), np.delete(owners, gone)


def _moments(planes: Planes, classes: Indices, count: int) -> Floats:
    """Each class's sums of products of (1, features), which add up when classes join."""
    cells = np.column_stack([np.ones(classes.size), planes.reshape(len(planes), -1).T])
    members = (cells[classes.ravel() == each] for each in range(count))
    return np.array([rows.T @ rows for rows in members])


def _cost(moments: Floats) -> Floats:
    """Minus the Gaussian log-likelihood of each class, up to a constant for each cell."""
    sizes = moments[:, 0, 0]
    means = moments / np.maximum(sizes, 1)[:, None, None]
    covariance = means[:, 1:, 1:] - means[:, 1:, :1] * means[:, :1, 1:]
    ridge = _MERGING_RIDGE * np.eye(covariance.shape[1])
    return np.asarray(sizes / 2 * np.linalg.slogdet(covariance + ridge).logabsdet)


def _shared_edges(classes: Indices, count: int) -> Indices:
    pairs = (classes[1:] * count + classes[:-1], classes[:, 1:] * count + classes[:, :-1])
    edges = np.bincount(np.concatenate(pairs, axis=None), minlength=count**2).reshape(count, count)
    return edges + edges.T


@dataclass(frozen=True, init=False, eq=False)
class Stroke:
    """A brush stroke, which gives the pixels under it a region's label.

    Parameters
    ----------
    region : int
    trail : array of shape (t, 2)
        Rows and columns, in pixels of the full picture.
    radius : float
    """

    region: int
    trail: Floats
    radius: float

    def __init__(self, region: int, trail: ArrayLike, radius: float) -> None:
        points = np.array(trail, np.float64, ndmin=2)
        if region not in range(MAX_REGIONS):
            raise InputError(f"A stroke's region is from 0 to {MAX_REGIONS - 1}, not {region}.")
        if points.shape[1:] != (2,) or not points.size or not np.isfinite(points).all():
            raise InputError("A stroke's trail is one or more finite pairs of (row, column).")
        if not 0 <= radius < np.inf:
            raise InputError(f"A stroke's radius must be finite and at least 0, not {radius}.")
        for name, value in (("region", int(region)), ("trail", points), ("radius", float(radius))):
            object.__setattr__(self, name, value)

    def paint(self, canvas: Pixels | Indices, value: int, pitch: tuple[float, float]) -> None:
        """Onto a canvas whose pixels are `pitch` of the picture's high and wide."""
        # The thinnest stroke still marks every pixel of the canvas that it crosses.
        step = np.array(pitch)
        radius = max(self.radius, float(np.hypot(*step)) / 2)
        trail = self.trail + 0.5 - step / 2
        for start, end in zip(trail, trail[1:] if len(trail) > 1 else trail, strict=False):
            reach = np.array([np.minimum(start, end) - radius, np.maximum(start, end) + radius])
            low, high = (reach / step + [[0], [1]]).clip(0, canvas.shape).astype(np.intp)
            box, along = canvas[low[0] : high[0], low[1] : high[1]], end - start
            down, x = (np.arange(low[i], high[i]) * step[i] - start[i] for i in (0, 1))
            for rows in strips(*box.shape):
                y = down[rows, None]
                share = ((y * along[0] + x * along[1]) / (along @ along or 1)).clip(0, 1)
                gap = (y - share * along[0]) ** 2 + (x - share * along[1]) ** 2
                box[rows][gap <= radius**2] = value


def painted_cells(strokes: Sequence[Stroke], features: Features) -> tuple[Indices, Indices]:
    """The last stroke over each fitted cell and that stroke's region, and `FREE` elsewhere."""
    grid = features.grid
    marks = np.full(grid.shape, FREE, np.intp)
    for number, stroke in enumerate(strokes):
        stroke.paint(marks, number, (grid.pitch, grid.pitch))
    marks[~features.fitted] = FREE
    return marks, np.array([*(stroke.region for stroke in strokes), FREE])[marks]


def claim(
    features: Features, classes: Indices, marks: Indices, painted: Indices
) -> tuple[Indices, Indices]:
    """New classes and each one's owner. A class that several regions claim is divided."""
    claims = np.full(classes.shape, FREE)
    for number in np.unique(marks[marks != FREE]):
        under = marks == number
        crossed = np.bincount(classes[under], minlength=classes.max() + 1)
        firm = under & (crossed >= _GRAZE * crossed.max())[classes]
        claims[firm] = painted[firm]
    places = np.indices(classes.shape, np.float32) / _CELLS_A_UNIT
    cells = np.moveaxis(np.concatenate([features.coarse, places]), 0, 2)
    owner = np.full(classes.shape, FREE)
    for each in np.unique(classes[claims != FREE]):
        inside = classes == each
        rivals = np.unique(claims[inside & (claims != FREE)])
        gaps = np.zeros((len(rivals), inside.sum()))
        for gap, rival in zip(gaps, rivals if len(rivals) > 1 else (), strict=False):
            seeds = cells[inside & (claims == rival)]
            gap[:] = KDTree(seeds[:: len(seeds) // _MAX_SEEDS + 1]).query(cells[inside])[0]
        owner[inside] = rivals[gaps.argmin(axis=0)]
    pairs, pieces = np.unique(classes * (MAX_REGIONS + 1) + owner + 1, return_inverse=True)
    return pieces.reshape(classes.shape), pairs % (MAX_REGIONS + 1) - 1
