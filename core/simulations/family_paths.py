"""The paths between two laws of any family, each straight in its own sense."""

from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.families.kinds.base import Family
from raolab.core.families.kinds.exponential import ExponentialFamily
from raolab.core.geometry import paths
from raolab.core.geometry.manifold import Manifold


def _alpha_path(family: Family, a: Floats, b: Floats, t: ArrayLike, alpha: float) -> Floats:
    return family.flat(family.geodesic(family.shaped(a), family.shaped(b), t, alpha))


@cache
def example_ends(family: Family) -> Floats:
    """Two points of its manifold between which the paths differ clearly."""
    manifold, middle = family.manifold, family.example
    is_small = manifold.has_edges and manifold.dimension(middle) > 1
    ends = manifold.along_angle(middle, 1.05 if is_small else 1.7, [3.5, 6.1])
    return np.array([[float(f"{x:.2g}") for x in end] for end in ends]) if not is_small else ends


@cache
def paths_of(family: Family) -> dict[str, paths.Path]:
    """Under the keys of `paths.PATHS`. The Euclidean one is left out where it repeats another."""
    shortest = partial(_alpha_path, family, alpha=0)
    found: dict[str, paths.Path] = {"fisher": shortest, "euclidean": paths.euclidean_path}
    if isinstance(family, ExponentialFamily):
        flat = {"exponential": 1, "mixture": -1}
        found |= {key: partial(_alpha_path, family, alpha=alpha) for key, alpha in flat.items()}
        start, end = example_ends(family)
        middles = [path(start, end, 0.5) for path in found.values()]
        if any(np.allclose(middles[1], other) for other in middles[2:]):
            del found["euclidean"]
    return found


def length_along(manifold: Manifold, points: Floats) -> float:
    """The length of a smooth path through many points, to about four digits.

    Chords fall short by the square of their length, which chords of twice that length reveal.
    """
    points = manifold.clip(points)
    coarse = np.vstack([points[:-1:2], points[-1]])
    fine, rough = (float(manifold.distance(x[:-1], x[1:]).sum()) for x in (points, coarse))
    return fine + (fine - rough) / 3
