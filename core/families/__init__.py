"""Families of distributions, each a space under Fisher's metric.

To add one, write a module here that names a subclass of `Family` as `FAMILY`. The package `kinds`
has the classes to start from. The family is then in `family`, in the tests of the laws, and on the
Plane page.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from raolab.core.errors import InputError, check_choice
from raolab.core.families.kinds.base import Family


@cache
def classes() -> dict[str, type[Family]]:
    """Every family's class by its name, in the order of a menu."""
    modules = (each.name for each in iter_modules(__path__) if not each.ispkg)
    found = [import_module(f"{__name__}.{module}").FAMILY for module in modules]
    return {kind.name: kind for kind in sorted(found, key=lambda kind: (kind.order, kind.name))}


def family(name: str, **fixed: Any) -> Family:
    """A family of distributions, with its Fisher–Rao geometry.

    Parameters
    ----------
    name : str
        The name says what a point is.

        - (location, scale): "normal", "laplace", "logistic", "cauchy", "student-t", "gumbel",
          and "lognormal", where they are those of the logarithm.
        - "weibull": (shape, scale). "gamma": (shape, mean). "beta": (a, b).
        - One number: the mean for "poisson" and "exponential", and the chance for "binomial".
        - "categorical": the categories' shares. "covariance": the matrix of a normal law.
    **fixed
        `df` for "student-t" (4), `trials` for "binomial" (10), and `categories` for
        "categorical", which only `fit` needs.

    References
    ----------
    Rao, "Information and the accuracy attainable in the estimation of statistical parameters",
    Bulletin of the Calcutta Mathematical Society 37, 1945.

    Examples
    --------
    >>> family("gamma").distance((2, 1), (2, 3)).round(4)
    np.float64(1.4938)
    >>> family("poisson").mean([1, 9])
    np.float64(4.0)
    """
    check_choice("family", name, classes())
    kind = classes()[name]
    if unknown := fixed.keys() - kind.__dataclass_fields__.keys():
        raise InputError(f"The family {name} has no fixed parameter {min(unknown)!r}.")
    return kind(**fixed)
