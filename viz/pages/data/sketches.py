"""The parts of the Data page's figures that take too long to draw on the event loop."""

from collections.abc import Mapping
from dataclasses import dataclass

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.diagnostics import neighbours, normality, uncertainty_radius
from raolab.core.populations.population_set import PopulationSet
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.layers import Layer
from raolab.viz.figure.scene import Block, Plot, Progress, Text, Viewport
from raolab.viz.halfplane.bells import histogram_under_bell
from raolab.viz.halfplane.decisions import Decisions
from raolab.viz.halfplane.stage import Stage
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.odd import quantile_plots

#: With more classes than these, contours and names, or regions, would hide the points.
MOST_OUTLINED = 12
MOST_REGIONS = 60
#: Each step's large half-plane has a camera of its own.
_PLOTS = {"columns": "glimpse", "explore": "plane", "validate": "mistakes", "odd": "misfit-plane"}


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A band's regions and contours."""

    populations: PopulationSet
    band: int
    layers: list[Layer]
    #: The classes that are named in the figure, with their centres.
    names: dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Portrait:
    """One population in detail."""

    findings: Findings
    band: int
    index: int
    histogram: Plot
    #: How its values are far from normal, if they are.
    abnormality: str
    #: Of its uncertainty disc, if its size is known.
    radius: float | None
    neighbours: Indices
    distances: Floats


class Sketches:
    """While a sketch is redrawn, the last one of the same populations and band stays on show."""

    def __init__(self, viewports: Mapping[str, Viewport]) -> None:
        self._viewports = viewports
        self._backdrops: Job[Backdrop] = Job("Drawing the regions", finishes_first=True)
        self._portraits: Job[Portrait] = Job("Looking at the population")
        self._quantiles: Job[Block] = Job("Comparing the classes with G")
        self.backdrop: Backdrop | None = None
        self.portrait: Portrait | None = None
        self.quantiles: Block | None = None

    def stage(self, findings: Findings, band: int, id: str, locked: bool = False) -> Stage:
        bounds, name = findings.bounds[band], findings.study.populations.bands[band]
        subject = f"{band} {bounds.tolist()}"
        return Stage(id, subject, "half-plane", bounds[1], bounds, self._viewports, name, locked)

    def large_stage(self, findings: Findings, band: int, step: str) -> Stage:
        return self.stage(findings, band, _PLOTS[step])

    def progress(self) -> Progress | None:
        loud = self._quantiles.progress() or self._portraits.progress()
        return loud or self._backdrops.progress(quiet=self.backdrop is not None)

    def clear(self) -> None:
        for job in (self._backdrops, self._portraits, self._quantiles):
            job.clear()
        self.backdrop = self.portrait = self.quantiles = None

    def advance(self, findings: Findings, band: int, step: str, focus: int | None) -> None:
        study, stage = findings.study, self.large_stage(findings, band, step)
        self._backdrops.want((study, band, stage.view), lambda _: _backdrop(findings, band, stage))
        last = self._backdrops.latest
        fits = last and last.populations is study.populations and last.band == band
        self.backdrop = last if fits else None

        if focus is None:
            self._portraits.clear()
        else:
            self._portraits.want(
                (findings, band, focus), lambda _: _portrait(findings, band, focus)
            )
        shown = self._portraits.latest
        self.portrait = (
            shown if shown and shown.findings is findings and shown.band == band else None
        )

        if step == "odd":
            self.quantiles = self._quantiles.want(
                (study, band), lambda run: quantile_plots(study, band, run.report)
            )
            if error := self._quantiles.error:
                self.quantiles = Text(str(error), "alert")
        elif self._quantiles.running:
            self._quantiles.clear()


def _backdrop(findings: Findings, band: int, stage: Stage) -> Backdrop:
    study, classes = findings.study, findings.study.classes
    if len(classes) > MOST_REGIONS:
        return Backdrop(study.populations, band, [], {})
    rule = findings.rule_seen(band)
    decisions = Decisions(stage, rule, range(len(classes)), study.frequencies)
    if len(classes) > MOST_OUTLINED:
        return Backdrop(study.populations, band, decisions.sharp_regions(), {})
    layers = decisions.sharp_regions() + decisions.contours()
    names = dict(zip(classes, rule.centres[:, 0], strict=True))
    return Backdrop(study.populations, band, layers, names)


def _portrait(findings: Findings, band: int, index: int) -> Portrait:
    part, at = findings.locate(index)
    populations, point = part.populations, findings.points[index, band]
    values = populations.measurements(at, band) if populations.measurements else None
    worth = None if populations.effective_sizes is None else populations.effective_sizes[at, band]
    return Portrait(
        findings,
        band,
        index,
        histogram_under_bell("histogram", point, values, findings.colours[index]),
        "" if values is None else normality(values, worth),
        None if worth is None else uncertainty_radius(worth),
        *neighbours(findings.points, index),
    )
