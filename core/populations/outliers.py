"""A test for populations that fit no class, at a false-alarm rate that holds.

Each class maps its populations to residuals of shape (populations, bands, 2) that are about
normal. Hotelling's predictive law gives a p-value in each band, and Simes's rule joins the bands.
Bands whose rows are skewed or heavy-tailed get a longer tail, which is learnt from the table.

A table of summaries has no rows to show a heavy tail, so its sds must. Several populations whose sd
truly jumps can then pass for such a tail, and so can a class whose σ varies while its mean does
not. Only the grossest outliers are then found.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, logsumexp, ndtri, polygamma, softmax

from raolab.core.arrays import Floats, Indices, Mask, row_blocks, take
from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import SQRT2, as_points, fast_log_map, log_map, pair
from raolab.core.populations.marginal import marginal_fit_steps, posterior_mode
from raolab.core.populations.population_set import UNLABELLED
from raolab.core.populations.sampling import as_sizes
from raolab.core.steps import Steps, finish

# Fewer vectors than this say too little of a shape, and are taken to scatter in a circle.
_FEWEST_FOR_A_SHAPE = 6
# Keeps a sample that lies on a line from ruling out everything beside it.
_ROUNDNESS = 1e-3
# A borrowed variance is trusted as if it came from this many vectors.
_BORROWED_COUNT = 3
_CORE_SHARE = 0.75
# The chance that a sample without outliers loses a vector, if its core were a fair sample.
_FALSE_TRIM = 0.002
_MAX_ROUNDS = 10

# The threshold is this surprise, or higher if that leaves more than so many peaks.
_LEAST_THRESHOLD = 1.0
_MAX_PEAKS = 120
# Fewer peaks than this cannot tell one law from another.
_FEWEST_PEAKS = 10
# The Pareto laws that are weighed. The prior is flat in the shape, and log-normal in the scale.
_SHAPES, _SCALES = (
    each.reshape(-1, 1) for each in np.meshgrid(np.linspace(0.2, 1, 9), np.geomspace(0.4, 10, 20))
)
_PRIOR = softmax(-0.5 * (np.log(_SCALES[:, 0]) / 0.7) ** 2)
# Where normal theory holds, outliers are one of these shares of the peaks, with these prior
# probabilities, and their surprise is log-uniform between these bounds.
_OUTLIER_SHARES = np.array([0.001, 0.03, 0.1, 0.3])
_OUTLIER_PRIOR = np.array([0.7, 0.1, 0.1, 0.1])
_LEAST_OUTLIER, _MAX_OUTLIER = 8.0, 100.0
_MAX_SURPRISE = 700.0
_SURPRISES = np.r_[0, np.geomspace(0.01, _MAX_SURPRISE, 300)]

# From this n on, a point's sampling noise is close enough to normal as it stands.
_LARGE = 50
# The frame only has to make residuals about normal, so a sample of a class can set it.
_MAX_FOR_A_FRAME = 300
# The log likelihood ratio by which a class must fit (μ, ln σ) better than the log map, for each
# unit of the median deviation of its ln σ. The more σ varies, the more a wrong choice costs.
_EVIDENCE = 10.0
# The ln σ axis of a long, thin class is magnified up to this many times, to make it round.
_MAX_ASPECT = 30.0
# Offsets are cut off here, so that their powers do not overflow.
_FAR = 1e30
# A heavy tail excuses a residual no more than shortening it would: by a factor that grows by 1 for
# each so many populations of the class, since the predictive law of a few has long tails already.
_POPULATIONS_A_STRETCH = 18
_MAX_STRETCH = 4.0
# A residual below this p-value even when shortened is a gross outlier, and no part of a tail.
_GROSS = 1e-3
# Rows are not heavy-tailed if ln sd scatters less than this many times as much as for normal rows.
_STEADY = 1.2


@dataclass(frozen=True)
class NormalSample:
    """The sufficient statistics of residuals, in each band."""

    count: Floats
    mean: Floats
    #: The sums of the deviations' products (xx, xy, yy), along the last axis.
    scatter: Floats

    @classmethod
    def of(cls, vectors: Floats, kept: Mask) -> Self:
        count = kept.sum(axis=0).astype(np.float64)
        mean = (vectors * kept[..., None]).sum(axis=0) / count[:, None]
        return cls(count, mean, (_products(vectors - mean) * kept[..., None]).sum(axis=0))

    def without(self, vectors: Floats, kept: Mask) -> Self:
        """For each of its own vectors, the sample of the others."""
        removed = (kept & (self.count > 1))[..., None]
        count, deviations = self.count[:, None] - removed, (vectors - self.mean) * removed
        scatter = self.scatter - _products(deviations) * self.count[:, None] / count
        return type(self)(
            count[..., 0], self.mean - deviations / count, scatter * (count > 1)[..., :1]
        )

    def p_values(self, vectors: Floats, borrowed_variance: Floats | float = np.inf) -> Floats:
        """Hotelling's exact predictive law, which in a plane has a closed form.

        For K vectors of mean m and scatter matrix S, a new vector v has the p-value
        (1 + K/(K + 1)·(v − m)ᵀS⁻¹(v − m))^(−(K − 2)/2).
        """
        xx, xy, yy = np.moveaxis(self.scatter, -1, 0)
        x, y = np.moveaxis(vectors - self.mean, -1, 0)
        varies = xx + yy > NO_SPREAD * self.count
        trace = np.where(varies, xx + yy, 1.0)
        xx, xy, yy = xx / trace + _ROUNDNESS, xy / trace, yy / trace + _ROUNDNESS
        shaped = varies & (self.count >= _FEWEST_FOR_A_SHAPE)
        determinant = np.maximum(xx * yy - xy * xy, _ROUNDNESS)
        oval = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant
        freedom = np.where(varies, self.count, _BORROWED_COUNT) - 1
        total = np.where(varies, trace, 2 * freedom * borrowed_variance)
        ratio = np.where(shaped, oval, x * x + y * y) / total * self.count / (self.count + 1)
        power = np.where(shaped, (freedom - 1) / 2, freedom)
        return np.asarray((1 + np.maximum(ratio, 0)) ** -power)


def without_outliers(vectors: Floats) -> Mask:
    """Which vectors to keep. They grow from the central three quarters, to prevent masking."""
    away = np.linalg.norm(vectors - np.median(vectors, axis=0), axis=-1)
    kept: Mask = away <= np.quantile(away, _CORE_SHARE, axis=0, method="inverted_cdf")
    for _ in range(_MAX_ROUNDS):
        grown = kept | (NormalSample.of(vectors, kept).p_values(vectors) > _FALSE_TRIM / away.size)
        if (grown == kept).all():
            break
        kept = grown
    return kept


def _products(vectors: Floats) -> Floats:
    return vectors[..., [0, 0, 1]] * vectors[..., [0, 1, 1]]


class ParetoTail:
    """Corrects the p-values of populations whose rows are skewed or heavy-tailed.

    The sd of such rows jumps with a single large value. Under normal theory the surprise −ln p is
    exponential. Here its peaks over a threshold follow a generalised Pareto law.
    """

    def __init__(self, p_values: Floats) -> None:
        """From the normal-theory p-values of the classes' members, each judged without itself.

        It averages the Pareto laws by their posterior, so few peaks make it cautious.
        """
        peaks, threshold = _peaks(p_values)
        scaled = np.maximum(_SURPRISES - threshold, 0) / _SCALES
        tails = (1 + _SHAPES * scaled) ** (-1 / _SHAPES)
        beyond = softmax(_pareto_evidence(peaks, threshold)) @ tails
        at_threshold = -np.log((len(peaks) + 1) / (p_values.size + 2))
        worth = at_threshold * np.minimum(_SURPRISES / threshold, 1) - np.log(beyond / beyond[0])
        #: The corrected value of each of `_SURPRISES`.
        self.surprises = np.minimum(worth, _SURPRISES)

    def corrected(self, p_values: Floats) -> Floats:
        return np.asarray(np.exp(-np.interp(_surprise(p_values), _SURPRISES, self.surprises)))


def has_heavy_tail(p_values: Floats) -> bool:
    """Whether the Pareto laws explain these p-values better than normal theory with outliers."""
    peaks, threshold = _peaks(p_values)
    outlier = (peaks > _LEAST_OUTLIER) / (peaks * np.log(_MAX_OUTLIER / _LEAST_OUTLIER))
    shares = _OUTLIER_SHARES[:, None]
    by_share = np.log((1 - shares) * np.exp(threshold - peaks) + shares * outlier).sum(axis=1)
    normal = logsumexp(by_share, b=_OUTLIER_PRIOR)
    pareto = logsumexp(_pareto_evidence(peaks, threshold))
    return bool(len(peaks) >= _FEWEST_PEAKS and pareto > normal)


def _surprise(p_values: Floats) -> Floats:
    return np.asarray(-np.log(np.maximum(p_values, np.exp(-_MAX_SURPRISE))))


def _peaks(p_values: Floats) -> tuple[Floats, float]:
    surprises = np.sort(_surprise(p_values), axis=None)
    threshold = float(surprises[:-_MAX_PEAKS].max(initial=_LEAST_THRESHOLD))
    return surprises[surprises > threshold], threshold


def _pareto_evidence(peaks: Floats, threshold: float) -> Floats:
    """Each law's log likelihood plus its log prior."""
    densities = (1 + _SHAPES * (peaks - threshold) / _SCALES) ** (-1 / _SHAPES - 1) / _SCALES
    return np.asarray(np.log(densities).sum(axis=1) + np.log(_PRIOR))


class _Frame:
    """One class's map from populations to residuals that are about normal, whatever their n.

    The residual is the log map, which suits a class that follows G. But batches whose mean drifts
    regardless of their sd lie along a horocycle, which the log map bends. In a band where a class
    is longer in μ than in ln σ, and fits better so, those two are separate random effects.
    """

    def __init__(self, points: Floats, sizes: Floats | None) -> None:
        self.centres = centres = np.median(points, axis=0)
        vectors, effects = log_map(centres, points), _effects(centres, points)
        across, up = np.median(np.abs(effects), axis=0).T + NO_SPREAD
        #: By how much each band magnifies its ln σ axis, if it has random effects.
        self.aspects = np.clip(across / up, 1, _MAX_ASPECT)
        kept = without_outliers(vectors)
        straight = without_outliers(effects * pair(1, self.aspects))
        evidence = _evidence_of_drift(centres, points, kept | straight)
        #: The bands that have random effects.
        self.drifts = (across > up) & (evidence > _EVIDENCE * up)
        #: Each band's usual n, if sizes are known.
        self.usual_sizes = None if sizes is None else 1 / (1 / sizes).mean(axis=0)
        if sizes is None:
            return
        # With sizes, each band also has a true variance along the two axes.
        offsets, self.variances = _random_effects(effects, sizes, straight)
        centres[:, 0] += SQRT2 * centres[:, 1] * offsets[:, 0]
        centres[:, 1] *= np.exp(offsets[:, 1])
        if (rest := ~self.drifts).any():
            labels, weights = np.zeros(len(points), np.intp), kept[:, rest].astype(np.float64)
            fit = finish(
                marginal_fit_steps(points[:, rest], labels, sizes[:, rest], weights=weights)
            )
            centres[rest], self.variances[rest] = fit.centres[0], fit.gammas[0, :, None] ** 2

    def residuals(self, points: Floats, sizes: Floats | None) -> Floats:
        if not self.drifts.any():
            return self._log_map(points, sizes)
        # Straight above the centre the log map is ln σ, so it serves for that axis as it is.
        means = np.where(self.drifts, self.centres[:, 0], points[..., 0])
        vectors = self._log_map(pair(means, points[..., 1]), sizes)
        across, up = np.moveaxis(_effects(self.centres, points), -1, 0)
        if self.usual_sizes is not None and sizes is not None:
            # A mean's noise goes with the true σ, which lies between the centre's and its own sd.
            (of_mean, of_sd), noise = self.variances.T, 0.5 / sizes
            noise = noise * np.exp(2 * up * of_sd / (of_sd + noise))
            across = across * np.sqrt((of_mean + 0.5 / self.usual_sizes) / (of_mean + noise))
        return np.where(self.drifts[:, None], pair(across, vectors[..., 1] * self.aspects), vectors)

    def _log_map(self, points: Floats, sizes: Floats | None) -> Floats:
        """The log map, with every population's noise made normal and as large as the usual n's."""
        vectors = log_map(self.centres, points)
        if self.usual_sizes is None:
            return vectors
        n = np.broadcast_to(self.usual_sizes if sizes is None else sizes, points.shape[:-1])
        gammas = np.sqrt(self.variances[:, 1])
        vectors /= np.sqrt(gammas**2 + 0.5 / n)[..., None]
        small = n < _LARGE
        bands = np.nonzero(small)[-1]
        vectors[small] = _standardise(points[small], n[small], self.centres[bands], gammas[bands])
        # Back in units of d, a class without spread can borrow another's.
        return np.asarray(vectors * np.sqrt(gammas**2 + 0.5 / self.usual_sizes)[:, None])


def _effects(centres: Floats, points: Floats) -> Floats:
    """The offsets of μ and of ln σ, in units that agree with the log map near the centre."""
    across = (points[..., 0] - centres[:, 0]) / (SQRT2 * centres[:, 1])
    ratio = (points[..., 1] / centres[:, 1]).clip(1 / _FAR, _FAR)
    return pair(across.clip(-_FAR, _FAR), np.log(ratio))


def _evidence_of_drift(centres: Floats, points: Floats, kept: Mask) -> Floats:
    """Each band's log likelihood ratio of a normal law in (μ, ln σ) to one in the log map."""

    def log_likelihood(vectors: Floats, log_jacobians: Floats) -> Floats:
        sample = NormalSample.of(vectors, kept)
        xx, xy, yy = sample.scatter.T
        determinant = xx * yy - xy * xy + NO_SPREAD * (xx + yy + NO_SPREAD) ** 2
        return np.asarray(
            (kept * log_jacobians).sum(axis=0) - sample.count * np.log(determinant) / 2
        )

    effects, (x, y, _, jacobians) = _effects(centres, points), fast_log_map(centres, points)
    ratio = log_likelihood(effects, effects[..., 1]) - log_likelihood(pair(x, y), np.log(jacobians))
    return np.where(kept.sum(axis=0) >= _FEWEST_FOR_A_SHAPE, ratio, 0)


def _random_effects(effects: Floats, sizes: Floats, kept: Mask) -> tuple[Floats, Floats]:
    """The true effects' means and variances, each of shape (bands, 2), by DerSimonian and Laird."""
    # These are the sampling moments of a normal sample's mean and ln sd.
    half = (sizes - 1) / 2
    effects = effects - pair(0, (digamma(half) + np.log(2 / sizes)) / 2)
    weights = kept[..., None] / pair(0.5 / sizes, polygamma(1, half) / 4)
    total = weights.sum(axis=0)
    means = (weights * effects).sum(axis=0) / total
    excess = (weights * (effects - means) ** 2).sum(axis=0) - (kept.sum(axis=0)[:, None] - 1)
    variances = excess / np.maximum(total - (weights**2).sum(axis=0) / total, 1)
    # No variance is taken to be smaller than that of the mean itself.
    return means, np.maximum(variances, 1 / total)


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


class OutlierTest:
    """p-values for "this population belongs to one of the classes".

    A member of any class falls below α with probability at most about α.
    """

    @classmethod
    def fit(cls, points: Floats, labels: Indices, sizes: Floats | None = None) -> Self:
        return finish(cls.fit_steps(points, labels, sizes, None))

    @classmethod
    def fit_steps(
        cls, points: Floats, labels: Indices, sizes: Floats | None, heavy: Mask | None
    ) -> Steps[Self]:
        """Points are (populations, bands, 2). Unlabelled ones are judged, but shape no class.

        `heavy` says which bands have skewed or heavy-tailed rows. Without it the points decide.
        """
        self = cls()
        yield from self._fit(points, labels, sizes, heavy)
        return self

    def _fit(
        self, points: Floats, labels: Indices, sizes: Floats | None, heavy: Mask | None
    ) -> Steps[None]:
        points, generator = as_points(points), np.random.default_rng(0)
        n = None if sizes is None else as_sizes(sizes, points.shape[:-1])
        members = [np.flatnonzero(labels == k) for k in np.unique(labels[labels != UNLABELLED])]
        if not members:
            raise InputError("Finding outliers needs at least one labelled population.")
        frames, samples = [], []
        own: list[tuple[Floats, Mask]] = []
        for rows in members:
            some = generator.permutation(rows)[:_MAX_FOR_A_FRAME]
            frames.append(_Frame(points[some], take(n, some)))
            vectors = frames[-1].residuals(points[rows], take(n, rows))
            own.append((vectors, without_outliers(vectors)))
            samples.append(NormalSample.of(*own[-1]))
            yield len(samples) / len(members) / 4
        self._classes = list(zip(frames, samples, strict=True))
        #: For each band, what a class without spread borrows.
        self._variances = variances = _pooled_variances(samples)
        left_out = [
            _by_band(sample.without(vectors, kept), vectors, variances)
            for sample, (vectors, kept) in zip(samples, own, strict=True)
        ]
        by_band, shortened = np.concatenate(left_out, axis=1)
        # A band that never changes has no tail to learn from.
        informative = (shortened > _GROSS) & np.isfinite(variances)
        if heavy is None:
            # Heavy rows show in sds that jump. A mean that strays is no sign of them, and neither
            # is the one oddest population, which would otherwise excuse itself.
            jumps = np.concatenate(list(map(_sd_jumps, samples, (vectors for vectors, _ in own))))
            jumps[by_band.min(axis=1).argmin()] = False
            is_heavy = None if n is None else _heavy_by_scatter(points, n, members)
            if is_heavy is None:
                is_heavy = has_heavy_tail(by_band[informative & jumps])
            heavy = np.tile(is_heavy, len(variances))
        self._heavy, self._tail = heavy, ParetoTail(by_band[informative & heavy])
        #: For the populations fitted to. Each is judged without itself, and without gross outliers.
        self.training_p_values = best = np.zeros(len(points))
        best[np.concatenate(members)] = self._joined(by_band, shortened)
        #: The same, for "this population belongs to the class that it is labelled with".
        self.own_p_values = np.where(labels == UNLABELLED, 1.0, best)
        for done, (frame, sample) in enumerate(self._classes):
            others = np.delete(np.arange(len(points)), members[done])
            for block in row_blocks(len(others), points.shape[1]):
                some = others[block]
                found = self._in_class(frame, sample, points[some], take(n, some))
                best[some] = np.maximum(best[some], found)
                yield (1 + 3 * (done + block.stop / len(others)) / len(members)) / 4

    def p_values(self, points: Floats, sizes: Floats | None = None) -> Floats:
        """For new populations, of shape (populations, bands, 2)."""
        points = as_points(points)
        if points.shape[1:-1] != self._variances.shape:
            raise InputError(
                f"Each population needs {len(self._variances)} band(s), as in the fit."
            )
        n = None if sizes is None else as_sizes(sizes, points.shape[:-1])
        by_class = [self._in_class(*each, points, n) for each in self._classes]
        return np.asarray(np.max(by_class, axis=0))

    def _in_class(
        self, frame: _Frame, sample: NormalSample, points: Floats, n: Floats | None
    ) -> Floats:
        vectors = frame.residuals(points, n)
        if not self._heavy.any():
            return _simes(sample.p_values(vectors, self._variances))
        return self._joined(*_by_band(sample, vectors, self._variances))

    def _joined(self, by_band: Floats, shortened: Floats) -> Floats:
        corrected = np.minimum(self._tail.corrected(by_band), shortened)
        return _simes(np.where(self._heavy, corrected, by_band))


def _by_band(sample: NormalSample, vectors: Floats, variances: Floats) -> Floats:
    """Normal theory's p-values of the residuals, and of the same residuals shortened."""
    stretch = np.minimum(1 + sample.count / _POPULATIONS_A_STRETCH, _MAX_STRETCH)
    shortened = sample.mean + (vectors - sample.mean) / stretch[..., None]
    return sample.p_values(np.stack([vectors, shortened]), variances)


def _sd_jumps(sample: NormalSample, vectors: Floats) -> Mask:
    """Whether each residual points up more than sideways, in units of the class's own spread."""
    across, up = np.moveaxis(vectors - sample.mean, -1, 0)
    spreads = np.sqrt(sample.scatter[:, [0, 2]])
    return np.asarray(up * spreads[:, 0] > np.abs(across) * spreads[:, 1])


def _heavy_by_scatter(points: Floats, sizes: Floats, members: list[Indices]) -> bool | None:
    """Whether the rows are heavy-tailed, if the scatter of most populations can tell.

    They are not if the sds agree within each class as closely as those of normal rows can. They
    are if the sds scatter upwards, and clearly more than the means: a heavy tail adds to the noise
    of an sd alone, whereas a class's dispersion shows in both.
    """
    offsets = pair(points[..., 0], np.log(points[..., 1]))
    for rows in members:
        offsets[rows] -= np.median(offsets[rows], axis=0)
    errors = pair(points[..., 1], 1 / SQRT2) / np.sqrt(sizes - 1)[..., None]
    scores = (offsets / errors)[np.concatenate(members)].reshape(-1, 2)
    of_means, of_sds = np.quantile(np.abs(scores), 0.75, axis=0) / ndtri(0.875)
    if of_sds < _STEADY:
        return False
    # The ratio of two such quantiles has a relative standard error of 1.3/√count.
    clear = of_sds > max(of_means, 1) * (_STEADY + 2 * 1.3 / np.sqrt(len(scores)))
    return True if clear and ((scores[:, 1] - scores[:, 1].mean()) ** 3).sum() > 0 else None


def _pooled_variances(samples: list[NormalSample]) -> Floats:
    """An axis's variance in each band; infinite, so that nothing is odd, if no class has one."""
    traces = np.array([sample.scatter[:, 0] + sample.scatter[:, 2] for sample in samples])
    counts = np.array([sample.count for sample in samples])
    freedom = (2 * (counts - 1) * (traces > NO_SPREAD * counts)).sum(axis=0)
    return np.where(freedom > 0, traces.sum(axis=0) / np.maximum(freedom, 1), np.inf)


def _simes(by_band: Floats) -> Floats:
    """One p-value from the bands', by a rule that holds when they are positively correlated."""
    bands = by_band.shape[-1]
    return np.asarray((np.sort(by_band, axis=-1) * bands / np.arange(1, bands + 1)).min(axis=-1))
