"""The estimators of one distribution, by the names that users give."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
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


def online_for(model: Model, method: str, mode: str = "full", gain: float | None = None) -> Online:
    """A method's model and direction, and the step rule by which it takes more rows."""
    check_choice("method", method, METHODS)
    check_choice("mode", mode, MODES)
    rule = _RULES.get(method, decreasing.RULE)
    online = Online(model, MODES[mode], rule, rule.default_gain if gain is None else gain)
    return plain_sg(model) if method == "sg" else online


def needs_noise(model: Model, method: str) -> bool:
    """Whether rounded values need dithering. A Gaussian or a fit by moments cannot collapse."""
    return method != "moments" and not (model.family.key == "mggd" and model.beta == 1)


def fit_law(
    online: Online,
    method: str,
    samples: Floats,
    ties: Ties,
    rng: np.random.Generator,
    shuffle: bool = True,
) -> Steps[RunState]:
    """The method's result or, if that shrinks onto a point mass, the method of moments'."""
    model = online.model
    state = yield from last_in_steps(_run(online, method, samples, rng, shuffle))
    if not (ties.masses and needs_noise(model, method) and _has_shrunk(model, state, samples)):
        return state
    matched = moments(model, samples)
    return (
        matched
        if matched.failed
        else RunState.starting(matched.estimate, seen=len(samples)).ended(MATCHED)
    )


def _has_shrunk(model: Model, state: RunState, samples: Floats) -> bool:
    """Whether a run failed, ended near the sharpest peak allowed, or left most values outside."""
    if state.failed or (model.beta is None and state.estimate.beta < 1.2 * model.bounds[0]):
        return True
    law, distinct = model.law(state.estimate), samples[:: len(samples) // _PILOT + 1]
    radii = np.unique(law.squared_radii(distinct))
    return bool(np.median(radii) > law.radial_ppf(0.9))


def _run(
    online: Online, method: str, samples: Floats, rng: np.random.Generator, shuffle: bool = True
) -> Iterator[RunState]:
    """The states of a fit. The last is its result."""
    model, n = online.model, len(samples)
    if method == "auto":
        return _likeliest(model, samples, rng)
    if method not in ONLINE_METHODS:
        return run_offline(model, method, samples, gradient=online.gradient)
    if not shuffle:
        return online.run(samples)
    order = rng.permutation(n)
    return online.follow(lambda i, j: samples[order[i:j]], n)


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
