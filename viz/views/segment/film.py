"""A segmentation's frames, and the ways to show one over its picture."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Pixels
from raolab.core.imaging.segmentation.labels import NO_REGION, Frame, borders, match_labels
from raolab.viz.scene.palette import class_rgb
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.files import indexed_png
from raolab.viz.views.segment.subject import Subject

_CLEAR, _WHITE, _RED = (0, 0, 0, 0), (255, 255, 255, 255), (235, 40, 40, 235)
_YELLOWS = [(255, 221, 51, alpha) for alpha in range(256)]
_FILLS = [(*rgb, 135) for rgb in class_rgb()]
# Uncertainty is smooth, so the browser can enlarge it.
_COARSER = 3


@dataclass(frozen=True, eq=False)
class Shot:
    frame: Frame
    labels: Pixels
    #: Where the truth is known.
    accuracy: float | None
    _veils: dict[str, Bitmap] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Film:
    subject: Subject
    shots: tuple[Shot, ...]

    def veil(self, shot: Shot, show: str) -> Bitmap:
        """What to lay over the picture."""
        if show not in shot._veils:
            indices, palette = self._paint(shot, show)
            shot._veils[show] = Bitmap(
                indexed_png(indices.astype(np.uint8), np.array(palette, np.uint8))
            )
        return shot._veils[show]

    def _paint(self, shot: Shot, show: str) -> tuple[NDArray[Any], Sequence[tuple[int, ...]]]:
        labels, truth = shot.labels, self.subject.truth
        if show == "fills":
            fills = np.where(borders(labels), 1, 2 + labels % len(_FILLS))
            return np.where(labels == NO_REGION, 0, fills), [_CLEAR, _WHITE, *_FILLS]
        if show == "borders":
            return borders(labels), [_CLEAR, _WHITE]
        if show == "uncertainty":
            height, width = labels[::_COARSER, ::_COARSER].shape
            return 255 * shot.frame.uncertainty((height, width)), _YELLOWS
        if show == "errors" and truth is not None:
            return match_labels(labels, truth)[0] != truth, [_CLEAR, _RED]
        return np.zeros((1, 1)), [_CLEAR]


def shoot(subject: Subject, frames: Iterable[Frame], like: Pixels | None = None) -> Iterator[Film]:
    """The film so far, after each frame. With `like`, regions are numbered as in those labels."""
    shots: tuple[Shot, ...] = ()
    for frame in frames:
        labels = frame.labels(subject.shown_shape)
        accuracy = None if subject.truth is None else match_labels(labels, subject.truth)[1]
        if like is not None and (visible := labels != NO_REGION).any():
            labels[visible] = match_labels(labels[visible], like[visible])[0]
        shots += (Shot(frame, labels, accuracy),)
        yield Film(subject, shots)
