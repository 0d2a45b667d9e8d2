"""The estimators of one distribution, by the names that users give."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.directions import CIG, FULL
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.offline import fixed_point, moments, offline_cig, run_offline
from raolab.core.elliptical.online import Online, plain_sg
from raolab.core.elliptical.states import BUDGET_USED, MATCHED, RunState, last_in_steps
from raolab.core.elliptical.step_rules import cig_methods, decreasing
from raolab.core.elliptical.ties import Ties
from raolab.core.errors import InputError, check_choice
from raolab.core.steps import Steps

# For a single law, CIG with decreasing steps goes by the name "cig-online".
_RULES = {
    "cig-online" if rule is decreasing.RULE else name.lower(): rule
    for name, rule in cig_methods().items()
}
ONLINE_METHODS = (*_RULES, "sg")
METHODS = ("auto", "moments", "fixed-point", "cig-offline", *ONLINE_METHODS)
MODES = {"full": FULL, "cig": CIG}
# On many more rows than this, "auto" takes its start from a fit to this many.
_PILOT = 10_000
_FP_BUDGET = 30


@dataclass(frozen=True, eq=False)
class LawFitter:
    """Fits a model by one of `METHODS`. The settings are those of `EllipticalEstimator`."""

    model: Model
    method: str = "auto"
    mode: str = "full"
    gain: float | None = None
    shuffle: bool = True

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("mode", self.mode, MODES)

    @cached_property
    def online(self) -> Online:
        """The method's direction, and the step rule by which it takes more rows."""
        rule = _RULES.get(self.method, decreasing.RULE)
        gain = rule.default_gain if self.gain is None else self.gain
        online = Online(self.model, MODES[self.mode], rule, gain)
        return plain_sg(self.model) if self.method == "sg" else online

    @property
    def needs_noise(self) -> bool:
        """Whether rounded values need dithering. A Gaussian or a moment fit cannot collapse."""
        return self.method != "moments" and not self.model.gaussian

    def fit(self, samples: Floats, ties: Ties, seed: Seed = 0) -> Steps[RunState]:
        """The method's result or, if that shrinks onto a point mass, the method of moments'."""
        state = yield from last_in_steps(self._states(samples, np.random.default_rng(seed)))
        if not (ties.masses and self.needs_noise and _has_shrunk(self.model, state, samples)):
            return state
        if (matched := moments(self.model, samples)).failed:
            return matched
        return RunState.starting(matched.estimate, seen=len(samples)).ended(MATCHED)

    def _states(self, samples: Floats, rng: np.random.Generator) -> Iterator[RunState]:
        if self.method == "auto":
            return _likeliest(self.model, samples, rng)
        if self.method not in ONLINE_METHODS:
            return run_offline(self.model, self.method, samples, gradient=MODES[self.mode])
        if not self.shuffle:
            return self.online.run(samples)
        order = rng.permutation(len(samples))
        return self.online.follow(lambda i, j: samples[order[i:j]], len(samples))


def _has_shrunk(model: Model, state: RunState, samples: Floats) -> bool:
    """Whether a run failed, ended near the sharpest peak allowed, or left most values outside."""
    if state.failed or (model.beta is None and state.estimate.beta < 1.2 * model.bounds[0]):
        return True
    law, distinct = model.law(state.estimate), samples[:: len(samples) // _PILOT + 1]
    radii = np.unique(law.squared_radii(distinct))
    return bool(np.median(radii) > law.radial_ppf(0.9))


def _likeliest(model: Model, samples: Floats, rng: np.random.Generator) -> Iterator[RunState]:
    start = None
    if len(samples) > 5 * _PILOT:
        pilot = samples[rng.choice(len(samples), _PILOT, replace=False)]
        for state in _likeliest(model, pilot, rng):
            yield state
        start = None if state.failed else state.estimate
    for state in fixed_point(model, samples, start, budget=_FP_BUDGET):
        yield state
    if state.ending is BUDGET_USED:
        # FP can circle for ever on light tails or an outlier; a line search cannot.
        for later in offline_cig(model, samples, state.estimate):
            yield replace(later, iteration=_FP_BUDGET + later.iteration)


def unless_failed(state: RunState) -> RunState:
    if state.failed:
        raise InputError(f"The fit failed ({state.ending.name}). {state.ending.advice}")
    return state
