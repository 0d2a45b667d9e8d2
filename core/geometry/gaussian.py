"""G(z̄, γ), the Gaussian distribution of a manifold."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Seed
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import SQRT2
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.manifold import Manifold, as_shares

#: A mean squared distance below this is rounding error: the points are all the same.
NO_SPREAD = 1e-14
# Draws lie about γ² from the centre, and σ changes by the exponential of that.
_WIDEST_TO_SAMPLE = 20.0


def log_density(
    points: Floats, centre: Floats, gamma: ArrayLike, manifold: Manifold = HALF_PLANE
) -> Floats:
    """ln G with respect to the manifold's volume. γ broadcasts against the centres."""
    scale = 1 / (SQRT2 * np.asarray(gamma, dtype=np.float64))
    peak = -manifold.radial_law(centre).log_normaliser(gamma)
    return peak - (manifold.distance(points, centre) * scale) ** 2


@dataclass(frozen=True, init=False, eq=False)
class RiemannianGaussian:
    """G, a bell-shaped distribution whose draws are themselves distributions.

    Its density is exp(−d²(z, centre)/2γ²)/Z(γ), with respect to hyperbolic area. It is immutable.

    Parameters
    ----------
    centre : array_like of shape (2,)
        The point (μ, σ) at which the density peaks.
    gamma : float
        The dispersion γ, above 0, in the unit of `distance`.
    manifold : Manifold, optional
        Another space than the half-plane, such as `family("gamma").manifold`. Points are then
        that manifold's, γ is in Fisher–Rao units, and the density is with respect to its volume.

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
    manifold: Manifold

    def __init__(self, centre: ArrayLike, gamma: float, manifold: Manifold = HALF_PLANE) -> None:
        point = manifold.check(centre).copy()
        if point.ndim != 1:
            raise InputError("The centre must be one point, such as a pair (mean, sd).")
        if not 0 < gamma < np.inf:
            raise InputError(f"The dispersion gamma must be finite and above 0, not {gamma}.")
        point.flags.writeable = False
        vars(self).update(centre=point, gamma=float(gamma), manifold=manifold)

    def __reduce__(self) -> tuple[type[Self], tuple[Floats, float, Manifold]]:
        # A copied array is writeable again, so copies go through the constructor.
        return type(self), (self.centre, self.gamma, self.manifold)

    @classmethod
    def fit(
        cls, points: ArrayLike, weights: ArrayLike | None = None, manifold: Manifold = HALF_PLANE
    ) -> Self:
        """The maximum-likelihood fit to points of shape (N, 2). At least two must differ."""
        if np.ndim(points) != 2:
            raise InputError("A fit takes an array with a row (mean, sd) for each point.")
        rows = manifold.check(points)
        centre, mean_square = manifold.likeliest_centre(rows, as_shares(weights, rows))
        if mean_square < NO_SPREAD:
            raise InputError("A dispersion needs at least two points that differ.")
        gamma = manifold.radial_law(centre).gamma_from_mean_square(mean_square)
        return cls(centre, float(gamma), manifold)

    @classmethod
    def enclosing(
        cls, centre: ArrayLike, radius: float, mass: float, manifold: Manifold = HALF_PLANE
    ) -> Self:
        """The distribution about `centre` whose contour of this `mass` has this `radius`."""
        if not 0 < radius < np.inf:
            raise InputError(f"The radius must be finite and above 0, not {radius}.")
        if not 0 < mass < 1:
            raise InputError(f"The mass must lie between 0 and 1, not {mass}.")
        law = manifold.contour_law(manifold.check(centre))
        return cls(centre, law.gamma_enclosing(radius, mass), manifold)

    def logpdf(self, points: ArrayLike) -> Floats:
        """The log density, of shape (...), at points of shape (..., 2)."""
        return log_density(self.manifold.check(points), self.centre, self.gamma, self.manifold)

    def radius(self, mass: ArrayLike) -> Floats:
        """The radius of the circle about the centre that holds this much probability."""
        return self.manifold.radial_law(self.centre).radius_holding(mass, self.gamma)[()]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Floats:
        """Draws of shape (*size, 2), which are exact on the half-plane, for γ up to 20."""
        if self.gamma > _WIDEST_TO_SAMPLE:
            raise InputError(f"Draws with gamma above {_WIDEST_TO_SAMPLE:g} overflow a float.")
        shape = () if size is None else tuple(np.atleast_1d(size).tolist())
        return self.manifold.draw(
            self.centre, self.gamma, shape, np.random.default_rng(random_state)
        )

    def carry_to(self, other: "RiemannianGaussian", points: ArrayLike) -> Floats:
        """Move and spread points whose fit is this distribution, so that their fit is `other`.

        That holds only roughly near an edge.
        """
        laws = ((self.manifold.radial_law(each.centre), each.gamma) for each in (other, self))
        wanted, present = (float(law.mean_square_distance(gamma)) for law, gamma in laws)
        moved = self.manifold.check(points)
        return self.manifold.carry(moved, self.centre, other.centre, (wanted / present) ** 0.5)
