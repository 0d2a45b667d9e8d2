"""A table's populations with a model fitted to them: the job of the Data page and `classify`."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask, row_blocks, take
from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.blend import Blend
from raolab.core.populations.calibration import Calibration, Priors, class_priors
from raolab.core.populations.clustering import Clustering, cluster
from raolab.core.populations.odd_ones import TableOutlierTest
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.predictor import (
    AUTO,
    CalibratedRule,
    Predictor,
    fit_predictor,
    posteriors,
)
from raolab.core.populations.rules import RULES, rule_fit_steps
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.sampling import observe
from raolab.core.populations.stand_ins import matched, stand_in_notes
from raolab.core.populations.validation import Validation, cross_validate
from raolab.core.prose import listed
from raolab.core.steps import Steps, finish, part

_DRAWS = 2000


@dataclass(frozen=True)
class ModelOptions:
    rule: str = AUTO
    shrinkage: Shrinkage = "auto"
    priors: Priors = "equal"
    #: Treat every population as exactly its point, as the paper does, however small it is.
    laplace: bool = False
    #: For a table without labels. None lets the data choose.
    clusters: int | None = None

    def for_rule(self, rule: str) -> "ModelOptions":
        """A rule or baseline with only the options that it has, so that no other one redoes it."""
        if rule in RULES:
            return replace(self, rule=rule, clusters=None)
        return ModelOptions(rule, priors=self.priors)

    def view_of(self, populations: PopulationSet) -> PopulationSet:
        return replace(populations, effective_sizes=None) if self.laplace else populations

    @property
    def drawn_rule(self) -> str:
        """The blend has no centres or regions in a band, so the Riemannian rule's are shown."""
        return "riemannian" if self.rule == AUTO else self.rule

    def validation_steps(
        self, populations: PopulationSet, rules: Sequence[str], *, calibrated: bool = True
    ) -> Steps[Validation]:
        """Cross-validate these rules or baselines under the other options."""
        if not populations.classes:
            raise InputError("There are no labels to validate against.")
        seen = self.view_of(populations)
        return cross_validate(
            seen, rules, shrinkage=self.shrinkage, priors=self.priors, calibrated=calibrated
        )


@dataclass(frozen=True, eq=False)
class Predictions:
    """A study's posteriors and outlier p-values for some populations."""

    populations: PopulationSet
    posteriors: Floats
    #: For each, how often a true member of some class would lie as far out.
    p_values: Floats
    #: The same for its own class; 1 where it was not fitted to.
    own_p_values: Floats
    #: Whether each helped to fit the model. The blend judges such a one as if it had not, but
    #: another rule's prediction then looks a little too good.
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
    #: What is drawn, listed and saved as parameters. Under `auto` it does not predict.
    rule: Rule
    frequencies: Floats
    outlier_test: TableOutlierTest
    predictor: Predictor
    #: For a table without labels.
    clustering: Clustering | None = None

    @classmethod
    def fit(cls, populations: PopulationSet, model: ModelOptions) -> Self:
        return finish(cls.fit_steps(populations, model))

    @classmethod
    def fit_steps(cls, populations: PopulationSet, model: ModelOptions) -> Steps[Self]:
        """`fit` as a generator."""
        seen = model.view_of(populations)
        points, sizes = seen.points, seen.effective_sizes
        classes, labels, found = populations.classes, populations.labels, None
        predictor: Predictor
        if classes:
            known = np.flatnonzero(labels != UNLABELLED)
            points, own, sizes = points[known], labels[known], take(sizes, known)
            priors = class_priors(model.priors, np.bincount(own))
            # With one class there is nothing to weigh.
            name = model.rule if len(priors) > 1 else model.drawn_rule
            fit = fit_predictor(name, seen, known, own, priors, model.shrinkage, judge_own=True)
            predictor = yield from part(fit, 0, 2)
            if isinstance(predictor, CalibratedRule):
                rule = predictor.rule
            else:
                drawn = rule_fit_steps(model.drawn_rule, points, own, model.shrinkage, sizes)
                rule = yield from part(drawn, 1, 2)
        else:
            found = cluster(points, model.clusters, sizes=sizes)
            classes = tuple(f"cluster {k + 1}" for k in range(len(found.weights)))
            labels = own = found.labels
            rule, priors = found.rule, found.weights
            predictor = CalibratedRule(found.mixture, priors, Calibration())
        yield 0.5
        test = yield from part(TableOutlierTest.fit_steps(seen, labels), 1, 2)
        return cls(populations, model, classes, labels, rule, priors, test, predictor, found)

    @property
    def blend(self) -> Blend | None:
        """What predicts under the rule `auto`."""
        return None if isinstance(self.predictor, CalibratedRule) else self.predictor

    @property
    def clustered(self) -> bool:
        return self.clustering is not None

    @property
    def _whole_rule(self) -> Rule:
        """The rule whose regions are drawn. For clusters it has all their components."""
        return self.clustering.mixture if self.clustering else self.rule

    @property
    def allows_for_noise(self) -> bool:
        """Whether the rule is fitted by the exact marginal likelihood."""
        return isinstance(self.rule, RiemannianRule) and self.rule.exact

    def as_seen(self, band: int) -> Rule:
        """The rule in one band, for drawing among the populations' points.

        The exact marginal likelihood fits the law of the true (μ, σ). Observed points scatter
        more widely, so each class becomes the G of its points at the band's median size.
        """
        rule, sizes = self._whole_rule.band(band), self.populations.effective_sizes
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
        return finish(self.prediction_steps(others))

    def prediction_steps(self, others: PopulationSet | None = None) -> Steps[Predictions]:
        """`predict` as a generator."""
        populations = self.populations if others is None else matched(others, self.populations)
        seen = self.model.view_of(populations)
        points = seen.points
        fitted_to = self.labels != UNLABELLED if others is None else np.zeros(len(others), bool)
        chances = np.full((len(points), len(self.classes)), np.nan)
        if others is None and self.blend and self.blend.held_out is not None:
            chances[fitted_to] = self.blend.held_out
        if len(rest := np.flatnonzero(np.isnan(chances[:, 0]))):
            chances[rest] = yield from part(posteriors(self.predictor, seen, rest), 0, 2)
        p_values, own_p_values = np.ones((2, len(points)))
        if fitted_to.any():
            p_values[fitted_to] = self.outlier_test.training_p_values
            own_p_values[fitted_to] = self.outlier_test.own_p_values
        fresh = np.flatnonzero(~fitted_to)
        for block in row_blocks(len(fresh), points.shape[1]):
            some = fresh[block]
            p_values[some] = self.outlier_test.p_values(seen, some)
            yield (1 + block.stop / len(fresh)) / 2
        return Predictions(populations, chances, p_values, own_p_values, fitted_to)


def cautions(study: Study) -> list[str]:
    """What the user should know of how the model was fitted."""
    notes = stand_in_notes(study.populations)
    if study.blend:
        notes.append("The blend predicts its training populations as if each had been held out.")
    if study.blend and (most := study.blend.thinned_to):
        notes.append(
            "The number of rows alone would tell the classes apart. So that it cannot, the "
            f"automatic rule reads at most {most:,} rows of each population."
        )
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
