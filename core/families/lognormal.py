"""Log-normal distributions, by the mean and the standard deviation of the logarithm."""

from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.normal import Normal


class LogNormal(Normal):
    name, title, order, support = "lognormal", "Log-normal", 10, "positive"
    axes = "mean of the logarithm{of}, μ", "its standard deviation, σ"

    @property
    def example(self) -> Floats:
        return np.array([1.0, 0.25])

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        return (-100, 100), (1e-5, 20)


FAMILY = LogNormal
