"""The populations on show, the table's own and then a new file's, with the study's verdicts."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.halfplane.diagnostics import separation
from raolab.core.halfplane.population_set import UNLABELLED, PopulationSet
from raolab.core.halfplane.rules.base import Rule
from raolab.core.halfplane.study import Study, Verdicts
from raolab.viz.figure.scene import Block


@dataclass(frozen=True, eq=False)
class Findings:
    study: Study
    own: Verdicts
    #: How well each band tells the classes apart, from 0 to 1.
    separations: Floats
    new: Verdicts | None = None
    # These two are simulated, and so are kept for each band once it has been drawn.
    rules_seen: dict[int, Rule] = field(default_factory=dict)
    quantile_plots: dict[int, Block] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study) -> "Findings":
        known = study.labels != UNLABELLED
        labels = np.unique(study.labels[known], return_inverse=True)[1]
        return cls(study, study.judge(), separation(study.populations.points[known], labels))

    @property
    def parts(self) -> list[Verdicts]:
        return [self.own, self.new] if self.new else [self.own]

    def rule_seen(self, band: int) -> Rule:
        if band not in self.rules_seen:
            self.rules_seen[band] = self.study.as_seen(band)
        return self.rules_seen[band]

    def locate(self, index: int) -> tuple[Verdicts, int]:
        own = len(self.own.populations)
        return (self.new, index - own) if self.new and index >= own else (self.own, index)

    def name(self, index: int) -> str:
        part, at = self.locate(index)
        return part.populations.name(at)

    def given_class(self, index: int) -> str:
        part, at = self.locate(index)
        label = part.populations.labels[at]
        return "" if label == UNLABELLED else part.populations.classes[label]

    @cached_property
    def points(self) -> Floats:
        return np.concatenate([part.populations.points for part in self.parts])

    @cached_property
    def bounds(self) -> Floats:
        """Of shape (bands, 2, 2): each band's lowest and highest (μ, σ)."""
        return np.stack([self.points.min(axis=0), self.points.max(axis=0)], axis=1)

    @cached_property
    def labels(self) -> Indices:
        """Each population's given class, as the study numbers it."""
        return np.concatenate([self._labels_of(part.populations) for part in self.parts])

    @cached_property
    def predicted(self) -> Indices:
        return np.concatenate([part.predicted for part in self.parts])

    @cached_property
    def confidence(self) -> Floats:
        return np.concatenate([part.posteriors.max(axis=1) for part in self.parts])

    @cached_property
    def p_values(self) -> Floats:
        return np.concatenate([part.p_values for part in self.parts])

    @cached_property
    def own_p_values(self) -> Floats:
        return np.concatenate([part.own_p_values for part in self.parts])

    @cached_property
    def fitted_to(self) -> Mask:
        return np.concatenate([part.fitted_to for part in self.parts])

    @cached_property
    def colours(self) -> Indices:
        return np.where(self.fitted_to & (self.labels != UNLABELLED), self.labels, self.predicted)

    @cached_property
    def band_order(self) -> list[int]:
        return [int(band) for band in np.argsort(-self.separations, kind="stable")]

    def _labels_of(self, populations: PopulationSet) -> Indices:
        numbers = {name: label for label, name in enumerate(self.study.populations.classes)}
        known = [numbers.get(name, UNLABELLED) for name in populations.classes]
        return np.array([*known, UNLABELLED])[populations.labels]
