"""A mixture's search direction on a batch, and the ridge that keeps its scatters wide enough."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import (
    SAFEGUARDS,
    Gradient,
    LawDirection,
    NaturalGradient,
    PlainGradient,
    SearchDirection,
)
from raolab.core.elliptical.families import GeneralisedGaussian, Values
from raolab.core.elliptical.mixtures.mixture import Parameters, Posterior
from raolab.core.elliptical.model import Estimate, Model, map_eigenvalues
from raolab.core.elliptical.scores import Scores

LEAST_WEIGHT = 0.001


def _on_scatter(model: Model, beta: Floats, ridge: Values) -> Floats:
    """The ridge in units of Σ. For an MGGD it is given in units of the covariance."""
    if isinstance(model.family, GeneralisedGaussian):
        ridge = ridge / model.family.covariance_factor(beta, model.dimension)
    return np.asarray(ridge)[..., None, None]


def _ridge_in_frame(model: Model, estimate: Estimate, ridge: Values) -> Floats:
    return _on_scatter(model, estimate.beta, ridge) * (estimate.whitener @ estimate.whitener.mT)


def with_ridge(model: Model, before: Estimate, after: Estimate, ridge: float) -> Estimate:
    """Add the ridge to an FP step's result. If all rows coincide, Σ is the ridge alone."""
    beta = np.where(np.isfinite(after.beta), after.beta, before.beta)
    floor = _on_scatter(model, beta, ridge)
    relative = np.nan_to_num(after.scatter, posinf=0, neginf=0) / floor
    root = map_eigenvalues(relative, lambda v: (1 + np.maximum(v, 0)) ** -0.5)
    return Estimate(after.loc, root / np.sqrt(floor), beta)


class MixtureDirection(SearchDirection[Posterior]):
    """The roots of the weights follow a great circle, and each component its own direction."""

    def __init__(self, start: Posterior, gradient: Gradient, ridge: float = 0.0) -> None:
        self.start, self.batch_size, self._ridge = start, len(start.scores.samples), ridge
        self._model, weights = start.scores.model, start.at.weights
        self._roots = np.sqrt(weights)
        factor = 2.0 if isinstance(gradient, PlainGradient) else 0.5
        self._turn = factor * (start.shares / self._roots - self._roots)
        self._turn_norm = 2 * float(np.sqrt(self._turn @ self._turn))
        #: Each component's factor in the metric. The published metric has none.
        self._metric = weights if isinstance(gradient, NaturalGradient) else np.ones_like(weights)
        self._components = LawDirection(self._weighted(start), gradient, SAFEGUARDS)

    def _at(self, weights: Floats, estimate: Estimate) -> Posterior:
        return Posterior(self._model, Parameters(weights, estimate), self.start.scores.samples)

    def _weighted(self, posterior: Posterior) -> Scores:
        posterior.scores.weights = posterior.responsibilities * (1 / self._metric[:, None])
        return posterior.scores

    def _weights_after(self, step: float) -> Floats:
        if not self._turn_norm:
            return self.start.at.weights
        length = self._turn_norm / 2
        angle = min(step * length, SAFEGUARDS.trust_radius / 2)
        roots = self._roots * np.cos(angle) + self._turn * (np.sin(angle) / length)
        weights = np.maximum(roots**2, LEAST_WEIGHT)
        return np.asarray(weights / weights.sum())

    def follow(self, step: Values) -> Posterior:
        if not step:
            return self.start
        weights = self._weights_after(float(step))
        moved = self._components.moved(step, lambda at: self._weighted(self._at(weights, at)))
        return self._at(weights, moved)

    def predicted_fall(self, step: Values, after: Posterior) -> float:
        of_weights = SAFEGUARDS.shortened(step, self._turn_norm) * self._turn_norm**2
        falls = self._components.predicted_fall(step, after.scores)
        return float(of_weights + np.nansum(self._metric * falls))

    def coordinates(self) -> Floats:
        ridge = self._ridge * self.start.at.weights / self._metric
        added = _ridge_in_frame(self._model, self.start.at.estimate, ridge) if self._ridge else 0.0
        components = self._components.coordinates(added) * np.sqrt(self._metric)[:, None]
        return np.append(2 * self._turn, components)

    def ridged(self, after: Parameters, step: Values) -> Parameters:
        """A step η adds 1 − exp(−η) of the ridge, so that Σ settles about where it does in EM."""
        if not self._ridge:
            return after
        taken = SAFEGUARDS.shortened(step, np.sqrt(self._components.tangent.squared_norm))
        share, estimate = -np.expm1(-taken * self.start.at.weights / self._metric), after.estimate
        added = _ridge_in_frame(self._model, estimate, share * self._ridge)
        # Multiplying W, and not refactorising it, keeps the frame that a rule's memory refers to.
        whitener = map_eigenvalues(added, lambda v: (1 + v) ** -0.5) @ estimate.whitener
        return Parameters(after.weights, Estimate(estimate.loc, whitener, estimate.beta))
