"""The estimators that the lab offers, and the choice of their steps."""

from dataclasses import dataclass, replace

from raolab.core.elliptical.directions import CIG, FULL, PLAIN
from raolab.core.elliptical.online import SAFEGUARDS, UNGUARDED, Batching, Online
from raolab.core.elliptical.step_rules import discover
from raolab.core.errors import check_choice
from raolab.core.experiments.lab.problem import Problem

ESTIMATORS = {
    "online-full": "Online, full (ours)",
    "online-cig": "Online CIG (published)",
    "sg": "Plain SG (baseline)",
    "offline-full": "Offline, full (ours)",
    "offline-cig": "Offline CIG (published)",
    "fixed-point": "Fixed point (classical)",
    "moments": "Moments (classical)",
}
ONLINE = {"online-full": FULL, "online-cig": CIG, "sg": PLAIN}
OFFLINE = {"offline-full": FULL, "offline-cig": CIG}
STEP_RULES = {"decreasing": discover()["decreasing"], **discover()}


@dataclass(frozen=True)
class Stepping:
    """All online estimators share it, so that only their directions differ."""

    rule: str = "decreasing"
    gain: float = 1.0
    safeguards: bool = True
    #: Without it the other safeguards still hold, and the start matters.
    warm_start: bool = True

    def __post_init__(self) -> None:
        check_choice("step rule", self.rule, STEP_RULES)


def online(problem: Problem, estimator: str, stepping: Stepping, growth: float) -> Online:
    check_choice("online estimator", estimator, ONLINE)
    safeguards = SAFEGUARDS if stepping.safeguards else UNGUARDED
    if not stepping.warm_start:
        safeguards = replace(safeguards, warm_start=0)
    rule, batching = STEP_RULES[stepping.rule], Batching(1, growth)
    return Online(problem.model, ONLINE[estimator], rule, stepping.gain, safeguards, batching)
