"""The step rules. Their names and ideas are published; the precise rules are our reading."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.armijo import SUFFICIENT
from raolab.core.elliptical.mixtures.mixture import Parameters
from raolab.core.elliptical.mixtures.moves import Heading, Posterior

BATCH = 100
#: Larger batches would leave the processor's cache, and wake BLAS's threads for nothing.
LARGEST_BATCH = 10_000


class Rule(ABC):
    """One run's choice of steps. It may remember earlier ones."""

    def batch_size(self, steps: int) -> int:
        """The samples for the step that follows this many."""
        return BATCH

    @abstractmethod
    def step(self, heading: Heading, number: int, seen: int) -> tuple[float, Parameters]:
        """η and the parameters after step `number`; `seen` includes its batch."""


@dataclass
class Decreasing(Rule):
    """η = gain/(j + offset) for batch j of 100 samples, and in proportion for other batches."""

    gain: float
    offset: float

    def step(self, heading: Heading, number: int, seen: int) -> tuple[float, Parameters]:
        size = self.gain * len(heading.batch) / (seen + self.offset * BATCH)
        return size, heading.follow(size)


class Backtracking(Rule):
    """Armijo's search on the batch. Batches grow and first tries shrink, or it would fit noise."""

    def batch_size(self, steps: int) -> int:
        return min(int(BATCH * 1.02 ** min(steps, 1000)), LARGEST_BATCH)

    def step(self, heading: Heading, number: int, seen: int) -> tuple[float, Parameters]:
        size = min(1.0, 20 / number)
        for _ in range(10):
            tried = heading.follow(size)
            fall = heading.posterior.cost - Posterior(heading.model, tried, heading.batch).cost
            if fall >= SUFFICIENT * heading.predicted_fall(size, tried):
                return size, tried
            size /= 2
        return 0.0, heading.at


class Adaptive(Rule):
    """η = ρ/L, where ρ is the share of the direction that is signal (Schaul and others, 2013)."""

    CURVATURE = 0.25

    def __init__(self) -> None:
        self._mean: Floats | float = 0.0
        self._square, self._memory = 0.0, 1.0

    def step(self, heading: Heading, number: int, seen: int) -> tuple[float, Parameters]:
        y = heading.coordinates()
        if not 0 < (length := float(np.sqrt(y @ y))) < np.inf:
            return 0.0, heading.at
        y /= max(length, 1)
        self._mean = mean = self._mean + (y - self._mean) / self._memory
        self._square += (min(length, 1) ** 2 - self._square) / self._memory
        signal = float(mean @ mean) / self._square
        self._memory = max(2, (1 - signal) * self._memory + 1)
        size = min(1, signal / self.CURVATURE)
        return size, heading.follow(size)
