"""The Data page's choices, and the jobs that follow from them."""

from collections.abc import Mapping

import numpy as np
import param

from raolab.assets import ROOT
from raolab.core.arrays import Indices
from raolab.core.errors import InputError
from raolab.core.io.tables import Table
from raolab.core.populations.rules import RULES
from raolab.core.populations.study import ModelOptions, Study
from raolab.core.populations.validation import Validation
from raolab.core.steps import finish
from raolab.viz.figure.controls import selector
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.files import Source
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.scene import Progress, Viewport
from raolab.viz.halfplane.rules import RULE_OPTIONS
from raolab.viz.pages.data.draft import Draft, Sequel
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.listing import Listing
from raolab.viz.pages.data.sketches import Sketches

SAMPLE = Source("seattle-weather.csv", ROOT / "tables" / "seattle-weather.csv")
_TABS = {"Columns": "columns", "Explore": "explore", "Validate": "validate", "Odd ones": "odd"}


class DataState(State):
    tab = selector("Step", _TABS)
    rule = selector("Rule", RULE_OPTIONS)
    shrinkage = selector(
        "Shrinkage",
        {"Automatic": "auto", "None, as published": 0},
        "Steadies the dispersion of a class that has few populations",
    )
    priors = selector(
        "Classes are", {"Equally likely": "equal", "As frequent as here": "frequency"}
    )
    laplace = selector(
        "Small n",
        {"Allow for the noise": False, "Ignore, as published": True},
        "A small population's mean and standard deviation are themselves uncertain",
    )
    clusters = selector("Clusters", {"As the data show": None, **{str(k): k for k in range(1, 9)}})
    false_alarms = selector(
        "False alarms",
        {"1 %": 0.01, "5 %": 0.05, "0.1 %": 0.001},
        "How often a true member of a class may be flagged",
    )
    oddness = selector("Odd ones", {"Odd for their own class": "own", "Fit no class": "any"})
    #: None is the band that separates best.
    band = param.Integer(None, bounds=(0, None), allow_None=True)

    def __init__(self, viewports: Mapping[str, Viewport]) -> None:
        super().__init__()
        #: The file being worked on, and the newest one before it that gave populations.
        self.draft: Draft | None = None
        self.earlier: Draft | None = None
        #: A dropped file that has not yet been read, and so has displaced nothing.
        self.incoming: Draft | None = None
        self.sequel: Sequel | None = None
        self._earlier_sequel: Sequel | None = None
        self.incoming_sequel: Sequel | None = None
        self.findings: Findings | None = None
        self._shown_table: Table | None = None
        self.validation: Validation | None = None
        self.fitting: Job[Findings] = Job("Fitting")
        self.judging: Job[Findings] = Job("Classifying the new file")
        self.validating: Job[Validation] = Job("Cross-validating")
        self.hovered: int | None = None
        self.listing = Listing()
        self.sketches = Sketches(viewports)
        self.select([])

    def select(self, indices: Indices | list[int], cell: tuple[int, int] | None = None) -> None:
        self.selected: Indices = np.asarray(indices, dtype=np.intp)
        #: The cell of the confusion matrix that made the selection, if one did.
        self.cell = cell
        #: The one population that is shown in detail.
        self.focus: int | None = int(indices[0]) if len(indices) == 1 else None
        self.listing.follow(self.selected)

    def take_file(self, source: Source) -> Draft:
        self.incoming = Draft(source)
        return self.incoming

    def take_sequel(self, source: Source) -> Draft:
        if not (self.draft and self.draft.recipe):
            raise InputError("Open a table to fit first.")
        self.incoming_sequel = Sequel(source, self.draft.recipe)
        return self.incoming_sequel

    def go_back(self) -> None:
        self.draft, self.earlier = self.earlier, self.draft
        self.sequel, self._earlier_sequel = self._earlier_sequel, self.sequel
        self.incoming_sequel = None

    @property
    def shown_band(self) -> int:
        assert self.findings
        return self.findings.band_order[0] if self.band is None else self.band

    def progress(self) -> Progress | None:
        stages = (
            self.incoming,
            self.draft,
            self.fitting,
            self.incoming_sequel,
            self.sequel,
            self.judging,
            self.validating,
        )
        return next(filter(None, (stage.progress() for stage in stages if stage)), None)

    def advance(self) -> None:
        self._admit()
        if self.draft:
            self.draft.advance()
        findings = self._with_sequel(self._fit())
        table = self.draft.table if self.draft else None
        # While the same table is regrouped and refitted, what was found before stays on show.
        working = (self.draft and self.draft.progress()) or self.fitting.running
        if findings or not working or table is not self._shown_table:
            self._show(findings)
        self._shown_table = table
        self._validate()
        if self.findings:
            self.sketches.advance(self.findings, self.shown_band, self.tab, self.focus)
        else:
            self.sketches.clear()

    def _admit(self) -> None:
        if self.incoming is None:
            return
        self.incoming.advance()
        # With no work to protect, a file may come in unfinished, to be put right under Columns.
        unprotected = self.findings is None or self.incoming.insisted
        if self.incoming.populations or (self.incoming.recipe and unprotected):
            if self.draft and self.draft.populations:
                self.earlier, self._earlier_sequel = self.draft, self.sequel
            self.draft, self.tab = self.incoming, "columns"
            self.incoming = self.sequel = self.incoming_sequel = None

    def _fit(self) -> Findings | None:
        populations = self.draft.populations if self.draft else None
        if populations is None:
            self.fitting.clear()
            return None
        model = ModelOptions(self.rule, self.shrinkage, self.priors, self.laplace, self.clusters)
        self.fitting.want(
            (populations, model), lambda _: Findings.of(Study.fit(populations, model))
        )
        # While another model is fitted to the same populations, the last one stays on show.
        latest = None if self.fitting.error else self.fitting.latest
        return latest if latest and latest.study.populations is populations else None

    def _with_sequel(self, findings: Findings | None) -> Findings | None:
        for sequel in (self.incoming_sequel, self.sequel):
            if sequel and self.draft and self.draft.recipe:
                sequel.follow(self.draft.table, self.draft.recipe)
                sequel.advance()
        if self.incoming_sequel and self.incoming_sequel.populations:
            self.sequel, self.incoming_sequel, self.tab = self.incoming_sequel, None, "explore"
        others = self.sequel.populations if self.sequel else None
        if findings is None or others is None:
            self.judging.clear()
            return findings
        self.judging.want((findings, others), lambda _: findings.with_new(others))
        latest = None if self.judging.error else self.judging.latest
        return (
            latest
            if latest and latest.study.populations is findings.study.populations
            else findings
        )

    def _show(self, findings: Findings | None) -> None:
        before, after = (
            [part.populations for part in each.parts] if each else []
            for each in (self.findings, findings)
        )
        self.findings = findings
        if before[:1] != after[:1]:
            self.band, self.listing = None, Listing()
        if before != after:
            self.hovered = None
            self.select([])
            self.listing.show("new" if len(after) > 1 else "all")

    def _validate(self) -> None:
        self.validation = None
        if self.findings is None or self.findings.study.clustered:
            self.validating.clear()
        elif self.tab == "validate":
            study, model = self.findings.study, self.findings.study.model
            self.validation = self.validating.want(
                (study.populations, model.shrinkage, model.priors, model.laplace),
                lambda run: finish(study.validation_steps(list(RULES)), run.report),
            )
        elif self.validating.running:
            self.validating.clear()
