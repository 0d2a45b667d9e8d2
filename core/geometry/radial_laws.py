"""The law of the distance r from the centre of G, on any manifold.

Its density is exp(−r²/2γ²)·A(r)/Z, where A(r) is the area of the sphere of radius r. A law belongs
to one centre or to an array of them, against which every method's arguments broadcast.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry import radial
from raolab.core.geometry.quadrature import gauss

#: In a space with edges, a G this wide is as good as uniform.
_WIDEST = 30.0
_EVEN = np.linspace(0, 1, 1025)

# While a class is dragged, every frame asks for the same radii.
_radii = lru_cache(maxsize=256)(radial.radius_holding)


class RadialLaw(ABC):
    @abstractmethod
    def log_normaliser(self, gamma: ArrayLike) -> Floats:
        """ln Z."""

    @abstractmethod
    def mean_square_distance(self, gamma: ArrayLike) -> Floats:
        """E r²."""

    @abstractmethod
    def gamma_from_mean_square(self, mean_square: ArrayLike) -> Floats:
        """The maximum-likelihood γ."""

    @abstractmethod
    def radius_holding(self, mass: ArrayLike, gamma: float) -> Floats:
        """For one centre, the radii within which G has these masses."""

    @abstractmethod
    def gamma_enclosing(self, radius: float, mass: float) -> float:
        """For one centre, the γ that puts this mass within this radius."""


@dataclass(frozen=True)
class HyperbolicLaw(RadialLaw):
    """In closed form, for a surface of constant curvature −1/`unit`²."""

    unit: Floats | float

    def log_normaliser(self, gamma: ArrayLike) -> Floats:
        of_area: Floats = 2 * np.log(self.unit)
        return radial.log_normaliser(np.divide(gamma, self.unit)) + of_area

    def mean_square_distance(self, gamma: ArrayLike) -> Floats:
        return radial.mean_square_distance(np.divide(gamma, self.unit)) * self.unit**2

    def gamma_from_mean_square(self, mean_square: ArrayLike) -> Floats:
        return radial.gamma_from_mean_square(np.divide(mean_square, self.unit**2)) * self.unit

    def radius_holding(self, mass: ArrayLike, gamma: float) -> Floats:
        masses, own = np.asarray(mass, dtype=np.float64), float(gamma / self.unit)
        if masses.size > 32:
            return radial.radius_holding(masses, own) * self.unit
        return _radii(tuple(masses.flat), own).reshape(masses.shape) * self.unit

    def gamma_enclosing(self, radius: float, mass: float) -> float:
        low, high = 1e-12, 1e3
        for _ in range(8):  # each round narrows the bracket on ln γ 127 times
            trials = np.geomspace(low, high, 128)
            last = np.count_nonzero(radial.mass_within(radius / self.unit, trials[1:-1]) > mass)
            low, high = trials[last], trials[last + 1]
        return float(low * self.unit)


@dataclass(frozen=True)
class QuadratureLaw(RadialLaw):
    """For any manifold that knows the area of its spheres."""

    #: Takes radii whose last axis is new, and whose other axes are the centres'.
    area: Callable[[Floats], Floats]
    #: For each centre, the radii at which the area is not smooth. It is 0 beyond the largest.
    kinks: Floats
    dimension: int

    def _reach(self, gamma: Floats) -> Floats:
        return np.asarray(np.minimum(gamma * (gamma + 8 + self.dimension**0.5), self.kinks.max(-1)))

    def _nodes(self, gamma: ArrayLike, cut: float = 0.0) -> tuple[Floats, Floats]:
        """Radii, and their parts of Z. `cut` is a further end of the pieces of the integral."""
        gamma, (roots, weights) = np.asarray(gamma, dtype=np.float64), gauss(40)
        # The nodes crowd after each kink, where an area may turn as a square root does.
        shares, weights = roots**2, 2 * roots * weights
        ends = np.minimum(self.kinks, self._reach(gamma)[..., None])
        further = np.broadcast_to([0.0, cut] if cut else [0.0], (*ends.shape[:-1], 1 + bool(cut)))
        ends = np.sort(np.concatenate([further, ends], axis=-1))
        widths, flat = np.diff(ends)[..., None], (*ends.shape[:-1], -1)
        radii = (ends[..., :-1, None] + widths * shares).reshape(flat)
        return radii, (widths * weights).reshape(flat) * self._heights(radii, gamma)

    def _heights(self, radii: Floats, gamma: Floats) -> Floats:
        return np.asarray(np.exp(-0.5 * (radii / gamma[..., None]) ** 2) * self.area(radii))

    def log_normaliser(self, gamma: ArrayLike) -> Floats:
        return np.asarray(np.log(self._nodes(gamma)[1].sum(axis=-1)))

    def mean_square_distance(self, gamma: ArrayLike) -> Floats:
        radii, parts = self._nodes(gamma)
        return np.asarray(np.vecdot(radii**2, parts) / parts.sum(axis=-1))

    def _solve(
        self, gamma: Floats, of: Callable[[Floats], Floats], target: ArrayLike, cut: float = 0.0
    ) -> Floats:
        """The γ at which a function of r, which must rise with it, has the mean `target`."""
        for _ in range(40):
            radii, parts = self._nodes(gamma, cut)
            parts /= parts.sum(axis=-1, keepdims=True)
            values, squares = of(radii), radii**2
            mean = np.vecdot(values, parts) + 1e-300
            slope = (
                np.vecdot(values * squares, parts) / mean - np.vecdot(squares, parts)
            ) / gamma**2
            step = (np.log(target / mean) / np.maximum(slope, 1e-12)).clip(-1, 1)
            before, gamma = gamma, np.minimum(gamma * np.exp(step), _WIDEST)
            if np.abs(gamma / before - 1).max() < 1e-6:  # Newton's method leaves its square.
                break
        return gamma

    def gamma_from_mean_square(self, mean_square: ArrayLike) -> Floats:
        return self._solve(np.sqrt(np.divide(mean_square, self.dimension)), np.square, mean_square)

    def radius_holding(self, mass: ArrayLike, gamma: float) -> Floats:
        """To about five digits."""
        radii = self._reach(np.asarray(gamma)) * _EVEN
        heights = self._heights((radii[1:] + radii[:-1]) / 2, np.asarray(gamma))
        return np.asarray(np.interp(mass, np.append(0, heights.cumsum() / heights.sum()), radii))  # type: ignore[arg-type]

    def gamma_enclosing(self, radius: float, mass: float) -> float:
        start = np.asarray(radius / 2)
        return float(
            self._solve(start, lambda radii: (radii > radius).astype(float), 1 - mass, radius)
        )
