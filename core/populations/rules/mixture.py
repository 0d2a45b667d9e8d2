"""A prior for classes of several lumps: a mixture of G for each, its size chosen by BIC."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry import radial
from raolab.core.geometry.anisotropic import LONGEST_REACH
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import SQRT2, circle, exp_map, fast_log_map, pair
from raolab.core.geometry.regions import ContourGrid
from raolab.core.populations.mixture import SAMPLE, RiemannianMixture, select_mixture
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage, shrink

_MAX_COMPONENTS = 5
_POPULATIONS_A_COMPONENT = 6
_STARTS = 2
# A sunflower's seeds cover a disc evenly, so they make a quadrature rule for any region of it.
_SEEDS = np.arange(2000) + 0.5
_SEED_ANGLES = _SEEDS * np.pi * (3 - np.sqrt(5))
_GRID_LINES = np.linspace(-1, 1, 49)


@dataclass(frozen=True, eq=False)
class MixtureRule(Rule):
    """`centres` are the centres of mass of whole classes. The other fields go by component."""

    #: The class of each component.
    owners: Indices
    #: Each component's share of its class.
    weights: Floats
    #: Of shape (components, bands, 2).
    component_centres: Floats
    #: Of shape (components, bands).
    gammas: Floats

    @classmethod
    def fit(cls, points: Floats, labels: Indices, shrinkage: Shrinkage) -> Self:
        grouped = FrechetMean(points, groups=labels)
        centres, mean_squares = grouped.centre_of_mass()
        mixtures = [
            _fit_mixture(own)
            if len(own) >= 2 * _POPULATIONS_A_COMPONENT
            else RiemannianMixture(centres[[label]], mean_squares[[label]], np.ones(1))
            for label, own in enumerate(np.split(grouped.points, grouped.starts[1:]))
        ]
        owners = np.repeat(np.arange(len(mixtures)), [len(mixture) for mixture in mixtures])
        weights = np.concatenate([mixture.weights for mixture in mixtures])
        counts = np.maximum(np.rint(weights * grouped.counts[owners]), 1).astype(np.intp)
        spreads, _ = shrink(np.concatenate([m.mean_squares for m in mixtures]), counts, shrinkage)
        borrowed = np.array([(m.mean_squares < NO_SPREAD).any(axis=0) for m in mixtures])
        places = np.concatenate([mixture.centres for mixture in mixtures])
        gammas = radial.gamma_from_mean_square(spreads)
        return cls(centres, borrowed, owners, weights, places, gammas)

    @cached_property
    def _peaks(self) -> Floats:
        return np.asarray(np.log(self.weights) - radial.log_normaliser(self.gammas).sum(axis=1))

    def class_score(self, label: int, points: Floats) -> Floats:
        scores = np.stack([self._component_score(k, points) for k in self._components(label)])
        if len(scores) == 1:
            return np.asarray(scores[0])
        top = scores.max(axis=0)
        # The floor avoids slow subnormal numbers.
        return np.asarray(top + np.log(np.exp(np.maximum(scores - top, -100)).sum(axis=0)))

    def band(self, band: int) -> Self:
        fields = ("centres", "borrowed", "component_centres", "gammas")
        return replace(self, **{name: getattr(self, name)[:, [band]] for name in fields})

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        own = self._components(label)
        centres, gammas = self.component_centres[own, band], self.gammas[own, band]
        if len(own) == 1:
            return [[ring] for ring in circle(centres[0], radial.radius_holding(masses, gammas[0]))]
        alone = self.band(band)
        levels = alone._levels_holding(label, masses)
        # Where every component is under a Kth of a level, so is their sum under that level.
        headroom = np.maximum(alone._peaks[own] - levels.min() + np.log(len(own)), 0.5)
        offsets = np.minimum(gammas * np.sqrt(2 * headroom), LONGEST_REACH)[:, None] * _GRID_LINES
        mu, sigma = centres[:, :1], centres[:, 1:]
        grid = ContourGrid(
            np.unique(mu + SQRT2 * sigma * np.sinh(offsets)), np.unique(np.log(sigma) + offsets)
        )
        field = alone.class_score(label, pair(grid.x, np.exp(grid.y)[:, None])[..., None, :])
        return [
            [pair(ring[:, 0], np.exp(ring[:, 1])) for ring in grid.rings_above(field, level)]
            for level in levels
        ]

    def parameters(self, label: int, band: int) -> dict[str, float]:
        own = self._components(label)
        named = super().parameters(label, band) | {"components": float(len(own))}
        for number, k in enumerate(own, start=1):
            values = self.weights[k], *self.component_centres[k, band], self.gammas[k, band]
            for name, value in zip(("weight", "mean", "sd", "gamma"), values, strict=True):
                named[f"component_{number}_{name}"] = float(value)
        return named

    def _components(self, label: int) -> Indices:
        return np.flatnonzero(self.owners == label)

    def _component_score(self, k: int, points: Floats) -> Floats:
        squares = fast_log_map(self.component_centres[k], points).length ** 2
        return np.asarray(self._peaks[k] - (squares * (0.5 / self.gammas[k] ** 2)).sum(axis=-1))

    def _levels_holding(self, label: int, masses: Floats) -> Floats:
        """In a rule of one band, the log densities above which a class has each mass."""
        own = self._components(label)
        gammas = self.gammas[own]
        radii = np.minimum(gammas * (gammas + 5), LONGEST_REACH) * _SEEDS / len(_SEEDS)
        shares = radial.radius_density(radii, gammas)
        shares *= (self.weights[own] / shares.sum(axis=1))[:, None]
        vectors = pair(radii * np.cos(_SEED_ANGLES), radii * np.sin(_SEED_ANGLES))
        places = exp_map(self.component_centres[own], vectors)
        heights = self.class_score(label, places[..., None, :])
        order = np.argsort(-heights, axis=None)
        shares = shares.ravel()[order]
        return np.interp(masses, shares.cumsum() - shares / 2, heights.ravel()[order])


def _fit_mixture(points: Floats) -> RiemannianMixture:
    # A large class would fill the cache with its bytes.
    search = _search if len(points) <= SAMPLE else _search.__wrapped__
    return search(points.tobytes(), points.shape[1])


@lru_cache(maxsize=32)
def _search(content: bytes, bands: int) -> RiemannianMixture:
    """Cached by the bytes of its points, since a drag changes only one class at a time."""
    points = np.frombuffer(content).reshape(-1, bands, 2)
    most = min(len(points) // _POPULATIONS_A_COMPONENT, _MAX_COMPONENTS)
    return select_mixture(points, range(1, most + 1), _STARTS, np.random.default_rng(0))[0]
