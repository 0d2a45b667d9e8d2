"""Outlines of the distribution in some periods, to compare with that in others."""

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.normal import bell_curve
from raolab.core.populations.aspects import Aspect, Statistic
from raolab.core.populations.drift.periods import Periods
from raolab.core.populations.pooling import correlation_ellipse, histograms, pooled_rows

_MAX_PERIODS = 400


def laws(periods: Periods, aspect: Aspect, *sides: range | Indices) -> list[Floats]:
    """For each side, pairs (value, density) or, for a correlation, its ellipse at 2 σ.

    They are histograms of the rows, standardised for a shape. Without rows they are normal curves.
    """
    if (samples := periods.samples) is None:
        own = [Statistic(aspect._replace(kind=kind)) for kind in ("level", "spread")]
        columns = [periods.columns.index(each) for each in own]
        return [bell_curve([periods.typical(x, side) for x in columns]) for side in sides]
    # A change of spread is best seen where the values lie.
    seen = aspect._replace(kind="level") if aspect.kind == "spread" else aspect
    some = [np.asarray(side)[:: len(side) // _MAX_PERIODS + 1] for side in sides]
    pools = [pooled_rows(samples.take(each), seen) for each in some]
    if aspect.kind == "correlation":
        return [correlation_ellipse(pool, 2) for pool in pools]
    categories = len(samples.categories.get(aspect.channels[0], ()))
    edges, densities = histograms([pool[:, 0] for pool in pools], categories)
    return [np.column_stack([edges.repeat(2), np.pad(each.repeat(2), 1)]) for each in densities]
