"""Expectation–maximisation for mixtures of G, for many candidates in one array operation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane import radial
from raolab.core.halfplane.gaussian import NO_SPREAD
from raolab.core.halfplane.geometry import exp_map, pair
from raolab.core.halfplane.tangent import seen_from

# A component of few populations would close in on them, and the likelihood has no bound there.
# So imaginary populations with the mixture's mean spread join it, fewer as it grows.
_IMAGINARY = 3.0
_STANDS_ALONE_AT = 30
_TIGHTEST = 1e-8
_NUMBERS_A_BLOCK = 16_000


@dataclass(frozen=True, eq=False)
class Mixture:
    """Each component is one G a band."""

    #: Of shape (components, bands, 2).
    centres: Floats
    #: E d², of shape (components, bands).
    mean_squares: Floats
    weights: Floats
    log_likelihood: float = -np.inf

    def __len__(self) -> int:
        return len(self.weights)


def improve(
    mixtures: Sequence[Mixture], points: Floats, copies: Floats, steps: int, least_gain: float
) -> list[Mixture]:
    """Run EM on each mixture for `steps`, or until its log-likelihood moves by under `least_gain`.

    Each point counts `copies` times. Each result carries its own log-likelihood.
    """
    # Populations go last, and μ apart from σ, so that every inner loop is long and contiguous.
    columns = np.moveaxis(np.ascontiguousarray(points.T), 0, -1)
    results = list(mixtures)
    running = {index: replace(m, log_likelihood=-np.inf) for index, m in enumerate(mixtures)}
    for _ in range(steps + 1):
        stepped = _step(list(running.values()), columns, copies)
        for (index, before), after in zip(list(running.items()), stepped, strict=True):
            results[index] = replace(before, log_likelihood=after.log_likelihood)
            running[index] = after
            if abs(after.log_likelihood - before.log_likelihood) < least_gain:
                del running[index]
        if not running:
            break
    return results


def _step(mixtures: list[Mixture], columns: Floats, copies: Floats) -> list[Mixture]:
    """The next mixtures, each with the log-likelihood of the one that it came from."""
    sizes = np.array([len(mixture) for mixture in mixtures])
    starts = np.cumsum(sizes) - sizes
    centres = np.concatenate([mixture.centres for mixture in mixtures])
    gammas = radial.gamma_from_mean_square(np.concatenate([m.mean_squares for m in mixtures]))
    peaks = np.log(np.concatenate([mixture.weights for mixture in mixtures]))
    peaks -= radial.log_normaliser(gammas).sum(axis=1)
    likelihoods, counts, sums = _expect(centres, gammas, peaks, sizes, columns, copies)

    across, up, mean_squares, curvature = sums / counts[:, None]
    # r·coth r bounds the curvature of ½d², so this step cannot overshoot the centre of mass.
    centres = exp_map(centres, pair(across / curvature, up / curvature))
    mean_squares = np.maximum(mean_squares - (across**2 + up**2) / curvature, 0)
    weights = counts / copies.sum()
    pooled = np.add.reduceat(weights[:, None] * mean_squares, starts).repeat(sizes, axis=0)
    extra = _IMAGINARY * np.maximum(0, 1 - counts / _STANDS_ALONE_AT)
    mean_squares += (extra / (counts + extra))[:, None] * (pooled - mean_squares)
    mean_squares = np.maximum(mean_squares, _TIGHTEST * pooled + NO_SPREAD / 2)
    return [
        Mixture(centres[start:end], mean_squares[start:end], weights[start:end], likelihood)
        for start, end, likelihood in zip(starts, starts + sizes, likelihoods, strict=True)
    ]


def _expect(
    centres: Floats, gammas: Floats, peaks: Floats, sizes: Indices, columns: Floats, copies: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each mixture's log-likelihood; each component's count; its sums of v, r² and r·coth r."""
    owners = np.arange(len(sizes)).repeat(sizes)
    members = (owners == np.arange(len(sizes))[:, None]).astype(np.float64)
    ends = np.cumsum(sizes)
    likelihoods, counts = np.zeros(len(sizes)), np.zeros(len(centres))
    sums = np.zeros((4, *gammas.shape))
    block = max(_NUMBERS_A_BLOCK // gammas.size, 256)
    for first in range(0, len(copies), block):
        rows = slice(first, first + block)
        across, up, length, thinning = seen_from(centres[:, :, None], columns[:, rows])
        squares = length * length
        scores = peaks[:, None] - np.einsum("kbn,kb->kn", squares, 0.5 / gammas**2)
        tops = np.array(
            [scores[end - size : end].max(axis=0) for size, end in zip(sizes, ends, strict=True)]
        )
        # The floor keeps every count above 0, and avoids slow subnormal numbers.
        shares = np.exp(np.maximum(scores - tops[owners], -100))
        totals = members @ shares
        likelihoods += (tops + np.log(totals)) @ copies[rows]
        shares *= (copies[rows] / totals)[owners]
        counts += shares.sum(axis=1)
        curvature = np.sqrt(squares + thinning * thinning)
        for total, values in zip(sums, (across, up, squares, curvature), strict=True):
            total += (values @ shares[:, :, None])[..., 0]
    return likelihoods, counts, sums
