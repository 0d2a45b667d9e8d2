"""Directions that raise the likelihood, and the move along one."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.families import Values
from raolab.core.elliptical.model import Block, Estimate, Model, map_eigenvalues
from raolab.core.elliptical.scores import Scores


@dataclass(frozen=True, eq=False)
class Direction:
    """(g, V, g_b) in the estimate's frame; None for a block that stays."""

    loc: Floats | None
    scatter: Floats | None
    shape: Floats | None
    #: In the information metric.
    squared_norm: Floats
    #: Whether a change of β holds Ω = exp(φ(β)) Σ fixed, and not Σ.
    compensated: bool


class Gradient:
    """The published component-wise information gradient, which the others vary."""

    #: Whether an online step moves μ, Σ and β in turn, with a fresh direction for each.
    in_turn = True
    compensated = False

    def loc(self, scores: Scores) -> Floats:
        return scores.loc / scores.information.loc[..., None]

    def scatter(self, scores: Scores) -> Floats:
        information, m = scores.information, scores.model.dimension
        along_identity = scores.scale * (1 / information.scale - 1 / (m * information.traceless))
        isotropic = along_identity[..., None, None] * np.eye(m)
        return scores.scatter / information.traceless[..., None, None] + isotropic

    def shape(self, scores: Scores) -> Floats:
        return scores.shape / scores.information.shape

    def __call__(self, scores: Scores, blocks: Collection[Block] | None = None) -> Direction:
        """The direction for these blocks, or for all that are unknown."""
        information, beta = scores.information, scores.estimate.beta
        blocks = scores.model.blocks if blocks is None else blocks
        loc = scatter = shape = None
        norm: Floats = np.zeros(())
        if "μ" in blocks:
            loc = self.loc(scores)
            norm = norm + information.loc * np.vecdot(loc, loc)
        if "Σ" in blocks:
            scatter = self.scatter(scores)
            squares, trace = (scatter**2).sum((-1, -2)), scatter.trace(0, -1, -2)
            norm = norm + information.traceless * squares + information.trace * trace**2
        if "β" in blocks:
            low, high = scores.model.bounds
            shape = self.shape(scores)
            shape = np.where(np.where(shape < 0, beta <= low, beta >= high), 0.0, shape)
            weight = information.free_shape if self.compensated else information.shape
            norm = norm + weight * shape**2
        return Direction(loc, scatter, shape, np.asarray(norm), self.compensated)


class NaturalGradient(Gradient):
    """Ours: the exact natural gradient, which is component-wise in (μ, Ω, β)."""

    in_turn = False
    compensated = True

    def shape(self, scores: Scores) -> Floats:
        information = scores.information
        explained = information.coupling / information.scale * scores.scale
        return (scores.shape - explained) / information.free_shape


class PlainGradient(Gradient):
    """The baseline, with no information constants: μ follows its Euclidean gradient."""

    in_turn = False

    def loc(self, scores: Scores) -> Floats:
        whitener = scores.estimate.whitener
        return (whitener @ (whitener.mT @ scores.loc[..., None]))[..., 0]

    def scatter(self, scores: Scores) -> Floats:
        return scores.scatter

    def shape(self, scores: Scores) -> Floats:
        return scores.shape


FULL, CIG, PLAIN = NaturalGradient(), Gradient(), PlainGradient()


def move(
    model: Model, estimate: Estimate, direction: Direction, step: Values, shape_clip: float = np.inf
) -> Estimate:
    """Follow each factor's exponential map. ln β moves by at most `shape_clip`, within bounds."""
    loc, whitener, beta = estimate.loc, estimate.whitener, estimate.beta
    eta = np.asarray(step)
    if direction.loc is not None:
        loc = loc + eta[..., None] * np.vecdot(estimate.factor, direction.loc[..., None, :])
    if direction.scatter is not None:
        exponent = (eta / -2)[..., None, None] * direction.scatter
        whitener = map_eigenvalues(exponent, np.exp) @ whitener
    if direction.shape is not None:
        low, high = model.bounds
        change = np.minimum(np.maximum(eta * direction.shape, -shape_clip), shape_clip)
        beta = np.asarray(np.minimum(np.maximum(beta * np.exp(change), low), high))
        if direction.compensated:
            phi, m = model.family.phi, model.dimension
            ratio = np.exp((phi(beta, m) - phi(estimate.beta, m)) / 2)
            whitener = whitener * ratio[..., None, None]
    return Estimate(loc, whitener, beta)
