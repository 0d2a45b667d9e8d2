"""Directions that raise the likelihood, and the safeguarded move along one.

A stochastic estimator is one of these directions and a step rule: see `step_rules` for examples.

With WᵀW = Σ⁻¹, a move (g, V, Δb) leads to μ + W⁻¹g, W⁻¹ exp(V) W⁻ᵀ and β exp(Δb). In the constants
of `families.Information`, its squared Fisher length is

    I_μ |g|² + I_1 tr(V²) + I_2 (tr V)² + I_b Δb² + 2 C Δb tr V / m

The published direction drops the term in C. Ours keeps it, by holding Ω = exp(φ(β)) Σ still while β
moves, where dφ/d ln β = C/I_s.

The published order moves μ, Σ and β in turn on the same samples. At the high gains that its rate
needs, this drives an MGGD's β far too high while a/n is large.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.families import Values
from raolab.core.elliptical.model import Block, Estimate, Model, map_eigenvalues
from raolab.core.elliptical.scores import Scores


@dataclass(frozen=True, eq=False)
class TangentVector:
    """A tangent vector for μ, Σ and ln β in the estimate's frame; None for a block that stays."""

    loc: Floats | None
    scatter: Floats | None
    shape: Floats | None
    #: In the information metric.
    squared_norm: Floats
    #: Whether a change of β holds Ω = exp(φ(β)) Σ fixed, and not Σ.
    compensated: bool


class Gradient:
    """The published component-wise information gradient. The other directions subclass it."""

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

    def __call__(self, scores: Scores, blocks: Collection[Block] | None = None) -> TangentVector:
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
            norm = norm + information.of_shape(self.compensated) * shape**2
        return TangentVector(loc, scatter, shape, np.asarray(norm), self.compensated)


class NaturalGradient(Gradient):
    """Ours: the exact natural gradient, which is component-wise in (μ, Ω, β)."""

    in_turn = False
    compensated = True

    def shape(self, scores: Scores) -> Floats:
        information = scores.information
        explained = information.coupling / information.scale * scores.scale
        return (scores.shape - explained) / information.free_shape


class PlainGradient(Gradient):
    """The baseline, with no information constants. Each column is measured in its `unit`."""

    in_turn = False

    def __init__(self, unit: Values = 1.0) -> None:
        self._unit = unit

    def loc(self, scores: Scores) -> Floats:
        whitener = scores.estimate.whitener * self._unit
        return (whitener @ (whitener.mT @ scores.loc[..., None]))[..., 0]

    def scatter(self, scores: Scores) -> Floats:
        return scores.scatter

    def shape(self, scores: Scores) -> Floats:
        return scores.shape


FULL, CIG, PLAIN = NaturalGradient(), Gradient(), PlainGradient()


def move(
    model: Model,
    estimate: Estimate,
    direction: TangentVector,
    step: Values,
    shape_clip: float = np.inf,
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


@dataclass(frozen=True)
class Safeguards:
    #: FP iterations on the first samples.
    warm_start: int = 10
    #: The longest move, in the information metric.
    trust_radius: float = 0.5
    #: The most that a step changes ln β.
    shape_clip: float = 0.25

    def shortened(self, step: Values, norm: Values) -> Floats:
        """The step, cut so that a direction of this norm stays within the trust radius."""
        return np.asarray(np.fmin(step, self.trust_radius / np.asarray(norm)))

    def move(
        self, model: Model, start: Estimate, direction: TangentVector, step: Values
    ) -> Estimate:
        if self.trust_radius == np.inf:
            return move(model, start, direction, step, self.shape_clip)
        norm = np.sqrt(direction.squared_norm)
        step = self.shortened(step, norm)
        # A direction that overflowed cannot be shortened, so its batch is passed over.
        return move(model, start, direction, step, self.shape_clip).where(np.isfinite(norm), start)


SAFEGUARDS, UNGUARDED = Safeguards(), Safeguards(0, np.inf, np.inf)


class Evaluated(Protocol):
    """A value of the parameters, with its cost on a batch."""

    @property
    def cost(self) -> Values: ...


Point = TypeVar("Point", bound=Evaluated)


class SearchDirection(ABC, Generic[Point]):
    """All that a step rule sees of a law or a mixture: a curve from `start`, on one batch.

    Steps and costs have an entry for each run, if several runs advance together.
    """

    start: Point
    batch_size: int

    @abstractmethod
    def follow(self, step: Values) -> Point:
        """The point that a step of this size reaches, within the safeguards."""

    @abstractmethod
    def predicted_fall(self, step: Values, after: Point) -> Values:
        """The first-order fall of the cost on the way to `after`, which `follow(step)` gave."""

    @abstractmethod
    def coordinates(self) -> Floats:
        """The direction as a vector (..., p) whose length is its norm in the information metric."""


class LawDirection(SearchDirection[Scores]):
    """The search direction of a single law, in the given blocks or in all that are unknown."""

    def __init__(
        self,
        start: Scores,
        gradient: Gradient,
        safeguards: Safeguards,
        blocks: Sequence[Block] = (),
    ) -> None:
        self.start, self.batch_size = start, start.samples.shape[-2]
        self.gradient, self.safeguards = gradient, safeguards
        self.blocks = blocks or start.model.blocks

    @cached_property
    def tangent(self) -> TangentVector:
        return self.gradient(self.start, self.blocks)

    def follow(self, step: Values) -> Scores:
        return self.start.at(self.moved(step, self.start.at))

    def moved(self, step: Values, scores_at: Callable[[Estimate], Scores]) -> Estimate:
        """The estimate after a step. Blocks that move in turn get fresh scores from `scores_at`."""
        model, estimate = self.start.model, self.start.estimate
        if not self.gradient.in_turn or len(self.blocks) == 1:
            return self.safeguards.move(model, estimate, self.tangent, step)
        for block in self.blocks:
            scores = scores_at(estimate)
            # These constants depend on β alone, which moves last.
            scores.information = self.start.information
            estimate = self.safeguards.move(model, estimate, self.gradient(scores, [block]), step)
        return estimate

    def predicted_fall(self, step: Values, after: Scores) -> Floats:
        tangent = self.tangent
        taken = self.safeguards.shortened(step, np.sqrt(tangent.squared_norm))
        fall = taken * tangent.squared_norm
        if tangent.shape is None:
            return fall
        clipped = taken * tangent.shape - np.log(after.estimate.beta / self.start.estimate.beta)
        slope = self.start.information.of_shape(tangent.compensated) * tangent.shape
        return np.asarray(fall - slope * clipped)

    def coordinates(self, added_scatter: Values = 0.0) -> Floats:
        tangent, information, m = self.tangent, self.start.information, self.start.model.dimension
        assert tangent.scatter is not None
        scatter = tangent.scatter + added_scatter
        scale = scatter.trace(0, -1, -2)[..., None] / m
        traceless = scatter.reshape(*scale.shape[:-1], -1) - scale * np.eye(m).ravel()
        parts = [(information.traceless, traceless), (information.scale, scale)]
        if tangent.loc is not None:
            parts.append((information.loc, tangent.loc))
        if tangent.shape is not None:
            parts.append((information.of_shape(tangent.compensated), tangent.shape[..., None]))
        return np.concatenate([np.sqrt(weight)[..., None] * part for weight, part in parts], -1)
