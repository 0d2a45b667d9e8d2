"""Histograms scaled as densities."""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import pair


def histogram_outline(values: ArrayLike, most_bins: int = 24) -> Floats:
    """The closed outline, as pairs (value, density), of a histogram; empty if nothing varies."""
    data = np.asarray(values, dtype=np.float64).ravel()
    levels = np.unique(data)
    if len(levels) < 2:
        return np.empty((0, 2))
    span = levels[-1] - levels[0]
    # Bins of a whole number of levels keep rounded data from looking like a comb.
    quantum = max(np.diff(levels).min(), span * 1e-6)
    width = quantum * np.ceil(span / quantum / min(most_bins, np.ceil(np.sqrt(2 * data.size))))
    edges = levels[0] - quantum / 2 + width * np.arange((span + quantum / 2) // width + 2)
    heights = np.histogram(data, edges)[0] / (data.size * width)
    return pair(np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1))
