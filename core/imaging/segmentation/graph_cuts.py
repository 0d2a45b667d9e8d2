"""Borders to the pixel: a minimum cut through the band between each two classes that touch."""

from collections.abc import Generator, Iterator

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter, uniform_filter
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from raolab.core.arrays import Indices, Mask
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.features import CELL, Features
from raolab.core.imaging.segmentation.merging import shared_edges
from raolab.core.imaging.segmentation.refining import ClassModel, evenly

#: How many cells a border may move.
_REACH = 3
#: The side of a block, and how far from the blocks' border pixels are cut again.
_BLOCK, _CLOSE = 3, 3
_DF, _RIDGE, _MAX_PIXELS = 4, 0.05, 3000
_MAX_PREFERENCE, _SCORE_WEIGHT = 2, 0.2
_LINK, _LEAST_LINK = 6, 0.4
#: Half of a pixel's eight neighbours, down and across. The others are their opposites.
_NEIGHBOURS = ((0, 1), (1, 0), (1, 1), (1, -1))
# SciPy's capacities are whole numbers.
_UNITS = 4


def pixel_classes(
    features: Features, scores: Planes, names: Indices
) -> Generator[None, None, Indices]:
    """The class of each pixel of the working copy. Classes of one name need no exact border."""
    cells, planes = scores.argmax(axis=0), per_pixel(features, scores)
    # A margin of one pixel, in no class, gives every pixel eight neighbours.
    channels = np.pad(features.channels, ((0, 0), (1, 1), (1, 1)), mode="edge")
    classes = np.pad(planes.argmax(axis=0), 1, constant_values=-1)
    members = cells == np.arange(len(scores))[:, None, None]
    near = maximum_filter(members, 2 * _REACH + 1, axes=(1, 2))
    models = [_pixel_model(channels, each, features.fitted) for each in members]
    links, width = np.array(list(_links(channels))), classes.shape[1]
    touching = (shared_edges(cells, len(scores)) > 0) & (names[:, None] != names)
    for one, other in np.argwhere(np.triu(touching)):
        yield None
        band = _pixels_of(near[one] & near[other])
        band = band[np.isin(classes.take(band), (one, other))]
        patches, (rows, columns) = _patches(channels, band), np.divmod(band, width)
        fit = models[one].log_density(patches) - models[other].log_density(patches)
        lead = planes[one, rows - 1, columns - 1] - planes[other, rows - 1, columns - 1]
        preference = fit.clip(-_MAX_PREFERENCE, _MAX_PREFERENCE) + _SCORE_WEIGHT * lead
        # A cut through blocks, and then one through the pixels near it, are far quicker than
        # one cut through all the band's pixels.
        blocks = np.unique(rows // _BLOCK * width + columns // _BLOCK, return_inverse=True)[1]
        trial = classes.copy()
        _cut(trial, band, blocks, (one, other), preference, links)
        close = _near_border(trial, band)
        _cut(trial, band[close], np.arange(close.sum()), (one, other), preference[close], links)
        # A cut may swallow a thin class, and then the border stays where it was.
        if all(4 * (trial == each).sum() > (classes == each).sum() for each in (one, other)):
            classes = trial
    return classes[1:-1, 1:-1]


def per_pixel(features: Features, scores: Planes) -> Planes:
    """Scores of cells, interpolated to the pixels of the working copy."""
    down, across = (
        np.maximum(1 - np.abs(np.subtract.outer(_centres(side), np.arange(side))), 0)
        for side in features.grid.shape
    )
    return np.asarray(down.astype(np.float32) @ scores @ across.T.astype(np.float32))


def _centres(cells: int) -> Planes:
    return np.asarray(((np.arange(CELL * cells) + 0.5) / CELL - 0.5).clip(0, cells - 1))


def _pixels_of(cells: Mask) -> Indices:
    """The cells' pixels, counted row by row in the working copy with its margin."""
    return np.flatnonzero(np.pad(cells.repeat(CELL, 0).repeat(CELL, 1), 1))


def _patches(channels: Planes, pixels: Indices) -> Planes:
    """A column a pixel: the 3×3 values round it in the first channel, and a cross in each other."""
    width = channels.shape[2]
    cross = np.array([0, -1, 1, -width, width])
    square = np.array([*cross, -width - 1, -width + 1, width - 1, width + 1])
    shapes = [square, *[cross] * (len(channels) - 1)]
    return np.concatenate(
        [plane.take(pixels + shape[:, None]) for plane, shape in zip(channels, shapes, strict=True)]
    )


def _pixel_model(channels: Planes, members: Mask, fitted: Mask) -> ClassModel:
    """Of the patches inside a class, away from its rim if it is wide enough to have an inside."""
    inside = minimum_filter(members, 3) & fitted
    sample = evenly(_pixels_of(inside if inside.any() else members), _MAX_PIXELS)
    return ClassModel.fit(_patches(channels, sample), _DF, _RIDGE)


def _links(channels: Planes) -> Iterator[Planes]:
    """What it costs to part each pixel from each neighbour: less across an unusual contrast."""
    for down, across in _NEIGHBOURS:
        contrast = np.square(np.roll(channels, (-down, -across), (1, 2)) - channels).sum(axis=0)
        likeness = np.exp(-0.5 * contrast / (0.1 + uniform_filter(contrast, 15)))
        yield _LINK / float(np.hypot(down, across)) * (_LEAST_LINK + likeness)


def _near_border(classes: Indices, band: Indices) -> Mask:
    """Which of the band's pixels have another class a few pixels away, in any of 8 directions."""
    steps = _CLOSE * np.array(_NEIGHBOURS) @ (classes.shape[1], 1)
    around = classes.take(band + np.concatenate([steps, -steps])[:, None], mode="clip")
    return np.asarray((around != classes.take(band)).any(axis=0))


def _cut(
    classes: Indices,
    band: Indices,
    nodes: Indices,
    pair: tuple[int, int],
    preference: Planes,
    links: Planes,
) -> None:
    """Divide the band's pixels between a pair of classes, in place. Other pixels stay fixed.

    `nodes` numbers the groups of pixels that stay together. They form a graph, with a source for
    the first class and a sink for the second.
    """
    count = nodes.max(initial=-1) + 1
    own, source, sink = np.arange(count), count, count + 1
    node_at = np.full(classes.size, -1, np.int32)
    node_at[band] = nodes
    pulls, edges = preference.astype(np.float64), []
    for (down, across), link in zip(_NEIGHBOURS, links, strict=True):
        step = down * classes.shape[1] + across
        for beside, cost in ((band + step, link.take(band)), (band - step, link.take(band - step))):
            ends, theirs = node_at[beside], classes.take(beside)
            linked = (ends >= 0) & (ends != nodes)
            edges.append((nodes[linked], ends[linked], cost[linked]))
            pulls += cost * (ends < 0) * ((theirs == pair[0]).astype(int) - (theirs == pair[1]))
    pull = np.bincount(nodes, pulls, count)
    edges.append((np.where(pull > 0, source, own), np.where(pull > 0, own, sink), np.abs(pull)))
    starts, ends, costs = map(np.concatenate, zip(*edges, strict=True))
    capacities = np.rint(_UNITS * costs).astype(np.int32)
    graph = csr_array((capacities, (starts, ends)), shape=(count + 2, count + 2))
    residual = graph - maximum_flow(graph, source, sink).flow
    reached = breadth_first_order(residual > 0, source, return_predecessors=False)
    classes.put(band, np.where(np.isin(nodes, reached), *pair))
