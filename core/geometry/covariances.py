"""Covariance matrices of centred normal laws, where d² = ½·Σ ln²λᵢ over the eigenvalues of Σ₁⁻¹Σ₂.

Those of two channels are a line of sizes times a hyperbolic disk of shapes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices, row_blocks
from raolab.core.errors import InputError
from raolab.core.geometry.manifold import Manifold
from raolab.core.geometry.quadrature import gauss
from raolab.core.geometry.radial_laws import HyperbolicLaw, QuadratureLaw, RadialLaw
from raolab.core.geometry.simplex import helmert

_NOT_POSITIVE = "A covariance must be positive definite, and one of these is not."
# A polynomial for the logarithm pays from so many entries and channels on.
_MANY, _WIDE = 5000, 5
# By its stride, which is the root of its number of terms: how far the eigenvalues' logarithms may
# lie from their mean for an error below 1e-14. A longer polynomial would lose digits to rounding.
_REACHES = {3: 0.65, 4: 1.5, 5: 2.3, 6: 3.0}


def as_matrices(points: Floats) -> Floats:
    size = math.isqrt(points.shape[-1])
    return points.reshape(*points.shape[:-1], size, size)


def flattened(matrices: Floats) -> Floats:
    return matrices.reshape(*matrices.shape[:-2], matrices.shape[-1] ** 2)


def calvo_oller(means: Floats, covariances: Floats) -> Floats:
    """Each normal law N(μ, Σ) as the covariance matrix [[Σ + μμᵀ, μ], [μᵀ, 1]]."""
    extended = np.c_[means, np.ones(len(means))]
    matrices: Floats = extended[:, :, None] * extended[:, None]
    matrices[:, :-1, :-1] += covariances
    return matrices


def inverses(points: Floats) -> Floats:
    return flattened(np.asarray(np.linalg.inv(as_matrices(points)), np.float64))


def _composed(values: Floats, axes: Floats) -> Floats:
    return (axes * values[..., None, :]) @ np.ascontiguousarray(axes.mT)


def _positive_eigen(matrices: Floats) -> tuple[Floats, Floats]:
    values, axes = np.linalg.eigh(matrices)
    if not (values > 0).all():
        raise InputError(_NOT_POSITIVE)
    return values, axes


def factors(points: Floats) -> tuple[Floats, Floats]:
    """F with FFᵀ = Σ, and its inverse.

    F is the correlations' symmetric root with each row in its channel's unit, so no digit is lost
    to channels of very different units.
    """
    matrices = as_matrices(points)
    units = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))[..., None]
    values, axes = _positive_eigen(matrices / (units * units.mT))
    factor, inverse = _composed(np.sqrt(values), axes), _composed(values**-0.5, axes)
    return units * factor, inverse / units.mT


def _whitened(inverse: Floats, points: Floats) -> Floats:
    if inverse.shape[-1] ** 2 != points.shape[-1]:
        raise InputError("The covariances have different numbers of channels.")
    return inverse @ as_matrices(points) @ np.ascontiguousarray(inverse.mT)


def relative(p: Floats, q: Floats, change: Callable[[Floats], Floats]) -> Floats:
    """The point whose eigenvalues relative to p are a function of q's."""
    factor, inverse = factors(p)
    values, axes = _positive_eigen(_whitened(inverse, q))
    return _symmetric(_composed(change(values), factor @ axes))


def log_ratios(p: Floats, q: Floats) -> Floats:
    """The logarithms of the eigenvalues of p⁻¹q."""
    values = np.linalg.eigvalsh(_whitened(factors(p)[1], q))
    if not (values > 0).all():
        raise InputError(_NOT_POSITIVE)
    return np.asarray(np.log(values))


def _logarithms(flat: Floats) -> Floats:
    """Of many matrices. Eigenvectors cost fifty products, so a polynomial serves where it can."""
    if flat.size >= _MANY and flat.shape[-1] >= _WIDE:
        some = np.log(np.linalg.eigvalsh(flat[:: len(flat) // 8 + 1]).clip(1e-300))
        typical = np.abs(some - some.mean(axis=1, keepdims=True)).max(axis=1).mean()
        for stride, reach in _REACHES.items():
            if 1.2 * typical < reach:
                logs = np.empty(flat.shape)
                for rows in row_blocks(len(flat), 3 * flat[0].size):
                    logs[rows] = _logarithms_by_polynomial(flat[rows], stride)
                return logs
    return _logarithms_by_eigenvectors(flat)


def _logarithms_by_eigenvectors(flat: Floats) -> Floats:
    values, axes = _positive_eigen(flat)
    return _composed(np.log(values), axes)


def _logarithms_by_polynomial(flat: Floats, stride: int) -> Floats:
    """ln(A/c) = 2·artanh Z, where Z = (A − c)/(A + c), by Paterson and Stockmeyer's scheme."""
    one, levels = np.eye(size := flat.shape[-1]), np.linalg.slogdet(flat)[1][:, None, None] / size
    z = one - 2 * np.linalg.inv(flat * np.exp(-levels) + one)
    largest, terms = _artanh_polynomial(stride)
    square, powers = z @ z / largest**2, np.empty((stride + 1, *flat.shape))
    powers[0], powers[1] = one, 2 * square - one
    for k in range(2, stride + 1):
        np.matmul(powers[k - 1], powers[1], out=powers[k])
    parts = (terms @ powers[:-1].reshape(stride, -1)).reshape(stride, *flat.shape)
    logs: Floats = z @ reduce(lambda total, part: total @ powers[-1] + part, parts[::-1])
    logs += levels * one
    # The norm of a high power is a close bound on the largest eigenvalue.
    high = flattened(np.linalg.matrix_power(square, 8))
    if (beyond := ~(np.vecdot(high, high) <= 1)).any():
        logs[beyond] = _logarithms_by_eigenvectors(flat[beyond])
    return logs


@cache
def _artanh_polynomial(stride: int) -> tuple[float, Floats]:
    """The largest z, and Chebyshev's fit to 2·artanh(z)/z in powers of 2(z/largest)² − 1."""
    largest, nodes = math.tanh(_REACHES[stride] / 2), chebyshev.chebpts1(stride**2)
    z = largest * np.sqrt((nodes + 1) / 2)
    terms = chebyshev.cheb2poly(chebyshev.chebfit(nodes, 2 * np.arctanh(z) / z, len(z) - 1))
    return largest, np.asarray(terms, np.float64).reshape(stride, stride)


def _symmetric(matrices: Floats) -> Floats:
    return flattened((matrices + matrices.mT) / 2)


@cache
def _frame(size: int) -> tuple[Floats, Indices, Indices]:
    """The frame of a matrix's diagonal, and the rows and columns of the entries above it."""
    diagonal = np.vstack([-helmert(size), np.full(size, size**-0.5)]) / math.sqrt(2)
    rows, columns = np.triu_indices(size, 1)
    return diagonal, rows, columns


def _vectors(logs: Floats) -> Floats:
    """The frame: contrasts of the diagonal, the entries above it, and last the overall size."""
    frame, rows, columns = _frame(logs.shape[-1])
    diagonal, above = logs.diagonal(0, -2, -1) @ frame.T, logs[..., rows, columns]
    return np.concatenate([diagonal[..., :-1], above, diagonal[..., -1:]], axis=-1)


def _logs(vectors: Floats) -> Floats:
    size = math.isqrt(2 * vectors.shape[-1])
    logs, (frame, rows, columns) = np.empty((*vectors.shape[:-1], size, size)), _frame(size)
    logs[..., rows, columns] = logs[..., columns, rows] = vectors[..., size - 1 : -1]
    diagonal = vectors[..., [*range(size - 1), -1]]
    logs[..., range(size), range(size)] = 2 * diagonal @ frame
    return logs


@dataclass(frozen=True)
class Covariances(Manifold):
    """A point is a matrix's entries, row after row."""

    def check(self, points: ArrayLike) -> Floats:
        array = np.asarray(points, dtype=np.float64)
        if not array.ndim or not 0 < math.isqrt(array.shape[-1]) ** 2 == array.shape[-1]:
            raise InputError("A point is a square matrix.")
        matrices = as_matrices(array)
        if not np.isfinite(array).all():
            raise InputError("A covariance has a NaN or an infinity.")
        try:
            np.linalg.cholesky(matrices)
        except np.linalg.LinAlgError:
            raise InputError(_NOT_POSITIVE) from None
        if (matrices != matrices.mT).any():
            units = np.sqrt(np.diagonal(matrices, axis1=-2, axis2=-1))[..., None]
            if (np.abs(matrices - matrices.mT) > 1e-6 * units * units.mT).any():
                raise InputError("A covariance must be symmetric, and one of these is not.")
        return array

    def dimension(self, points: Floats) -> int:
        return math.comb(math.isqrt(points.shape[-1]) + 1, 2)

    def clip(self, points: Floats) -> Floats:
        """Of two channels, with a correlation that a float can still tell from 1."""
        if points.shape[-1] != 4:
            return points
        most = (1 - 1e-7) * np.sqrt(points[..., :1] * points[..., 3:])
        return np.concatenate(
            [points[..., :1], points[..., 1:3].clip(-most, most), points[..., 3:]], -1
        )

    def distance(self, p: Floats, q: Floats) -> Floats:
        if p.shape[-1] == q.shape[-1] == 4:
            return _distance_of_two(p, q)
        return np.asarray(np.sqrt((log_ratios(p, q) ** 2).sum(axis=-1) / 2))

    def log(self, p: Floats, q: Floats) -> Floats:
        whitened = _whitened(factors(p)[1], q)
        logs = _logarithms(whitened.reshape(-1, *whitened.shape[-2:]))
        return _vectors(logs.reshape(whitened.shape))

    def exp(self, p: Floats, v: Floats) -> Floats:
        values, axes = np.linalg.eigh(_logs(v))
        return _symmetric(_composed(np.exp(values), factors(p)[0] @ axes))

    def geodesic(self, p: Floats, q: Floats, t: ArrayLike) -> Floats:
        return relative(p, q, lambda values: values ** np.asarray(t, dtype=np.float64)[..., None])

    def transport(self, p: Floats, q: Floats, v: Floats) -> Floats:
        factor, inverse = factors(p)
        values, axes = _positive_eigen(_whitened(inverse, q))
        turn = factors(q)[1] @ factor @ _composed(np.sqrt(values), axes)
        return _vectors(turn @ _logs(v) @ turn.mT)

    def curvature(self, points: Floats) -> Floats:
        return np.full(points.shape[:-1], -1.0 * (points.shape[-1] > 1))

    def first_guess(self, points: Floats, shares: Floats) -> Floats:
        """Half way between the arithmetic and the harmonic mean, which lie on either side."""
        return relative(shares @ points, inverses(shares @ inverses(points)), np.sqrt)

    def newton_step(self, centre: Floats, points: Floats, shares: Floats) -> tuple[float, Floats]:
        """With the true Hessian, by conjugate gradients, each far cheaper than the log maps."""
        values, axes = _positive_eigen(_whitened(factors(centre)[1], points))
        logs, turned = np.log(values), np.ascontiguousarray(axes.mT)
        rows = turned.reshape(-1, len(turned[0]))
        rest = (rows.T * (shares[:, None] * logs).ravel()) @ rows
        step, direction, size = np.zeros_like(rest), rest, np.vdot(rest, rest)
        cost, goal = float(shares @ (logs**2).sum(axis=-1) / 2), size * min(size / 1e4, 1e-6)
        if size < 1e-20:
            return cost, _vectors(rest)
        half = np.abs(logs[:, :, None] - logs[:, None, :]) / 2 + 1e-100
        bends = shares[:, None, None] * half / np.tanh(half)
        for _ in range(20):
            inner = (rows @ direction).reshape(axes.shape) @ axes * bends
            curved = rows.T @ (inner @ turned).reshape(rows.shape)
            length = size / np.vdot(direction, curved)
            step, rest, before = step + length * direction, rest - length * curved, size
            if (size := np.vdot(rest, rest)) < max(goal, 1e-26):
                break
            direction = rest + size / before * direction
        return cost, _vectors(step)

    def has_gaussian(self, points: Floats) -> bool:
        return bool(points.shape[-1] == 4)

    def radial_law(self, centres: Floats) -> RadialLaw:
        if not self.has_gaussian(centres):
            raise InputError("G is offered only for covariances of two channels.")
        return QuadratureLaw(_sphere_area, np.full((*centres.shape[:-1], 1), 600.0), 3)

    def contour_law(self, centres: Floats) -> RadialLaw:
        """Under G the shape is independent of the size, and follows the disk's own G."""
        return HyperbolicLaw(1.0)

    def draw(
        self, centre: Floats, gamma: float, shape: tuple[int, ...], generator: np.random.Generator
    ) -> Floats:
        self.radial_law(centre)
        radii = self.contour_law(centre).radius_holding(generator.random(shape), gamma)
        shapes = self.along_angle(centre, radii, generator.uniform(0, 2 * np.pi, shape))
        return np.asarray(shapes * np.exp(gamma * generator.standard_normal(shape))[..., None])


def _sphere_area(radii: Floats) -> Floats:
    """In a line times a disk, it is made of the disk's circles."""
    shares, weights = gauss(24)
    circles = np.sinh(radii[..., None] * np.sin(shares * np.pi / 2))
    return np.asarray(2 * np.pi**2 * radii * (circles @ weights))


def _distance_of_two(p: Floats, q: Floats) -> Floats:
    """A matrix is its size, and the point (Σ₁₂ + i·√det Σ)/Σ₁₁ of a half-plane."""
    first, second = size_of(p), size_of(q)
    across = p[..., 1] / p[..., 0] - q[..., 1] / q[..., 0]
    y, other_y = first / p[..., 0], second / q[..., 0]
    chord = np.sqrt((across**2 + (y - other_y) ** 2) / (y * other_y))
    return np.asarray(np.sqrt(np.log(first / second) ** 2 + 4 * np.arcsinh(chord / 2) ** 2))


def size_of(points: Floats) -> Floats:
    """√det Σ, for two channels."""
    return np.asarray(np.sqrt(points[..., 0] * points[..., 3] - points[..., 1] ** 2))
