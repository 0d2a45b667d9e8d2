"""Gradient descent, Adam and the natural gradient on a logistic regression with no intercept."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats

STEPS = 100
#: A run has arrived once its loss stays this close to the least.
TOLERANCE = 1e-3
START = np.array([-0.6, 0.4])
#: The step sizes that a baseline may choose from, five to each factor of ten.
STEP_SIZES = np.logspace(-2, 2, 21)


@dataclass(frozen=True, eq=False)
class LogisticRegression:
    """Weights are the last axis of an array, and the methods broadcast over the other axes."""

    features: Floats
    #: Each is 0 or 1.
    labels: Floats

    @cached_property
    def _signed(self) -> Floats:
        return np.asarray(self.features.T * (2 * self.labels - 1))

    def loss(self, weights: Floats) -> Floats:
        """The mean of −ln p(label | features)."""
        margins = weights @ self._signed
        return np.asarray((np.log1p(np.exp(-np.abs(margins))) - margins.clip(max=0)).mean(axis=-1))

    def gradient(self, weights: Floats) -> Floats:
        misses = np.tanh(weights @ self._signed / 2) - 1
        return np.asarray(misses @ self._signed.T / (2 * len(self.labels)))

    def fisher(self, weights: Floats) -> Floats:
        """The mean of p(1 − p)·xxᵀ, which is also the Hessian of the loss."""
        variances = 0.25 / np.cosh(weights @ self._signed / 2) ** 2
        return np.asarray(
            self.features.T * variances[..., None, :] @ self.features / len(self.labels)
        )

    def natural_gradient(self, weights: Floats) -> Floats:
        slope = self.gradient(weights)[..., None]
        return np.asarray(np.linalg.solve(self.fisher(weights), slope)[..., 0])

    @cached_property
    def best(self) -> Floats:
        """The weights of maximum likelihood, for classes that overlap."""
        return np.asarray(natural_descent(self, np.zeros(self.features.shape[1]))[-1])

    def recoded(self, change: Floats) -> "LogisticRegression":
        """With the features x·change, whose weights w mean what change·w meant before."""
        return LogisticRegression(self.features @ change, self.labels)

    def whitening(self) -> Floats:
        """The change that gives the features mean squares of 1 and mean products of 0."""
        moments = self.features.T @ self.features / len(self.labels)
        return np.asarray(np.linalg.inv(np.linalg.cholesky(moments)).T)


def gradient_descent(model: LogisticRegression, start: Floats, step_sizes: Floats) -> Floats:
    """The weights by step, and then by step size."""
    path, sizes = [np.tile(start, (len(step_sizes), 1))], step_sizes[:, None]
    for _ in range(STEPS):
        path.append(path[-1] - sizes * model.gradient(path[-1]))
    return np.array(path)


def adam(model: LogisticRegression, start: Floats, step_sizes: Floats) -> Floats:
    """As `gradient_descent`, with Kingma and Ba's usual constants."""
    path, sizes = [np.tile(start, (len(step_sizes), 1))], step_sizes[:, None]
    mean, square = np.zeros((2, *path[0].shape))
    for k in range(1, STEPS + 1):
        slope = model.gradient(path[-1])
        mean, square = 0.9 * mean + 0.1 * slope, 0.999 * square + 0.001 * slope**2
        spread = np.sqrt(square / (1 - 0.999**k)) + 1e-8
        path.append(path[-1] - sizes / (1 - 0.9**k) * mean / spread)
    return np.array(path)


def natural_descent(model: LogisticRegression, start: Floats) -> Floats:
    """The weights by step, with a step size of 1. The path ends when it has come to rest."""
    path = [start]
    while len(path) <= STEPS and np.abs(step := model.natural_gradient(path[-1])).max() > 1e-11:
        path.append(path[-1] - step)
    return np.array(path)


class TrainingRun(NamedTuple):
    #: By step, in the original units.
    weights: Floats
    #: The loss less the least loss, by step.
    excess: Floats
    step_size: float
    #: The step from which it stays within the tolerance, or `STEPS` + 1 if there is none.
    arrival: int


def _best_run(model: LogisticRegression, paths: Floats, step_sizes: Floats) -> TrainingRun:
    """The first to arrive or, if that does not decide, the one with the best last ten steps."""
    least = model.loss(model.best)
    late = (model.loss(paths[-10:]) - least).max(axis=0)
    # Only those that end well, or nearly the best, need their whole history.
    hopeful = np.flatnonzero(late <= max(10 * TOLERANCE, late.min()))
    excess = np.array([model.loss(paths[:, at]) - least for at in hopeful])
    arrivals = ((excess > TOLERANCE) * np.arange(1, STEPS + 2)).max(axis=1)
    best = np.lexsort((late[hopeful].round(9), arrivals))[0]
    at = hopeful[best]
    return TrainingRun(paths[:, at], excess[best], float(step_sizes[at]), int(arrivals[best]))


@lru_cache(maxsize=1)
def example() -> LogisticRegression:
    """Sixty simulated cases, with two correlated features and classes that overlap."""
    generator = np.random.default_rng(0)
    features = generator.standard_normal((60, 2)) @ np.array([[1, 0.6], [0, 0.8]])
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    return LogisticRegression(features, 1.0 * (features @ [2, -1] > generator.logistic(size=60)))


def rescaling(factor: float) -> Floats:
    """The change that multiplies the second feature."""
    return np.diag([1.0, factor])


@lru_cache(maxsize=64)
def race(factor: float, whiten: bool = False) -> dict[str, TrainingRun]:
    """All start from one classifier. Each baseline gets its best step size for these features."""
    model, change = example(), rescaling(factor)
    if whiten:
        change = change @ model.recoded(change).whitening()
    seen, start = model.recoded(change), np.linalg.solve(change, START)
    natural = natural_descent(seen, start)
    natural = natural[np.arange(STEPS + 1).clip(max=len(natural) - 1), None]
    entries = {
        "plain": (gradient_descent(seen, start, STEP_SIZES), STEP_SIZES),
        "adam": (adam(seen, start, STEP_SIZES), STEP_SIZES),
        "natural": (natural, np.ones(1)),
    }
    return {
        key: _best_run(model, paths @ change.T, sizes) for key, (paths, sizes) in entries.items()
    }
