"""G(z̄, γ), the Gaussian distribution of the half-plane."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Seed
from raolab.core.errors import InputError
from raolab.core.geometry import radial
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import SQRT2, as_points, carry, distance, exp_map, log_map, pair

#: A mean squared distance below this is rounding error: the points are all the same.
NO_SPREAD = 1e-14
# Draws lie about γ² from the centre, and σ changes by the exponential of that.
_WIDEST_TO_SAMPLE = 20.0


def log_density(points: ArrayLike, centre: ArrayLike, gamma: ArrayLike) -> Floats:
    """ln G with respect to hyperbolic area. γ broadcasts against the distances."""
    scale = 1 / (SQRT2 * np.asarray(gamma, dtype=np.float64))
    return -radial.log_normaliser(gamma) - (distance(points, centre) * scale) ** 2


@dataclass(frozen=True, init=False, eq=False)
class RiemannianGaussian:
    """G, the density exp(−d²(z, centre)/2γ²)/Z(γ) with respect to hyperbolic area.

    Parameters
    ----------
    centre : array_like of shape (2,)
        The point (μ, σ) at which the density peaks.
    gamma : float
        The dispersion γ, above 0, in the unit of `distance`.

    References
    ----------
    Said, Bombrun and Berthoumieu, "New Riemannian Priors on the Univariate Normal Model",
    Entropy 16(7), 2014.

    Examples
    --------
    >>> points = RiemannianGaussian((5, 2), 0.3).rvs(5000, random_state=0)
    >>> round(RiemannianGaussian.fit(points).gamma, 2)
    0.3
    """

    centre: Floats
    gamma: float

    def __init__(self, centre: ArrayLike, gamma: float) -> None:
        point = as_points(centre).copy()
        if point.shape != (2,):
            raise InputError("The centre must be one pair (mean, sd).")
        if not 0 < gamma < np.inf:
            raise InputError(f"The dispersion gamma must be finite and above 0, not {gamma}.")
        point.flags.writeable = False
        object.__setattr__(self, "centre", point)
        object.__setattr__(self, "gamma", float(gamma))

    def __reduce__(self) -> tuple[type[Self], tuple[Floats, float]]:
        # A copied array is writeable again, so copies go through the constructor.
        return type(self), (self.centre, self.gamma)

    @classmethod
    def fit(cls, points: ArrayLike, weights: ArrayLike | None = None) -> Self:
        """The maximum-likelihood fit to points of shape (N, 2)."""
        if np.ndim(points) != 2:
            raise InputError("A fit takes an array with a row (mean, sd) for each point.")
        centres, mean_squares = FrechetMean(points, weights).centre_of_mass()
        if mean_squares[0] < NO_SPREAD:
            raise InputError("A dispersion needs at least two points that differ.")
        return cls(centres[0], float(radial.gamma_from_mean_square(mean_squares[0])))

    @classmethod
    def enclosing(cls, centre: ArrayLike, radius: float, mass: float) -> Self:
        """The distribution about `centre` that has `mass` within `radius`."""
        if not 0 < radius < np.inf:
            raise InputError(f"The radius must be finite and above 0, not {radius}.")
        if not 0 < mass < 1:
            raise InputError(f"The mass must lie between 0 and 1, not {mass}.")
        low, high = 1e-12, 1e3
        for _ in range(8):  # each round narrows the bracket on ln γ 127 times
            trials = np.geomspace(low, high, 128)
            last = np.count_nonzero(radial.mass_within(radius, trials[1:-1]) > mass)
            low, high = trials[last], trials[last + 1]
        return cls(centre, low)

    def logpdf(self, points: ArrayLike) -> Floats:
        """The log density, of shape (...), at points of shape (..., 2)."""
        return log_density(points, self.centre, self.gamma)

    def radius(self, mass: ArrayLike) -> Floats:
        """The radius of the circle about the centre that holds this much probability."""
        return radial.radius_holding(mass, self.gamma)[()]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Floats:
        """Exact draws, of shape (*size, 2)."""
        if self.gamma > _WIDEST_TO_SAMPLE:
            raise InputError(f"Draws with gamma above {_WIDEST_TO_SAMPLE:g} overflow a float.")
        generator = np.random.default_rng(random_state)
        radius = self.radius(generator.random(size))
        angle = generator.uniform(0, 2 * np.pi, size)
        return exp_map(self.centre, pair(radius * np.cos(angle), radius * np.sin(angle)))

    def carry_to(self, other: "RiemannianGaussian", points: ArrayLike) -> Floats:
        """Move and spread points whose fit is this distribution, so that their fit is `other`."""
        if other.gamma == self.gamma:
            return carry(points, self.centre, other.centre)
        wanted, present = radial.mean_square_distance([other.gamma, self.gamma])
        return exp_map(other.centre, np.sqrt(wanted / present) * log_map(self.centre, points))
