"""The paper's constant-step descent to the centre of mass, recorded beside the default.

The descent can settle only if its step λ is below 2 over the largest eigenvalue of the Hessian of
½·mean d² at the centre. That limit falls as the points spread. Above it the descent oscillates, and
from λ = 2 it diverges.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.geometry.hyperbolic import HALF_PLANE, Hyperbolic
from raolab.core.geometry.manifold import Manifold, as_shares, norm

#: A run has arrived once it is this close to the centre of mass, in d.
ARRIVED = 1e-6
# A run that strays beyond this distance, and beyond its start, has flown off.
_ESCAPED = 30.0
# Only the half-plane's formulas keep their digits much farther out.
_LONGEST_MOVE = 12.0
# A pull this weak is linear in the offset from the centre, to about three digits.
_LINEAR_PULL = 3e-3


class DescentOutcome(Enum):
    CONVERGED = "converged"
    UNFINISHED = "unfinished"
    OSCILLATING = "oscillating"
    DIVERGING = "diverging"


@dataclass(frozen=True)
class Descent:
    #: The start, then the point after each step.
    path: Floats
    #: Each point's distance from the centre of mass.
    errors: Floats
    outcome: DescentOutcome


class CentreSearch:
    """One set of points, and ways to descend to its centre of mass."""

    def __init__(self, points: ArrayLike, manifold: Manifold = HALF_PLANE) -> None:
        self._manifold, self._points = manifold, manifold.check(points)
        self._shares = as_shares(None, self._points)
        self.centre = manifold.mean(self._points)[0]
        # The pull is 0 at the centre, so its change needs no transport between frames.
        nudges = 1e-5 * np.eye(manifold.dimension(self.centre))
        beside = manifold.exp(self.centre, np.stack([-nudges, nudges]))
        pulls = manifold.log(beside[..., None, :], self._points).mean(axis=-2)
        hessian = (pulls[0] - pulls[1]) / 2e-5
        self._hessian = (hessian + hessian.T) / 2
        #: Constant steps above this cannot settle: 2 over the largest curvature at the centre.
        self.longest_stable_step = float(2 / np.linalg.eigvalsh(self._hessian)[-1])

    def constant_steps(self, start: ArrayLike, step: float) -> Iterator[Floats]:
        """z ← exp(z, λ·mean log(z, zᵢ)), until that leaves the manifold's safe range."""
        manifold = self._manifold
        here = manifold.check(start)
        while np.allclose(manifold.clip(here), here, 1e-9, 0):
            yield here
            move = step * self._shares @ manifold.log(here, self._points)
            if norm(move) > _LONGEST_MOVE and not isinstance(manifold, Hyperbolic):
                return
            settles = norm(move) < step * _LINEAR_PULL and step < self.longest_stable_step
            if settles and manifold.is_iterative:
                yield from self._linear_steps(here, step)
            here = manifold.exp(here, move)

    def _linear_steps(self, here: Floats, step: float) -> Iterator[Floats]:
        """All later steps of a descent that has nearly settled, with no geodesic to solve for."""
        rates, axes = np.linalg.eigh(self._hessian)
        offset = self._manifold.log(self.centre, here) @ axes
        while True:
            offsets = offset * (1 - step * rates) ** np.arange(1, 41)[:, None]
            yield from self._manifold.exp(self.centre, offsets @ axes.T)
            offset = offsets[-1]

    def constant(self, start: ArrayLike, step: float, most_steps: int) -> Descent:
        if not 0 < step <= 10:
            raise InputError(f"The step size must be above 0 and at most 10, not {step}.")
        # Far away the gradient is as long as the distance, so steps from 2 up overshoot ever more.
        if step >= max(2, self.longest_stable_step) and not self._manifold.has_edges:
            otherwise = DescentOutcome.DIVERGING
        elif step > self.longest_stable_step:
            otherwise = DescentOutcome.OSCILLATING
        else:
            otherwise = DescentOutcome.UNFINISHED
        return self._record(self.constant_steps(start, step), most_steps, otherwise)

    def newton(self, start: ArrayLike, most_steps: int) -> Descent:
        trials = self._manifold.newton(self._manifold.check(start), self._points, self._shares)
        iterates = (centre for centre, _ in trials)
        return self._record(iterates, most_steps, DescentOutcome.UNFINISHED)

    def _record(
        self, iterates: Iterator[Floats], most_steps: int, otherwise: DescentOutcome
    ) -> Descent:
        manifold, path, errors = self._manifold, [], []
        outcome = DescentOutcome.DIVERGING
        for point in iterates:
            path.append(point)
            errors.append(float(manifold.distance(point, self.centre)))
            if errors[-1] <= ARRIVED or len(path) > most_steps:
                outcome = DescentOutcome.CONVERGED if errors[-1] <= ARRIVED else otherwise
                break
            if errors[-1] > max(_ESCAPED, errors[0]):
                break
        return Descent(np.array(path), np.array(errors), outcome)
