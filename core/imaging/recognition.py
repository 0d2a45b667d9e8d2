"""Naming the texture under a window or in a whole picture, and how sure of it one may be."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from raolab.core.arrays import Floats, Indices, Pixels
from raolab.core.errors import InputError
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD, log_density
from raolab.core.geometry.halfplane import distance
from raolab.core.imaging.banks import Bank
from raolab.core.imaging.levels import Picture
from raolab.core.imaging.tiles import spread_corners
from raolab.core.populations.calibration import calibrate
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.joint import JointRule
from raolab.core.populations.rules.mixture import MixtureRule
from raolab.core.steps import Steps, finish

# A class's own tiles seldom have more than this many times their usual d², over all bands.
_FAMILIAR = 4.0
# The share of a class's usual d² that is the mean of all classes', since it has few tiles.
_POOLED = 0.3
# A tile with more than this many times its class's usual d² is called unlike that class.
_UNLIKE = 3.0
# The share of a picture's tiles that one class needs, for the picture to be called by its name.
_MOST = 2 / 3
_MAX_VOTERS = 144
#: In the place of a class, for what is unlike all of them.
NO_CLASS = -1

_PAPERS_RULES = ("riemannian", "nearest", "conjugate")


def fit_to_tiles(rule: str, points: Floats, labels: Indices) -> Rule:
    """The paper's rules are fitted as it fits them, without shrinkage."""
    return fit_rule(rule, points, labels, None if rule in _PAPERS_RULES else "auto")


@dataclass(frozen=True, eq=False)
class Judgement:
    #: The top left (row, column) of the window that was judged.
    corner: tuple[int, int]
    #: The window's (μ, σ) in each band.
    points: Floats
    #: Each class's log density, up to a constant.
    scores: Floats
    #: Each class's probability, as held-out tiles bear it out.
    posteriors: Floats
    #: The classes, best first.
    ranking: Indices
    #: Each band's part of the winner's lead over the runner-up, in nats. They sum to the lead.
    evidence: Floats
    #: Whether the window is too far from the winner's tiles to be called one of them.
    is_unlike: bool


@dataclass(frozen=True, eq=False)
class Verdict:
    """What the tiles of a whole picture were taken for."""

    #: Each tile's top left (row, column).
    corners: Indices
    #: Each tile's best class, however poorly that fits.
    nearest: Indices
    #: The same, but `NO_CLASS` where the tile is unlike that class.
    votes: Indices

    @property
    def tally(self) -> list[tuple[int, int]]:
        """Each class that has votes, `NO_CLASS` among them, with their number. The most first."""
        labels, counts = np.unique(self.votes, return_counts=True)
        return sorted(zip(labels.tolist(), counts.tolist(), strict=True), key=lambda x: -x[1])

    @property
    def label(self) -> int | None:
        """The picture's class, `NO_CLASS` if most tiles are unlike all, or None if it is mixed."""
        label, count = self.tally[0]
        share = count / len(self.votes)
        return label if (share > 0.5 if label == NO_CLASS else share >= _MOST) else None

    @property
    def closest(self) -> int:
        """The class that most tiles are nearest to."""
        return int(np.bincount(self.nearest).argmax())


class Recogniser:
    """A rule fitted to tiles of one `size`, which are in reading order, class by class."""

    def __init__(
        self, rule: str, bank: Bank, size: int, points: Floats, labels: Indices, pictures: Indices
    ) -> None:
        self.rule, self.bank, self.size = fit_to_tiles(rule, points, labels), bank, size
        counts, along = np.bincount(labels), np.empty(len(labels))
        # Neighbouring tiles are alike, so they are held out in runs, as periods of time are.
        # Where a class has several pictures, all the tiles of one share a moment.
        for label, count in enumerate(counts):
            places = np.unique(pictures[labels == label], return_inverse=True)[1]
            places = places if places.any() else np.arange(count)
            along[labels == label] = (places + 0.5) / (places.max() + 1)
        self._calibration = finish(
            calibrate(
                lambda some, their_labels, _: fit_to_tiles(rule, some, their_labels),
                points,
                labels,
                np.full(len(counts), 1 / len(counts)),
                times=along,
                trust_rule=False,
            )
        )
        self._centres, own = FrechetMean(points, groups=labels).centre_of_mass()
        own = own * ((counts + 1) / np.maximum(counts - 1, 1))[:, None]
        #: For each class and band, the mean d² of a new tile to the centre of mass.
        self._mean_squares = (1 - _POOLED) * own + _POOLED * own.mean(axis=0) + NO_SPREAD

    def _strangeness(self, points: Floats, label: int) -> float:
        """A tile's d² to a class's centres, as a multiple of what is usual in that class."""
        squares = distance(points, self._centres[label]) ** 2 / self._mean_squares[label]
        return float(squares.mean())

    def _posteriors(self, scores: Floats, strangeness: float) -> Floats:
        """A window's calibrated posteriors, which fade to equal if it is unlike the winner.

        Held-out tiles say nothing of a window that shows two textures, or an unknown one.
        """
        trust = (_FAMILIAR / np.clip(strangeness, _FAMILIAR, 1e4)) ** 2
        return np.asarray(trust * self._calibration.posteriors(scores) + (1 - trust) / len(scores))

    def corner(self, picture: NDArray[Any], row: float, column: float) -> tuple[int, int]:
        """The nearest top left for a window that lies in the picture."""
        height, width = picture.shape[:2]
        if min(height, width) < self.size:
            raise InputError(
                f"This picture is {width}×{height} pixels, smaller than the "
                f"{self.size}×{self.size} tiles that the textures were learnt from."
            )
        top = round(min(max(row, 0), height - self.size))
        return top, round(min(max(column, 0), width - self.size))

    def judge(
        self, picture: NDArray[Any], row: float, column: float, alpha: Pixels | None = None
    ) -> Judgement:
        """Judge the window whose top left is there, moved if need be to lie in the picture.

        Where bands are independent, a band's evidence is its own log likelihood ratio. Under the
        joint rule it is the band's part of the whole score (`JointRule.score_by_band`), so a band
        that looks ordinary alone counts against a class if it is odd given the other bands. For a
        mixture it is taken under the components that fit, whose weights all bands share equally.
        """
        top, left = self.corner(picture, row, column)
        window = np.s_[top : top + self.size, left : left + self.size]
        if alpha is not None and not alpha[window].all():
            raise InputError(
                "The window holds transparent or missing pixels, which are no texture. "
                "Move it, or choose smaller tiles."
            )
        points = self.bank.points([picture[window]])[0]
        scores = self.rule.scores(points)
        ranking = np.argsort(-scores, kind="stable")
        winner, runner_up = (_by_band(self.rule, label, points) for label in ranking[:2])
        strangeness = self._strangeness(points, ranking[0])
        posteriors, evidence = self._posteriors(scores, strangeness), winner - runner_up
        is_unlike = strangeness > _UNLIKE
        return Judgement((top, left), points, scores, posteriors, ranking, evidence, is_unlike)

    def judge_picture(
        self, picture: Picture, levels: Callable[[tuple[slice, slice]], NDArray[Any]]
    ) -> Steps[Verdict]:
        """Let evenly spread tiles vote. `levels` gives a window on the training tiles' scale."""
        self.corner(picture.rgb, 0, 0)
        corners = spread_corners(picture.rgb, picture.alpha, self.size, _MAX_VOTERS)
        if not len(corners):
            raise InputError(
                "Every tile of this picture holds transparent or missing pixels. "
                "Choose smaller tiles."
            )
        nearest, votes = np.empty((2, len(corners)), np.intp)
        for at, (top, left) in enumerate(corners):
            window = levels(np.s_[top : top + self.size, left : left + self.size])
            points = self.bank.points([window])[0]
            nearest[at] = best = int(self.rule.scores(points).argmax())
            votes[at] = NO_CLASS if self._strangeness(points, best) > _UNLIKE else best
            yield (at + 1) / len(corners)
        return Verdict(corners, nearest, votes)


def _by_band(rule: Rule, label: int, points: Floats) -> Floats:
    """A class's score, in parts that sum to it."""
    if isinstance(rule, JointRule):
        return rule.score_by_band(label, points)
    if not isinstance(rule, MixtureRule):
        return np.array([rule.band(b).class_score(label, points[[b]]) for b in range(len(points))])
    own = rule.owners == label
    by_component = log_density(points, rule.component_centres[own], rule.gammas[own])
    parts = softmax(np.log(rule.weights[own]) + by_component.sum(axis=1)) @ by_component
    return np.asarray(parts + (rule.class_score(label, points) - parts.sum()) / len(parts))
