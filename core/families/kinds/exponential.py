"""Exponential families, p(x) = h(x)·exp(θ·t(x) − ψ(θ)), which are flat in two ways."""

from abc import abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import Family, as_numbers
from raolab.core.geometry.manifold import norm
from raolab.core.geometry.paths import euclidean_path
from raolab.core.geometry.quadrature import lobatto


class ExponentialFamily(Family):
    """A `Family` with natural coordinates θ and mean coordinates η = E t(x) = ∇ψ, both vectors.

    Notes
    -----
    These are the normal, log-normal, gamma, beta, categorical, covariance and one-parameter ones.
    """

    @abstractmethod
    def _natural(self, points: Floats) -> Floats: ...

    @abstractmethod
    def _from_natural(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def _expectation(self, points: Floats) -> Floats: ...

    @abstractmethod
    def _from_expectation(self, eta: Floats) -> Floats: ...

    @abstractmethod
    def _potential(self, points: Floats) -> Floats: ...

    @np.errstate(divide="ignore", invalid="ignore")
    def natural(self, point: ArrayLike) -> Floats:
        """The point's θ, which is infinite on an edge."""
        if np.isnan(theta := self._natural(self.flat(point))).any():
            raise InputError("Two shares of 0 have no odds, so this point has no θ.")
        return theta

    def expectation(self, point: ArrayLike) -> Floats:
        """The point's η."""
        return self._expectation(self.flat(point))

    def _has_coordinates(self, size: int) -> bool:
        """Whether θ and η can have so many entries."""
        return size == len(self.example)

    def _coordinates(self, given: ArrayLike, symbol: str) -> Floats:
        vectors = np.atleast_1d(as_numbers(given, f"{symbol} must be numbers."))
        if not self._has_coordinates(vectors.shape[-1]):
            raise InputError(
                f"{symbol} lies along the last axis, and that of a {self.name} law cannot have "
                f"{vectors.shape[-1]} entries."
            )
        return vectors

    @np.errstate(all="ignore")
    def from_natural(self, theta: ArrayLike) -> Floats:
        found = self._from_natural(self._coordinates(theta, "θ"))
        return self._reached(found, f"No {self.name} law has this θ.")

    @np.errstate(all="ignore")
    def from_expectation(self, eta: ArrayLike) -> Floats:
        found = self._from_expectation(self._coordinates(eta, "η"))
        return self._reached(found, f"No {self.name} law has this η.")

    def expectation_centroid(self, points: ArrayLike) -> Floats:
        """The q that makes the mean of KL(pᵢ‖q) least. Its η is the mean of the points' η."""
        return self.from_expectation(self.expectation(points).mean(axis=0))

    def natural_centroid(self, points: ArrayLike) -> Floats:
        """The q that makes the mean of KL(q‖pᵢ) least. Its θ is the mean of the points' θ."""
        return self.from_natural(self.natural(points).mean(axis=0))

    def potential(self, theta: ArrayLike) -> Floats:
        """ψ(θ), the convex logarithm of the normaliser."""
        return self._potential_at(self._coordinates(theta, "θ"), self.from_natural(theta))[()]

    def _potential_at(self, theta: Floats, point: Floats) -> Floats:
        """A family may need θ itself, where the point has been rounded onto an edge."""
        return self._potential(self.flat(point))

    def dual_potential(self, eta: ArrayLike) -> Floats:
        """φ(η) = θ·η − ψ(θ), its Legendre transform."""
        points = self.flat(self.from_expectation(eta))
        if self.support in ("counts", "categories"):
            # The divergence from the law of θ = 0 stays finite on an edge, where θ does not.
            origin = self._from_natural(0 * self._expectation(points))
            return np.asarray(self._kl(points, origin) - self._potential(origin))[()]
        product = np.vecdot(self._natural(points), self._expectation(points))
        return np.asarray(product - self._potential(points))[()]

    def _kl(self, p: Floats, q: Floats) -> Floats:
        """Bregman's divergence of ψ. A family may have a form that cancels less."""
        change = np.vecdot(self._natural(q) - self._natural(p), self._expectation(p))
        return np.asarray(self._potential(q) - self._potential(p) - change)

    def _divergence(self, p: Floats, q: Floats, alpha: float) -> Floats:
        if alpha == -1:
            return self._kl(p, q)
        share = (1 + alpha) / 2
        between = self._alpha_geodesic(p, q, np.asarray(share), 1)
        gap = (1 - share) * self._kl(between, p) + share * self._kl(between, q)
        # Laws with no value in common have no point between them.
        return np.asarray(-np.expm1(-np.nan_to_num(gap, nan=np.inf)) / (share * (1 - share)))

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        """With no closed form, t is the share of the shortest path that a point lies beside."""
        if alpha == 1:
            return self._from_natural(euclidean_path(self._natural(p), self._natural(q), t))
        if alpha == -1:
            return self._from_expectation(
                euclidean_path(self._expectation(p), self._expectation(q), t)
            )
        if abs(alpha) > 1 or ((t < 0) | (t > 1)).any():
            raise InputError(f"For {self.name} laws, α lies from −1 to 1, and t then from 0 to 1.")
        p, q = np.broadcast_arrays(p, q)
        paths = np.empty((*p.shape[:-1], len(_RULE.nodes), 2))
        for at in np.ndindex(p.shape[:-1]):
            paths[at] = np.log(self._collocated(p[at], q[at], alpha))
        return np.asarray(np.exp((_RULE.at(t)[..., None] * paths).sum(axis=-2)))

    def _collocated(self, p: Floats, q: Floats, alpha: float) -> Floats:
        """An α-geodesic of a surface at some nodes, by Newton's method, to about six digits.

        Along it, (1 + α)·θ″ and (1 − α)·η″ together have no part across the path. The unknowns are
        the nodes' distances to the side of the shortest path.
        """
        manifold, count = self.manifold, len(_RULE.nodes)
        shortest = manifold.geodesic(p, q, _RULE.nodes)
        if (apart := float(manifold.distance(p, q))) < 1e-6:
            return shortest
        along = manifold.log(shortest, q) - manifold.log(shortest, p)
        across = along[:, ::-1] * [-1, 1] / norm(along)[:, None]
        offsets, nudge = np.zeros(count), 1e-6 * min(apart, 1)
        for _ in range(40):
            here, beside = manifold.exp(
                shortest, across * np.add.outer([0, nudge], offsets)[..., None]
            )
            both = np.array([[self._natural(x), self._expectation(x)] for x in (here, beside)])
            sideways = both[1] - both[0]
            # The path itself, and then the path with each inner node nudged.
            tried = both[0] + np.eye(count)[:-1, None, :, None] * sideways
            tried[0] = both[0]
            speeds = _RULE.derivative @ tried
            slant = np.vecdot(sideways[0], speeds[:, 1]) / np.vecdot(speeds[:, 0], speeds[:, 1])
            normal = sideways - slant[:, None, :, None] * speeds
            bends = np.vecdot(_RULE.derivative @ speeds, normal[:, ::-1])[..., 1:-1]
            misses = (1 + alpha) * bends[:, 0] + (1 - alpha) * bends[:, 1]
            step = nudge * np.linalg.solve((misses[1:] - misses[0]).T, -misses[0])
            if not np.isfinite(step).all():
                break
            offsets[1:-1] += step / max(np.abs(step).max() / 0.5, 1)
            if np.abs(step).max() < 1e-8:
                return np.asarray(here)
        raise InputError(f"These {self.name} laws are too far apart for a path of α = {alpha:g}.")


_RULE = lobatto(32)


def power_blend(first: Floats, second: Floats, t: Floats, power: float) -> Floats:
    """Straight in x^power, which for a power of 0 is ln x."""
    if abs(power) < 1e-7:
        return np.asarray(first ** (1 - t[..., None]) * second ** t[..., None])
    return np.asarray(euclidean_path(first**power, second**power, t) ** (1 / power))
