"""Maps of labels: a segmentation at one moment of a run, and ways to score and show one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raolab.core.arrays import Floats, Indices, Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.pictures import Planes, strips
from raolab.core.imaging.segmentation.features import FeatureGrid, Features, Shape, blur
from raolab.core.imaging.segmentation.refining import softmax
from raolab.core.imaging.segmentation.strokes import Stroke

Labels: TypeAlias = NDArray[np.integer[Any]]

#: The label of a fully transparent pixel.
NO_REGION = 255


def overlaps(labels: Labels, others: Labels, shape: tuple[int, int]) -> Indices:
    """How many pixels have each pair of labels."""
    counts = np.zeros(shape[0] * shape[1], np.intp)
    one, other = labels.ravel(), others.ravel()
    for part in strips(len(one), 1):
        pairs = one[part].astype(np.intp) * shape[1] + other[part]
        counts += np.bincount(pairs, minlength=len(counts))
    return counts.reshape(shape)


def region_sizes(labels: Labels, count: int) -> Indices:
    """How many pixels have each label below `count`."""
    return np.array([np.count_nonzero(labels == each) for each in range(count)])


def match_labels(labels: Labels, truth: Labels) -> tuple[Labels, float]:
    """The labels in the truth's numbering, matched one to one, and the share of pixels right.

    Labels that are left over get numbers above the truth's, and count as wrong.
    """
    from scipy.optimize import linear_sum_assignment

    if labels.shape != truth.shape or not labels.size:
        raise InputError(f"The labels have shape {labels.shape}, and the truth {truth.shape}.")
    if any(each.dtype.kind not in "iu" or each.min() < 0 for each in (labels, truth)):
        raise InputError("Labels must be whole numbers from 0 up.")
    size = max(int(labels.max()), int(truth.max())) + 1
    counts = overlaps(labels, truth, (size, size))
    rows, names = linear_sum_assignment(counts, maximize=True)
    # Any numbering of the spare labels is as good: keep their order, so that it stays steady.
    spare = names > truth.max()
    names[spare] = np.sort(names[spare])
    accuracy = float(counts[rows, names].sum() / labels.size)
    return names.astype(np.promote_types(labels.dtype, truth.dtype))[labels], accuracy


def borders(labels: Labels, reach: int = 1) -> Mask:
    """The pixels that have another label `reach` pixels above, below, left or right of them."""
    padded = np.pad(labels, reach, mode="edge")
    mask = np.zeros(labels.shape, bool)
    for view, values in ((mask, padded[:, reach:-reach]), (mask.T, padded[reach:-reach].T)):
        change = values[reach:] != values[:-reach]
        view |= change[reach:] | change[:-reach]
    return mask


def overlay(rgb: Pixels, labels: Labels, colours: ArrayLike, opacity: float = 0.4) -> Pixels:
    """The picture tinted by region, with solid borders. `colours` is (K, 3), from 0 to 255.

    Pixels of `NO_REGION` stay as they are.
    """
    if rgb.shape != (*labels.shape, 3):
        raise InputError(f"The picture has shape {rgb.shape}, and the labels {labels.shape}.")
    palette = np.asarray(colours, np.uint8)
    weight = round(256 * opacity)
    tints = palette.astype(np.uint16) * weight + 128
    edges = borders(labels, max(labels.shape) // 800 + 1)
    result = np.empty_like(rgb)
    for rows in strips(*labels.shape):
        here, edge = labels[rows], edges[rows]
        tint = tints.take(here, axis=0, mode="wrap")
        result[rows] = (rgb[rows] * np.uint16(256 - weight) + tint) >> 8
        result[rows][edge] = palette.take(here[edge], axis=0, mode="wrap")
        np.copyto(result[rows], rgb[rows], where=(here == NO_REGION)[..., None])
    return result


def _winners(grid: FeatureGrid, scores: Planes, names: Indices, shape: Shape) -> Pixels:
    """The name of the class with the highest interpolated score, for each pixel."""
    labels, names = np.empty(shape, np.uint8), names.astype(np.uint8)
    for rows, planes in grid.enlarged(scores, shape):
        # Several times quicker than argmax along the first axis.
        best, labels[rows] = planes[0], names[0]
        for plane, name in zip(planes[1:], names[1:], strict=True):
            np.putmask(labels[rows], plane > best, name)
            np.maximum(best, plane, out=best)
    return labels


@dataclass(frozen=True, eq=False)
class Frame:
    """A segmentation at one moment of a run. Its pictures are computed when they are asked for."""

    #: "start", "estimating", "pieces", "merging" (a frame a merge), "refining" or "borders".
    stage: str
    #: Spent on the run so far: not on the features or the tones, nor on showing frames.
    seconds: float
    features: Features
    #: Gives a plane on the grid for each class.
    score: Callable[[], Planes]
    #: Each class's label. Classes that strokes have joined share one.
    names: Indices
    #: Gives an outline for each class, or none at all.
    outline: Callable[[], list[Floats]]
    strokes: Sequence[Stroke] = ()
    notes: tuple[str, ...] = ()
    #: The class of each pixel of the working copy, once the borders are drawn to the pixel.
    pixels: Pixels | None = None

    @cached_property
    def scores(self) -> Planes:
        return self.score()

    @cached_property
    def cells(self) -> Indices:
        """Each cell's label."""
        return np.asarray(self.names[self.scores.argmax(axis=0)])

    @property
    def count(self) -> int:
        """How many regions there are now."""
        return len(np.unique(self.cells[self.features.fitted]))

    @property
    def cloud_labels(self) -> Indices:
        return self.cells.ravel()[self.features.cloud_cells]

    @cached_property
    def ellipses(self) -> list[tuple[int, Floats]]:
        """Each class's label and its closed outline in the cloud's plane, in order of label."""
        labelled = zip(self.names.tolist(), self.outline(), strict=False)
        return sorted(labelled, key=lambda each: each[0])

    def labels(self, shape: Shape | None = None) -> Pixels:
        """Each pixel's label, at this height and width: by default the picture's own.

        Fully transparent pixels get `NO_REGION`.
        """
        shape, grid, names = shape or self.features.shape, self.features.grid, self.names
        if self.pixels is None:
            labels = _winners(grid, self.scores, names, shape)
        elif shape[0] * grid.shrink <= grid.full[0] * grid.grow:
            labels = names.astype(np.uint8)[grid.sampled(self.pixels, shape)]
        else:
            members = self.pixels == np.arange(len(names))[:, None, None]
            labels = _winners(grid, members.astype(np.float32), names, shape)
        pitch = self.features.shape[0] / len(labels), self.features.shape[1] / labels.shape[1]
        for stroke in self.strokes:
            stroke.paint(labels, stroke.region, pitch)
        np.copyto(labels, NO_REGION, where=self.features.clear_at(labels.shape))
        return labels

    def uncertainty(self, shape: Shape | None = None) -> Planes:
        """The runner-up's weight over the winner's: 0 if sure, 1 at a tie. Not an error rate."""
        doubt = np.zeros(shape or self.features.shape, np.float32)
        weights = softmax(self.scores)
        regions = np.array([weights[self.names == each].sum(0) for each in np.unique(self.names)])
        if len(regions) > 1:
            second, first = np.sort(blur(regions, 4), axis=0)[-2:]
            for rows, planes in self.features.grid.enlarged((second / first)[None], doubt.shape):
                doubt[rows] = planes[0].clip(0, 1)
        np.copyto(doubt, 0, where=self.features.clear_at(doubt.shape))
        return doubt
