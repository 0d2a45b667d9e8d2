"""The rule for bands that depend on each other: one Student-t over all their log maps.

The density of the joined log maps is multiplied by r/sinh r for each band's distance r. That makes
it a density with respect to hyperbolic area, as the other rules' are.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from scipy.special import gammaln

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.geometry.anisotropic import ring, squared_cosines
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import fast_log_map, pair
from raolab.core.populations.rules.base import Rule, named_entries
from raolab.core.populations.rules.shrinkage import Shrinkage, shrink

_FREEDOM = 4
_OWN_SHARE = 0.25
_FALLS = np.geomspace(1e-4, 3e3, 120)


@dataclass(frozen=True, eq=False)
class JointRule(Rule):
    #: Each class's Σ, of shape (classes, 2·bands, 2·bands): the rows go μ, σ, band by band.
    scatters: Floats
    #: The bands that count. One where all populations agree would only sharpen the tails.
    used: Mask

    @classmethod
    def fit(cls, points: Floats, labels: Indices, shrinkage: Shrinkage) -> Self:
        grouped = FrechetMean(points, groups=labels)
        centres, mean_squares = grouped.centre_of_mass()
        borrowed = mean_squares < NO_SPREAD
        x, y, _, _ = fast_log_map(grouped.per_point(centres), grouped.points)
        vectors = np.where(borrowed.repeat(grouped.counts, axis=0)[..., None], 0, pair(x, y))
        scatters = class_scatters(vectors.reshape(len(points), -1), grouped.counts, shrinkage)
        differs = (fast_log_map(centres[0], centres).length ** 2 >= NO_SPREAD) | ~borrowed
        used = np.asarray(differs.any(axis=0) | ~differs.any())
        return cls(centres, borrowed, scatters, used)

    @cached_property
    def _whiteners(self) -> list[Floats]:
        rows = np.flatnonzero(self.used.repeat(2))
        scatters = self.scatters if self.used.all() else self.scatters[:, rows[:, None], rows]
        return list(map(whitener, scatters))

    def class_score(self, label: int, points: Floats) -> Floats:
        used = slice(None) if self.used.all() else self.used
        x, y, _, jacobian = fast_log_map(self.centres[label, used], points[..., used, :])
        vectors = pair(x, y).reshape(-1, 2 * x.shape[-1])
        density = student_log_density(self._whiteners[label], vectors).reshape(x.shape[:-1])
        return np.asarray(density + np.log(jacobian).sum(axis=-1))

    def score_by_band(self, label: int, point: Floats) -> Floats:
        """One population's `class_score` in parts, one a band, that no order of bands changes.

        A band has its terms of vᵀΣ⁻¹v, in proportion, and its part of the diagonal of ln Σ, whose
        trace is ln det Σ. The constant is shared equally.
        """
        rows = np.flatnonzero(self.used.repeat(2))
        variances, axes = np.linalg.eigh(self.scatters[label][np.ix_(rows, rows)])
        x, y, _, jacobian = fast_log_map(self.centres[label, self.used], point[self.used])
        vector = pair(x, y).ravel()
        terms = vector * (axes @ (vector @ axes / variances))
        squares = max(terms.sum(), 1e-300)
        fall = (_FREEDOM + len(rows)) / 2 * np.log1p(squares / _FREEDOM)
        by_row = -fall * (terms / squares) - axes**2 @ np.log(variances) / 2
        own = by_row.reshape(-1, 2).sum(axis=1) + np.log(jacobian)
        parts = np.zeros(len(self.used))
        parts[self.used] = own + (self.class_score(label, point) - own.sum()) / len(own)
        return parts

    def band(self, band: int) -> Self:
        alone = self.centres[:, [band]], self.borrowed[:, [band]], self._marginals(band).copy()
        return type(self)(*alone, np.ones(1, bool))

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        scatter = self._marginals(band)[label]
        minor, major = np.linalg.eigvalsh(scatter)
        spreads = np.sqrt(minor + (major - minor) * squared_cosines(16))
        # The mass beyond a level is the Student-t's tail, averaged over whitened directions.
        squares = (_reach(_FALLS[:, None], spreads) / spreads) ** 2
        depth = -np.log(((1 + squares / _FREEDOM) ** (-_FREEDOM / 2)).mean(axis=1))
        falls = np.exp(np.interp(np.log(-np.log1p(-masses)), np.log(depth), np.log(_FALLS)))
        return [[ring(self.centres[label, band], scatter, partial(_reach, f))] for f in falls]

    def parameters(self, label: int, band: int) -> dict[str, float]:
        scatter = self._marginals(band)[label]
        return super().parameters(label, band) | named_entries("scatter", scatter)

    def _marginals(self, band: int) -> Floats:
        return self.scatters[:, 2 * band : 2 * band + 2, 2 * band : 2 * band + 2]


def whitener(scatter: Floats) -> Floats:
    """The inverse Cholesky factor of a Σ."""
    from scipy.linalg import cholesky  # slow to import, and no other rule needs it
    from scipy.linalg.lapack import dtrtri

    # Both from SciPy: calls that alternate between its BLAS threads and NumPy's are very slow.
    return np.asarray(dtrtri(cholesky(scatter, lower=True), lower=1)[0])


def student_log_density(whitener: Floats, vectors: Floats) -> Floats:
    """Of the Student-t about 0, at vectors (n, p), which it overwrites."""
    from scipy.linalg.blas import dtrmm

    size, white = len(whitener), dtrmm(1.0, whitener, vectors.T, lower=1, overwrite_b=1)
    power = (_FREEDOM + size) / 2
    peak = gammaln(power) - gammaln(_FREEDOM / 2) - size / 2 * np.log(_FREEDOM * np.pi)
    peak += np.log(whitener.diagonal()).sum()
    return np.asarray(peak - power * np.log1p(np.einsum("ij,ij->j", white, white) / _FREEDOM))


def class_scatters(vectors: Floats, counts: Indices, shrinkage: Shrinkage) -> Floats:
    """Each class's Σ, from vectors sorted by class.

    A class's scale is its mean square of v, whitened by the pool of vvᵀ over all classes. The
    vectors are divided by the roots of their scales and pooled again, so that a wide class does not
    decide the common shape. Σ is a quarter of the class's own mean vvᵀ, plus three quarters of its
    scale times that second pool. `shrinkage` acts on the scales.
    """
    # Where no class has a spread, any common value gives the same decisions.
    varies = (vectors**2).max(axis=0) >= NO_SPREAD
    scatters = np.tile(np.diag(1.0 - varies), (len(counts), 1, 1))
    if not varies.any():
        return scatters
    vectors, starts = vectors * varies, np.cumsum(counts) - counts
    lenders = np.logical_or.reduceat(vectors.any(axis=1), starts).repeat(counts)
    kept = vectors[np.ix_(lenders, varies)]

    squares = np.zeros(len(vectors))
    squares[lenders] = (kept @ np.linalg.inv(_ledoit_wolf(kept)) * kept).mean(axis=1)
    scales = np.add.reduceat(squares, starts) / counts
    pooled = np.zeros(scatters.shape[1:])
    pooled[np.ix_(varies, varies)] = _ledoit_wolf(
        kept / np.sqrt(scales.repeat(counts)[lenders, None])
    )
    scales = shrink(scales[:, None], counts, shrinkage)[0][:, 0]
    for scatter, own, scale in zip(scatters, np.split(vectors, starts[1:]), scales, strict=True):
        share = _OWN_SHARE if own.any() else 0.0
        scatter += (share / len(own) * own.T) @ own + (1 - share) * scale * pooled
    return scatters


def _ledoit_wolf(vectors: Floats) -> Floats:
    """Mean vvᵀ, shrunk towards its diagonal by as much as its correlations are noise."""
    count, size = vectors.shape
    sds = np.sqrt((vectors**2).mean(axis=0))
    standard = vectors / sds
    correlation = standard.T @ standard / count
    total = (correlation**2).sum()
    noise = (((standard**2).sum(axis=1) ** 2).mean() - total) / count
    # Vectors that are all ±v show no noise, and would leave the result singular.
    share = max(noise / (total - size), 1 / count) if noise < total - size - 1e-12 else 1.0
    return np.asarray(((1 - share) * correlation + share * np.eye(size)) * np.outer(sds, sds))


def _reach(fall: Floats, spread: Floats) -> Floats:
    """How far along a ray of this spread one band's log density has fallen by `fall`."""
    power, width = _FREEDOM / 2 + 1, _FREEDOM * spread**2
    # Either term alone gives a start beyond the answer, and the fall is convex in ln r.
    by_tail = np.sqrt(width * np.expm1(np.minimum(fall / power, 100)))
    r = np.minimum(by_tail, np.sqrt(6 * fall) + fall)
    for _ in range(5):
        shortfall = -np.expm1(-2 * r)
        fallen = power * np.log1p(r * r / width) + r + np.log(shortfall / (2 * r))
        slope = 2 * power * r * r / (width + r * r) + r * (2 / shortfall - 1) - 1
        r = r * np.exp((fall - fallen) / slope)
    return np.asarray(r)
