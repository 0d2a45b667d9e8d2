"""Populations that fit no class, at a false-alarm rate that holds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from raolab.core.arrays import Floats, Indices, Mask, Seed
from raolab.core.errors import InputError
from raolab.core.halfplane.diagnostics.predictive import Sample, without_outliers
from raolab.core.halfplane.diagnostics.tails import Tail, has_heavy_tail
from raolab.core.halfplane.gaussian import NO_SPREAD
from raolab.core.halfplane.geometry import as_points, log_map, pair
from raolab.core.halfplane.marginal import posterior_mode
from raolab.core.halfplane.marginal_fit import fit_marginal
from raolab.core.halfplane.optional import take
from raolab.core.halfplane.population_set import UNLABELLED
from raolab.core.halfplane.sampling_noise import as_sizes

# From this n on, a point's sampling noise is close enough to normal as it stands.
_LARGE = 50
# The frame only has to make residuals about normal, so a sample of a class can set it.
_MOST_FOR_A_FRAME = 300
# A heavy tail excuses a residual no more than shortening it would: by a factor that grows by 1 for
# each so many populations of the class, since the predictive law of a few has long tails already.
_POPULATIONS_A_STRETCH = 18
_MAX_STRETCH = 4.0
# A residual below this p-value even when shortened is a gross outlier, and no part of a tail.
_GROSS = 1e-3
# Rows are not heavy-tailed if ln sd scatters less than this many times as much as for normal rows.
_STEADY = 1.2


@dataclass(frozen=True)
class _Frame:
    """One class's map from populations to residuals that are about normal, whatever their n."""

    centres: Floats
    #: For each band, γ and the class's usual n, if sizes are known.
    gammas: Floats | None = None
    usual_sizes: Floats | None = None

    @classmethod
    def fit(cls, points: Floats, sizes: Floats | None) -> Self:
        median = np.median(points, axis=0)
        if sizes is None:
            return cls(median)
        weights = without_outliers(log_map(median, points)).astype(np.float64)
        fit = fit_marginal(points, np.zeros(len(points), np.intp), sizes, weights=weights)
        return cls(fit.centres[0], fit.gammas[0], 1 / (1 / sizes).mean(axis=0))

    def residuals(self, points: Floats, sizes: Floats | None) -> Floats:
        vectors = log_map(self.centres, points)
        if self.gammas is None or self.usual_sizes is None:
            return vectors
        n = np.broadcast_to(self.usual_sizes if sizes is None else sizes, points.shape[:-1])
        vectors /= np.sqrt(self.gammas**2 + 0.5 / n)[..., None]
        small = n < _LARGE
        bands = np.nonzero(small)[-1]
        vectors[small] = _standardise(
            points[small], n[small], self.centres[bands], self.gammas[bands]
        )
        # Back in units of d, a class without spread can borrow another's.
        return np.asarray(vectors * np.sqrt(self.gammas**2 + 0.5 / self.usual_sizes)[:, None])


def _standardise(points: Floats, n: Floats, centres: Floats, gammas: Floats) -> Floats:
    """Join the step to the likeliest true point and the noise about it, each in normal scores."""
    mode = posterior_mode(points, n, centres, gammas)
    step = log_map(centres, mode)
    log_ratio = 2 * np.log(points[:, 1] / mode[:, 1]) + np.log(n / (n - 1))
    noise = pair(
        np.sqrt(n) * (points[:, 0] - mode[:, 0]) / mode[:, 1],
        np.sign(log_ratio) * np.sqrt((n - 1) * np.maximum(np.expm1(log_ratio) - log_ratio, 0)),
    )
    length = np.sqrt((step**2).sum(axis=-1) / gammas**2 + (noise**2).sum(axis=-1))
    direction = step + noise / np.sqrt(2 * n)[:, None]
    scale = length / np.maximum(np.linalg.norm(direction, axis=-1), 1e-100)
    return np.asarray(direction * scale[:, None])


@dataclass(frozen=True, eq=False)
class Misfits:
    """p-values for "this population belongs to one of the classes".

    A member of any class falls below α with probability at most about α.
    """

    #: For the populations fitted to. Each is judged without itself, and without gross outliers.
    training_p_values: Floats
    #: The same, for "this population belongs to the class that it is labelled with".
    own_p_values: Floats
    _frames: list[_Frame]
    _samples: list[Sample]
    #: For each band, what a class without spread borrows.
    _variances: Floats
    _tail: Tail
    #: The bands that the tail corrects.
    _heavy: Mask

    @classmethod
    def fit(
        cls,
        points: Floats,
        labels: Indices,
        sizes: Floats | None = None,
        random_state: Seed = 0,
        *,
        heavy: Mask | None = None,
    ) -> Self:
        """Points are (populations, bands, 2). Unlabelled ones are judged, but shape no class.

        `heavy` says which bands have skewed or heavy-tailed rows. Without it the points decide.
        """
        points, generator = as_points(points), np.random.default_rng(random_state)
        n = None if sizes is None else as_sizes(sizes, points.shape[:-1])
        members = [np.flatnonzero(labels == k) for k in np.unique(labels[labels != UNLABELLED])]
        if not members:
            raise InputError("Finding misfits needs at least one labelled population.")
        frames, samples = [], []
        own: list[tuple[Floats, Mask]] = []
        for rows in members:
            some = generator.permutation(rows)[:_MOST_FOR_A_FRAME]
            frames.append(_Frame.fit(points[some], take(n, some)))
            vectors = frames[-1].residuals(points[rows], take(n, rows))
            own.append((vectors, without_outliers(vectors)))
            samples.append(Sample.of(*own[-1]))
        variances = _pooled_variances(samples)
        left_out = [
            _by_band(sample.without(vectors, kept), vectors, variances)
            for sample, (vectors, kept) in zip(samples, own, strict=True)
        ]
        by_band, shortened = np.concatenate(left_out, axis=1)
        # A band that never changes has no tail to learn from.
        telling = (shortened > _GROSS) & np.isfinite(variances)
        if heavy is None:
            # Heavy rows show in sds that jump. A mean that strays is no sign of them, and neither
            # is the one oddest population, which would otherwise excuse itself.
            jumps = np.concatenate(list(map(_sd_jumps, samples, (vectors for vectors, _ in own))))
            jumps[by_band.min(axis=1).argmin()] = False
            steady = n is not None and _sds_are_steady(points, n, members)
            heavy = np.tile(not steady and has_heavy_tail(by_band[telling & jumps]), len(variances))
        best, tail = np.zeros(len(points)), Tail.fit(by_band[telling & heavy])
        misfits = cls(best, best, frames, samples, variances, tail, heavy)
        best[np.concatenate(members)] = misfits._joined(by_band, shortened)
        in_own = np.where(labels == UNLABELLED, 1.0, best)
        for rows, frame, sample in zip(members, frames, samples, strict=True):
            others = np.delete(np.arange(len(points)), rows)
            found = misfits._in_class(frame, sample, points[others], take(n, others))
            best[others] = np.maximum(best[others], found)
        return replace(misfits, training_p_values=best, own_p_values=in_own)

    def p_values(self, points: Floats, sizes: Floats | None = None) -> Floats:
        """For new populations, of shape (populations, bands, 2)."""
        points = as_points(points)
        if points.shape[1:-1] != self._variances.shape:
            raise InputError(
                f"Each population needs {len(self._variances)} band(s), as in the fit."
            )
        n = None if sizes is None else as_sizes(sizes, points.shape[:-1])
        classes = zip(self._frames, self._samples, strict=True)
        return np.asarray(np.max([self._in_class(*each, points, n) for each in classes], axis=0))

    def _in_class(self, frame: _Frame, sample: Sample, points: Floats, n: Floats | None) -> Floats:
        vectors = frame.residuals(points, n)
        if not self._heavy.any():
            return _simes(sample.p_values(vectors, self._variances))
        return self._joined(*_by_band(sample, vectors, self._variances))

    def _joined(self, by_band: Floats, shortened: Floats) -> Floats:
        corrected = np.minimum(self._tail.corrected(by_band), shortened)
        return _simes(np.where(self._heavy, corrected, by_band))


def _by_band(sample: Sample, vectors: Floats, variances: Floats) -> Floats:
    """Normal theory's p-values of the residuals, and of the same residuals shortened."""
    stretch = np.minimum(1 + sample.count / _POPULATIONS_A_STRETCH, _MAX_STRETCH)
    shortened = sample.mean + (vectors - sample.mean) / stretch[..., None]
    return sample.p_values(np.stack([vectors, shortened]), variances)


def _sd_jumps(sample: Sample, vectors: Floats) -> Mask:
    """Whether each residual points up more than sideways, in units of the class's own spread."""
    across, up = np.moveaxis(vectors - sample.mean, -1, 0)
    spreads = np.sqrt(sample.scatter[:, [0, 2]])
    return np.asarray(up * spreads[:, 0] > np.abs(across) * spreads[:, 1])


def _sds_are_steady(points: Floats, sizes: Floats, members: list[Indices]) -> bool:
    """Whether most sds agree within each class as closely as those of normal rows can."""
    logs = np.log(points[..., 1])
    scores = [
        (logs[rows] - np.median(logs[rows], axis=0)) * np.sqrt(2 * (sizes[rows] - 1))
        for rows in members
    ]
    return bool(np.quantile(np.abs(np.concatenate(scores)), 0.75) < _STEADY * ndtri(0.875))


def _pooled_variances(samples: list[Sample]) -> Floats:
    """An axis's variance in each band; infinite, so that nothing is odd, if no class has one."""
    traces = np.array([sample.scatter[:, 0] + sample.scatter[:, 2] for sample in samples])
    counts = np.array([sample.count for sample in samples])
    freedom = (2 * (counts - 1) * (traces > NO_SPREAD * counts)).sum(axis=0)
    return np.where(freedom > 0, traces.sum(axis=0) / np.maximum(freedom, 1), np.inf)


def _simes(by_band: Floats) -> Floats:
    """One p-value from the bands', by a rule that holds when they are positively correlated."""
    bands = by_band.shape[-1]
    return np.asarray((np.sort(by_band, axis=-1) * bands / np.arange(1, bands + 1)).min(axis=-1))
