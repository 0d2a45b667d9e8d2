"""A segmentation's frames, and the ways to show one over its picture."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from raolab.core.arrays import Pixels
from raolab.core.imaging.segmentation import Frame, borders, match_labels
from raolab.viz.figure.palette import class_rgb
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.pages.segment.subject import Subject

_FILL_ALPHA = 135
_WHITE, _RED, _YELLOW = (255, 255, 255, 255), (235, 40, 40, 235), (255, 221, 51)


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
            shot._veils[show] = Bitmap.exact(self._paint(shot, show))
        return shot._veils[show]

    def _paint(self, shot: Shot, show: str) -> Pixels:
        labels, truth = shot.labels, self.subject.truth
        veil = np.zeros((*labels.shape, 4), np.uint8)
        if show == "uncertainty":
            veil[..., :3] = _YELLOW
            veil[..., 3] = 255 * shot.frame.uncertainty(self.subject.shown_shape)
        elif show == "errors" and truth is not None:
            veil[match_labels(labels, truth)[0] != truth] = _RED
        elif show in ("fills", "borders"):
            if show == "fills":
                colours = np.asarray(class_rgb(), np.uint8)
                veil[..., :3], veil[..., 3] = colours[labels % len(colours)], _FILL_ALPHA
            veil[borders(labels)] = _WHITE
        return veil


def shoot(subject: Subject, frames: Iterable[Frame], like: Pixels | None = None) -> Iterator[Film]:
    """The film so far, after each frame. With `like`, regions are numbered as in those labels."""
    shots: tuple[Shot, ...] = ()
    for frame in frames:
        labels = frame.labels(subject.shown_shape)
        accuracy = None if subject.truth is None else match_labels(labels, subject.truth)[1]
        numbered = labels if like is None else match_labels(labels, like)[0]
        shots += (Shot(frame, numbered.astype(np.uint8), accuracy),)
        yield Film(subject, shots)
