"""What the Data page's tabs have in common: the welcome, the toolbar and the half-plane."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from raolab.core.arrays import Indices
from raolab.core.errors import InputError
from raolab.core.io.export import to_csv
from raolab.core.populations.population_set import PopulationSet, describe_left_out
from raolab.core.populations.stand_ins import stand_in_notes
from raolab.core.populations.study import Predictions, Study
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.jobs import Job, saving
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, figure
from raolab.viz.scene.blocks import Block, Blocks, Group, Text, Viewport
from raolab.viz.scene.controls import Button, Menu, choose
from raolab.viz.scene.layout import Layout, fold, section
from raolab.viz.views.common.spaces.units import Units
from raolab.viz.views.common.tables import TableFile, table_drop
from raolab.viz.views.data.analysis import (
    RATES,
    SAMPLE,
    Analysis,
    DataFile,
    PredictionFile,
    TrainingFile,
)
from raolab.viz.views.data.findings import Findings, is_long_fit
from raolab.viz.views.data.plane import Backdrop, Planes, stage_of
from raolab.viz.views.data.script import copy_as_python

if TYPE_CHECKING:
    from raolab.core.io.tables import Table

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

    def open(self, sources: Sequence[Source]) -> Job:
        return self.take_file(TableFile(sources[0]))

    def take_file(
        self, reading: TableFile, table: "Table | None" = None, insist: bool = False
    ) -> Job:
        """A file displaces the user's work only if it gives populations, or if she insists.

        `table` is from an earlier try. Its menus stay, so that a sheet that fails can be left.
        """
        way_in = None
        try:
            table = yield TrainingFile.table.run(reading)
            recipe = yield TrainingFile.proposal.run(table, None)
            # With no work to protect, a file may come in unfinished, to be put right under Columns.
            if self.analysis.has_work and not insist:
                anyway = partial(self.take_file, reading, insist=True)
                way_in = Button("insist", "Open it and choose the columns", anyway)
                yield TrainingFile.populations.run(table, recipe)
        except InputError as error:
            retry = partial(self.take_file, table=table)
            raise reading.refusal(error, table, retry, way_in) from None
        self.analysis.open(reading, recipe)
        self.turn_to("time" if reading == TableFile(RATES) else "columns")

    def take_new_file(self, reading: TableFile, table: "Table | None" = None) -> Job:
        """As `take_file`, for a file that is to be classified by the present fit."""
        training, recipe, _ = self.analysis.file.as_read()
        try:
            table = yield PredictionFile.table.run(reading, training)
            recipe = yield PredictionFile.proposal.run(recipe, table)
            yield PredictionFile.populations.run(table, recipe)
        except InputError as error:
            raise reading.refusal(error, table, partial(self.take_new_file, table=table)) from None
        self.analysis.file.new.reread(reading)
        self.turn_to("explore")

    def advance(self) -> None:
        analysis = self.analysis
        analysis.file.settle_recipe()
        if analysis.file.reading and not analysis.has_work:
            self.turn_to("columns")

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
        if not (populations and is_long_fit(populations, analysis.model) and analysis.fit.running):
            return []
        meanwhile = " Meanwhile, you see the Riemannian prior's results."
        fitting = f"Fitting the automatic blend to {len(populations):,} populations…"
        words = Text(fitting + meanwhile * (analysis.fit.partial is not None))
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
            table_drop("table", "Open a table", "Open it instead", self.take_file)
        ]
        if findings:
            invitation = f"Classify it by the fit to {analysis.file.name}"
            downloads = [*self._downloads(analysis.file, findings.study, findings.own)]
            if findings.new:
                downloads += self._downloads(
                    analysis.file.new, findings.study, findings.new, "new-"
                )
            actions += [
                table_drop("sequel", "Classify a new file", invitation, self.take_new_file),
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
            alert=self._new_file_trouble(),
            tabs=findings is not None,
            id="data",
        )

    def _welcome(self) -> Layout:
        take = self.take_file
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

    def _new_file_trouble(self) -> Block | None:
        """Why the new file can no longer be classified, as after a change of the columns."""
        new = self.analysis.file.new
        if not (new.reading and (error := new.error or self.analysis.prediction.error)):
            return None
        dismiss = Button("dismiss-sequel", "Dismiss", partial(new.reread, None))
        ways_out = *new.choices("sequel-"), dismiss
        return new.reading.trouble("sequel-error", error, new.reread, *ways_out)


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
