"""What the Data page's tabs have in common: the welcome, the toolbar and the half-plane."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from raolab.core.arrays import Indices
from raolab.core.io.export import to_csv
from raolab.core.populations.population_set import PopulationSet, describe_left_out
from raolab.core.populations.predictor import AUTO
from raolab.core.populations.stand_ins import stand_in_notes
from raolab.core.populations.study import Predictions, Study
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Job, Task, saving
from raolab.viz.runtime.view import View, control, figure
from raolab.viz.scene.blocks import Block, Blocks, Group, Text, Viewport
from raolab.viz.scene.controls import Button, Menu, choose
from raolab.viz.scene.layout import Layout, fold, section
from raolab.viz.views.common.spaces.units import Units
from raolab.viz.views.common.tables import TableFile, table_drop
from raolab.viz.views.data.analysis import RATES, SAMPLE, Analysis, DataFile
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.plane import Backdrop, Planes, stage_of
from raolab.viz.views.data.script import copy_as_python

#: With this many populations, the blend takes long enough to deserve a way out.
_MANY = 3000
_SHAPES = {
    "One row a measurement": "Columns of values, and columns that say which batch, sensor or "
    "recording each row belongs to. A date column can be cut into days, weeks or months.",
    "One column a population": "Each column is one series, such as a currency or a sensor.",
    "One row a population": "Its readings side by side; a mean, a standard deviation and "
    "perhaps n, as a database's GROUP BY gives them; or a count or a share for each category.",
}


class Step(View):
    #: The id of its large half-plane, which has a camera of its own, and its columns' style.
    plot_id: ClassVar[str]
    style: ClassVar[str]

    analysis = Shared(Analysis)
    units = Shared(Units)
    backdrop = Task[Backdrop](
        "Drawing the regions",
        Backdrop,
        "analysis.findings",
        "analysis.band",
        "analysis.geometry?",
        "viewport",
        coalesce=True,
        quiet=True,
    )

    def columns(self) -> Blocks:
        """What stands side by side on the stage."""
        return self.columns_for(findings) if (findings := self.analysis.findings) else []

    def columns_for(self, findings: Findings) -> Blocks:
        raise NotImplementedError

    def open(self, sources: Sequence[Source]) -> None:
        self.analysis.take_file(TableFile(sources[0]))

    def advance(self) -> None:
        self.turn_to(self.analysis.advance())

    @property
    def viewport(self) -> Viewport | None:
        analysis, id = self.analysis, self.plot_id
        if findings := analysis.findings:
            return stage_of(findings, analysis.band, analysis.geometry, id, self.viewports).view
        return None

    def flagged(self, findings: Findings) -> Indices | None:
        """The populations to ring in the half-plane."""
        return None

    @figure.of("analysis.findings")
    def plane(self, findings: Findings) -> Block:
        planes = Planes(self.analysis, findings, self.viewports)
        return planes.large(self.plot_id, self.backdrop.latest, self.flagged(findings))

    @control.of("analysis.findings")
    def band(self, findings: Findings) -> Block | None:
        analysis, bands = self.analysis, findings.study.populations.bands
        if len(bands) == 1:
            return None
        ranked = [(bands[band], band) for band in findings.band_order]
        return choose("band", "Band", ranked, analysis.band, analysis.file.selection.setter("band"))

    def controls(self) -> Blocks:
        analysis = self.analysis
        if analysis.findings is None:
            return []
        if analysis.findings.study.clustered:
            return [self.band(), analysis.control("clusters")]
        rule, *others = (
            analysis.control(name, then=self.model_changed)
            for name in ("rule", "shrinkage", "priors", "laplace")
            if name not in analysis.idle_fields
        )
        return [self.band(), rule, Menu("model", "Model", others)]

    def display(self) -> Block:
        """The menu of how the plane is drawn, and in which unit."""
        analysis, findings = self.analysis, self.analysis.findings
        has_maps = not findings or len(findings.spaces[analysis.band].charts) > 1
        geometry = analysis.control("geometry") if has_maps else None
        return Menu("display", "View", [geometry, self.units.control("scale")])

    def show(self, name: str, **options: Any) -> Block | None:
        return None if name in self.analysis.idle_fields else super().show(name, **options)

    def model_changed(self) -> None:
        self.analysis.file.selection.drop_cell()

    def _long_fit(self) -> Blocks:
        """While the blend is fitted to a large table, a way to stop that leaves a model."""
        analysis, populations = self.analysis, self.analysis.file.populations.result
        is_long = populations and populations.classes and len(populations) >= _MANY
        if not (populations and is_long and analysis.rule == AUTO and analysis.fit.running):
            return []
        words = Text(f"Fitting the automatic blend to {len(populations):,} populations…")
        stop = partial(analysis.setter("rule"), analysis.model.drawn_rule)
        return [words, Button("stop-fit", "Stop, and use the Riemannian prior", stop)]

    def drawer(self) -> Blocks:
        return []

    def new_file(self) -> Blocks:
        new = self.analysis.file.new
        if new.reading is None or new.error:
            return []
        remove = Button("remove-sequel", "Remove", partial(new.reread, None))
        return [Text(f"New file: {new.name}"), *new.choices("new-"), remove]

    def downloads(self) -> Blocks:
        """The tab's own, which come first in the menu."""
        return []

    def quantities(self) -> Mapping[str, float | str | None]:
        findings = None if self.analysis.working else self.analysis.findings
        study = findings.study if findings else None
        return {
            "populations": len(study.populations) if study else None,
            "classes": len(study.classes) if study else None,
            "bands": len(study.populations.bands) if study else None,
        }

    def layout(self) -> Layout:
        analysis, findings = self.analysis, self.analysis.findings
        if analysis.file.reading is None:
            return self._welcome()
        actions: list[Block] = [
            table_drop("table", "Open a table", "Open it instead", analysis.take_file)
        ]
        if findings:
            invitation = f"Classify it by the fit to {analysis.file.name}"
            downloads = [*self._downloads(analysis.file, findings.study, findings.own)]
            if findings.new:
                downloads += self._downloads(
                    analysis.file.new, findings.study, findings.new, "new-"
                )
            actions += [
                table_drop("sequel", "Classify a new file", invitation, analysis.take_new_file),
                Menu(
                    "download",
                    "Download",
                    [*self.downloads(), *downloads, *copy_as_python(analysis)],
                ),
            ]
        return Layout(
            analysis.file.name,
            self.lead,
            self.controls(),
            actions,
            self.columns(),
            side=None,
            drawer=[*self.drawer(), *self._long_fit()],
            style=self.style,
            alert=self._refusals(),
            tabs=findings is not None,
            id="data",
        )

    def _welcome(self) -> Layout:
        take = self.analysis.take_file
        label = "Drop a CSV, Excel or Parquet file here, or click to choose one"
        cards = [
            section(Text(name, "heading"), Text(text, "note")) for name, text in _SHAPES.items()
        ]
        sample = Button("sample", "Try it on Seattle's weather", partial(take, TableFile(SAMPLE)))
        rates = Button(
            "sample-rates", "Or follow exchange rates in time", partial(take, TableFile(RATES))
        )
        lead = (
            "Bring measurements in groups. See their level and spread, classify new ones, and "
            "find the odd ones."
        )
        body = [
            table_drop("table", label, "Drop to open", take, large=True),
            self._refusals(),
            Group("toolbar", [sample, rates]),
            Group("cards", cards),
            Text(
                "A population is one group of measurements, and a band is one measured quantity. "
                "Labels are optional: without them, raolab looks for clusters. Your file goes only "
                "to the computer that runs raolab.",
                "note",
            ),
        ]
        title, stage = "How do your groups differ?", [Group("welcome", body)]
        return Layout(title, lead, [], [], stage, None, style="whole", tabs=False, id="welcome")

    def _downloads(
        self, file: DataFile, study: Study, found: Predictions, prefix: str = ""
    ) -> Blocks:
        from raolab.core.populations import reports  # A lesson does without its pandas.

        tables = {
            "predictions": partial(reports.predictions, study, found, self.analysis.false_alarms),
            "posteriors": partial(reports.posteriors, study, found),
            **({} if prefix else {"parameters": partial(reports.parameters, study)}),
        }

        def save(name: str) -> Job:
            return saving(file.name, f"{name}.csv", lambda: to_csv(tables[name]()))

        scale = Text(reports.parameters_note(study), "note", "csv-scale")
        button = partial(Button, enabled=not self.analysis.working)
        buttons = [button(prefix + name, name.capitalize(), partial(save, name)) for name in tables]
        return [Text(f"For {file.name}, as CSV", "note"), *buttons, None if prefix else scale]

    def _insist(self) -> None:
        self.analysis.admit()
        self.turn_to("columns")

    def _refusals(self) -> Block | None:
        """What is wrong with a file that has not displaced the work, or only joins it."""
        analysis, new = self.analysis, self.analysis.file.new
        blocks: list[Block | None] = [None] * 3
        if file := analysis.incoming:
            way_in = Button("insist", "Open it and choose the columns", self._insist)
            dismiss = partial(setattr, analysis, "incoming", None)
            blocks[0] = file.refusal(
                "incoming", file.error, dismiss, way_in if file.recipe else None
            )
        if other := analysis.incoming_new:
            dismiss = partial(setattr, analysis, "incoming_new", None)
            blocks[1] = other.refusal("incoming_sequel", other.error, dismiss)
        error = new.error or analysis.prediction.error
        blocks[2] = new.refusal("sequel", error, partial(new.reread, None))
        return section(*blocks) if any(blocks) else None


def omissions(populations: PopulationSet) -> list[Block]:
    """What was left out, the gravest first, and what has a stand-in. Details are folded away."""
    lines = list[Block]()
    for each in sorted(populations.left_out, key=lambda each: each.unit != "population"):
        words = describe_left_out(replace(each, examples=()))
        more = each.count - len(each.examples)
        examples = ", ".join(each.examples) + (f" and {more:,} more" if more > 0 else "")
        lines.append(fold(words, Text(examples, "note")) if each.examples else Text(words, "note"))
    for note in stand_in_notes(populations):
        fact, _, consequence = note.rpartition(". ")
        lines.append(fold(f"{fact}.", Text(consequence, "note")))
    return lines
