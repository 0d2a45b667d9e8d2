"""The cost of a batch of samples, and its derivatives in the estimate's own frame."""

from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.families import Information
from raolab.core.elliptical.model import Estimate, Model


class Scores:
    """Averages ⟨·⟩ over samples (..., n, m), each computed when first asked for.

    `weights` (..., n) multiply the terms and are not normalised: a mixture passes R/w. They may
    be set after reading `log_density`, so that responsibilities cost no second pass.
    """

    def __init__(
        self, model: Model, estimate: Estimate, samples: Floats, weights: Floats | None = None
    ) -> None:
        self.model, self.estimate, self.samples, self.weights = model, estimate, samples, weights
        self._beta = estimate.beta[..., None]

    def at(self, estimate: Estimate) -> "Scores":
        """The scores of the same samples at another estimate."""
        return Scores(self.model, estimate, self.samples, self.weights)

    def average(self, values: Floats) -> Floats:
        weights = self.weights
        total = values.sum(-1) if weights is None else np.einsum("...n,...n->...", values, weights)
        return np.asarray(total / values.shape[-1])

    @cached_property
    def mass(self) -> Floats:
        """The mean of the sample weights, ⟨1⟩."""
        return np.asarray(1.0 if self.weights is None else self.weights.mean(-1))

    @cached_property
    def white(self) -> Floats:
        """z = W(x − μ), as (..., m, n): NumPy is fastest with the long axis last."""
        residuals = np.ascontiguousarray(self.samples.mT) - self.estimate.loc[..., None]
        return np.asarray(self.estimate.whitener @ residuals)

    @cached_property
    def delta(self) -> Floats:
        return np.asarray(np.einsum("...in,...in->...n", self.white, self.white))

    @cached_property
    def radial_weights(self) -> Floats:
        """u = −2 h′(δ), each sample's weight in the gradient."""
        return self.model.family.weight(self.delta, self._beta, self.model.dimension)

    @cached_property
    def _all_weights(self) -> Floats:
        u = self.radial_weights
        return (u if self.weights is None else u * self.weights)[..., None, :]

    @cached_property
    def information(self) -> Information:
        return self.model.family.information(self.estimate.beta, self.model.dimension)

    @cached_property
    def log_density(self) -> Floats:
        family, m = self.model.family, self.model.dimension
        peak = family.log_normaliser(self.estimate.beta, m) - self.estimate.log_det / 2
        return peak[..., None] + family.log_generator(self.delta, self._beta, m)

    @cached_property
    def cost(self) -> Floats:
        return -self.average(self.log_density)

    @cached_property
    def loc(self) -> Floats:
        """The gradient for μ, ⟨u z⟩."""
        return np.asarray(np.vecdot(self.white, self._all_weights) / self.delta.shape[-1])

    def second_moment(self, white: Floats) -> Floats:
        """⟨u z zᵀ⟩ for these z."""
        return np.asarray((white * self._all_weights) @ white.mT / white.shape[-1])

    @cached_property
    def scatter(self) -> Floats:
        """The gradient for Σ, ⟨G⟩ = ½ ⟨u z zᵀ − I⟩."""
        identity = self.mass[..., None, None] * np.eye(self.model.dimension)
        return (self.second_moment(self.white) - identity) / 2

    @cached_property
    def scale(self) -> Floats:
        """The trace of ⟨G⟩."""
        second = self.average(self.radial_weights * self.delta)
        return (second - self.model.dimension * self.mass) / 2

    @cached_property
    def shape(self) -> Floats:
        """The mean score of ln β."""
        family, m = self.model.family, self.model.dimension
        return self.average(family.shape_score(self.delta, self.radial_weights, self._beta, m))
