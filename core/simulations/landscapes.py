"""The shape of an elliptical law's cost: along two paths between scatters, and at its minimum."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.distributions import LAWS, Elliptical
from raolab.core.errors import InputError

_SHARES = np.linspace(0, 1, 41)


class ScatterPath:
    """Laws at even shares of the way, from 0 to 1, and the cost of each."""

    def __init__(self, scatters: Floats, like: Elliptical, samples: Floats) -> None:
        self.shares, law = _SHARES, LAWS[like.family]
        self.laws = tuple(law(like.loc, (each + each.T) / 2, like.beta) for each in scatters)
        self.costs = np.array([-each.logpdf(samples).mean() for each in self.laws])
        self.is_convex = bool((np.diff(self.costs, 2) >= -1e-9).all())


def scatter_paths(start: Elliptical, end: Elliptical, samples: Floats) -> dict[str, ScatterPath]:
    """From one scatter to the other, "straight" and by the "geodesic", with the end's μ and β."""
    root = np.linalg.cholesky(start.scatter)
    ratios, axes = np.linalg.eigh(np.linalg.solve(root, np.linalg.solve(root, end.scatter).T))
    frame, t = root @ axes, _SHARES[:, None]
    return {
        name: ScatterPath((frame * stretches[:, None]) @ frame.T, end, samples)
        for name, stretches in (("straight", 1 - t + t * ratios), ("geodesic", ratios**t))
    }


def valley(eigenvalue: float) -> Floats:
    """The errors in ln scale and ln β that lie at distance 1 from the truth, as a closed curve.

    Each is in units that make its own information 1. The metric's eigenvalues are then λ, where
    the two grow together, and 2 − λ. A metric that drops their cross term has λ = 1.
    """
    if not 0 < eigenvalue < 2:
        raise InputError(f"The eigenvalue must lie between 0 and 2, not {eigenvalue}.")
    angles = np.linspace(0, 2 * np.pi, 121)
    along = np.cos(angles) / np.sqrt(2 * eigenvalue)
    across = np.sin(angles) / np.sqrt(2 * (2 - eigenvalue))
    return np.column_stack([along - across, along + across])
