"""A picture's colours with the law fitted to them, as figures need them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from raolab.core.arrays import Floats, Indices, Pixels
from raolab.core.elliptical.distributions import MGGD, Elliptical
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.geometry.normal import histogram_outline
from raolab.core.imaging.transfer.laws import Fit
from raolab.core.imaging.transfer.pixels import Sample

SHOWN = 2000
# A picture whose a and b stay this near to 0 is grey.
_GREY = 1.0


@dataclass(frozen=True, eq=False)
class Palette:
    sample: Sample
    fit: Fit

    @property
    def lab(self) -> Floats:
        return self.sample.values[:SHOWN, :3]

    @property
    def rgb(self) -> Pixels:
        return self.sample.rgb[:SHOWN]

    @property
    def mixture(self) -> Mixture:
        """One law is a mixture of one."""
        return self.fit.mixture

    @property
    def _by_weight(self) -> Indices:
        return np.argsort(-self.mixture.weights, kind="stable")

    @property
    def betas(self) -> tuple[float, ...]:
        """The heaviest component's first."""
        return tuple(self.mixture.components[k].beta for k in self._by_weight)

    @property
    def held(self) -> tuple[bool, ...]:
        """Whether each of `betas` is on a bound."""
        return tuple(bool(np.isclose(beta, self.fit.model.bounds).any()) for beta in self.betas)

    @property
    def is_grey(self) -> bool:
        return bool(np.abs(self.sample.values[:, 1:3]).max() < _GREY)

    def outlines(self, axes: tuple[int, int]) -> list[Floats]:
        """On two of L, a and b: the contours of 50 and 90 %, or of 50 % for each component."""
        laws = self.mixture.components
        masses = (0.5, 0.9) if len(laws) == 1 else (0.5,)
        return [law.ellipse(mass, axes) for law in laws for mass in masses]

    @cached_property
    def radial(self) -> tuple[Floats, Floats, Floats]:
        """The histogram, fitted density and Gaussian's density of the heaviest component's radii.

        Radii are in standard deviations, so that the Gaussian has the law's covariance.
        """
        k, rows = self._by_weight[0], self.sample.rows
        law = self.mixture.components[k]
        gaussian = MGGD(law.loc, law.covariance, 1.0)
        # Giving each row to its likeliest component would cut off the tail that β describes.
        owned = (
            np.random.default_rng(0).random(len(rows)) < self.mixture.responsibilities(rows)[:, k]
        )
        radii = np.sqrt(gaussian.squared_radii(rows[owned]))
        reach = np.sqrt(gaussian.radial_isf(1e-5))
        bars = histogram_outline(radii[radii < reach])
        bars[:, 0] = bars[:, 0].clip(0)
        bars[:, 1] *= (radii < reach).sum() / max(1, len(radii))
        grid = np.linspace(0, reach, 121)
        return bars, _radial_density(law, grid), _radial_density(gaussian, grid)


def _radial_density(law: Elliptical, radii: Floats) -> Floats:
    m, root = law.dimension, np.linalg.cholesky(law.covariance)
    sphere = 2 * np.pi ** (m / 2) / special.gamma(m / 2) * radii ** (m - 1)
    density = np.exp(law.logpdf(law.loc + np.outer(radii, root[:, 0])))
    return np.column_stack([radii, sphere * root.diagonal().prod() * density])
