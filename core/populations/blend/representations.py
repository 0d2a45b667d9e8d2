"""One population seen on several manifolds, each through flat coordinates.

No coordinate depends on the order of a population's rows, or on a channel's unit or origin.

A histogram has 2√n bins at the pooled quantiles, for the median size n. The joint histogram counts
rows in soft cells of all channels together, and the joint shape does so after each population is
standardised. Every spread has a floor, so a constant channel has coordinates too.
"""

from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Floats, Indices, Mask, row_blocks
from raolab.core.geometry.covariances import Covariances, calvo_oller, flattened
from raolab.core.populations.blend.thinning import size_batches, thinned
from raolab.core.populations.samples import PaddedMoments, Samples
from raolab.core.populations.summaries import category_counts
from raolab.core.steps import Steps

Singles: TypeAlias = NDArray[np.float32]
#: For each representation by name, an array with a row a population.
Coordinates: TypeAlias = dict[str, Singles]

_LEVELS = np.array([0, 0.04, 0.12, 0.25, 0.37, 0.5, 0.63, 0.75, 0.88, 0.96, 1])
#: Every spread is at least this share of its channel's typical one, so a constant has a place.
_FLOOR = 0.03
_CELLS = 64
_MAX_JOINT_ROWS = 500
_MAX_CORRELATED = 64
_MAX_CATEGORIES = 200
# The bins, the cells and the base point come from so many populations, and rows of each.
_REFERENCE_POPULATIONS, _REFERENCE_ROWS = 200, 100


@dataclass(frozen=True, eq=False)
class RobustScale:
    """Each channel's robust centre and unit. Values far from the centre count logarithmically."""

    centres: Floats
    units: Floats

    @classmethod
    def fit(cls, channels: list[Floats]) -> Self:
        centres = np.array([_median(values[~np.isnan(values)], 0) for values in channels])
        gaps = (np.abs(values - centre) for values, centre in zip(channels, centres, strict=True))
        return cls(centres[:, None], np.array([[3 * _median(gap[gap > 0], 1)] for gap in gaps]))

    def __call__(self, values: Floats) -> Floats:
        """Scale values of shape (..., channels, rows)."""
        return np.asarray(2 * np.arcsinh((values - self.centres) / self.units))


def _median(values: Floats, otherwise: float) -> float:
    return float(np.median(values)) if len(values) else otherwise


@dataclass(frozen=True, eq=False)
class _Cells:
    """A soft partition of the rows' space, which makes of any population a categorical law."""

    units: Floats
    #: The base-2 logarithm of a row's membership of each cell is linear in the row and a 1.
    slopes: Singles

    @classmethod
    def fit(cls, rows: Floats, generator: np.random.Generator) -> Self:
        """The sites are drawn from the rows (channels, n). A row reaches some four of them."""
        units = rows.std(axis=1, keepdims=True) + 1e-9
        sites, some = (generator.choice((rows / units).T, count) for count in (_CELLS, 500))
        offsets = -np.vecdot(sites, sites)[:, None]
        nearest = np.sort(2 * sites @ some.T + offsets, axis=0)
        width = np.median(nearest[-1] - nearest[-4]) / 2 + 1e-3
        return cls(units, (np.c_[2 * sites, offsets] / width / np.log(2)).astype(np.float32))

    def roots(self, rows: Floats, present: Mask) -> Floats:
        """The square roots of the cells' shares, for rows (populations, channels, n)."""
        extended = np.ones((rows.shape[1] + 1, *present.shape), np.float32)
        extended[:-1], counts = (rows / self.units).swapaxes(0, 1), np.empty((len(rows), _CELLS))
        for some in row_blocks(len(rows), rows.shape[-1] * _CELLS // 8):
            shares = self.slopes @ extended[:, some].reshape(len(extended), -1)
            shares -= shares.max(axis=0)
            # Smaller numbers would count for nothing, and are slow to multiply.
            np.exp2(shares.clip(-43, 0, out=shares), out=shares)
            shares = shares.reshape(_CELLS, -1, rows.shape[-1])
            counts[some] = np.matvec(shares.swapaxes(0, 1), present[some] / shares.sum(axis=0))
        counts += 0.1
        return np.asarray(np.sqrt(counts / counts.sum(axis=1, keepdims=True)))


class NumericRepresentations:
    """The coordinates of channels of numbers, as fitted to some training populations."""

    def __init__(self, samples: Samples, sizes: Indices) -> None:
        generator = np.random.default_rng(0)
        affordable = max(_REFERENCE_POPULATIONS * 1000 // int(samples.lengths.mean()), 16)
        some = generator.permutation(len(samples))[: min(affordable, _REFERENCE_POPULATIONS)]
        reference, kept = samples.take(some), np.minimum(sizes[some], _REFERENCE_ROWS)
        self.scale = RobustScale.fit(list(reference.packed()[0]))
        values = np.full((len(some), len(samples.channels), kept.max()), np.nan)
        for batch in size_batches(reference):
            rows = thinned(self.scale(reference.take(batch).padded()), kept[batch])
            values[batch, :, : rows.shape[-1]] = rows
        found = PaddedMoments(values)
        self.floors = _FLOOR * np.array([_median(sds[sds > 1e-9], 1) for sds in found.sds.T])
        sds = np.hypot(found.sds, self.floors)
        self.origin, self.units = found.means.mean(axis=0), sds.mean(axis=0)
        self.level_units = np.hypot(self.units, found.means.std(axis=0) / 10)
        standard, present = found.deviations / sds[..., None], found.present
        bins = int(np.clip(2 * np.sqrt(np.median(sizes)), 4, 32))
        pooled = np.sort(np.nan_to_num(values).swapaxes(0, 1)[:, present])
        self.edges = pooled[:, np.arange(1, bins) * pooled.shape[1] // bins]
        self.cells = [
            _Cells.fit(rows.swapaxes(0, 1)[:, present], generator)
            for rows in (found.deviations + found.means[..., None], standard)
        ]
        self.base = None
        if len(samples.channels) <= _MAX_CORRELATED:
            matrices = self._calvo_oller(found, sds, _correlations(standard, present))
            self.base = Covariances().first_guess(matrices, np.full(len(some), 1 / len(some)))

    def __call__(self, samples: Samples, sizes: Indices) -> dict[str, Floats]:
        """The coordinates of a batch of populations, each thinned to at most its given size."""
        values = self.scale(samples.padded())
        found = PaddedMoments(thinned(values, sizes) if (sizes < samples.lengths).any() else values)
        sds, quantiles = np.hypot(found.sds, self.floors), np.nan_to_num(found.quantiles(_LEVELS))
        standard, present = found.deviations / sds[..., None], found.present
        # A channel that a population lacks looks typical.
        logs = np.log(np.where(found.counts > 0, sds, self.units))
        coordinates = {
            "normal": np.hstack([found.means, logs]),
            "quantiles": quantiles,
            "standard quantiles": (quantiles - found.means[..., None]) / sds[..., None],
            "spacings": np.log(np.diff(quantiles) + self.floors[:, None]),
            "histogram": self._histograms(found),
        }
        if self.base is not None:
            correlations = _correlations(standard, present)
            matrices = self._calvo_oller(found, sds, correlations)
            coordinates["covariance"] = Covariances().log(self.base, matrices)
            above = correlations[:, *np.triu_indices(sds.shape[1], 1)]
            coordinates["correlation"] = np.arctanh(0.95 * above)
        if standard.shape[-1] > _MAX_JOINT_ROWS:
            counts = np.minimum(sizes, _MAX_JOINT_ROWS)
            standard = thinned(np.where(present[:, None], standard, np.nan), counts)
            standard, present = np.nan_to_num(standard), ~np.isnan(standard[:, 0])
        rows = standard * sds[..., None] + found.means[..., None]
        coordinates["joint histogram"] = self.cells[0].roots(rows, present)
        coordinates["joint shape"] = self.cells[1].roots(standard, present)
        return coordinates

    def _histograms(self, found: PaddedMoments) -> Floats:
        below = [(found.values <= edge[:, None]).sum(axis=-1) for edge in self.edges.T]
        return _roots(np.diff(np.stack([*below, found.counts], axis=-1), prepend=0))

    def _calvo_oller(self, found: PaddedMoments, sds: Floats, correlations: Floats) -> Floats:
        """Each population's Calvo–Oller matrix, with Σ shrunk towards its diagonal."""
        size, counts = sds.shape[1], found.counts.max(axis=1)[:, None, None]
        shrunk = np.where(np.eye(size), 1, correlations * counts / (counts + size))
        # The bounds and the ridge keep a remote population's matrix positive despite rounding.
        means = ((found.means - self.origin) / self.level_units).clip(-100, 100)
        spreads = (sds / self.units).clip(0, 100)
        matrices = calvo_oller(means, shrunk * spreads[:, :, None] * spreads[:, None])
        ridges = 1e-10 * np.linalg.trace(matrices)[:, None, None]
        return flattened(matrices + ridges * np.eye(size + 1))


def _correlations(standard: Floats, present: Mask) -> Floats:
    """The correlation matrices. A missing value counts as the mean, so they stay positive."""
    return np.asarray(standard @ standard.mT / np.maximum(present.sum(axis=1), 1)[:, None, None])


def _roots(counts: Floats | Indices) -> Floats:
    """√p lies on a sphere, where the Fisher–Rao distance is twice the angle."""
    return np.asarray(np.sqrt((counts + 0.25) / (counts + 0.25).sum(axis=-1, keepdims=True)))


class Representations:
    """The coordinates of channels of numbers or categories, as fitted to training populations."""

    def __init__(self, samples: Samples, sizes: Indices) -> None:
        self.numeric = samples.numeric
        self.numbers = None
        if self.numeric:
            self.numbers = NumericRepresentations(samples.only(self.numeric), sizes)
        #: For each channel of categories, the places of the commonest ones by name.
        self.places: dict[int, dict[str, int]] = {}
        for channel, names in samples.categories.items():
            codes = samples.only([channel]).packed()[0]
            counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
            common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            named = sorted(names[code] for code in common[:_MAX_CATEGORIES])
            self.places[channel] = {name: place for place, name in enumerate(named)}

    def __call__(self, samples: Samples, sizes: Indices) -> Steps[Coordinates]:
        """The coordinates of populations that are thinned to at most these sizes."""
        coordinates: Coordinates = {}
        done = 0
        for batch in size_batches(samples):
            some = samples.take(batch)
            parts = self.numbers(some.only(self.numeric), sizes[batch]) if self.numbers else {}
            if self.places:
                parts["shares"] = np.hstack(
                    [self._shares(some, x, sizes[batch]) for x in self.places]
                )
            for name, part in parts.items():
                if name not in coordinates:
                    coordinates[name] = np.empty((len(samples), part[0].size), np.float32)
                coordinates[name][batch] = part.reshape(len(batch), -1)
            done += len(batch)
            yield done / len(samples)
        return coordinates

    def _shares(self, samples: Samples, channel: int, sizes: Indices) -> Floats:
        """The roots of the categories' shares. Those that were rare in training count as one."""
        places = self.places[channel]
        lookup = [places.get(name, len(places)) for name in samples.categories[channel]]
        codes = samples.only([channel]).padded()
        codes = np.array([*lookup, np.nan])[np.nan_to_num(codes, nan=-1).astype(np.intp)]
        codes = thinned(codes, sizes)[:, 0]
        starts = np.arange(len(codes)) * codes.shape[1]
        return _roots(category_counts(codes.ravel(), starts, len(places) + 1))
