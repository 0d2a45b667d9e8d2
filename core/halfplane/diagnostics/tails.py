"""p-values for populations whose rows are skewed or heavy-tailed.

The sd of such rows jumps with a single large value, so true members of a class stray farther than
normal theory allows. How much farther is learnt from the populations at hand. Under normal theory
the surprise −ln p is exponential. Here its peaks over a threshold follow a generalised Pareto law.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax

from raolab.core.arrays import Floats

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
# Where normal theory holds, misfits are one of these shares of the peaks, with these prior
# probabilities, and their surprise is log-uniform between these bounds.
_MISFIT_SHARES = np.array([0.001, 0.03, 0.1, 0.3])
_MISFIT_PRIOR = np.array([0.7, 0.1, 0.1, 0.1])
_LEAST_MISFIT, _MAX_MISFIT = 8.0, 100.0
_MAX_SURPRISE = 700.0
_SURPRISES = np.r_[0, np.geomspace(0.01, _MAX_SURPRISE, 300)]


@dataclass(frozen=True)
class Tail:
    #: What each of `_SURPRISES` is really worth.
    surprises: Floats

    @classmethod
    def fit(cls, p_values: Floats) -> Self:
        """From the normal-theory p-values of the classes' members, each judged without itself.

        It averages the Pareto laws by their posterior, so few peaks make it cautious.
        """
        peaks, threshold = _peaks(p_values)
        scaled = np.maximum(_SURPRISES - threshold, 0) / _SCALES
        beyond = softmax(_pareto_evidence(peaks, threshold)) @ (1 + _SHAPES * scaled) ** (
            -1 / _SHAPES
        )
        at_threshold = -np.log((len(peaks) + 1) / (p_values.size + 2))
        worth = at_threshold * np.minimum(_SURPRISES / threshold, 1) - np.log(beyond / beyond[0])
        return cls(np.minimum(worth, _SURPRISES))

    def corrected(self, p_values: Floats) -> Floats:
        return np.asarray(np.exp(-np.interp(_surprise(p_values), _SURPRISES, self.surprises)))


def has_heavy_tail(p_values: Floats) -> bool:
    """Whether the Pareto laws explain these p-values better than normal theory with misfits."""
    peaks, threshold = _peaks(p_values)
    misfit = (peaks > _LEAST_MISFIT) / (peaks * np.log(_MAX_MISFIT / _LEAST_MISFIT))
    shares = _MISFIT_SHARES[:, None]
    by_share = np.log((1 - shares) * np.exp(threshold - peaks) + shares * misfit).sum(axis=1)
    normal = logsumexp(by_share, b=_MISFIT_PRIOR)
    return bool(
        len(peaks) >= _FEWEST_PEAKS and logsumexp(_pareto_evidence(peaks, threshold)) > normal
    )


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
