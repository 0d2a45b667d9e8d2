"""Decision rules. To add one, write a `Rule` and name it in `RULES`."""

from collections.abc import Callable

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import check_choice
from raolab.core.populations.rules.anisotropic import AnisotropicRule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.conjugate import ConjugateRule
from raolab.core.populations.rules.euclidean import EuclideanRule
from raolab.core.populations.rules.joint import JointRule
from raolab.core.populations.rules.mixture import MixtureRule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.rules.shrinkage import Shrinkage, check_shrinkage

RULES: dict[str, Callable[[Floats, Indices, Shrinkage], Rule]] = {
    "riemannian": RiemannianRule.fit,
    "nearest": RiemannianRule.fit_with_one_gamma,
    "conjugate": ConjugateRule.fit,
    "euclidean": EuclideanRule.fit,
    "anisotropic": AnisotropicRule.fit,
    "mixture": MixtureRule.fit,
    "joint": JointRule.fit,
}


def fit_rule(
    name: str,
    points: Floats,
    labels: Indices,
    shrinkage: Shrinkage = "auto",
    sizes: Floats | None = None,
) -> Rule:
    """Fit a rule to points of shape (populations, bands, 2) whose labels count from 0.

    `sizes` (populations, bands) holds each population's effective n. Only the Riemannian rule
    uses it.
    """
    check_choice("rule", name, RULES)
    check_shrinkage(shrinkage)
    if name == "riemannian" and sizes is not None:
        return RiemannianRule.fit(points, labels, shrinkage, sizes)
    return RULES[name](points, labels, shrinkage)
