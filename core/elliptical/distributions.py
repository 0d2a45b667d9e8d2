"""The multivariate generalised Gaussian and Student-t distributions."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask, Seed
from raolab.core.elliptical.families import FAMILIES, Family
from raolab.core.errors import InputError

# Past this many degrees of freedom a Student-t is computed as the Gaussian that it has become.
_GAUSSIAN_DF = 1e15
_ANGLES = np.linspace(0, 2 * np.pi, 97)[np.r_[:96, 0]]
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def _cholesky(scatter: Floats) -> Floats:
    try:
        factor = np.asarray(np.linalg.cholesky(scatter), dtype=np.float64)
    except np.linalg.LinAlgError:
        raise InputError("The scatter matrix must be positive definite.") from None
    spread = np.sqrt(scatter.diagonal())
    if (np.abs(scatter - scatter.T) > 1e-8 * np.outer(spread, spread)).any():
        raise InputError("The scatter matrix must be symmetric.")
    return factor


@dataclass(frozen=True, init=False, eq=False)
class Elliptical:
    """A density that depends on x through δ = (x − μ)ᵀ Σ⁻¹ (x − μ) alone."""

    family: ClassVar[str]
    loc: Floats
    scatter: Floats
    beta: float
    #: The lower triangular L with L Lᵀ = Σ.
    factor: Floats = field(repr=False)

    def __init__(self, loc: ArrayLike, scatter: ArrayLike, beta: float) -> None:
        centre = np.array(loc, dtype=np.float64, ndmin=1)
        matrix = np.array(scatter, dtype=np.float64, ndmin=2)
        if centre.ndim != 1 or not centre.size or matrix.shape != 2 * centre.shape:
            raise InputError(
                "The location must have m numbers and the scatter m rows of m; "
                f"their shapes are {centre.shape} and {matrix.shape}."
            )
        if not (np.isfinite(centre).all() and np.isfinite(matrix).all()):
            raise InputError("The location and the scatter must be finite.")
        for name, array in (("loc", centre), ("scatter", matrix), ("factor", _cholesky(matrix))):
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        object.__setattr__(self, "beta", float(beta))

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        # A copied array is writeable again, so copies go through the constructor.
        return type(self), (self.loc, self.scatter, self.beta)

    @property
    def dimension(self) -> int:
        return len(self.loc)

    @property
    def rank(self) -> int:
        """The number of directions in which the law has a spread."""
        return self.dimension

    @property
    def _form(self) -> tuple[Family, float]:
        return FAMILIES[self.family], self.beta

    @property
    def covariance(self) -> Floats:
        """A multiple of Σ, or infinity throughout where the tails are too heavy to have one."""
        family, beta = self._form
        ratio = family.covariance_factor(beta, max(self.rank, 1))
        return ratio * self.scatter if np.isfinite(ratio) else np.full_like(self.scatter, np.inf)

    def _points(self, x: ArrayLike) -> Floats:
        points = np.asarray(x, dtype=np.float64)
        if self.dimension == 1 and (points.ndim < 2 or points.shape[-1] != 1):
            points = points[..., None]
        if points.shape[-1:] != self.loc.shape:
            raise InputError(
                f"Each point needs {self.dimension} coordinates, but the shape is {points.shape}."
            )
        if not np.isfinite(points).all():
            raise InputError("The points hold a missing or infinite value.")
        return points

    @np.errstate(over="ignore")
    def squared_radii(self, x: ArrayLike) -> Floats:
        """δ for points of shape (..., m). In one dimension, plain numbers will do."""
        white = (self._points(x) - self.loc) @ np.linalg.inv(self.factor).T
        return np.asarray(np.einsum("...i,...i->...", white, white))[()]

    @np.errstate(over="ignore")
    def logpdf(self, x: ArrayLike) -> Floats:
        """The log density at points of shape (..., m)."""
        (family, beta), m = self._form, self.dimension
        peak = family.log_normaliser(beta, m) - np.log(self.factor.diagonal()).sum()
        return np.asarray(peak + family.log_generator(self.squared_radii(x), beta, m))[()]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Floats:
        """Exact draws, of shape (*size, m)."""
        family, beta = self._form
        rng = np.random.default_rng(random_state)
        shape = () if size is None else np.broadcast_shapes(size)
        normals = rng.standard_normal((int(np.prod(shape)), self.dimension))
        # With the long axis last, NumPy's loops are several times faster.
        draws = self.factor @ normals.T
        draws *= family.stretch_normals(normals, beta, rng)
        draws += self.loc[:, None]
        return draws.T.reshape(*shape, self.dimension)

    @np.errstate(over="ignore")
    def radial_cdf(self, delta: ArrayLike, *, upper: bool = False) -> Floats:
        """The probability of a squared radius below δ or, if `upper`, above it."""
        family, beta = self._form
        values = np.maximum(np.asarray(delta, dtype=np.float64), 0)
        return family.tail(values, beta, max(self.rank, 1), upper=upper)[()]

    def radial_ppf(self, mass: ArrayLike, *, upper: bool = False) -> Floats:
        """The δ whose ellipsoid holds this much probability or, if `upper`, leaves it out."""
        (family, beta), values = self._form, np.asarray(mass, dtype=np.float64)
        if not ((values >= 0) & (values <= 1)).all():
            raise InputError("A probability must lie between 0 and 1.")
        return family.quantile(values, beta, max(self.rank, 1), upper=upper)[()]

    def radial_sf(self, delta: ArrayLike) -> Floats:
        return self.radial_cdf(delta, upper=True)

    def radial_isf(self, mass: ArrayLike) -> Floats:
        return self.radial_ppf(mass, upper=True)

    def ellipse(self, mass: float, axes: tuple[int, int] = (0, 1)) -> Floats:
        """The closed outline of the shadow, on two axes, of the ellipsoid that holds `mass`."""
        if len(axes) != 2 or len(set(axes) & set(range(self.dimension))) != 2:
            raise InputError(f"An ellipse needs two different axes below {self.dimension}.")
        if not 0 <= mass < 1:
            raise InputError(f"An ellipse holds a mass from 0 to below 1, not {mass}.")
        chosen = list(axes)
        # Principal axes put vertices at the tips, so that thin ellipses stay smooth.
        turn, lengths, _ = np.linalg.svd(self.factor[chosen], full_matrices=False)
        radius = np.sqrt(self.radial_ppf(mass))
        return np.asarray(self.loc[chosen] + (_CIRCLE * (radius * lengths)) @ turn.T)


@dataclass(frozen=True, init=False, eq=False)
class MGGD(Elliptical):
    """The multivariate generalised Gaussian, with density ∝ exp(−½ δ^β).

    Parameters
    ----------
    loc : array of shape (m,)
    scatter : array of shape (m, m)
        Σ in δ = (x − μ)ᵀ Σ⁻¹ (x − μ). It is proportional to the covariance.
    beta : float
        The shape: 1 is Gaussian, and less gives heavier tails.

    Examples
    --------
    >>> MGGD([0, 0], [[2, 1], [1, 2]], beta=0.5).rvs(100, random_state=0).shape
    (100, 2)
    """

    family = "mggd"

    def __init__(self, loc: ArrayLike, scatter: ArrayLike, beta: float) -> None:
        if not 0 < beta < np.inf:
            raise InputError(f"The shape beta must be finite and above 0, not {beta}.")
        super().__init__(loc, scatter, beta)


@dataclass(frozen=True, init=False, eq=False)
class StudentT(Elliptical):
    """The multivariate Student-t, with density ∝ (1 + δ/df)^(−(df + m)/2).

    It has the methods of `MGGD`.

    Parameters
    ----------
    loc : array of shape (m,)
    scatter : array of shape (m, m)
    df : float
        The degrees of freedom, also called β. At infinity the law is Gaussian.

    Examples
    --------
    >>> StudentT(0, 1, df=4).covariance
    array([[2.]])
    """

    family = "student-t"

    def __init__(self, loc: ArrayLike, scatter: ArrayLike, df: float) -> None:
        if not df > 0:
            raise InputError(f"The degrees of freedom must be above 0, not {df}.")
        super().__init__(loc, scatter, df)

    @property
    def df(self) -> float:
        return self.beta

    @property
    def _form(self) -> tuple[Family, float]:
        return (FAMILIES["mggd"], 1.0) if self.beta > _GAUSSIAN_DF else super()._form


@dataclass(frozen=True, init=False, eq=False)
class Degenerate(Elliptical):
    """A component on a point mass: it has no spread in some columns, or in any.

    `law` is that of the `free` columns. In each of the others, the density is 1/h within half a
    rounding step h of the location, so that it can be compared with any other density.
    """

    free: Mask
    steps: Floats = field(repr=False)
    law: Elliptical | None = field(repr=False)

    def __init__(
        self, family: str, loc: Floats, free: Mask, steps: Floats, law: Elliptical | None
    ) -> None:
        centre, factor = loc + 0.0, np.zeros((len(loc), len(loc)))
        if law:
            centre[free], factor[np.ix_(free, free)] = law.loc, law.factor
        self.__dict__.update(family=family, free=free, steps=steps, law=law, factor=factor)
        self.__dict__.update(
            loc=centre, scatter=factor @ factor.T, beta=law.beta if law else np.nan
        )

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.family, self.loc, self.free, self.steps, self.law)

    @property
    def rank(self) -> int:
        return int(self.free.sum())

    @property
    def _form(self) -> tuple[Family, float]:
        return self.law._form if self.law else (FAMILIES["mggd"], 1.0)

    def squared_radii(self, x: ArrayLike) -> Floats:
        """δ in the free columns, or infinity for a point off the mass."""
        points = self._points(x)
        # A little over half a step allows for floating-point error.
        on = (self.free | (np.abs(points - self.loc) <= 0.501 * self.steps)).all(-1)
        inner = self.law.squared_radii(points[..., self.free]) if self.law else 0.0
        return np.where(on, inner, np.inf)[()]

    def logpdf(self, x: ArrayLike) -> Floats:
        inner = self.law.logpdf(self._points(x)[..., self.free]) if self.law else 0.0
        height = inner - np.log(self.steps[~self.free]).sum()
        return np.where(np.isfinite(self.squared_radii(x)), height, -np.inf)[()]

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Floats:
        draws = np.tile(self.loc, (*np.broadcast_shapes(() if size is None else size), 1))
        if self.law:
            draws[..., self.free] = self.law.rvs(size, random_state)
        return draws


LAWS: dict[str, type[Elliptical]] = {law.family: law for law in (MGGD, StudentT)}


def law_on_axes(family: str, centre: ArrayLike, semi_axes: Floats, beta: float) -> Elliptical:
    """The law that has half its mass in the ellipsoid whose semi-axes are these columns."""
    median = FAMILIES[family].quantile(0.5, beta, len(semi_axes))
    return LAWS[family](centre, semi_axes @ semi_axes.T / median, beta)
