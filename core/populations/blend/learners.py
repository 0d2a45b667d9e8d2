"""The classifiers of flat coordinates that a blend is made of.

Each is fitted to coordinates (populations, p) and labels from 0 up, and scores the classes of
other populations. A higher score is a likelier class.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.blend.representations import Singles
from raolab.core.populations.rules.joint import class_scatters, student_log_density, whitener
from raolab.core.steps import Steps

_RIDGE = 0.03
#: Differences of log density count in full up to about this one.
_TRUSTED = 5
#: Up to so many populations the kernel is exact. Beyond, it has some of them as landmarks.
_MAX_EXACT, _LANDMARKS = 1500, 1000
BLOCK = 2000


class Learner(ABC):
    @abstractmethod
    def fit(self, x: Singles, labels: Indices) -> Steps[None]: ...

    @abstractmethod
    def scores(self, x: Singles) -> Floats: ...


class StudentDiscriminant(Learner):
    """The joint rule's Student-t for each class, about the class's mean coordinates."""

    def fit(self, x: Singles, labels: Indices) -> Steps[None]:
        counts, order = np.bincount(labels), np.argsort(labels, kind="stable")
        self.means = _class_means(x, labels)
        yield 0
        scatters = class_scatters((x - self.means[labels])[order], counts, "auto")
        self.whiteners = list(map(whitener, scatters))

    def scores(self, x: Singles) -> Floats:
        laws = zip(self.whiteners, self.means, strict=True)
        scores = np.stack([student_log_density(each, x - mean) for each, mean in laws], axis=1)
        # Log densities in many dimensions differ wildly, and one of them would outvote the blend.
        return np.asarray(-np.log1p((scores.max(axis=1, keepdims=True) - scores) / _TRUSTED))


class KernelRidge(Learner):
    """Kernel ridge regression on the classes' indicators, with the kernel exp(−d / 2·median d)."""

    def fit(self, x: Singles, labels: Indices) -> Steps[None]:
        from scipy.linalg import cho_factor, cho_solve  # A published site has neither.

        targets = np.eye(labels.max() + 1)[labels]
        targets -= targets.mean(axis=0)
        exact = len(x) <= _MAX_EXACT
        self.landmarks = x if exact else np.random.default_rng(0).choice(x, _LANDMARKS, False)
        some = self.landmarks[:: len(self.landmarks) // 50 + 1]
        apart = _distances(some, some)[np.triu_indices(len(some), 1)]
        self.width = 2 * float(np.median(apart[apart > 0])) if apart.any() else 1.0
        system: NDArray[Any] = self._kernel(self.landmarks)
        np.fill_diagonal(system, 1 + (_RIDGE if exact else 1e-3))
        sums = targets if exact else np.zeros((_LANDMARKS, targets.shape[1]))
        if not exact:
            system = _RIDGE * system.astype(np.float64)
            for start in range(0, len(x), BLOCK):
                kernel = self._kernel(x[start : start + BLOCK]).astype(np.float64)
                system += kernel.T @ kernel
                sums += kernel.T @ targets[start : start + BLOCK]
                yield start / len(x)
        factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        self.coefficients = cho_solve(factor, sums.astype(system.dtype), check_finite=False)

    def scores(self, x: Singles) -> Floats:
        return np.asarray(self._kernel(x) @ self.coefficients, np.float64)

    def _kernel(self, x: Singles) -> Singles:
        exponents = _distances(x, self.landmarks)
        exponents *= -1 / self.width
        return np.exp(exponents, out=exponents)


class RelevanceKernelRidge(KernelRidge):
    """`KernelRidge`, with each coordinate stretched by how well it alone separates the classes."""

    def fit(self, x: Singles, labels: Indices) -> Steps[None]:
        means, shares = _class_means(x, labels), np.bincount(labels) / len(x)
        between, total = shares @ (means - shares @ means) ** 2, x.var(axis=0)
        ratios = between / (1.05 * total - between + 1e-9)
        relevance = np.maximum(ratios - (len(means) - 1) / len(x), 0) + 1e-3 * ratios.max()
        self.stretches = np.sqrt(relevance).astype(np.float32)
        yield from super().fit(x * self.stretches, labels)

    def scores(self, x: Singles) -> Floats:
        return super().scores(x * self.stretches)


def _class_means(x: Singles, labels: Indices) -> Floats:
    return np.array([x[labels == k].mean(axis=0, dtype=float) for k in range(labels.max() + 1)])


def _distances(first: Singles, second: Singles) -> Singles:
    squares = first @ (-2 * second.T)
    squares += np.vecdot(first, first)[:, None]
    squares += np.vecdot(second, second)
    return np.asarray(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))
