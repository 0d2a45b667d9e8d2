"""Four ways to name a normal distribution by two numbers, and what depends on the choice."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.flow import follow
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.paths import euclidean_path

# Ordinary descent can crawl along a valley for ages.
_LONG_ENOUGH = 1e6
_TOLERANCE = 2e-5


@dataclass(frozen=True)
class Coordinates:
    #: From μ and σ, and back.
    _forward: Callable[[Floats, Floats], Floats]
    _backward: Callable[[Floats, Floats], Floats]
    #: The entries ∂μ/∂first, ∂μ/∂second and ∂σ/∂second. σ never depends on the first.
    _jacobian: Callable[[float, float], tuple[float, float, float]]

    def place(self, points: Floats) -> Floats:
        return self._forward(points[..., 0], points[..., 1])

    def point(self, places: Floats) -> Floats:
        return self._backward(places[..., 0], places[..., 1])

    def euclidean_distance(self, a: Floats, b: Floats) -> float:
        return math.dist(self.place(a), self.place(b))

    def straight(self, a: Floats, b: Floats) -> Floats:
        """Points (μ, σ) along the line that is straight in these coordinates."""
        t = (1 - np.cos(np.linspace(0, np.pi, 161))) / 2
        return self.point(euclidean_path(self.place(a), self.place(b), t))

    def metric(self, mu: float, sigma: float) -> tuple[float, float, float]:
        """The entries 11, 12 and 22 of the metric of d, written in these coordinates."""
        p, q, r = self._jacobian(mu, sigma)
        return p * p / 2 / sigma**2, p * q / 2 / sigma**2, (q * q / 2 + r * r) / sigma**2

    def length(self, points: Floats) -> float:
        """The length in d of a finely drawn path, from its steps in these coordinates."""
        places = self.place(points)
        middles = self.point((places[1:] + places[:-1]) / 2)
        g11, g12, g22 = np.array([self.metric(*middle) for middle in middles.tolist()]).T
        across, up = np.diff(places, axis=0).T
        return float(np.sqrt(g11 * across**2 + 2 * g12 * across * up + g22 * up**2).sum())

    def descent(self, start: Floats, target: Floats, natural: bool = False) -> Floats:
        """Points (μ, σ) of the gradient flow of KL(target‖·), taken in these coordinates."""
        mean, sd = target.tolist()

        def velocity(mu: float, log_sigma: float) -> tuple[float, float]:
            # Following log σ keeps the solver's trial steps inside the half-plane.
            sigma = math.e**log_sigma
            by_mu = (mu - mean) / sigma**2
            by_sigma = (1 - (sd**2 + (mu - mean) ** 2) / sigma**2) / sigma
            p, q, r = self._jacobian(mu, sigma)
            first, second = -p * by_mu, -q * by_mu - r * by_sigma
            if natural:
                g11, g12, g22 = self.metric(mu, sigma)
                size = g11 * g22 - g12**2
                first, second = (
                    (g22 * first - g12 * second) / size,
                    (g11 * second - g12 * first) / size,
                )
            return p * first + q * second, r * second / sigma

        first = float(start[0]), math.log(start[1])
        means, logs = np.array(follow(velocity, *first, _LONG_ENOUGH, _TOLERANCE)).T
        return pair(means, np.exp(logs))


COORDINATES = {
    "sd": Coordinates(pair, pair, lambda _, __: (1, 0, 1)),
    "variance": Coordinates(
        lambda mu, sigma: pair(mu, sigma**2),
        lambda mu, variance: pair(mu, np.sqrt(variance)),
        lambda _, sigma: (1, 0, 0.5 / sigma),
    ),
    "log": Coordinates(
        lambda mu, sigma: pair(mu, np.log(sigma)),
        lambda mu, log: pair(mu, np.exp(log)),
        lambda _, sigma: (1, 0, sigma),
    ),
    "natural": Coordinates(
        lambda mu, sigma: pair(mu / sigma**2, -0.5 / sigma**2),
        lambda first, second: pair(-0.5 * first / second, np.sqrt(-0.5 / second)),
        lambda mu, sigma: (sigma**2, 2 * mu * sigma**2, sigma**3),
    ),
}
