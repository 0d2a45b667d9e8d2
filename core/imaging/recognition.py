"""Naming the texture under a window, and how sure of it a classifier may be."""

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
from raolab.core.populations.calibration import calibrate
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.joint import JointRule
from raolab.core.populations.rules.mixture import MixtureRule
from raolab.core.steps import finish

# A class's own tiles seldom have more than this many times their usual d², over all bands.
_FAMILIAR = 4.0
# The share of a class's usual d² that is the mean of all classes', since it has few tiles.
_POOLED = 0.3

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


class Recogniser:
    """A rule fitted to tiles of one `size`, which are in reading order, class by class."""

    def __init__(self, rule: str, bank: Bank, size: int, points: Floats, labels: Indices) -> None:
        self.rule, self.bank, self.size = fit_to_tiles(rule, points, labels), bank, size
        counts = np.bincount(labels)
        # Neighbouring tiles are alike, so they are held out in runs, as periods of time are.
        along = (np.arange(len(labels)) - np.searchsorted(labels, labels) + 0.5) / counts[labels]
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

    def _posteriors(self, scores: Floats, points: Floats) -> Floats:
        """A window's calibrated posteriors, which fade to equal if it is unlike the winner.

        Held-out tiles say nothing of a window that shows two textures, or an unknown one.
        """
        winner = scores.argmax()
        squares = distance(points, self._centres[winner]) ** 2 / self._mean_squares[winner]
        trust = (_FAMILIAR / np.clip(squares.mean(), _FAMILIAR, 1e4)) ** 2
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
        posteriors = self._posteriors(scores, points)
        return Judgement((top, left), points, scores, posteriors, ranking, winner - runner_up)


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
