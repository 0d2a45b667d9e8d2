"""The rows of a class's populations taken together, with all but one aspect taken out."""

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.aspects import Aspect
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.samples import Samples
from raolab.core.populations.summaries import moments, standardised

_MAX_POPULATIONS, _MAX_ROWS, _BINS = 400, 20_000, 36


def pooled(populations: PopulationSet, members: Indices, aspect: Aspect) -> Floats:
    """Some of their rows, in random order, as (rows, the aspect's channels).

    For a spread each population is centred, and for a shape or a correlation it is standardised.
    Where the rows are not known, normal ones stand in. Categories come by their mean shares.
    """
    generator, channels = np.random.default_rng(0), list(aspect.channels)
    members = generator.permutation(members[~populations.gaps[1][members, channels[0]]])
    if not len(members := members[:_MAX_POPULATIONS]):
        return np.empty((0, len(channels)))
    if shares := populations.shares.get(channels[0]):
        counts = np.round(_MAX_ROWS * shares.values[members].mean(axis=0)).astype(np.intp)
        return np.arange(len(counts), dtype=np.float64).repeat(counts)[:, None]
    if populations.samples is None:
        known, some = populations.statistics(channels[0]), np.resize(members, _MAX_ROWS)
        means = known["mean"][some] * (aspect.kind == "level")
        return generator.normal(means, known["sd"][some])[:, None]
    return pooled_rows(populations.samples.take(members), aspect)


def pooled_rows(samples: Samples, aspect: Aspect) -> Floats:
    """As `pooled`, of populations whose rows are known."""
    generator, samples = np.random.default_rng(0), samples.only(aspect.channels)
    rows, starts = samples.packed()
    if aspect.kind == "spread":
        rows -= moments(rows[0], starts).mean.repeat(samples.lengths)
    elif aspect.kind in ("shape", "correlation"):
        rows = np.stack([standardised(values, starts) for values in rows])
    rows = rows.T[~np.isnan(rows).any(axis=0)]
    return rows[generator.choice(len(rows), min(len(rows), _MAX_ROWS), replace=False)]


def histograms(pools: list[Floats], categories: int = 0) -> tuple[Floats, Floats]:
    """Common edges that leave out each pool's extremes, and each pool's density between them."""
    filled = [pool for pool in pools if len(pool)] or [np.arange(2.0)]
    ends = np.array([np.quantile(pool, [0.01, 0.99], method="nearest") for pool in filled])
    low, high = ends.min(), ends.max()
    bins = int(np.clip(2 * np.sqrt(np.median([len(pool) for pool in pools])), 12, _BINS))
    width = (high - low) / bins or abs(high) / bins or 1.0
    # Values on a grid, such as counts, get bins that each hold equally many of its points.
    step = np.diff(np.unique(np.concatenate(pools))).min(initial=width * bins)
    if step > width / 20:
        width = step * np.ceil(width / step)
        low -= step / 2
    edges = low + width * np.arange(-1, np.ceil((high - low) / width) + 2)
    if categories:
        edges, width = np.arange(categories + 1) - 0.5, 1.0
    return edges, np.array([np.histogram(x, edges)[0] / max(len(x), 1) / width for x in pools])


def correlation_ellipse(rows: Floats, radius: float) -> Floats:
    """The ring at a Mahalanobis radius about standardised rows of two channels."""
    angles = np.linspace(0, 2 * np.pi, 97)
    turn = np.arccos(np.clip(rows.prod(axis=1).sum() / max(len(rows), 1), -1, 1))
    return np.column_stack([radius * np.cos(angles), radius * np.cos(angles + turn)])
