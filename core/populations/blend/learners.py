"""The classifiers of flat coordinates that a blend is made of.

Each is fitted to coordinates (populations, p) and labels from 0 up, and scores the classes of
other populations. A higher score is a likelier class.
"""

import math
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
#: Up to so many populations the exact kernel is the cheaper. Beyond, some of them are landmarks.
_MAX_EXACT, _LANDMARKS = 2000, 1000
BLOCK = 2000
_STRIP = 128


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
        landmarks = x if exact else np.random.default_rng(0).choice(x, _LANDMARKS, False)
        # With these columns, one product of matrices gives the squared distances.
        self.landmarks = np.c_[-2 * landmarks, np.ones(len(landmarks), "f4"), _squares(landmarks)]
        some = slice(None, None, len(landmarks) // 50 + 1)
        apart = np.triu(self._distances(landmarks[some], some), 1)
        self.width = 2 * float(np.median(apart[apart > 0])) if apart.any() else 1.0
        # The factorisation reads only the upper triangle.
        system: NDArray[Any] = np.zeros((len(landmarks),) * 2, np.float32)
        for start in range(0, len(landmarks), _STRIP):
            rows, columns = slice(start, start + _STRIP), slice(start, None)
            system[rows, columns] = self._kernel(landmarks[rows], columns)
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

    def _kernel(self, x: Singles, landmarks: slice = slice(None)) -> Singles:
        exponents = self._distances(x, landmarks)
        exponents *= -math.log2(math.e) / self.width
        return np.exp2(exponents, out=exponents)

    def _distances(self, x: Singles, landmarks: slice) -> Singles:
        squares: Singles = (
            np.c_[x, _squares(x), np.ones(len(x), "f4")] @ self.landmarks[landmarks].T
        )
        return np.sqrt(squares.clip(0, np.inf, out=squares), out=squares)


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


def _squares(x: Singles) -> Singles:
    return np.asarray(np.vecdot(x, x))
