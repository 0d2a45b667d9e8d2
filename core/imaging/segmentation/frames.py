"""A segmentation at one moment of a run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats, Indices, Pixels
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.segmentation.features import Features
from raolab.core.imaging.segmentation.grid import Shape, blur
from raolab.core.imaging.segmentation.labels import NO_REGION
from raolab.core.imaging.segmentation.refining import softmax
from raolab.core.imaging.segmentation.strokes import Stroke, paint_labels


@dataclass(frozen=True, eq=False)
class Frame:
    """What is not looked at is not computed."""

    #: "start", "estimating", "refining" or "merging" (a frame for each pair that is joined).
    stage: str
    #: Spent on the run so far: not on the features, nor on showing frames.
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

    @property
    def ellipses(self) -> list[Floats]:
        """Closed outlines in the cloud's plane. `ellipse_labels` has the label of each."""
        outlines = self.outline()
        return [outlines[each] for each in np.argsort(self.names, kind="stable") if outlines]

    @property
    def ellipse_labels(self) -> Indices:
        return np.sort(self.names)

    def labels(self, shape: Shape | None = None) -> Pixels:
        """Each pixel's label, at this height and width: by default the picture's own.

        Fully transparent pixels get `NO_REGION`.
        """
        labels = np.empty(shape or self.features.shape, np.uint8)
        names = self.names.astype(np.uint8)
        for rows, planes in self.features.grid.enlarged(self.scores, labels.shape):
            # Several times quicker than argmax along the first axis.
            best, labels[rows] = planes[0], names[0]
            for plane, name in zip(planes[1:], names[1:], strict=True):
                np.putmask(labels[rows], plane > best, name)
                np.maximum(best, plane, out=best)
        paint_labels(labels, self.strokes, self.features.shape)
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
