"""A normal and a Student-t, each fitted by maximum likelihood to a cloud with one stray point."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.distributions import MGGD
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.offline import fixed_point
from raolab.core.elliptical.states import last

CLOUD = np.random.default_rng(3).standard_normal((30, 2)) @ np.array([[1.1, 0.6], [0, 0.55]])
_STUDENT = FAMILIES["student-t"]


def pull(radii: Floats, beta: float) -> Floats:
    """The length of a Student-t's score for its centre, where Σ is the identity."""
    return radii * _STUDENT.weight(radii**2, beta, 2)


class StrayFit:
    """Both fits to `CLOUD` and the stray. The Student-t's degrees of freedom are given."""

    def __init__(self, stray: tuple[float, ...], beta: float) -> None:
        samples, model = np.vstack([CLOUD, stray]), Model(_STUDENT, 2, None, beta)
        self.normal = MGGD(samples.mean(axis=0), np.cov(samples.T, bias=True), 1)
        self.student = model.law(last(fixed_point(model, samples)).estimate)
        delta = self.student.squared_radii(stray)
        #: The stray's distance from the Student-t's centre, and its weight in that fit.
        self.radius, self.weight = float(np.sqrt(delta)), float(_STUDENT.weight(delta, beta, 2))
