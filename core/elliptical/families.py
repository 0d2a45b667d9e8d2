"""The two families, as functions of the squared radius δ, the shape β and the dimension m."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy import special

from raolab.core.arrays import Floats
from raolab.core.errors import InputError

Values: TypeAlias = Floats | float

#: This is added to δ in weights and logarithms, but not in the density.
LEAST_DELTA = 1e-24
_LN2, _LN_PI = float(np.log(2)), float(np.log(np.pi))


@dataclass(frozen=True, eq=False)
class Information:
    """The constants of the Fisher metric. The shape's coordinate is b = ln β."""

    loc: Floats  # I_μ
    traceless: Floats  # I_1
    scale: Floats  # I_s
    shape: Floats  # I_b
    coupling: Floats  # C, between the scale of Σ and b
    free_shape: Floats  # J = I_b − C²/I_s

    @property
    def trace(self) -> Floats:
        """I_2, the weight of (tr V)²."""
        return self.traceless / 2 - 0.25

    def of_shape(self, compensated: bool) -> Floats:
        """The information about ln β: J if Ω is held fixed while β moves, and I_b if Σ is."""
        return self.free_shape if compensated else self.shape

    @property
    def slowest_rate(self) -> Floats:
        """λ, the least eigenvalue of the Fisher metric against the component-wise one."""
        return 1 - np.abs(self.coupling) / np.sqrt(self.scale * self.shape)


class Family(ABC):
    """ln p = ln c − ½ ln det Σ + h(δ). Every method broadcasts δ against β."""

    key: str
    name: str
    #: Where an unknown β starts.
    first_beta: float

    @abstractmethod
    def bounds(self, m: int) -> tuple[float, float]:
        """The range in which an estimated β is kept."""

    @abstractmethod
    def log_normaliser(self, beta: Values, m: int) -> Floats:
        """ln c."""

    @abstractmethod
    def log_generator(self, delta: Floats, beta: Values, m: int) -> Floats:
        """h(δ)."""

    @abstractmethod
    def weight(self, delta: Floats, beta: Values, m: int) -> Floats:
        """u = −2 dh/dδ."""

    @abstractmethod
    def shape_score(self, delta: Floats, weight: Floats, beta: Values, m: int) -> Floats:
        """The derivative of ln p in ln β, given u."""

    @abstractmethod
    def information(self, beta: Floats, m: int) -> Information: ...

    @abstractmethod
    def phi(self, beta: Values, m: int) -> Floats:
        """φ(β), such that Ω = exp(φ) Σ is orthogonal to β."""

    @abstractmethod
    def covariance_factor(self, beta: Values, m: int) -> Floats:
        """v in Cov = vΣ; infinite where there is no covariance."""

    @abstractmethod
    def kurtosis(self, beta: Values, m: int) -> Floats:
        """Mardia's kurtosis, which falls as β grows; infinite where there is none."""

    @abstractmethod
    def tail(self, delta: Floats, beta: Values, m: int, *, upper: bool) -> Floats:
        """The probability of a squared radius below δ, or above it."""

    @abstractmethod
    def quantile(self, mass: Values, beta: Values, m: int, *, upper: bool = False) -> Floats:
        """The inverse of `tail`."""

    @abstractmethod
    def stretch_normals(self, normals: Floats, beta: float, rng: np.random.Generator) -> Floats:
        """The factor for each row of standard normals that makes it a draw with Σ = I."""


class GeneralisedGaussian(Family):
    """h = −½ δ^β, so that δ^β has a gamma law of shape α = m/2β."""

    key, name, first_beta = "mggd", "MGGD", 1.0

    def bounds(self, m: int) -> tuple[float, float]:
        return (0.3 if m == 1 else 0.1), 10.0

    def log_normaliser(self, beta: Values, m: int) -> Floats:
        alpha = m / (2 * beta)
        sphere = special.gammaln(m / 2) - m / 2 * _LN_PI
        return np.asarray(np.log(beta) + sphere - alpha * _LN2 - special.gammaln(alpha))

    def log_generator(self, delta: Floats, beta: Values, m: int) -> Floats:
        return -0.5 * delta**beta

    def weight(self, delta: Floats, beta: Values, m: int) -> Floats:
        return np.asarray(beta * (delta + LEAST_DELTA) ** (beta - 1))

    def shape_score(self, delta: Floats, weight: Floats, beta: Values, m: int) -> Floats:
        alpha = m / (2 * beta)
        centre = alpha * (_LN2 + special.psi(alpha + 1))
        return np.asarray(centre - 0.5 * weight * delta * np.log(delta + LEAST_DELTA))

    def information(self, beta: Floats, m: int) -> Information:
        alpha = m / (2 * beta)
        slope = 1 + _LN2 + special.psi(alpha + 1)
        free = alpha * ((alpha + 1) * special.zeta(2, alpha + 1) - 1)
        power = 2 - 1 / beta
        # Where m + 4β ≤ 2 the information about μ is infinite, as is Γ(0).
        log_ratio = special.gammaln(np.maximum(alpha + power, 0)) - special.gammaln(alpha)
        return Information(
            loc=beta**2 / m * np.exp(power * _LN2 + log_ratio),
            traceless=(m + 2 * beta) / (2 * (m + 2)),
            scale=m / 2 * beta,
            shape=free + alpha * slope**2,
            coupling=-m / 2 * slope,
            free_shape=free,
        )

    def phi(self, beta: Values, m: int) -> Floats:
        return np.asarray((1 + _LN2) / beta + 2 / m * special.gammaln(m / (2 * beta) + 1))

    def _log_moment(self, order: int, beta: Values, m: int) -> Floats:
        alpha, power = m / (2 * beta), order / beta
        return np.asarray(power * _LN2 + special.gammaln(alpha + power) - special.gammaln(alpha))

    def covariance_factor(self, beta: Values, m: int) -> Floats:
        return np.exp(self._log_moment(1, beta, m)) / m

    def kurtosis(self, beta: Values, m: int) -> Floats:
        return m**2 * np.exp(self._log_moment(2, beta, m) - 2 * self._log_moment(1, beta, m))

    def tail(self, delta: Floats, beta: Values, m: int, *, upper: bool) -> Floats:
        incomplete = special.gammaincc if upper else special.gammainc
        return np.asarray(incomplete(m / (2 * beta), delta**beta / 2))

    def quantile(self, mass: Values, beta: Values, m: int, *, upper: bool = False) -> Floats:
        inverse = special.gammainccinv if upper else special.gammaincinv
        return np.asarray((2 * inverse(m / (2 * beta), mass)) ** (1 / beta))

    def stretch_normals(self, normals: Floats, beta: float, rng: np.random.Generator) -> Floats:
        # Gamma(α) is Gamma(α + 1) U^(1/α); drawn directly it underflows when β is large.
        m, size = normals.shape[-1], normals.shape[:-1]
        delta = rng.gamma(m / (2 * beta) + 1, 2, size) ** (1 / beta) * rng.random(size) ** (2 / m)
        return np.asarray(np.sqrt(delta / np.einsum("...i,...i->...", normals, normals)))


class Student(Family):
    """h = −½ (β + m) ln(1 + δ/β), so that δ/m has the law F(m, β)."""

    key, name, first_beta = "student-t", "Student-t", 5.0

    def bounds(self, m: int) -> tuple[float, float]:
        return 0.5, 200.0

    def log_normaliser(self, beta: Values, m: int) -> Floats:
        # A difference of two lnΓ would lose every digit at a large β.
        log_ratio = special.gammaln(m / 2) - special.betaln(beta / 2, m / 2)
        return np.asarray(log_ratio - m / 2 * (np.log(beta) + _LN_PI))

    def log_generator(self, delta: Floats, beta: Values, m: int) -> Floats:
        return np.asarray(-0.5 * (beta + m) * np.log1p(delta / beta))

    def weight(self, delta: Floats, beta: Values, m: int) -> Floats:
        return (beta + m) / (beta + delta)

    def shape_score(self, delta: Floats, weight: Floats, beta: Values, m: int) -> Floats:
        centre = special.psi((beta + m) / 2) - special.psi(beta / 2)
        return np.asarray(0.5 * (beta * (centre - np.log1p(delta / beta)) + weight * delta - m))

    def information(self, beta: Floats, m: int) -> Information:
        xi = beta + m
        loc = xi / (xi + 2)
        scale = m * beta / (2 * (xi + 2))
        coupling = -2 * scale / xi
        trigammas = special.zeta(2, beta / 2) - special.zeta(2, xi / 2)
        shape = beta**2 / 4 * trigammas - scale * (xi + 4) / xi
        return Information(loc, loc / 2, scale, shape, coupling, shape - coupling**2 / scale)

    def phi(self, beta: Values, m: int) -> Floats:
        return np.asarray(2 / m * np.log1p(m / beta))

    @np.errstate(divide="ignore")
    def covariance_factor(self, beta: Values, m: int) -> Floats:
        return np.asarray(beta / np.maximum(beta - 2, 0.0))

    @np.errstate(divide="ignore")
    def kurtosis(self, beta: Values, m: int) -> Floats:
        return np.asarray(m * (m + 2) * (1 + 2 / np.maximum(beta - 4, 0.0)))

    def tail(self, delta: Floats, beta: Values, m: int, *, upper: bool) -> Floats:
        return np.asarray((special.fdtrc if upper else special.fdtr)(m, beta, delta / m))

    @np.errstate(divide="ignore", over="ignore")
    def quantile(self, mass: Values, beta: Values, m: int, *, upper: bool = False) -> Floats:
        # The reciprocal of F(m, β) is F(β, m), which keeps a far tail's digits.
        if upper:
            return np.asarray(m / special.fdtri(beta, m, mass))
        return np.asarray(m * special.fdtri(m, beta, mass))

    def stretch_normals(self, normals: Floats, beta: float, rng: np.random.Generator) -> Floats:
        return np.sqrt(beta / rng.chisquare(beta, normals.shape[:-1]))


FAMILIES: dict[str, Family] = {each.key: each for each in (GeneralisedGaussian(), Student())}


def family_named(key: str) -> Family:
    if key not in FAMILIES:
        raise InputError(f"The family must be {' or '.join(map(repr, FAMILIES))}, not {key!r}.")
    return FAMILIES[key]
