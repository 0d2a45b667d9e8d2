"""Laws fitted to a sample of colours. Each function yields its fits as it reads the pixels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.families import family_named
from raolab.core.elliptical.mixtures.fitting import iterate, start_mixture
from raolab.core.elliptical.mixtures.mixture import ComponentModel, Mixture, Parameters
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.moments import moments
from raolab.core.elliptical.offline import fixed_point, offline_cig
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.states import State, last

#: Left free, β runs off wherever many pixels share a colour, as in a blown sky.
BETA_BOUNDS = {"mggd": (0.5, 2.0), "student-t": (4.0, 100.0)}
COMPONENTS = 10
_RIDGE = 1.0
_EM_BUDGET = 20
_ONLINE_STATES = 20
#: An online fit starts from this many pixels for each dimension, or for each component.
_FIRST_PIXELS = 5


@dataclass(frozen=True, eq=False)
class Fit:
    """One law is a mixture of one."""

    model: Model
    parameters: Parameters
    seen: int

    @cached_property
    def mixture(self) -> Mixture:
        return self.parameters.mixture(self.model)


def _alone(model: Model, state: State) -> Fit:
    return Fit(model, Parameters(np.ones(1), Estimate.stack([state.estimate])), state.seen)


def _thinned(fits: Iterator[Fit], first: int, total: int) -> Iterator[Fit]:
    """Those that pass marks spaced evenly in the logarithm of the pixels seen, and the last."""
    marks, passed = np.geomspace(first, total, _ONLINE_STATES).round(), 0
    for fit in fits:
        if (now := int((marks <= fit.seen).sum())) > passed:
            passed = now
            yield fit


def fit_gaussian(rows: Floats, diagonal: bool) -> Iterator[Fit]:
    model = Model(family_named("mggd"), rows.shape[1], beta=1.0)
    state = moments(model, rows)
    if diagonal:
        state = replace(state, estimate=replace(state.estimate, whitener=np.diag(1 / rows.std(0))))
    yield _alone(model, state)


def fit_law(rows: Floats, family: str, method: str) -> Iterator[Fit]:
    model = ComponentModel(family_named(family), rows.shape[1], beta_bounds=BETA_BOUNDS[family])
    if method == "cig-online":
        first = _FIRST_PIXELS * model.dimension
        yield from _thinned(_stream_law(model, rows, first), first, len(rows))
    elif method == "moments":
        yield _alone(model, moments(model, rows))
    else:
        run = fixed_point if method == "fixed-point" else offline_cig
        yield _alone(model, last(run(model, rows, moments(model, rows).estimate, budget=100)))


def _stream_law(model: Model, rows: Floats, first: int) -> Iterator[Fit]:
    online = Online(model)
    start = moments(replace(model, beta=model.family.first_beta), rows[:first]).estimate
    state = State.starting(start, seen=first)
    yield _alone(model, state)
    while state.seen < len(rows):
        state = online.step(state, rows[state.seen : state.seen + online.batch_size(state.seen)])
        yield _alone(model, state)


def fit_mixture(rows: Floats, family: str, method: str, seed: int) -> Iterator[Fit]:
    """By EM-FP, or in one pass of CIG-DS."""
    online, bounds = method == "cig-online", BETA_BOUNDS[family]
    first = _FIRST_PIXELS * COMPONENTS if online else len(rows)
    start = start_mixture(rows[:first], COMPONENTS, family, "kmeans", seed, ridge=_RIDGE, unit=1.0)
    if online:
        steps = iterate(
            rows[first:],
            start,
            "cig-ds",
            passes=1,
            random_state=seed,
            ridge=_RIDGE,
            beta_bounds=bounds,
            growing=True,
        )
        fits = (Fit(step.model, step.parameters, first + step.seen) for step in steps)
        yield from _thinned(fits, first, len(rows))
    else:
        *_, step = iterate(
            rows, start, "em", ridge=_RIDGE, beta_bounds=bounds, budget=_EM_BUDGET, tolerance=1e-3
        )
        yield Fit(step.model, step.parameters, len(rows))
