"""Populations in classes, and the edits that make a new arrangement from an old one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.baselines import Baseline, fit_baseline
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.viz.scene.palette import CLASS_COLOURS
from raolab.viz.views.common.spaces.space import NORMAL, Space

MAX_POPULATIONS = 10_000
MAX_DRAWS = 500
#: The `source` of a population that was not measured.
MADE_UP = -1
#: The mass inside the contour that can be dragged.
RIM_MASS = 0.9


def draws(prior: RiemannianGaussian, size: int, seed: int) -> Floats:
    """The first of one long draw, so that a greater size adds points and moves none."""
    return prior.manifold.clip(prior.rvs(MAX_DRAWS, seed)[:size])


@lru_cache(maxsize=64)
def _rim(space: Space, centre: bytes, gamma: float, angle: float) -> Floats:
    """Cached, since a drag changes one class at a time."""
    manifold, middle = space.manifold, np.frombuffer(centre)
    radius = manifold.contour_law(middle).radius_holding(RIM_MASS, gamma)
    return manifold.along_angle(
        middle, radius, angle if len(middle) > 1 else np.pi * (abs(angle) > 2)
    )


@dataclass(frozen=True)
class Kind:
    """A class of populations."""

    name: str
    colour: int
    #: A G that the user has dragged away from the fit. It stays while populations come and go.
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
    space: Space = NORMAL
    _rules: dict[str, Rule] = field(default_factory=dict, init=False, repr=False)
    _baselines: dict[str, Baseline] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def fit(self) -> RiemannianRule:
        """Plain maximum likelihood, as published."""
        fitted = ~self.held_out
        points, labels = self.points[fitted, None], self.labels[fitted]
        return RiemannianRule.fit(points, labels, 0, manifold=self.space.manifold)

    def _gaussian(self, centre: Floats, gamma: float) -> RiemannianGaussian:
        return RiemannianGaussian(centre, gamma, self.space.manifold)

    @cached_property
    def fitted_priors(self) -> list[RiemannianGaussian]:
        return list(map(self._gaussian, self.fit.centres[:, 0], self.fit.gammas[:, 0]))

    @cached_property
    def centres(self) -> Floats:
        return np.array([self.prior(label).centre for label in range(len(self.kinds))])

    def rim(self, label: int, angle: float) -> Floats:
        """A point of the contour that can be dragged."""
        prior = self.prior(label)
        return _rim(self.space, prior.centre.tobytes(), prior.gamma, angle)

    @cached_property
    def middle(self) -> Floats:
        """The centre of mass of the classes' fitted centres."""
        return self.space.manifold.mean(self.fit.centres[:, 0])[0]

    @cached_property
    def followed(self) -> Floats:
        """The points, as if they had followed any class that was set by hand."""
        points = self.points
        for label, kind in enumerate(self.kinds):
            if kind.by_hand:
                points = self._carried(points, label, kind.by_hand)
        return points

    def prior(self, label: int) -> RiemannianGaussian:
        return self.kinds[label].by_hand or self.fitted_priors[label]

    def rule(self, name: str) -> Rule:
        """A rule, fitted as if the populations had followed any class that was set by hand."""
        if name not in self._rules:
            self._rules[name] = self._riemannian() if name == "riemannian" else self._fitted(name)
        return self._rules[name]

    def baseline(self, name: str, is_sketch: bool = False) -> Baseline:
        """An ordinary classifier, fitted to what a rule is. That is too slow for a scene."""
        if name in self._baselines:
            return self._baselines[name]
        fitted = ~self.held_out
        points, labels = self.followed[fitted], self.labels[fitted]
        found = fit_baseline(name, self.space.family, points, labels, rough=is_sketch)
        return found if is_sketch else self._baselines.setdefault(name, found)

    def _riemannian(self) -> Rule:
        gammas = [[self.prior(label).gamma] for label in range(len(self.kinds))]
        return replace(self.fit, centres=self.centres[:, None], gammas=np.array(gammas))

    def _fitted(self, name: str) -> Rule:
        fitted = ~self.held_out
        points, labels = self.followed[fitted, None], self.labels[fitted]
        return fit_rule(name, points, labels, 0, manifold=self.space.manifold)

    def with_centre(self, label: int, centre: Floats, carry: bool) -> Self:
        return self.with_prior(label, self._gaussian(centre, self.prior(label).gamma), carry)

    def with_gamma(self, label: int, gamma: float, carry: bool) -> Self:
        return self.with_prior(label, self._gaussian(self.prior(label).centre, gamma), carry)

    def with_prior(self, label: int, prior: RiemannianGaussian, carry: bool) -> Self:
        """With `carry`, the populations follow. Otherwise the class is set by hand."""
        if carry:
            points = self._carried(self.points, label, prior)
            return replace(self, points=points, kinds=self._kinds_with(label, by_hand=None))
        moved = replace(self, kinds=self._kinds_with(label, by_hand=prior))
        # The populations are the same, so a drag need not fit them at every frame.
        vars(moved).update(fit=self.fit, fitted_priors=self.fitted_priors)
        return moved

    def refitted(self) -> Self:
        return replace(self, kinds=tuple(replace(kind, by_hand=None) for kind in self.kinds))

    def with_population_at(self, index: int, point: Floats) -> Self:
        points = self.points.copy()
        points[index] = point
        return replace(self, points=points)

    def with_populations(self, label: int, points: Floats) -> Self:
        points = np.atleast_2d(points)
        self._check_class(label)
        if len(self.points) + len(points) > MAX_POPULATIONS:
            raise InputError(f"This page holds at most {MAX_POPULATIONS:,} populations.")
        return replace(
            self,
            points=np.vstack([self.points, points]),
            labels=np.append(self.labels, np.full(len(points), label)),
            held_out=np.append(self.held_out, np.full(len(points), False)),
            sources=np.append(self.sources, np.full(len(points), MADE_UP)),
        )

    def with_draws(self, label: int, size: int, seed: int) -> Self:
        return self.with_populations(label, draws(self.prior(label), size, seed))

    def without_population(self, index: int) -> Self:
        label, kept = self.labels[index], np.arange(len(self.points)) != index
        if not (kept & ~self.held_out & (self.labels == label)).any():
            name = self.kinds[label].name
            raise InputError(
                f"{name} needs one population to be fitted to. Remove the class instead."
            )
        return self._keeping(kept)

    def with_class(self, centre: Floats, gamma: float, size: int, seed: int) -> Self:
        if len(self.kinds) == CLASS_COLOURS:
            raise InputError(f"This page holds at most {CLASS_COLOURS} classes.")
        colour = next(k for k in count() if all(kind.colour != k for kind in self.kinds))
        grown = replace(self, kinds=(*self.kinds, Kind(f"class {colour + 1}", colour)))
        points = draws(self._gaussian(centre, gamma), size, seed)
        return grown.with_populations(len(self.kinds), points)

    def without_class(self, label: int) -> Self:
        self._check_class(label)
        if len(self.kinds) == 1:
            raise InputError("The last class cannot be removed.")
        rest = self._keeping(self.labels != label)
        kinds = self.kinds[:label] + self.kinds[label + 1 :]
        return replace(rest, kinds=kinds, labels=rest.labels - (rest.labels > label))

    def with_name(self, label: int, name: str) -> Self:
        return replace(self, kinds=self._kinds_with(label, name=name))

    def with_contents(
        self, colours: Sequence[int], points: Floats, *columns: Sequence[int]
    ) -> "Arrangement":
        """Other classes and populations. The columns are `labels`, `held_out` and `sources`."""
        labels, held_out, sources = map(np.array, columns)
        if (
            {len(column) for column in columns} != {len(points)}
            or not 0 < len(set(colours)) == len(colours)
            or not set(labels) == set(labels[~held_out]) == set(range(len(colours)))
            or not self.space.is_normal
            or sources.max() > self.sources.max()
        ):
            raise InputError("The populations do not match their classes.")
        kinds = tuple(Kind(f"class {colour + 1}", colour) for colour in colours)
        return Arrangement(kinds, points, labels, held_out, sources, self.space)

    def _check_class(self, label: int) -> None:
        if label >= len(self.kinds):
            raise InputError("There is no such class.")

    def _carried(self, points: Floats, label: int, prior: RiemannianGaussian) -> Floats:
        carried, members = points.copy(), self.labels == label
        carried[members] = self.fitted_priors[label].carry_to(prior, points[members])
        return carried

    def _kinds_with(self, label: int, **changes: Any) -> tuple[Kind, ...]:
        changed = replace(self.kinds[label], **changes)
        return (*self.kinds[:label], changed, *self.kinds[label + 1 :])

    def _keeping(self, kept: Mask) -> Self:
        return replace(
            self,
            points=self.points[kept],
            labels=self.labels[kept],
            held_out=self.held_out[kept],
            sources=self.sources[kept],
        )
