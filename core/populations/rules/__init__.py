"""Decision rules. To add one, write a `Rule` and name it in `RULES`."""

from collections.abc import Callable
from dataclasses import dataclass

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import check_choice
from raolab.core.geometry.hyperbolic import HALF_PLANE, Hyperbolic
from raolab.core.geometry.manifold import Manifold
from raolab.core.populations.rules.anisotropic import AnisotropicRule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.conjugate import ConjugateRule
from raolab.core.populations.rules.euclidean import EuclideanRule
from raolab.core.populations.rules.joint import JointRule
from raolab.core.populations.rules.mixture import MixtureRule
from raolab.core.populations.rules.riemannian import NearestRule, RiemannianRule
from raolab.core.populations.rules.shrinkage import Shrinkage, check_shrinkage
from raolab.core.steps import Steps, finish

#: Each takes the points, the labels and the shrinkage.
RULES: dict[str, Callable[..., Rule]] = {
    "riemannian": RiemannianRule.fit,
    "nearest": NearestRule.with_one_gamma,
    "conjugate": ConjugateRule.fit,
    "euclidean": EuclideanRule.fit,
    "anisotropic": AnisotropicRule.fit,
    "mixture": MixtureRule.fit,
    "joint": JointRule.fit,
}
#: These also take a `manifold`. The others need a hyperbolic plane.
_ON_ANY_MANIFOLD = ("riemannian", "nearest", "euclidean")


def rules_on(manifold: Manifold, points: Floats) -> list[str]:
    """The rules that a manifold with such points supports."""
    is_plane = isinstance(manifold, Hyperbolic)
    special = {
        "riemannian": manifold.has_gaussian(points),
        # Its prior is conjugate only to normal laws, which are those that need no chart.
        "conjugate": isinstance(manifold, Hyperbolic)
        and (manifold.stretch, manifold.shear) == (1, 0),
    }
    return [name for name in RULES if special.get(name, is_plane or name in _ON_ANY_MANIFOLD)]


@dataclass(frozen=True, eq=False)
class _ThroughChart(Rule):
    """A rule of the half-plane, on another family's hyperbolic plane."""

    inner: Rule
    plane: Hyperbolic

    def class_score(self, label: int, points: Floats) -> Floats:
        return self.inner.class_score(label, self.plane.to_normals(points))

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        by_mass = self.inner.contours(label, masses, band)
        return [list(map(self.plane.from_normals, rings)) for rings in by_mass]

    def band(self, band: int) -> "_ThroughChart":
        return _through_chart(self.inner.band(band), self.plane)


def _through_chart(inner: Rule, plane: Hyperbolic) -> _ThroughChart:
    centres = plane.from_normals(inner.centres)
    return _ThroughChart(centres, inner.borrowed, inner, plane, manifold=plane)


def fit_rule(
    name: str,
    points: Floats,
    labels: Indices,
    shrinkage: Shrinkage = "auto",
    sizes: Floats | None = None,
    manifold: Manifold = HALF_PLANE,
) -> Rule:
    """Fit a rule to points of shape (populations, bands, n) whose labels count from 0.

    `sizes` (populations, bands) holds each population's effective n. Only the Riemannian rule
    uses it.
    """
    return finish(rule_fit_steps(name, points, labels, shrinkage, sizes, manifold))


def rule_fit_steps(
    name: str,
    points: Floats,
    labels: Indices,
    shrinkage: Shrinkage,
    sizes: Floats | None,
    manifold: Manifold = HALF_PLANE,
) -> Steps[Rule]:
    """`fit_rule` as a generator."""
    check_choice("rule", name, rules_on(manifold, points))
    check_shrinkage(shrinkage)
    if name == "riemannian":
        return (yield from RiemannianRule.fit_steps(points, labels, shrinkage, sizes, manifold))
    if manifold == HALF_PLANE:
        return RULES[name](points, labels, shrinkage)
    if name in _ON_ANY_MANIFOLD or not isinstance(manifold, Hyperbolic):
        return RULES[name](points, labels, shrinkage, manifold=manifold)
    return _through_chart(RULES[name](manifold.to_normals(points), labels, shrinkage), manifold)
