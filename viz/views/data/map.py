"""The tab that maps the populations by their distances over all bands, and says how faithfully."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.scales import to_scale
from raolab.core.io.export import to_csv
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.scaling import Distances, Metric, Scaling, scale, why_not_joint
from raolab.core.steps import Steps
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.tasks import Task, saving
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Camera, Group, Plot, Span, Text
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Box, Dots, Label, Layer, Lines
from raolab.viz.scene.layout import aside, section
from raolab.viz.scene.numbers import count, formatted
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.linked import LinkedDots, list_selected, neighbours_table
from raolab.viz.views.data.step import Step

MAX_DOWNLOADED = 2000
_CHOICES: dict[str, Metric] = {"Band by band": "fisher-rao", "With correlation": "calvo-oller"}
_METRICS = {
    "fisher-rao": "The distance is Fisher–Rao's between normal laws, or shares of categories, "
    "with the bands taken as independent. It sees no shape or correlation.",
    "calvo-oller": "The distance is Calvo and Oller's between normal laws of all the bands at "
    "once, a lower bound on Fisher–Rao's. It sees correlation too.",
}


def _class_places(scaling: Scaling, colours: Indices) -> dict[int, Floats]:
    return {int(k): np.median(scaling.places[colours == k], axis=0) for k in np.unique(colours)}


def _as_csv(distances: Distances, findings: Findings, members: Indices, unit: str) -> Steps[bytes]:
    import pandas as pd

    table = yield from distances.table(members, members)
    names = [findings.name(index) for index in members]
    # The mean of the two ways round is symmetric to the last digit.
    frame = pd.DataFrame(to_scale((table + table.T) / 2, unit).round(6), columns=names)
    frame.insert(0, "population", names, allow_duplicates=True)
    return to_csv(frame)


class MapView(Step):
    name, tab, order = "data.map", "Map", 3
    lead = "All bands together: populations that are alike lie close."
    essentials = "map faithfulness"
    plot_id, style = "map-plane", "wider-side"

    metric = Option[Metric](_CHOICES, label="Distance")

    scaling = Task[Scaling]("Measuring the distances", scale, "sets", "metric_in_use", keep=1)
    nearest = Task[tuple[Indices, Floats]](
        "Finding the neighbours",
        Distances.nearest,
        "scaling.distances",
        "analysis.focus",
        quiet=True,
    )

    @property
    def sets(self) -> tuple[PopulationSet, ...] | None:
        findings = self.analysis.findings
        return findings.sets if findings else None

    @property
    def metric_in_use(self) -> Metric:
        return "fisher-rao" if (sets := self.sets) and why_not_joint(sets) else self.metric

    @figure.of("scaling.result")
    def map(self, scaling: Scaling) -> Figure | None:
        if (findings := self.analysis.findings) is None:
            return None
        analysis, classes, unit = self.analysis, findings.study.classes, self.units.unit
        places, layers = to_scale(scaling.places, unit), list[Layer]()
        if legend := findings.key():
            for k, place in self.kept(_class_places, scaling, findings.colours).items():
                name = legend[k].text
                layers.append(Label(to_scale(place, unit), name, "ink", bold=True, roams=True))
        if not findings.fitted_to.all():
            legend.append(Span("not fitted to: coloured by prediction", swatch="ring"))
        if nearest := self.nearest.result:
            ends = np.broadcast_arrays(places[analysis.focus], places[nearest[0]])
            layers.insert(0, Lines(np.stack(ends, axis=1), "ink", alpha=0.6, dash=(3, 3)))
        (left, right), (bottom, top) = ((x.min(), x.max()) for x in places.T)
        room = 0.09 * max(right - left, top - bottom) or 1.0
        # The plot's buttons stand at the right.
        box, facts = Box(left - room, right + 1.6 * room, bottom - room, top + room), ""
        if (index := findings.existing(analysis.hovered)) is not None:
            given = f"{name} · " if (name := findings.given_class(index)) else ""
            facts = f"{given}predicted: {classes[findings.predicted[index]]}"
        plot = Plot(
            "map",
            f"The populations by their distances over {count(findings.points.shape[1], 'band')}",
            box,
            layers,
            x=Axis(self.units.label("first axis")),
            y=Axis("second axis"),
            camera=Camera("map", " ".join(f"{side:.4g}" for side in box)),
        )
        dots = LinkedDots(analysis, findings, np.arange(len(places)), places)
        hint = "Click a dot, or drag with Shift round several."
        return Figure(
            dots.under(plot, facts), plot.description, legend=legend, hint=hint, hidden=("title",)
        )

    @figure.of("scaling.result")
    def shepard(self, scaling: Scaling) -> Figure:
        pairs = to_scale(scaling.faithfulness.pairs, self.units.unit)
        most = 1.04 * pairs.max() or 1.0
        layers: list[Layer] = [
            Dots(pairs, "accent", radius=1.4, alpha=0.35),
            Lines([np.array([[0, 0], [most, most]])], "ink"),
        ]
        x, y = Axis(self.units.label("true distance")), Axis("on the map")
        title = "Distances on the map against the true ones, for random pairs"
        plot = Plot("shepard", title, Box(0, most, 0, most), layers, x=x, y=y)
        return uncaptioned(plot, style="section tall")

    @readout.of("scaling.result")
    def faithfulness(self, scaling: Scaling) -> Block:
        found, own = scaling.faithfulness, len(self.sets[0]) if self.sets else 0
        kept, lost = (formatted(x, ".0%") for x in (found.distances_kept, 1 - found.distances_kept))
        among = f" among a random {found.judged:,}" if found.judged < len(scaling.places) else ""
        words = (
            f"A distance on it is off by {lost} on average. Of a population's "
            f"{count(found.neighbours, 'nearest neighbour')}{among}, "
            f"{found.neighbours_kept:.1f} stay so on the map."
        )
        notes = [
            _METRICS[self.metric_in_use],
            "No rule predicts from this map, so it has no regions.",
        ]
        if self.sets and len(self.sets[0].bands) > 1:
            notes.append(why_not_joint(self.sets))
        if scaling.landmarks < own:
            notes.append(f"The map is laid out by {scaling.landmarks:,} random populations.")
        return section(
            Group("verdict", [Text(f"The map keeps {kept} of the distances.", id="kept")]),
            Text(words, id="faithfulness"),
            Text(" ".join(filter(None, notes)), "label", "metric-note"),
        )

    def show(self, name: str, **options: Any) -> Block | None:
        if name == "metric" and (self.sets is None or why_not_joint(self.sets)):
            return None
        return super().show(name, **options)

    def controls(self) -> Blocks:
        findings = self.analysis.findings
        return [
            self.show("metric"),
            self.analysis.control("clusters") if findings and findings.study.clustered else None,
            self.units.control("scale"),
        ]

    def quantities(self) -> Mapping[str, float | str | None]:
        scaling = self.scaling.result
        kept = scaling.faithfulness.distances_kept if scaling else None
        return {**super().quantities(), "kept": kept}

    def columns_for(self, findings: Findings) -> Blocks:
        if (scaling := self.scaling.result) is None:
            error = self.scaling.error
            return [Group("column", [Text(str(error), id="no-map") if error else None])]
        side = [self.faithfulness(), self._selected(findings) or self.shepard()]
        return [
            Group("column", [self.map()]),
            Group("side", [*side, aside(self._download(scaling, findings))]),
        ]

    def _selected(self, findings: Findings) -> Block | None:
        selection, focus = self.analysis.file.selection, self.analysis.focus
        if len(selection.among(findings)) > 1:
            return list_selected(self.analysis, findings)
        if focus is None or not (nearest := self.nearest.result):
            return None
        table = neighbours_table(self.analysis, findings, nearest, self.units, self.metric_in_use)
        return section(Text(findings.name(focus), "heading", "population-name"), table)

    def _download(self, scaling: Scaling, findings: Findings) -> Block:
        members = self.analysis.file.selection.among(findings)
        whose = f"the {len(members):,} selected"
        if len(members) < 2:
            members, whose = np.arange(len(scaling.places)), f"all {len(scaling.places):,}"
        unit = self.units.unit
        ending = f"{self.metric_in_use}-distances{'-2014-scale' * (unit == 'paper')}.csv"
        save = partial(
            saving,
            self.analysis.file.name,
            ending,
            _as_csv,
            scaling.distances,
            findings,
            members,
            unit,
        )
        fits = len(members) <= MAX_DOWNLOADED
        note = f"A CSV table for {whose}." if fits else "Select some first."
        note += f" The limit is {MAX_DOWNLOADED:,} populations."
        button = Button("distances", "Download distances", save, enabled=fits)
        return section(Group("cluster", [button]), Text(note, "note", "distances-note"))
