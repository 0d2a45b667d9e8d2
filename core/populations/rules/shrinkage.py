"""Steadier dispersions for classes of few populations."""

from numbers import Real
from typing import Literal, TypeAlias

import numpy as np
from scipy.special import betaln

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.populations.marginal import without_noise

Shrinkage: TypeAlias = float | Literal["auto"] | None

# A class is like the others, by one of these numbers of imaginary populations, or unlike them.
_STRENGTHS = np.array([3.0, 10.0, 30.0])[:, None, None]
# What is believed of those four cases beforehand, counted in classes.
_BELIEF = np.array([1.0, 1.0, 1.0, 1.0])[:, None, None]
# The scale of the Cauchy law of ln(own/typical) for a class that is unlike the others.
_UNLIKE_SCALE = 2.0
_ROUNDS = 8


def check_shrinkage(shrinkage: Shrinkage) -> None:
    is_count = isinstance(shrinkage, Real) and 0 <= shrinkage < np.inf
    if not (is_count or shrinkage is None or shrinkage == "auto"):
        raise InputError(f"shrinkage must be 'auto' or a number from 0 up, not {shrinkage!r}.")


def pool(dispersions: Floats, counts: Indices) -> Floats:
    """For each band, the mean dispersion of the classes that have one: (classes, bands) in."""
    weights = counts[:, None] * (dispersions >= NO_SPREAD)
    totals = weights.sum(axis=0)
    # With no spread anywhere, any common value gives the same decisions.
    return np.where(totals > 0, (weights * dispersions).sum(axis=0) / np.maximum(totals, 1), 1.0)


def shrink(dispersions: Floats, counts: Indices, shrinkage: Shrinkage) -> tuple[Floats, Mask]:
    """Pull unit-free dispersions towards the pooled one, and say which had to borrow it whole."""
    borrowed = dispersions < NO_SPREAD
    if shrinkage == "auto":
        return empirical_bayes(dispersions, np.zeros(dispersions.shape), counts, borrowed), borrowed
    extra, pooled = shrinkage or 0.0, pool(dispersions, counts)
    shrunk = (counts[:, None] * dispersions + extra * pooled) / (counts[:, None] + extra)
    return np.where(borrowed, pooled, shrunk), borrowed


def empirical_bayes(excess: Floats, noise: Floats, counts: Indices, borrowed: Mask) -> Floats:
    """Dispersions that are shrunk as far as the classes of each band prove alike.

    `excess` is each class's mean d² less its sampling `noise`. Their sum follows a gamma law,
    under a mixture of inverse-gamma priors about the typical value, and of one wide prior that
    leaves a class alone. EM finds the typical value and the mixture's weights.
    """
    known = ~borrowed
    shape = np.maximum(counts[:, None] - 1.0, 1)  # the centre uses up one population
    own = np.where(known, np.maximum(excess + noise, 0.01 * noise) * (shape + 1) / shape, 1)
    trust = known / (1 / shape + 1 / _STRENGTHS[0])
    typical = np.exp(_average(np.log(own), trust)) - _average(noise, trust)
    belief, normalisers = _BELIEF, betaln(shape, _STRENGTHS)
    for _ in range(_ROUNDS):
        expected = np.maximum(typical, 0) + noise
        odds = shape * own / (_STRENGTHS * expected)
        alike = shape * np.log(odds) - (shape + _STRENGTHS) * np.log1p(odds)
        unlike = -np.log(np.pi * (_UNLIKE_SCALE + np.log(own / expected) ** 2 / _UNLIKE_SCALE))
        evidence = np.concatenate([alike - normalisers, unlike[None]])
        cases = belief * np.exp(evidence - evidence.max(axis=0))
        cases /= cases.sum(axis=0)
        belief = _BELIEF + (cases * known).sum(axis=1, keepdims=True)
        trust = known * ((cases[:-1] * shape / (1 + odds)).sum(axis=0) + 1e-100)
        typical = _average(own - noise, trust / expected**2)
    # No class can borrow more populations than the others have.
    others = np.maximum(trust.sum(axis=0) - trust, 0)
    extra = _STRENGTHS * others / (_STRENGTHS + others)
    extra = np.concatenate([extra, np.zeros_like(extra[:1])])
    shrunk = (shape * own + extra * (np.maximum(typical, 0) + noise)) / (shape + extra)
    by_case = without_noise(shrunk - noise, noise, shape + extra)
    result = np.exp((cases * np.log(by_case)).sum(axis=0))
    return np.where(known, result, pool(result * known, counts))


def _average(values: Floats, weights: Floats) -> Floats:
    """Over the classes; 1 in a band where none has weight."""
    totals = weights.sum(axis=0)
    sums = (weights * values).sum(axis=0)
    return np.asarray(np.divide(sums, totals, out=np.ones_like(sums), where=totals > 0))
