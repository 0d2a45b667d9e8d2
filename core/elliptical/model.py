"""What is to be estimated, an estimate of it, and that estimate's error."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.distributions import LAWS, Elliptical
from raolab.core.elliptical.families import Family
from raolab.core.errors import InputError

Block: TypeAlias = Literal["μ", "Σ", "β"]

# Squares of larger numbers, summed, would overflow.
_LARGEST = 1e120
# Past this Σᵢᵢ (Σ⁻¹)ᵢᵢ, which no change of units alters, Σ is singular to rounding.
_FLATTEST = 1e13


@dataclass(frozen=True, eq=False)
class Model:
    """What is to be estimated. The scatter Σ always is.

    Parameters
    ----------
    family : a value of `FAMILIES`
    dimension : int
    loc, beta : array of shape (m,) and float, optional
        A value that is given is known.
    beta_bounds : pair of floats, optional
        The range of an estimated β, in place of the family's.
    """

    family: Family
    dimension: int
    loc: Floats | None = None
    beta: float | None = None
    beta_bounds: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        if self.loc is not None and not (
            np.shape(self.loc) == (self.dimension,) and np.isfinite(self.loc).all()
        ):
            raise InputError(f"A known location must be {self.dimension} finite numbers.")
        if self.beta is None:
            return
        if not 0 < self.beta < np.inf:
            raise InputError(f"A known beta must be finite and above 0, not {self.beta}.")
        information = self.family.information(np.asarray(self.beta, float), self.dimension)
        if self.loc is None and np.isinf(information.loc):
            raise InputError(
                "In one dimension the location of an MGGD cannot be estimated with beta at or "
                "below 0.25: its Fisher information is infinite."
            )

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        known: dict[Block, object] = {"μ": self.loc, "Σ": None, "β": self.beta}
        return tuple(block for block, value in known.items() if value is None)

    @property
    def unknowns(self) -> int:
        m = self.dimension
        return m * (m + 1) // 2 + m * (self.loc is None) + (self.beta is None)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.beta_bounds or self.family.bounds(self.dimension)

    @property
    def gaussian(self) -> bool:
        return self.family.key == "mggd" and self.beta == 1

    def median_radius(self, estimate: "Estimate") -> Floats:
        """√δ of the ellipsoid that holds half the mass. It compares widths across values of β."""
        return np.sqrt(self.family.quantile(0.5, estimate.beta, self.dimension))

    def law(self, estimate: "Estimate") -> Elliptical:
        """The distribution of a single run's estimate."""
        return LAWS[self.family.key](estimate.loc, estimate.scatter, float(estimate.beta))


@dataclass(frozen=True, eq=False)
class Estimate:
    """μ (..., m), a matrix W (..., m, m) with WᵀW = Σ⁻¹, and β (...)."""

    loc: Floats
    whitener: Floats
    beta: Floats

    @classmethod
    def of(cls, law: Elliptical) -> Self:
        return cls(law.loc, np.asarray(np.linalg.inv(law.factor)), np.asarray(law.beta))

    @classmethod
    def stack(cls, estimates: Sequence["Estimate"]) -> Self:
        fields = zip(*((each.loc, each.whitener, each.beta) for each in estimates), strict=True)
        return cls(*(np.array(field) for field in fields))

    def __getitem__(self, index: int | slice | Mask) -> Self:
        return type(self)(self.loc[index], self.whitener[index], np.asarray(self.beta[index]))

    def broadcast_to(self, runs: tuple[int, ...]) -> Self:
        m = self.loc.shape[-1]
        return type(self)(
            np.broadcast_to(self.loc, (*runs, m)),
            np.broadcast_to(self.whitener, (*runs, m, m)),
            np.broadcast_to(self.beta, runs),
        )

    def rescaled(self, ratio: float) -> Self:
        """The estimate for data multiplied by `ratio`."""
        return type(self)(self.loc * ratio, self.whitener / ratio, self.beta)

    def where(self, keep: Mask, other: "Estimate") -> "Estimate":
        """This estimate in the runs marked `keep`, and `other` in the rest."""
        if keep.all():
            return self
        return Estimate(
            np.where(keep[..., None], self.loc, other.loc),
            np.where(keep[..., None, None], self.whitener, other.whitener),
            np.where(keep, self.beta, other.beta),
        )

    @cached_property
    def log_det(self) -> Floats:
        """ln det Σ."""
        return np.asarray(-2 * np.linalg.slogdet(self.whitener)[1])

    @cached_property
    def factor(self) -> Floats:
        """W⁻¹; not finite in a run whose W is singular."""
        try:
            return np.asarray(np.linalg.inv(self.whitener))
        except np.linalg.LinAlgError:
            regular = np.isfinite(self.log_det)[..., None, None]
            stand_in = np.where(regular, self.whitener, np.eye(self.loc.shape[-1]))
            return np.where(regular, np.linalg.inv(stand_in), np.nan)

    @property
    def scatter(self) -> Floats:
        return self.factor @ self.factor.mT

    @np.errstate(all="ignore")
    def is_sound(self) -> Mask:
        """Whether each run is still a distribution that floats can hold."""
        spread = np.vecdot(self.factor, self.factor)
        precision = np.vecdot(self.whitener.mT, self.whitener.mT)
        held = spread + precision + self.loc**2 < _LARGEST**2
        return np.asarray((held & (spread * precision < _FLATTEST)).all(-1) & (self.beta > 0))


def map_eigenvalues(symmetric: Floats, function: Callable[[Floats], Floats]) -> Floats:
    """A function of symmetric matrices. One that is not finite gives NaN and spares the rest."""
    if not np.isfinite(symmetric).all():
        finite = np.isfinite(symmetric).all((-1, -2), keepdims=True)
        return np.where(finite, map_eigenvalues(np.where(finite, symmetric, 0), function), np.nan)
    values, vectors = np.linalg.eigh(symmetric)
    return np.asarray((vectors * function(values)[..., None, :]) @ vectors.mT)


def squared_distance(
    model: Model, reference: Estimate, estimate: Estimate, *, full: bool = True
) -> Floats:
    """d_F² (ours) or the published component-wise d², with constants taken at the reference.

    The two agree when β is known.

    With ℓ the logarithms of the eigenvalues of Σ*⁻¹Σ, where * marks the reference,

        d² = I_μ (μ − μ*)ᵀ Σ*⁻¹ (μ − μ*) + I_1 ∑ ℓ² + I_2 (∑ ℓ)² + I_b ln²(β/β*)

    We add Σ*⁻¹ to the published first term, which would otherwise depend on the data's units. d_F²
    puts Ω for Σ and J for I_b. Both measure small errors, and neither is symmetric.
    """
    family, m = model.family, model.dimension
    information = family.information(reference.beta, m)
    logs = 2 * np.log(np.linalg.svdvals(reference.whitener @ estimate.factor))
    if full:
        logs = logs + (family.phi(estimate.beta, m) - family.phi(reference.beta, m))[..., None]
    total = information.traceless * (logs**2).sum(-1) + information.trace * logs.sum(-1) ** 2
    if model.loc is None:
        shift = np.vecdot(reference.whitener, (estimate.loc - reference.loc)[..., None, :])
        total = total + information.loc * np.vecdot(shift, shift)
    of_shape = information.of_shape(full) * np.log(estimate.beta / reference.beta) ** 2
    return np.asarray(total + of_shape)
