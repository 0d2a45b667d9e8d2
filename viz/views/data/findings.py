"""The populations on show, the table's own and then a new file's, with the study's verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.normal import histogram_outline
from raolab.core.populations.band_fits import BandFit, band_fits, points_in
from raolab.core.populations.diagnostics import normality, separation, uncertainty_radius
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.scaling import Distances
from raolab.core.populations.study import ModelOptions, Predictions, Study
from raolab.core.prose import distinctive, shortened
from raolab.core.steps import Steps
from raolab.core.steps import part as part_of
from raolab.viz.scene.blocks import Plot, Span
from raolab.viz.scene.layers import Area
from raolab.viz.scene.numbers import mean_and_sd, number, percent
from raolab.viz.views.common.spaces.bells import box_around, histogram_under_bell
from raolab.viz.views.common.spaces.space import Space

#: With more classes than this, their names and contours would hide the points.
MAX_NAMED = 12


class BandSpace:
    """One band's populations, the table's own and a new file's, in its family's space."""

    def __init__(self, fit: BandFit, band: int, parts: Sequence[PopulationSet]) -> None:
        self.fit, self.space = fit, Space(fit.family)
        further = (points_in(fit.family, part, band) for part in parts[1:])
        self.points = np.concatenate([fit.points, *further])
        #: The populations that have a point here.
        self.drawn = np.flatnonzero(~np.isnan(self.points[:, 0]))
        self.constant = np.concatenate([part.gaps[0][:, band] for part in parts])
        points = self.points[self.drawn]
        self.charts = fit.family.charts(points[0])
        places = next(iter(self.charts.values())).project(points)
        #: For each chart that has been drawn, every population's place.
        self.places: dict[str, Floats] = {}
        #: The outermost points.
        self.framed = points[np.r_[places.argmin(axis=0), places.argmax(axis=0)]]
        varied = ~self.constant[self.drawn]
        low, high = np.quantile(places[varied, 1], [0.05, 0.95]) if varied.any() else (1, 1)
        #: Whether the half-plane would squeeze most populations against its edge.
        self.spans_decades = "half-plane" in self.charts and high > 30 * low
        by_part = [part.statistics(band) for part in parts]
        found = {x: np.concatenate([each[x] for each in by_part]) for x in by_part[0] if x != "n"}
        #: Its categories, if it has any, and each population's shares of them, or its mean and sd.
        self.categories = shares.names if (shares := parts[0].shares.get(band)) else ()
        self.statistics = np.column_stack(list(found.values()))

    def words(self, index: int) -> str:
        """What was measured in a population."""
        own = self.statistics[index]
        if np.isnan(own[0]):
            return "no usable value"
        if self.categories:
            common = np.sort(np.argsort(-own, kind="stable")[:3])
            return ", ".join(
                f"{self.categories[at]} {percent(own[at])}" for at in common if own[at]
            )
        if self.constant[index]:
            return f"constant at {number(own[0], 4)}"
        if self.space.is_normal:
            return mean_and_sd(*own)
        point = self.points[index]
        return "outside this family" if np.isnan(point[0]) else self.space.words(point)


@dataclass(eq=False)
class Findings:
    """A study with its predictions, laid out so that a scene has only to look things up."""

    #: What the populations were formed from. Only its identity matters here.
    table: object
    study: Study
    own: Predictions
    #: How well each band tells the classes apart, from 0 to 1.
    separations: Floats
    fits: tuple[BandFit, ...]
    new: Predictions | None = None

    def __post_init__(self) -> None:
        self.band_order = [int(band) for band in np.argsort(-self.separations, kind="stable")]
        self.rule_seen = cache(self._rule_seen)
        self.parts = parts = [self.own, self.new] if self.new else [self.own]
        self.points = np.concatenate([part.populations.points for part in parts])
        #: Of shape (bands, 2, 2): each band's lowest and highest (μ, σ).
        self.bounds = np.stack([self.points.min(axis=0), self.points.max(axis=0)], axis=1)
        self.sets = tuple(part.populations for part in parts)
        self.spaces = [BandSpace(fit, band, self.sets) for band, fit in enumerate(self.fits)]
        #: The classes' names, for wherever there is little room.
        self.class_names = distinctive(self.study.classes)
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
        return cls(table, study, own, separations, band_fits(study.populations))

    def with_new(self, others: PopulationSet) -> Steps["Findings"]:
        return replace(self, new=(yield from self.study.prediction_steps(others)))

    def _rule_seen(self, band: int) -> tuple[Rule, Indices] | None:
        """The rule that is drawn in a band, and the classes that it has."""
        study, fit = self.study, self.fits[band]
        if self.spaces[band].space.is_normal:
            return study.as_seen(band), np.arange(len(study.classes))
        if np.isnan(fit.points[study.labels != UNLABELLED]).all():
            return None
        return fit.rule(study.labels, study.model.shrinkage)

    def existing(self, index: int | None) -> int | None:
        """The index, or None if its population is gone, as it may be after an undo."""
        return index if index is not None and index < len(self.points) else None

    def locate(self, index: int) -> tuple[Predictions, int]:
        own = len(self.own.populations)
        return (self.new, index - own) if self.new and index >= own else (self.own, index)

    def name(self, index: int) -> str:
        part, at = self.locate(index)
        return part.populations.name(at)

    def names_in_class(self, indices: Sequence[int]) -> list[str]:
        """Short names for some populations, to be shown beside their classes."""
        return distinctive(
            [self.name(k).removeprefix(f"{self.given_class(k)} · ") for k in indices]
        )

    def class_span(self, label: int, bold: bool = False) -> Span:
        return Span(self.class_names[label], label, swatch="dot", bold=bold)

    def key(self) -> list[Span]:
        """The classes' colours, if they are few enough for a legend."""
        named = self.class_names if len(self.class_names) <= MAX_NAMED else ()
        return [Span(shortened(name, 24), label, swatch="dot") for label, name in enumerate(named)]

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

    def __init__(
        self, findings: Findings, band: int, index: int, nearest: tuple[Indices, Floats]
    ) -> None:
        self.findings, self.band, self.index = findings, band, index
        #: Its neighbours over all bands, as the Map tab finds them, and their distances.
        self.nearest = nearest
        part, at = findings.locate(index)
        populations, own = part.populations, findings.spaces[band]
        sizes, point = populations.effective_sizes, own.points[index]
        #: How many independent values it is worth, and its uncertainty disc, if its size is known.
        self.worth = None if sizes is None else sizes[at, band]
        self.radius, self.histogram = None, None
        #: How its values are far from normal, if they are, in a band that is taken to be normal.
        self.abnormality = ""
        if own.categories or own.constant[index] or np.isnan(point[0]):
            return
        values = populations.samples.values(at, band) if populations.samples else None
        self.histogram = _histogram(own.space, point, values, findings.colours[index])
        if own.space.is_normal:
            self.radius = None if self.worth is None else uncertainty_radius(self.worth)
            self.abnormality = "" if values is None else normality(values, self.worth)

    @classmethod
    def of(cls, findings: Findings, band: int, index: int) -> Steps["Portrait"]:
        distances = yield from Distances.among(findings.sets, "fisher-rao")
        return cls(findings, band, index, (yield from distances.nearest(index)))


def _histogram(space: Space, point: Floats, values: Floats | None, colour: int) -> Plot:
    plot = histogram_under_bell("histogram", point, values, colour, space)
    if values is None or space.family.support != "counts":
        return plot
    bars = histogram_outline(values)
    box = box_around([space.family.outline(point, 3.5), bars])
    return replace(plot, box=box, layers=[Area([bars], colour, alpha=0.45), *plot.layers[1:]])
