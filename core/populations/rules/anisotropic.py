"""A prior that may be stretched: one 2×2 dispersion Γ for each class and band."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.geometry import anisotropic
from raolab.core.geometry.anisotropic import ring
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import fast_log_map, pair
from raolab.core.populations.rules.base import Rule, named_entries
from raolab.core.populations.rules.shrinkage import Shrinkage

# Three numbers are noisier than one γ. This makes a class of 8 a quarter pooled.
_AUTO_POPULATIONS = 3.6
_AUTO_ENDS_AT = 30
# Points whose variances differ by more than this lie on a line.
_THINNEST = 1e-8


@dataclass(frozen=True, eq=False)
class AnisotropicRule(Rule):
    #: Γ's eigenvalues, of shape (classes, bands, 2).
    variances: Floats
    #: Its eigenvectors, as the columns of (classes, bands, 2, 2).
    axes: Floats

    @property
    def dispersions(self) -> Floats:
        """Γ, of shape (classes, bands, 2, 2)."""
        return _matrices(self.variances, self.axes)

    @classmethod
    def fit(cls, points: Floats, labels: Indices, shrinkage: Shrinkage) -> Self:
        grouped = FrechetMean(points, groups=labels)
        centres, mean_squares = grouped.centre_of_mass()
        x, y, _, _ = fast_log_map(grouped.per_point(centres), grouped.points)
        xx, xy, yy = grouped.mean(x * x), grouped.mean(x * y), grouped.mean(y * y)
        own = np.stack([pair(xx, xy), pair(xy, yy)], axis=-2)
        shrunk, borrowed = _shrink(own, mean_squares >= NO_SPREAD, grouped.counts, shrinkage)
        along_axes, axes = np.linalg.eigh(shrunk)
        return cls(centres, borrowed, anisotropic.variances_from_mean_squares(along_axes), axes)

    @cached_property
    def _log_normalisers(self) -> Floats:
        return np.asarray(anisotropic.log_normaliser(self.variances).sum(axis=-1))

    def class_score(self, label: int, points: Floats) -> Floats:
        x, y, _, _ = fast_log_map(self.centres[label], points)
        (a, b), (c, d) = np.moveaxis(
            self.axes[label] / np.sqrt(self.variances[label, :, None]), 0, -1
        )
        squares = (a * x + c * y) ** 2 + (b * x + d * y) ** 2
        return np.asarray(-0.5 * squares.sum(axis=-1) - self._log_normalisers[label])

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        centre, dispersion = self.centres[label, band], self.dispersions[label, band]
        levels = anisotropic.level_holding(masses, self.variances[label, band])
        return [[ring(centre, dispersion, partial(np.multiply, level))] for level in levels]

    def parameters(self, label: int, band: int) -> dict[str, float]:
        dispersion = _matrices(self.variances[label, band], self.axes[label, band])
        return super().parameters(label, band) | named_entries("dispersion", dispersion)


def _matrices(values: Floats, axes: Floats) -> Floats:
    return (axes * values[..., None, :]) @ axes.swapaxes(-1, -2)


def _is_flat(values: Floats) -> Mask:
    return np.asarray(values[..., 0] < _THINNEST * values[..., 1] + NO_SPREAD)


def _shrink(
    own: Floats, varies: Mask, counts: Indices, shrinkage: Shrinkage
) -> tuple[Floats, Mask]:
    """Pull each mean vvᵀ towards the pooled one, and say which had to borrow a width."""
    weights = counts[:, None] * varies
    weights = weights / np.maximum(weights.sum(axis=0), 1)
    values, axes = np.linalg.eigh(np.einsum("cb,cbij->bij", weights, own))
    # Where no class has a spread, any common value gives the same decisions.
    all_flat = _is_flat(values)
    values[~varies.any(axis=0)] = 1
    values[all_flat, 0] = values[all_flat, 1]
    pooled = _matrices(values, axes)

    values, axes = np.linalg.eigh(own)
    flat = _is_flat(values)
    width = np.einsum("cbi,bij,cbj->cb", axes[..., 0], pooled, axes[..., 0])
    width = np.where(all_flat, width, np.minimum(width, values[..., 1]))
    values[flat, 0] = width[flat]
    filled = np.where(varies[..., None, None], _matrices(values, axes), pooled)

    if shrinkage == "auto":
        extra = _AUTO_POPULATIONS * np.maximum(0, 1 - counts / _AUTO_ENDS_AT)
    else:
        extra = np.array(shrinkage or 0.0)
    share = (extra / (counts + extra))[:, None, None, None]
    return filled + share * (pooled - filled), flat | ~varies
