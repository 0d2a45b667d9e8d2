"""The decision rules: their names and explanations, and the layers that show a fitted one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import regions
from raolab.core.populations.rules import RULES
from raolab.core.populations.rules.base import Rule
from raolab.viz.scene.layers import Area, Layer, Lines
from raolab.viz.views.common.spaces.stage import Stage

CONTOUR_MASSES = np.array([0.5, 0.9, 0.99])
_CONTOUR_ALPHAS = (0.9, 0.55, 0.22)
POSTERIOR_LEVELS = np.array([0.5, 0.75, 0.9, 0.99])
_DENSITY_MASSES = np.linspace(0.06, 0.96, 16)


@dataclass(frozen=True)
class RuleText:
    name: str
    short: str
    formula: str
    explanation: str


RULE_TEXTS = {
    "auto": RuleText(
        "Automatic blend",
        "Automatic",
        "score = Σ wₖ scoreₖ",
        "It sees each population in several ways, by its level, spread, correlations and shape, "
        "and held-out populations decide what each way counts. Ours, not in the paper. It has no "
        "centres or regions of its own: those shown are the Riemannian prior's.",
    ),
    "riemannian": RuleText(
        "Riemannian prior",
        "Riemannian",
        "score = −d² / 2γ² − log Z(γ)",
        "Each class is a Gaussian G on this plane, with a centre and a dispersion γ; d is the "
        "distance to that centre. The densest G wins (Said, Bombrun and Berthoumieu, 2014).",
    ),
    "nearest": RuleText(
        "Nearest centre",
        "Nearest",
        "score = −d²",
        "The nearest centre wins, as if every class had the same γ.",
    ),
    "conjugate": RuleText(
        "Conjugate prior",
        "Conjugate",
        "score = log NIG(μ, σ² | μ₀, κ, α, β)",
        "The densest normal-inverse-gamma prior wins: the classical Bayesian choice.",
    ),
    "euclidean": RuleText(
        "Euclidean distance",
        "Euclidean",
        "score = −(Δμ² + Δσ²)",
        "The nearest class average (+) wins, measured with a ruler in μ and σ. A baseline.",
    ),
    "anisotropic": RuleText(
        "Anisotropic prior",
        "Anisotropic",
        "score = −v · Γ⁻¹v / 2 − log Z(Γ)",
        "A G that may stretch in one direction; v = log(z̄, z). Ours, not in the paper.",
    ),
    "mixture": RuleText(
        "Mixture prior",
        "Mixture",
        "score = log Σ wₖ G(z̄ₖ, γₖ)",
        "Several G for a class with several lumps, their number by BIC. Ours, not in the paper.",
    ),
    "joint": RuleText(
        "Joint prior",
        "Joint",
        "score = log t₄(v | Σ)",
        "A heavy-tailed law for v = log(z̄, z). Where there are several bands, one law spans them "
        "all, so that they may depend on each other. Ours, not in the paper.",
    ),
}

#: In a family other than the normal one, these rules are told otherwise.
GENERAL_TEXTS = RULE_TEXTS | {
    "riemannian": replace(
        RULE_TEXTS["riemannian"],
        explanation="Each class is a Gaussian G in this space, with a centre and a dispersion γ; d "
        "is the distance to that centre. The densest G wins. Said, Bombrun and Berthoumieu (2014) "
        "give this rule for normal laws; its use in other families is ours.",
    ),
    "euclidean": replace(
        RULE_TEXTS["euclidean"],
        formula="score = −Σ Δθ²",
        explanation="The nearest class average (+) wins, measured with a ruler in the parameters "
        "θ. A baseline.",
    ),
}
#: The rules that need only points. `auto` reads a table's rows, so only the Data page offers it.
RULE_OPTIONS = {RULE_TEXTS[rule].name: rule for rule in RULES}


def dot_radius(populations: int) -> float:
    """The more populations, the smaller their dots."""
    sizes = ((150, 4.5), (900, 3.0), (5000, 2.4), (30_000, 1.7))
    return next((radius for most, radius in sizes if populations < most), 1.2)


def sharp_regions(grid: regions.ContourGrid, scores: Floats, colours: Sequence[int]) -> list[Layer]:
    """Where each class has the highest of `scores`, whose shape is (rows, columns, classes)."""
    stack = regions.stacked_regions(grid, scores)
    return [
        Area(rings, colour, alpha=0.13, opaque=True, outline="faint" if index else None)
        for index, (rings, colour) in enumerate(zip(stack, colours, strict=True))
    ]


class Decisions:
    """A rule of one band on a stage. `colours` has one for each of its classes."""

    def __init__(
        self, stage: Stage, rule: Rule, colours: Sequence[int], frequencies: Floats | None = None
    ) -> None:
        self._log_frequencies = np.log(
            np.ones(len(rule.centres)) if frequencies is None else frequencies
        )
        self._stage, self._rule, self._colours = stage, rule, colours
        self._contours = cache(partial(rule.contours, masses=CONTOUR_MASSES))

    @cached_property
    def _grid(self) -> regions.ContourGrid:
        outermost = (self._contours(label)[-1] for label in range(len(self._colours)))
        return self._stage.grid(ring for rings in outermost for ring in rings)

    @cached_property
    def _scores(self) -> Floats:
        return self._scores_of(self._rule)

    def _scores_of(self, rule: Rule) -> Floats:
        return rule.rough_scores(self._points) + self._log_frequencies

    @cached_property
    def _points(self) -> Floats:
        return self._stage.points_at(self._grid.places)[..., None, :]

    def density(self, label: int, points: Floats) -> Floats:
        """A class's prior, as a share of the highest that any prior gets in the view."""
        scores = self._rule.class_score(label, points[..., None, :]) + self._log_frequencies[label]
        return np.asarray(np.exp(np.minimum(scores - self._scores.max(), 0)))

    def _places(self, label: int, rings: list[Floats]) -> list[Floats]:
        return [self._stage.contour(ring, partial(self.density, label)) for ring in rings]

    def sharp_regions(self) -> list[Layer]:
        return sharp_regions(self._grid, self._scores, self._colours)

    def posterior_regions(self) -> list[Layer]:
        by_class = regions.posterior_regions(self._grid, self._scores, POSTERIOR_LEVELS)
        return [
            Area(rings, colour, alpha=0.065 * (1 + step), opaque=True)
            for colour, by_level in zip(self._colours, by_class, strict=True)
            for step, rings in enumerate(by_level)
        ]

    def disagreement(self, other: Rule) -> Area:
        rings = regions.disagreement(self._grid, self._scores, self._scores_of(other))
        return Area(rings, "ink", alpha=0.3, hatched=True)

    def contours(self, rims: Sequence[str] = (), only: int | None = None) -> list[Layer]:
        """`rims` names, for each class, the handle that its 90 % contour grips."""
        return [
            Lines(
                self._places(label, rings),
                colour,
                alpha=_CONTOUR_ALPHAS[level],
                grips=rims[label] if rims and level == 1 else "",
            )
            for label, colour in enumerate(self._colours)
            if only in (None, label)
            for level, rings in enumerate(self._contours(label))
        ]

    def densities(self) -> list[Layer]:
        """Veils that each hold an equal step of mass add up, very nearly, to the density."""
        return [
            Area(self._places(label, rings), colour, alpha=0.05)
            for label, colour in enumerate(self._colours)
            for rings in self._rule.contours(label, _DENSITY_MASSES)
        ]
