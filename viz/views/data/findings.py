"""The populations on show, the table's own and then a new file's, with the study's verdicts."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.diagnostics import (
    neighbours,
    normality,
    separation,
    uncertainty_radius,
)
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.study import ModelOptions, Predictions, Study
from raolab.core.steps import Steps
from raolab.core.steps import part as part_of
from raolab.viz.views.common.spaces.bells import histogram_under_bell


@dataclass(eq=False)
class Findings:
    """Made in a task, so that a scene has only to look things up."""

    #: What the populations were formed from. Only its identity matters here.
    table: object
    study: Study
    own: Predictions
    #: How well each band tells the classes apart, from 0 to 1.
    separations: Floats
    new: Predictions | None = None

    def __post_init__(self) -> None:
        self.band_order = [int(band) for band in np.argsort(-self.separations, kind="stable")]
        self.rule_seen = cache(self.study.as_seen)
        self.parts = parts = [self.own, self.new] if self.new else [self.own]
        self.points = np.concatenate([part.populations.points for part in parts])
        #: Of shape (bands, 2, 2): each band's lowest and highest (μ, σ).
        self.bounds = np.stack([self.points.min(axis=0), self.points.max(axis=0)], axis=1)
        low, high = np.quantile(self.points[..., 1], [0.05, 0.95], axis=0)
        #: For each band, whether the half-plane would squeeze most populations against σ = 0.
        self.spans_decades = high > 30 * low
        #: Each population's given class, as the study numbers it.
        self.labels = np.concatenate([self._labels_of(part.populations) for part in parts])
        self.predicted = np.concatenate([part.predicted for part in parts])
        self.confidence = np.concatenate([part.posteriors.max(axis=1) for part in parts])
        self.p_values = np.concatenate([part.p_values for part in parts])
        self.odd_p_values = np.concatenate([part.odd_p_values for part in parts])
        self.fitted_to = np.concatenate([part.fitted_to for part in parts])
        labelled = self.fitted_to & (self.labels != UNLABELLED)
        self.colours = np.where(labelled, self.labels, self.predicted)

    @classmethod
    def fit(
        cls, table: object, populations: PopulationSet, model: ModelOptions
    ) -> Steps["Findings"]:
        study = yield from part_of(Study.fit_steps(populations, model), 0, 2)
        return (yield from part_of(cls.of(table, study), 1, 2))

    @classmethod
    def of(cls, table: object, study: Study) -> Steps["Findings"]:
        own = yield from study.prediction_steps()
        separations = separation(study.populations.points, study.labels)
        return cls(table, study, own, separations)

    def with_new(self, others: PopulationSet) -> Steps["Findings"]:
        return replace(self, new=(yield from self.study.prediction_steps(others)))

    def existing(self, index: int | None) -> int | None:
        """An index may outlive its population, as after an undo."""
        return index if index is not None and index < len(self.points) else None

    def locate(self, index: int) -> tuple[Predictions, int]:
        own = len(self.own.populations)
        return (self.new, index - own) if self.new and index >= own else (self.own, index)

    def name(self, index: int) -> str:
        part, at = self.locate(index)
        return part.populations.name(at)

    def given_class(self, index: int) -> str:
        part, at = self.locate(index)
        label = part.populations.labels[at]
        return "" if label == UNLABELLED else part.populations.classes[label]

    def _labels_of(self, populations: PopulationSet) -> Indices:
        numbers = {name: label for label, name in enumerate(self.study.populations.classes)}
        known = [numbers.get(name, UNLABELLED) for name in populations.classes]
        return np.array([*known, UNLABELLED])[populations.labels]


class Portrait:
    """One population in detail."""

    def __init__(self, findings: Findings, band: int, index: int) -> None:
        self.findings, self.band, self.index = findings, band, index
        part, at = findings.locate(index)
        populations, point = part.populations, findings.points[index, band]
        values = populations.samples.values(at, band) if populations.samples else None
        sizes = populations.effective_sizes
        #: How many independent values it is worth, and its uncertainty disc, if its size is known.
        self.worth = None if sizes is None else sizes[at, band]
        self.radius = None if self.worth is None else uncertainty_radius(self.worth)
        self.histogram = histogram_under_bell("histogram", point, values, findings.colours[index])
        #: How its values are far from normal, if they are.
        self.abnormality = "" if values is None else normality(values, self.worth)
        self.neighbours, self.distances = neighbours(findings.points, index)
