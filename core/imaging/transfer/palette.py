"""A picture's colours, and the laws that are fitted to them as the pixels are read."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import special

from raolab.core.arrays import Floats, Indices, Pixels
from raolab.core.elliptical.distributions import MGGD, Elliptical
from raolab.core.elliptical.families import family_named
from raolab.core.elliptical.mixtures.algorithms import MixtureState, iterate
from raolab.core.elliptical.mixtures.mixture import Mixture, Parameters
from raolab.core.elliptical.mixtures.starts import start_mixture
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.offline import moments, run_offline
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.states import RunState, last
from raolab.core.geometry.normal import histogram_outline
from raolab.core.imaging.transfer.pixels import PixelSample

#: Left free, β runs off wherever many pixels share a colour, as in a blown sky.
BETA_BOUNDS = {"mggd": (0.5, 2.0), "student-t": (4.0, 100.0)}
COMPONENTS = 10
_RIDGE = 1.0
_EM_BUDGET = 20
_ONLINE_STATES = 20
#: An online fit starts from this many pixels for each dimension, or for each component.
_FIRST_PIXELS = 5
SHOWN = 2000
# A picture whose a and b stay this near to 0 is grey.
_GREY = 1.0


def _alone(model: Model, state: RunState) -> MixtureState:
    """A single law, as a mixture of one."""
    parameters = Parameters(np.ones(1), Estimate.stack([state.estimate]))
    return MixtureState(parameters, model, seen=state.seen)


def _thinned(fits: Iterator[MixtureState], first: int, total: int) -> Iterator[MixtureState]:
    """A few of the fits, evenly spaced in the logarithm of the pixels seen, and the last."""
    marks, passed = np.geomspace(first, total, _ONLINE_STATES).round(), 0
    for fit in fits:
        if (now := int((marks <= fit.seen).sum())) > passed:
            passed = now
            yield fit


def fit_laws(
    rows: Floats, mode: str, method: str, family: str, seed: int
) -> Iterator[MixtureState]:
    """The fits to a picture's sample: several with online CIG, and otherwise one."""
    model = Model(family_named(family), rows.shape[1], beta_bounds=BETA_BOUNDS[family])
    if mode in ("reinhard", "mkl"):
        model = Model(family_named("mggd"), rows.shape[1], beta=1.0)
        state = moments(model, rows)
        if mode == "reinhard":
            diagonal = replace(state.estimate, whitener=np.diag(1 / rows.std(0)))
            state = replace(state, estimate=diagonal)
        yield _alone(model, state)
    elif mode == "mixture":
        yield from _fit_mixture(rows, family, method, seed)
    elif method == "cig-online":
        first = _FIRST_PIXELS * model.dimension
        yield from _thinned(_stream_law(model, rows, first), first, len(rows))
    elif method == "moments":
        yield _alone(model, moments(model, rows))
    else:
        start = moments(model, rows).estimate
        yield _alone(model, last(run_offline(model, method, rows, start, budget=100)))


def _stream_law(model: Model, rows: Floats, first: int) -> Iterator[MixtureState]:
    online = Online(model)
    start = moments(replace(model, beta=model.family.first_beta), rows[:first]).estimate
    state = RunState.starting(start, seen=first)
    yield _alone(model, state)
    while state.seen < len(rows):
        state = online.step(state, rows[state.seen : state.seen + online.batch_size(state.seen)])
        yield _alone(model, state)


def _fit_mixture(rows: Floats, family: str, method: str, seed: int) -> Iterator[MixtureState]:
    """By EM-FP, or in one pass of CIG-DS."""
    online = method == "cig-online"
    first = _FIRST_PIXELS * COMPONENTS if online else len(rows)
    start = start_mixture(rows[:first], COMPONENTS, family, "kmeans", seed, ridge=_RIDGE, unit=1.0)
    run = partial(iterate, ridge=_RIDGE, beta_bounds=BETA_BOUNDS[family])
    if online:
        steps = run(rows[first:], start, "cig-ds", passes=1, random_state=seed, growing=True)
        fits = (replace(step, seen=first + step.seen) for step in steps)
        yield from _thinned(fits, first, len(rows))
    else:
        states = run(rows, start, "em", budget=_EM_BUDGET, tolerance=1e-3)
        yield replace(last(states), seen=len(rows))


@dataclass(frozen=True, eq=False)
class Palette:
    """A picture's colours with the law fitted to them, as figures need them."""

    sample: PixelSample
    fit: MixtureState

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
