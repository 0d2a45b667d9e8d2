"""Populations in classes, and the edits that make a new arrangement from an old one."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.radial import radius_holding
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.viz.figure.palette import CLASS_COLOURS

MOST_POPULATIONS = 10_000
#: The `source` of a population that was not measured.
MADE_UP = -1
#: The mass inside the contour that can be dragged.
RIM_MASS = 0.9


@dataclass(frozen=True)
class Kind:
    """A class of populations."""

    name: str
    colour: int
    #: A G that the user has dragged away from the fit.
    by_hand: RiemannianGaussian | None = None


@dataclass(frozen=True, eq=False)
class Arrangement:
    kinds: tuple[Kind, ...]
    points: Floats
    labels: Indices
    #: Populations that are shown and scored, but not fitted to.
    held_out: Mask
    #: For each population, the number of its measurements in the preset.
    sources: Indices
    #: The test population.
    probe: Floats
    _rules: dict[str, Rule] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def fit(self) -> RiemannianRule:
        """Plain maximum likelihood, as published."""
        fitted = ~self.held_out
        return RiemannianRule.fit(self.points[fitted, None], self.labels[fitted], 0)

    @cached_property
    def fitted_priors(self) -> list[RiemannianGaussian]:
        return list(map(RiemannianGaussian, self.fit.centres[:, 0], self.fit.gammas[:, 0]))

    @cached_property
    def centres(self) -> Floats:
        return np.array([self.prior(label).centre for label in range(len(self.kinds))])

    @cached_property
    def rim_radii(self) -> Floats:
        return radius_holding(RIM_MASS, [self.prior(k).gamma for k in range(len(self.kinds))])

    def prior(self, label: int) -> RiemannianGaussian:
        return self.kinds[label].by_hand or self.fitted_priors[label]

    def rule(self, name: str) -> Rule:
        """A rule, fitted as if the populations had followed any class that was set by hand."""
        if name not in self._rules:
            self._rules[name] = self._riemannian() if name == "riemannian" else self._fitted(name)
        return self._rules[name]

    def _riemannian(self) -> Rule:
        gammas = [[self.prior(label).gamma] for label in range(len(self.kinds))]
        return replace(self.fit, centres=self.centres[:, None], gammas=np.array(gammas))

    def _fitted(self, name: str) -> Rule:
        points, fitted = self.points, ~self.held_out
        for label, kind in enumerate(self.kinds):
            if kind.by_hand:
                points = self._carried(points, label, kind.by_hand)
        return fit_rule(name, points[fitted, None], self.labels[fitted], 0)

    def with_prior(self, label: int, prior: RiemannianGaussian, carry: bool) -> Self:
        if carry:
            return self._with_points(self._carried(self.points, label, prior), label)
        moved = replace(self, kinds=self._kinds_with(label, prior))
        # The populations are the same, so a drag need not fit them at every frame.
        vars(moved).update(fit=self.fit, fitted_priors=self.fitted_priors)
        if prior.gamma == self.prior(label).gamma:
            vars(moved).update(rim_radii=self.rim_radii)
        return moved

    def refitted(self) -> Self:
        return replace(self, kinds=tuple(replace(kind, by_hand=None) for kind in self.kinds))

    def with_population_at(self, index: int, point: Floats) -> Self:
        points = self.points.copy()
        points[index] = point
        return self._with_points(points, self.labels[index])

    def with_populations(self, label: int, points: Floats) -> Self:
        if len(self.points) + len(points) > MOST_POPULATIONS:
            raise InputError(f"This page holds at most {MOST_POPULATIONS:,} populations.")
        return replace(
            self,
            kinds=self._kinds_with(label, None),
            points=np.vstack([self.points, points]),
            labels=np.append(self.labels, np.full(len(points), label)),
            held_out=np.append(self.held_out, np.full(len(points), False)),
            sources=np.append(self.sources, np.full(len(points), MADE_UP)),
        )

    def without_population(self, index: int) -> Self:
        label, kept = self.labels[index], np.arange(len(self.points)) != index
        if not (kept & ~self.held_out & (self.labels == label)).any():
            name = self.kinds[label].name
            raise InputError(
                f"{name} needs one population to be fitted to. Remove the class instead."
            )
        return replace(self._keeping(kept), kinds=self._kinds_with(label, None))

    def with_class(self, points: Floats) -> Self:
        if len(self.kinds) == CLASS_COLOURS:
            raise InputError(f"This page holds at most {CLASS_COLOURS} classes.")
        colour = next(k for k in count() if all(kind.colour != k for kind in self.kinds))
        grown = replace(self, kinds=(*self.kinds, Kind(f"class {colour + 1}", colour)))
        return grown.with_populations(len(self.kinds), points)

    def without_class(self, label: int) -> Self:
        if len(self.kinds) == 1:
            raise InputError("The last class cannot be removed.")
        rest = self._keeping(self.labels != label)
        kinds = self.kinds[:label] + self.kinds[label + 1 :]
        return replace(rest, kinds=kinds, labels=rest.labels - (rest.labels > label))

    def _carried(self, points: Floats, label: int, prior: RiemannianGaussian) -> Floats:
        carried, members = points.copy(), self.labels == label
        carried[members] = self.fitted_priors[label].carry_to(prior, points[members])
        return carried

    def _with_points(self, points: Floats, changed: int) -> Self:
        return replace(self, points=points, kinds=self._kinds_with(changed, None))

    def _kinds_with(self, label: int, by_hand: RiemannianGaussian | None) -> tuple[Kind, ...]:
        changed = replace(self.kinds[label], by_hand=by_hand)
        return (*self.kinds[:label], changed, *self.kinds[label + 1 :])

    def _keeping(self, kept: Mask) -> Self:
        return replace(
            self,
            points=self.points[kept],
            labels=self.labels[kept],
            held_out=self.held_out[kept],
            sources=self.sources[kept],
        )
