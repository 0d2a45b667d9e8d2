"""Step-size rules. Each file here defines `RULE`, and the file's name is the rule's key."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules


@dataclass(frozen=True)
class StepRule:
    name: str
    gain_label: str
    gain_range: tuple[float, float]
    default_gain: float
    #: (gain, n) → the step η for sample number n. A batch of B that ends at n takes B times it.
    size: Callable[[float, int], float]
    #: (gain, λ) → the final slope of the mean squared error on log–log axes, if it is known.
    slope: Callable[[float, float], float] | None = None


@cache
def discover() -> dict[str, StepRule]:
    keys = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    return {key: import_module(f"{__name__}.{key}").RULE for key in keys}
