"""How sure a texture classifier may be of a window."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import distance
from raolab.core.populations.calibration import Calibration, calibrate
from raolab.core.populations.rules.base import Rule

# A class's own tiles seldom have more than this many times their usual d², over all bands.
_FAMILIAR = 4.0
# The share of a class's usual d² that is the mean of all classes', since it has few tiles.
_POOLED = 0.3


@dataclass(frozen=True, eq=False)
class Confidence:
    calibration: Calibration
    #: For each class and band, its centre of mass and the mean d² to it of a new tile.
    centres: Floats
    mean_squares: Floats

    @classmethod
    def fit(cls, fit: Callable[[Floats, Indices], Rule], points: Floats, labels: Indices) -> Self:
        """From tiles in reading order, class by class, and the function that fits their rule."""
        counts = np.bincount(labels)
        # Neighbouring tiles are alike, so they are held out in runs, as periods of time are.
        along = (np.arange(len(labels)) - np.searchsorted(labels, labels) + 0.5) / counts[labels]
        calibration = calibrate(
            lambda some, their_labels, _: fit(some, their_labels),
            points,
            labels,
            np.full(len(counts), 1 / len(counts)),
            times=along,
            trust_rule=False,
        )
        centres, own = FrechetMean(points, groups=labels).centre_of_mass()
        own = own * ((counts + 1) / np.maximum(counts - 1, 1))[:, None]
        usual = (1 - _POOLED) * own + _POOLED * own.mean(axis=0) + NO_SPREAD
        return cls(calibration, centres, usual)

    def posteriors(self, scores: Floats, points: Floats) -> Floats:
        """A window's calibrated posteriors, which fade to equal if it is unlike the winner.

        Held-out tiles say nothing of a window that shows two textures, or an unknown one.
        """
        winner = scores.argmax()
        squares = distance(points, self.centres[winner]) ** 2 / self.mean_squares[winner]
        trust = (_FAMILIAR / np.clip(squares.mean(), _FAMILIAR, 1e4)) ** 2
        return np.asarray(trust * self.calibration.posteriors(scores) + (1 - trust) / len(scores))
