"""Repeated values, on which a density can shrink without end, and the noise that parts them."""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats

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
    rows_repeat = (
        all(counts.max() >= often for _, counts in tallies)
        and np.unique(samples, axis=0, return_counts=True)[1].max() >= often
    )
    # A Student-t collapses onto a line that holds a share (β + 1)/(β + m), and β may be ½.
    enough = _FEWEST_TIES if rows_repeat else max(_FEWEST_TIES, n / (m + 0.5))
    for k, (values, counts) in enumerate(tallies):
        if counts.max() < enough or len(values) < 2:
            continue
        modes[k] = values[counts.argmax()]
        distances = np.sort(np.abs(samples[:, k] - modes[k]))[counts.max() :]
        # One level for rounded data; for a spike among finer values, the room of half as many.
        mode_widths[k] = distances[min(counts.max(), len(distances)) // 2]
        levels[k] = min(np.quantile(np.diff(values), 0.25, method="lower"), mode_widths[k])
    return Dither(levels, modes, mode_widths)
