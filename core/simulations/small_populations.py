"""How few measurements make a class look wider than it is."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.sampling import observe

TRUTH = RiemannianGaussian((0, 1), 0.2)
_POPULATIONS = 600


@dataclass(frozen=True, eq=False)
class MeasuredClass:
    """Measured points, and the G fitted to them by the Laplace shortcut and by the integral."""

    size: int
    points: Floats
    shortcut: RiemannianGaussian
    exact: RiemannianGaussian


@lru_cache(maxsize=128)
def trial(size: int) -> MeasuredClass:
    """The same true normals whatever the size, each seen through `size` measurements."""
    generator = np.random.default_rng(0)
    drawn = TRUTH.rvs(_POPULATIONS, generator)
    # With their own fit exactly the truth, any error that is left comes from measuring them.
    points = observe(RiemannianGaussian.fit(drawn).carry_to(TRUTH, drawn), size, generator)
    labels, sizes = np.zeros(_POPULATIONS, np.intp), np.full((_POPULATIONS, 1), float(size))
    rule = RiemannianRule.fit(points[:, None], labels, 0, sizes)
    exact = RiemannianGaussian(rule.centres[0, 0], rule.gammas[0, 0])
    return MeasuredClass(size, points, RiemannianGaussian.fit(points), exact)
