"""Step rules. A stochastic estimator, of one law or of a mixture, is a direction × a step rule.

The direction (`directions.Gradient`) says which way to move on a batch, and the rule says how far:

- Online CIG is the information gradient × `decreasing`, the steps a/n.
- The baseline SG is the plain gradient × the same rule, so only the direction differs.
- CIG-OB is the information gradient × `backtracking`, so only the rule differs.

A rule sees a `SearchDirection` and nothing else, so every rule serves laws and mixtures alike.
Each file here defines one, as `RULE`. The file `name.py` is the rule "name" in the lab, and the
method "cig-name" of `EllipticalEstimator`, `EllipticalMixture` and `segment`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypeAlias

from raolab.core.elliptical.directions import Point, SearchDirection
from raolab.core.elliptical.families import Values
from raolab.core.errors import InputError

#: The rows in a mixture's batch, and the fewest on which a search judges a direction.
BATCH = 100
#: Larger batches of a mixture would leave the processor's cache.
MAX_BATCH = 10_000
_PUBLISHED = ("decreasing", "backtracking", "adaptive")

#: The step, the point that it reaches, and what the rule remembers for the next step.
Update: TypeAlias = tuple[Values, Point, Any]


@dataclass(frozen=True)
class StepRule:
    """How far to move along a direction: by a schedule, `size`, or else by a `search`.

    Parameters
    ----------
    name, gain_label, gain_range, default_gain
        The rule's name in menus, and the label, range and default of its one setting.
    size : callable (gain, n) -> float, optional
        The step η for sample number n. A batch of B that ends at n takes B times it.
    slope : callable (gain, λ) -> float, optional
        The final slope of the mean squared error on log–log axes.
    search : callable (direction, gain, j, memory) -> Update, optional
        Step number j, chosen by looking at the batch. The first `memory` is None.
    least_batch : callable (j) -> int, optional
        The fewest samples for the batch that follows j steps.
    abbreviation : str, optional
        It replaces the file's name in the method's name, as "DS" does in "cig-ds".

    Examples
    --------
    >>> RULE = StepRule("Slowly decreasing", "Gain, a", (0.01, 10), 0.3, lambda a, n: a / n**0.75)
    """

    name: str
    gain_label: str
    gain_range: tuple[float, float]
    default_gain: float
    size: Callable[[float, int], float] | None = None
    slope: Callable[[float, float], float] | None = None
    search: Callable[[SearchDirection[Any], float, int, Any], Update[Any]] | None = None
    least_batch: Callable[[int], int] | None = None
    abbreviation: str = ""

    def __post_init__(self) -> None:
        if (self.size is None) == (self.search is None):
            raise InputError(f"The step rule {self.name!r} needs either a size or a search.")


@cache
def discover() -> dict[str, StepRule]:
    """Every rule by its file's name, the published ones first."""
    found = [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
    return {key: import_module(f"{__name__}.{key}").RULE for key in (*_PUBLISHED, *found)}


def cig_methods() -> dict[str, StepRule]:
    """Every rule by the name of its method, such as "CIG-DS", which users give in lower case."""
    return {f"CIG-{rule.abbreviation or key}": rule for key, rule in discover().items()}
