"""A table's populations with a model fitted to them: the job of the Data page and `classify`."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask, take
from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.calibration import Calibration, calibrate
from raolab.core.populations.clustering import Clustering, cluster
from raolab.core.populations.odd_ones import OddOnes
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.sampling import observe
from raolab.core.populations.stand_ins import matched, stand_in_notes
from raolab.core.populations.validation import Validation, cross_validate
from raolab.core.prose import listed
from raolab.core.steps import Steps, finish

_DRAWS = 2000


@dataclass(frozen=True)
class ModelOptions:
    rule: str = "riemannian"
    shrinkage: Shrinkage = "auto"
    priors: Literal["equal", "frequency"] = "equal"
    #: Treat every population as exactly its point, as the paper does, however small it is.
    laplace: bool = False
    #: For a table without labels. None lets the data choose.
    clusters: int | None = None

    def view_of(self, populations: PopulationSet) -> PopulationSet:
        return replace(populations, effective_sizes=None) if self.laplace else populations

    def fit(self, points: Floats, labels: Indices, sizes: Floats | None) -> Rule:
        return fit_rule(self.rule, points, labels, self.shrinkage, sizes)


@dataclass(frozen=True, eq=False)
class Predictions:
    """A study's posteriors and outlier p-values for some populations."""

    populations: PopulationSet
    posteriors: Floats
    #: For each, how often a true member of some class would lie as far out.
    p_values: Floats
    #: The same for its own class; 1 where it was not fitted to.
    own_p_values: Floats
    #: Whether each helped to fit the model, which makes its prediction look too good.
    fitted_to: Mask

    @cached_property
    def predicted(self) -> Indices:
        return np.asarray(self.posteriors.argmax(axis=1))

    @cached_property
    def odd_p_values(self) -> Floats:
        """In its own class where it was fitted to, and otherwise in the class that it fits best."""
        return np.where(self.fitted_to, self.own_p_values, self.p_values)


def below_rate(p_values: Floats, false_alarms: float) -> Indices:
    """The populations whose p-values fall below the rate of false alarms, oddest first."""
    below = np.flatnonzero(p_values < false_alarms)
    return below[np.argsort(p_values[below], kind="stable")]


@dataclass(frozen=True, eq=False)
class Study:
    populations: PopulationSet
    model: ModelOptions
    #: The table's classes or, if it has none, clusters.
    classes: tuple[str, ...]
    labels: Indices
    rule: Rule
    frequencies: Floats
    outlier_test: OddOnes
    calibration: Calibration
    #: For a table without labels.
    clustering: Clustering | None = None

    @classmethod
    def fit(cls, populations: PopulationSet, model: ModelOptions) -> Self:
        points, sizes = populations.points, model.view_of(populations).effective_sizes
        classes, labels, found = populations.classes, populations.labels, None
        if classes:
            known = np.flatnonzero(labels != UNLABELLED)
            points, own, sizes = points[known], labels[known], take(sizes, known)
            groups, times = take(populations.groups, known), take(populations.times, known)
            counts = np.bincount(own) if model.priors == "frequency" else np.ones(own.max() + 1)
            rule, priors = model.fit(points, own, sizes), counts / counts.sum()
            calibration = calibrate(model.fit, points, own, priors, sizes, groups, times)
        else:
            found, calibration = cluster(points, model.clusters, sizes=sizes), Calibration()
            classes = tuple(f"cluster {k + 1}" for k in range(len(found.weights)))
            labels = own = found.labels
            rule, priors = found.rule, found.weights
        test = OddOnes(model.view_of(populations), labels)
        return cls(populations, model, classes, labels, rule, priors, test, calibration, found)

    @property
    def clustered(self) -> bool:
        return self.clustering is not None

    @property
    def _deciding_rule(self) -> Rule:
        """The rule that gives the scores. For clusters it has all their components."""
        return self.clustering.mixture if self.clustering else self.rule

    @property
    def allows_for_noise(self) -> bool:
        """Whether the rule is fitted by the exact marginal likelihood."""
        return isinstance(self.rule, RiemannianRule) and self.rule.exact

    def validate(self, rules: Sequence[str]) -> Validation:
        """Cross-validate these rules under the model's other options."""
        return finish(self.validation_steps(rules))

    def validation_steps(self, rules: Sequence[str]) -> Steps[Validation]:
        """`validate` as a generator, which yields the share done after each fit."""
        if self.clustered:
            raise InputError("There are no labels to validate against.")
        model, populations = self.model, self.model.view_of(self.populations)
        return cross_validate(populations, rules, shrinkage=model.shrinkage, priors=model.priors)

    def as_seen(self, band: int) -> Rule:
        """The rule in one band, for drawing among the populations' points.

        The exact marginal likelihood fits the law of the true (μ, σ). Observed points scatter
        more widely, so each class becomes the G of its points at the band's median size.
        """
        rule, sizes = self._deciding_rule.band(band), self.populations.effective_sizes
        if sizes is None or not (isinstance(rule, RiemannianRule) and rule.exact):
            return rule
        size, points = np.median(sizes[:, band]), []
        for centre, gamma in zip(rule.centres[:, 0], rule.gammas[:, 0], strict=True):
            generator = np.random.default_rng(0)  # the same draws, so no class is favoured
            true = RiemannianGaussian(centre, gamma).rvs(_DRAWS, generator)
            points.append(observe(true, size, generator))
        labels = np.arange(len(points)).repeat(_DRAWS)
        return RiemannianRule.fit(np.concatenate(points)[:, None], labels, 0)

    def predict(self, others: PopulationSet | None = None) -> Predictions:
        """Classify the study's own populations, or others that have the same bands."""
        populations = self.populations if others is None else matched(others, self.populations)
        points, sizes = populations.points, self.model.view_of(populations).effective_sizes
        scores = self._deciding_rule.scores(points, sizes)
        fitted_to = self.labels != UNLABELLED if others is None else np.zeros(len(others), bool)
        p_values, own_p_values = np.ones((2, len(points)))
        if fitted_to.any():
            p_values[fitted_to] = self.outlier_test.training_p_values
            own_p_values[fitted_to] = self.outlier_test.own_p_values
        if not fitted_to.all():
            fresh = np.flatnonzero(~fitted_to)
            p_values[fresh] = self.outlier_test.p_values(self.model.view_of(populations), fresh)
        posteriors = self.calibration.posteriors(scores + np.log(self.frequencies))
        return Predictions(populations, posteriors, p_values, own_p_values, fitted_to)


def cautions(study: Study) -> list[str]:
    """What the user should know of how the model was fitted."""
    notes = stand_in_notes(study.populations)
    borrowed = [
        name for name, flags in zip(study.classes, study.rule.borrowed, strict=True) if flags.any()
    ]
    if borrowed:
        named = listed(borrowed, 8)
        notes.append(f"With no spread of their own, these classes borrow the others': {named}.")
    spellings = Counter(map(_letters, study.classes))
    if twins := [repr(name) for name in study.classes if spellings[_letters(name)] > 1]:
        notes.append(
            f"These are separate classes, though their names look alike: {listed(twins, 8)}."
        )
    if study.allows_for_noise:
        notes.append(
            "The populations are small enough for their sampling noise to matter, so γ comes "
            "from the exact marginal likelihood. In a normal band, the drawn contours and regions "
            "include that noise, for the median size."
        )
    return notes


def _letters(name: str) -> str:
    """A name without case or padding. Case can matter (mM, MM), so twins are only reported."""
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")
