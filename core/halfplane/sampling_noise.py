"""How far the point of n measurements falls from the normal distribution that they came from."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.optimize import brentq
from scipy.special import erf

from raolab.core.arrays import Floats, Mask
from raolab.core.errors import InputError
from raolab.core.halfplane.geometry import pair

# A standard deviation takes two values, however strongly they are correlated.
_FEWEST = 2.0
_NEGLIGIBLE_SHARE = 0.01
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(96)


def as_sizes(sizes: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Check numbers of independent measurements, and give each point of `shape` its own."""
    array = np.asarray(sizes, dtype=np.float64)
    if not (np.isfinite(array) & (array > 0)).all():
        raise InputError("A population's size n must be a finite number above 0.")
    try:
        return np.broadcast_to(np.maximum(array, _FEWEST), shape)
    except ValueError:
        raise InputError(f"Sizes must have the shape {shape}, not {array.shape}.") from None


def noise_matters(sizes: Floats, gamma: ArrayLike) -> Mask:
    """Whether a point's sampling variance, 1/2n an axis, is worth telling apart from γ²."""
    return np.asarray(0.5 / sizes >= _NEGLIGIBLE_SHARE * np.square(gamma))


def observe(points: Floats, sizes: ArrayLike, generator: np.random.Generator) -> Floats:
    """The point of n measurements drawn from each normal distribution."""
    mu, sigma = points[..., 0], points[..., 1]
    n = as_sizes(sizes, mu.shape)
    return pair(
        generator.normal(mu, sigma / np.sqrt(n)), sigma * np.sqrt(generator.chisquare(n - 1) / n)
    )


def uncertainty_radius(size: float, mass: float = 0.95) -> float:
    """The radius of the disc about a population's point that covers the true point so often."""
    if not 0 < mass < 1:
        raise InputError(f"The mass must lie between 0 and 1, not {mass}.")
    n = float(as_sizes(size, ()))
    angle = _NODES * np.pi / 2
    least, most = 0.5 * np.log(
        np.array([stats.chi2.ppf(1e-15, n - 1), stats.chi2.isf(1e-15, n - 1)]) / n
    )

    def shortfall(log_radius: float) -> float:
        # At each ratio of sd to σ, the disc allows the mean an interval, which has a normal mass.
        radius = np.exp(log_radius)
        low, high = max(-radius, least), min(radius, most)
        ratio = np.exp((high + low + (high - low) * np.sin(angle)) / 2)
        half_width = np.sqrt((np.exp(radius) - ratio) * (ratio - np.exp(-radius)))
        density = stats.chi2.pdf(n * ratio**2, n - 1) * 2 * n * ratio**2
        held = (erf(np.sqrt(n) * half_width) * density * np.cos(angle)) @ _WEIGHTS
        return float(mass - held * (high - low) * np.pi / 4)

    rayleigh = 0.5 * np.log(-np.log1p(-mass) / n)  # the answer as n → ∞
    return float(np.exp(brentq(shortfall, rayleigh - 1, rayleigh + 0.3 + 4 / n)))
