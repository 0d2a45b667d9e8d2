"""The state that the Data page's tabs share: the files, the model, and what was found."""

from typing import Any

from raolab.core.populations.study import ModelOptions
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Task
from raolab.viz.views.common.halfplane.rules import RULE_OPTIONS
from raolab.viz.views.common.tables.reading import TableFile
from raolab.viz.views.data.files import PredictionFile, TrainingFile
from raolab.viz.views.data.findings import Findings, Portrait


class Analysis(State):
    file = Part(TrainingFile)
    #: The file that "Back to…" returns to.
    earlier = Part(TrainingFile)

    rule = Option(RULE_OPTIONS, label="Rule")
    shrinkage = Option[Any](
        {"Automatic": "auto", "None, as published": 0},
        label="Shrinkage",
        hint="Steadies the dispersion of a class that has few populations",
    )
    priors = Option[Any](
        {"Equally likely": "equal", "As frequent as here": "frequency"}, label="Classes are"
    )
    laplace = Option[bool](
        {"Allow for the noise": False, "Ignore, as published": True},
        label="Small n",
        hint="A small population's mean and standard deviation are themselves uncertain",
    )
    clusters = Option[int | None](
        {"As the data show": None, **{str(k): k for k in range(1, 9)}}, label="Clusters"
    )
    false_alarms = Option[float](
        {"1 %": 0.01, "5 %": 0.05, "0.1 %": 0.001},
        label="False alarms",
        hint="How often a true member of a class may be flagged",
    )

    fit = Task[Findings]("Fitting", Findings.fit, "file.table", "file.populations", "model")
    prediction = Task[Findings](
        "Classifying the new file", Findings.with_new, "fit", "file.new.populations"
    )
    portraying = Task("Looking at the population", Portrait, "findings", "band", "focus")

    #: Dropped files that have not yet proved usable. They are no parts, so nothing stores them.
    incoming: TrainingFile | None = None
    incoming_new: PredictionFile | None = None
    hovered: int | None = None

    def restored(self) -> None:
        self.incoming = self.incoming_new = self.hovered = None

    @property
    def model(self) -> ModelOptions:
        return ModelOptions(self.rule, self.shrinkage, self.priors, self.laplace, self.clusters)

    @property
    def working(self) -> bool:
        return (
            self.file.working
            or self.fit.running
            or self.file.new.working
            or self.prediction.running
        )

    @property
    def findings(self) -> Findings | None:
        """While the same table is regrouped or refitted, what was found before stays on show."""
        own, new = self.fit.latest, self.prediction.latest
        if own is None or own.table is not self.file.table.result:
            return None
        if not (self.fit.result or self.file.working or self.fit.running):
            return None
        if self.prediction.result or (self.file.new.reading and self.working):
            return new if new and new.study.populations is own.study.populations else own
        return own

    @property
    def band(self) -> int:
        """The chosen band, or else the one that separates best."""
        order = findings.band_order if (findings := self.findings) else [0]
        chosen = self.file.selection.band
        return chosen if chosen is not None and chosen in order else order[0]

    @property
    def focus(self) -> int | None:
        findings = self.findings
        return findings.existing(self.file.selection.focus) if findings else None

    @property
    def portrait(self) -> Portrait | None:
        last = None if self.focus is None else self.portraying.latest
        return last if last and last.findings is self.findings and last.band == self.band else None

    def take_file(self, reading: TableFile) -> None:
        self.incoming = TrainingFile(self, {"reading": reading})

    def take_new_file(self, reading: TableFile) -> None:
        self.incoming_new = PredictionFile(self.file, {"reading": reading})

    def admit(self) -> None:
        """Work on the incoming file from now on."""
        if self.incoming:
            if self.file.populations.result or self.file.working:
                self.file.swap(self.earlier)
            self.file.swap(self.incoming)
            self.restored()

    def go_back(self) -> None:
        self.file.swap(self.earlier)
        self.incoming_new = None

    def advance(self) -> str | None:
        """Take in the files that have proved usable. Returns the tab to turn to, if any."""
        self.file.settle_recipe()
        has_work = bool(self.findings or self.working)
        if incoming := self.incoming:
            incoming.settle_recipe()
            # With no work to protect, a file may come in unfinished, to be put right under Columns.
            if incoming.populations.result or (incoming.recipe and not has_work):
                self.admit()
                return "columns"
        if self.incoming_new and self.incoming_new.populations.result:
            self.file.new.reread(self.incoming_new.reading)
            self.incoming_new = None
            return "explore"
        return "columns" if self.file.reading and not has_work else None
