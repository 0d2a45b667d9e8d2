"""A mixture's responsibilities on a batch, its direction, and the safeguarded move along it."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import FULL, Direction, Gradient, PlainGradient
from raolab.core.elliptical.families import GeneralisedGaussian, Values
from raolab.core.elliptical.mixtures.mixture import LEAST_LOG, Parameters
from raolab.core.elliptical.model import Block, Estimate, Model, map_eigenvalues
from raolab.core.elliptical.online import SAFEGUARDS
from raolab.core.elliptical.scores import Scores

LEAST_WEIGHT = 0.001
# An exponential that underflows takes eight times as long.
_LEAST_EXPONENT = -600


class Posterior:
    """The E step: responsibilities R, as (K, n), and the cost −⟨ln f⟩."""

    def __init__(self, model: Model, at: Parameters, batch: Floats) -> None:
        self.at, self.scores = at, Scores(model, at.estimate, batch)
        joint = np.fmax(self.scores.log_density, LEAST_LOG)
        joint += np.log(at.weights)[:, None]
        self._peak = joint.max(0)
        joint -= self._peak
        np.maximum(joint, _LEAST_EXPONENT, out=joint)
        self.responsibilities = np.exp(joint, out=joint)
        self._total = joint.sum(0)
        self.responsibilities *= 1 / self._total

    @cached_property
    def cost(self) -> float:
        return -float(np.mean(self._peak + np.log(self._total)))

    @cached_property
    def shares(self) -> Floats:
        """⟨R⟩."""
        return np.asarray(self.responsibilities.sum(1) / len(self._total))


class UnitGradient(PlainGradient):
    """The plain gradient with each column measured in its `unit`, and not in the user's."""

    def __init__(self, unit: Floats) -> None:
        self._unit = unit

    def loc(self, scores: Scores) -> Floats:
        whitener = scores.estimate.whitener * self._unit
        return (whitener @ (whitener.mT @ scores.loc[..., None]))[..., 0]


def _on_scatter(model: Model, beta: Floats, ridge: Values) -> Floats:
    """An MGGD's ridge is meant for its covariance."""
    if isinstance(model.family, GeneralisedGaussian):
        ridge = ridge / model.family.covariance_factor(beta, model.dimension)
    return np.asarray(ridge)[..., None, None]


def _ridge_in_frame(model: Model, estimate: Estimate, ridge: Values) -> Floats:
    return _on_scatter(model, estimate.beta, ridge) * (estimate.whitener @ estimate.whitener.mT)


def with_ridge(model: Model, before: Estimate, after: Estimate, ridge: float) -> Estimate:
    """An FP step's result with the ridge. Rows that all coincide leave the ridge alone as Σ."""
    beta = np.where(np.isfinite(after.beta), after.beta, before.beta)
    floor = _on_scatter(model, beta, ridge)
    relative = np.nan_to_num(after.scatter, posinf=0, neginf=0) / floor
    root = map_eigenvalues(relative, lambda v: (1 + np.maximum(v, 0)) ** -0.5)
    return Estimate(after.loc, root / np.sqrt(floor), beta)


class Heading:
    """The direction on one batch: g_r for the weights' roots, and one for each component."""

    def __init__(
        self, model: Model, gradient: Gradient, at: Parameters, batch: Floats, ridge: float = 0.0
    ) -> None:
        self.model, self.gradient, self.at, self.batch = model, gradient, at, batch
        self.ridge = ridge
        self.posterior = Posterior(model, at, batch)
        self._roots = np.sqrt(at.weights)
        factor = 2.0 if isinstance(gradient, PlainGradient) else 0.5
        self._turn = factor * (self.posterior.shares / self._roots - self._roots)
        self._turn_norm = 2 * float(np.sqrt(self._turn @ self._turn))
        #: Each component's factor in the metric. The published metric has none.
        self._metric = at.weights if gradient is FULL else np.ones_like(at.weights)

    @cached_property
    def direction(self) -> Direction:
        return self._direction(self.posterior)

    def _direction(self, at: Posterior, blocks: Collection[Block] | None = None) -> Direction:
        at.scores.weights = at.responsibilities * (1 / self._metric[:, None])
        # β moves last, so these constants hold for every block.
        at.scores.information = self.posterior.scores.information
        return self.gradient(at.scores, blocks)

    def _trusted(self, step: float, norm: Values) -> Floats:
        return np.asarray(np.fmin(step, SAFEGUARDS.trust_radius / np.asarray(norm)))

    def _weights_after(self, step: float) -> Floats:
        if not self._turn_norm:
            return self.at.weights
        length = self._turn_norm / 2
        angle = min(step * length, SAFEGUARDS.trust_radius / 2)
        roots = self._roots * np.cos(angle) + self._turn * (np.sin(angle) / length)
        weights = np.maximum(roots**2, LEAST_WEIGHT)
        return np.asarray(weights / weights.sum())

    def follow(self, step: float) -> Parameters:
        """The parameters after a step of this size, before any ridge."""
        model, weights, estimate = self.model, self._weights_after(step), self.at.estimate
        if not self.gradient.in_turn:
            return Parameters(weights, SAFEGUARDS.move(model, estimate, self.direction, step))
        for block in model.blocks:
            fresh = Posterior(model, Parameters(weights, estimate), self.batch)
            estimate = SAFEGUARDS.move(model, estimate, self._direction(fresh, (block,)), step)
        return Parameters(weights, estimate)

    def ridged(self, after: Parameters, step: float) -> Parameters:
        """A step η adds 1 − exp(−η) of the ridge, so that Σ settles about where it does in EM."""
        if not self.ridge:
            return after
        taken = self._trusted(step, np.sqrt(self.direction.squared_norm))
        share = -np.expm1(-taken * self.at.weights / self._metric)
        estimate = after.estimate
        added = _ridge_in_frame(self.model, estimate, share * self.ridge)
        # Multiplying W, and not refactorising it, carries the frame along.
        whitener = map_eigenvalues(added, lambda v: (1 + v) ** -0.5) @ estimate.whitener
        return Parameters(after.weights, Estimate(estimate.loc, whitener, estimate.beta))

    def predicted_fall(self, step: float, after: Parameters) -> float:
        """The first-order fall of the cost for the safeguarded move to `after`."""
        direction = self.direction
        falls = direction.squared_norm
        steps = self._trusted(step, np.sqrt(falls))
        falls = steps * falls
        if direction.shape is not None:
            cut = steps * direction.shape - np.log(after.estimate.beta / self.at.estimate.beta)
            falls = falls - self._shape_information * direction.shape * cut
        turned = self._trusted(step, self._turn_norm) * self._turn_norm**2
        return float(turned + np.nansum(self._metric * falls))

    @property
    def _shape_information(self) -> Floats:
        information = self.posterior.scores.information
        return information.free_shape if self.gradient.compensated else information.shape

    def coordinates(self) -> Floats:
        """The direction as one vector, whose length is its norm in the information metric."""
        direction, information = self.direction, self.posterior.scores.information
        m, scatter = self.model.dimension, direction.scatter
        assert direction.loc is not None and scatter is not None
        if self.ridge:
            share = self.at.weights / self._metric
            scatter = scatter + _ridge_in_frame(self.model, self.at.estimate, share * self.ridge)
        scale = scatter.trace(0, -1, -2) / m
        traceless = (scatter - scale[:, None, None] * np.eye(m)).reshape(-1, m * m)
        parts = [
            np.sqrt(information.loc) * direction.loc.T,
            np.sqrt(information.traceless) * traceless.T,
            np.sqrt(information.scale) * scale,
        ]
        if direction.shape is not None:
            parts.append(np.sqrt(self._shape_information) * direction.shape)
        return np.append(2 * self._turn, np.vstack(parts) * np.sqrt(self._metric))
