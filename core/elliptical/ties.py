"""Repeated values, on which a density can shrink without end, and the noise that parts them."""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats, Mask

_GLANCE = 5000
_FEWEST_TIES = 3
# A pointed MGGD is drawn to a row that holds a few times this share of the samples.
_ROW_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Dither:
    """For each column, the width of its uniform noise. It is 0 where ties do no harm."""

    levels: Floats
    #: The commonest value, which may need more room than the others.
    modes: Floats
    mode_widths: Floats

    def __call__(self, samples: Floats, rng: np.random.Generator) -> Floats:
        if not self.levels.any():
            return samples
        widths = np.where(samples == self.modes, self.mode_widths, self.levels)
        return np.asarray(samples + widths * (rng.random(samples.shape) - 0.5))


def dither_for(samples: Floats) -> Dither:
    """Noise for every column if whole rows repeat often, and else for much-tied columns."""
    if len(samples) > _GLANCE:
        samples = samples[np.random.default_rng(0).choice(len(samples), _GLANCE, replace=False)]
    n, m = samples.shape
    levels, modes, mode_widths = np.zeros((3, m))
    tallies = [np.unique(column, return_counts=True) for column in samples.T]
    often = max(_FEWEST_TIES, _ROW_SHARE * n)
    repeated = np.zeros(n, dtype=bool)
    if all(counts.max() >= often for _, counts in tallies):
        rows, counts = np.unique(samples, axis=0, return_counts=True)
        repeated = (samples == rows[counts.argmax()]).all(1) & (counts.max() >= often)
    # A Student-t collapses onto a line that holds a share (β + 1)/(β + m), and β may be ½.
    enough = _FEWEST_TIES if repeated.any() else max(_FEWEST_TIES, n / (m + 0.5))
    for k, (values, counts) in enumerate(tallies):
        if counts.max() < enough or len(values) < 2:
            continue
        modes[k], levels[k] = values[counts.argmax()], np.quantile(np.diff(values), 0.25)
        distances = np.abs(samples[:, k] - modes[k])
        reach = max(_reach(distances, distances == 0, 1), _reach(distances, repeated, m))
        # One level for rounded data, and more for a spike among finer values.
        mode_widths[k] = max(2 * reach - levels[k], levels[k])
    return Dither(levels, modes, mode_widths)


def _reach(distances: Floats, tied: Mask, dimension: int) -> float:
    """Half the side of a box about the tied samples that holds half as many others."""
    share = min(tied.sum() / (~tied).sum(), 1) / 2
    return float(np.quantile(distances[~tied], share ** (1 / dimension), method="lower"))
