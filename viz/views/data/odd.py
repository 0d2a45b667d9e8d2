"""The tab that asks whether the classes look like G, and which populations are odd."""

from collections.abc import Generator

import numpy as np

from raolab.core.arrays import Indices, Mask
from raolab.core.geometry.halfplane import distance
from raolab.core.geometry.scales import to_scale
from raolab.core.populations.diagnostics import quantile_plot
from raolab.core.populations.study import Study, below_rate
from raolab.core.prose import distinctive, listed
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Plot, Span, Text
from raolab.viz.scene.figure import Panel, Tiles
from raolab.viz.scene.layers import Area, Box, Dots, Layer, Lines
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.spaces.units import with_unit
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.step import Step

_MAX_PLOTS = 24


def quantile_plots(study: Study, band: int, scale: str) -> Generator[float, None, Block]:
    """A Q–Q plot for each class that has enough populations."""
    populations, panels, captions, too_few = study.populations, [], [], []
    if (shares := populations.shares.get(band)) and len(shares.names) < 3:
        why = f"{populations.bands[band]} has two categories, so it has no plane to hold a G."
        return Group("column", [Text(why, "note")])
    for label, name in enumerate(classes := distinctive(study.classes)[:_MAX_PLOTS]):
        yield label / len(classes)
        members = (study.labels == label) & populations.measured[:, band]
        points = populations.points[members, band]
        if (
            len(points) < 3
            or distance(points, points[0]).max() < 1e-5
            or study.rule.borrowed[label, band]
        ):
            too_few.append(name)
        else:
            panels.append(Panel(name, _class_against_g(study, band, label, members, scale)))
            captions.append(Text([Span(name, label, swatch="dot", bold=True)]))
    title = f"Does each class look like a G in {study.populations.bands[band]}?"
    explanation = (
        "Each dot is a population's distance from its class's centre, by "
        f"{'the two main axes of its shares' if shares else 'its mean and sd'}. If the class "
        "follows G, the Gaussian of that plane, the dots keep to the grey band."
    )
    note = (
        f"Too few different populations to judge: {listed(too_few, _MAX_PLOTS)}." if too_few else ""
    )
    tiles = Tiles(panels, title, captions, legend=[Span(explanation)], note=note, style="tiles")
    words = [
        Text(title, "heading"),
        Text(explanation, "note"),
        Text(note, "note") if note else None,
    ]
    return Group("column", [*words, tiles if panels else None])


def _class_against_g(study: Study, band: int, label: int, members: Mask, scale: str) -> Plot:
    sizes = study.model.view_of(study.populations).effective_sizes
    found = quantile_plot(
        study.populations.points[members, band], None if sizes is None else sizes[members, band]
    )
    pairs, envelope = (to_scale(each, scale) for each in found)
    right, top = 1.06 * pairs[:, 0].max(), 1.06 * max(pairs[:, 1].max(), envelope[:, 1].max())
    layers: list[Layer] = [
        Area([envelope], "faint", alpha=0.22),
        Lines([np.array([[0, 0], [right, right]])], "muted"),
        Dots(pairs, label, radius=3, alpha=0.85),
    ]
    description = f"Q–Q plot of {study.classes[label]} against G"
    x, y = Axis(with_unit("d expected of G", scale)), Axis("d observed")
    return Plot(f"qq-{label}", description, Box(0, right, 0, top), layers, x=x, y=y)


class OddOnes(Step):
    name, tab, order = "data.odd", "Odd ones", 4
    lead = "Where does the model not fit?"
    plot_id, style = "misfit-plane", "halves"

    oddness = Option({"Odd for their own class": "own", "Fit no class": "any"}, label="Odd ones")
    plots = Task[Block](
        "Comparing the classes with G",
        quantile_plots,
        *("analysis.findings.study", "analysis.band", "units.scale"),
    )

    def flagged(self, findings: Findings) -> Indices:
        p_values = findings.odd_p_values if self.oddness == "own" else findings.p_values
        return below_rate(p_values, self.analysis.false_alarms)

    @figure
    def quantiles(self) -> Block | None:
        return self.plots.result

    @readout.of("analysis.findings")
    def summary(self, findings: Findings) -> Text:
        total, classes = len(findings.points), "their own" if self.oddness == "own" else "every"
        by_chance = self.analysis.false_alarms * total
        expected = "fewer than one" if by_chance < 1 else f"up to about {by_chance:,.0f}"
        return Text(
            f"Too far from {classes} class, over all bands: {len(self.flagged(findings)):,} of "
            f"{count(total, 'population')}. Chance alone would flag {expected}.",
            id="misfits",
        )

    def controls(self) -> Blocks:
        return [*super().controls(), self.display()]

    def columns_for(self, findings: Findings) -> Blocks:
        flagged = self.flagged(findings)
        p_value = "p in its class" if self.oddness == "own" else "p-value"
        columns = ("Population", "Class", "Predicted", p_value, "μ", "σ")
        table = self.analysis.file.selection.table(findings, self.analysis.band, flagged, columns)
        choices = self.control("oddness", style="segments"), self.analysis.control("false_alarms")
        misfits = [
            Group("toolbar", choices),
            self.summary(),
            self.plane(),
            Group("lower", table) if len(flagged) else None,
        ]
        return [self.quantiles() or Group("column", []), Group("column", misfits)]
