"""The tab that compares the rules by cross-validation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.rules import RULES
from raolab.core.populations.study import ModelOptions, Study
from raolab.core.populations.validation import Validation
from raolab.core.steps import Steps
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.chart import confusion_matrix
from raolab.viz.scene.numbers import percent
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.step import Step


@dataclass(frozen=True)
class Contest:
    """Studies that differ only in their rule are equal here, so they share one validation."""

    populations: PopulationSet
    options: ModelOptions
    study: Study = field(compare=False)


def cross_validate(contest: Contest) -> Steps[Validation]:
    return contest.study.validation_steps(list(RULES))


class Validate(Step):
    name, tab, order = "data.validate", "Validate", 3
    lead = "How often is each rule right about populations that it has not seen?"
    plot_id, style = "mistakes", "thirds"

    validation = Task[Validation]("Cross-validating", cross_validate, "contest")

    @property
    def contest(self) -> Contest | None:
        """None while the study on show is of earlier populations or options."""
        analysis, findings = self.analysis, self.analysis.findings
        if findings is None or (study := findings.study).clustered:
            return None
        options = replace(analysis.model, rule="")
        is_current = (
            study.populations is analysis.file.populations.result
            and replace(study.model, rule="") == options
        )
        return Contest(study.populations, options, study) if is_current else None

    @readout
    def accuracies(self) -> Block:
        if validation := self.validation.result:
            return Group("side", _accuracies(self.analysis, validation))
        if (findings := self.analysis.findings) and findings.study.clustered:
            why = Text("Cross-validation needs labels to test against. Choose one under Columns.")
        elif error := self.validation.error:
            why = Text(str(error), "alert")
        else:
            why = Text("Fitting every rule to every fold…", "note")
        return Group("side", [why])

    @figure
    def confusion(self) -> Block | None:
        analysis, selection = self.analysis, self.analysis.file.selection
        validation, contest = self.validation.result, self.contest
        if validation is None or contest is None:
            return None

        def pick(true: int, given: int) -> None:
            if self.contest == contest:  # The click may have crossed a change of model.
                decided = validation.predictions[analysis.rule] == given
                selection.select(
                    np.flatnonzero((contest.study.labels == true) & decided), (true, given)
                )

        title = f"{RULE_TEXTS[analysis.rule].name}: its held-out decisions"
        counts, classes = validation.confusion(analysis.rule), contest.study.classes
        matrix = confusion_matrix(counts, classes, selection.cell, pick, title)
        return Group("column", [Text(title, "heading"), *matrix])

    def quantities(self) -> Mapping[str, float | str | None]:
        validation = self.validation.result
        accuracy = validation.mean(self.analysis.rule) if validation else None
        return {**super().quantities(), "accuracy": accuracy}

    def columns_for(self, findings: Findings) -> Blocks:
        selection = self.analysis.file.selection
        listed: Blocks = []
        if matrix := self.confusion():
            listed = [Text("Click a cell of the matrix to see its populations.", "hint")]
            if len(members := selection.among(findings)):
                listed = selection.table(
                    findings, self.analysis.band, members, ("Population", "μ", "σ")
                )
        return [
            self.accuracies(),
            matrix or Group("column", []),
            Group("column", [self.plane(), Group("lower", listed)]),
        ]


def _accuracies(analysis: Analysis, validation: Validation) -> Blocks:
    rules, best = list(validation.accuracies), validation.best

    def row(rule: str) -> list[str | Span]:
        mean = validation.mean(rule)
        bar = Span(percent(mean), "accent", bar=mean, bold=mean == validation.mean(best))
        return [RULE_TEXTS[rule].name, bar, f"± {100 * validation.spread(rule):.1f}"]

    def pick(at: int) -> None:
        analysis.rule = rules[at]
        analysis.file.selection.drop_cell()

    lead, clear = validation.lead_over(analysis.rule)
    if lead <= 0:
        verdict = "No rule does better than the chosen one."
    else:
        certainty = "more than twice the spread" if clear else "which may be chance"
        verdict = (
            f"{RULE_TEXTS[best].name} leads the chosen rule by {100 * lead:.1f} points, "
            f"{certainty}."
        )
    header, marked = ["Rule", "held-out accuracy", "spread"], [rules.index(analysis.rule)]
    table = Table("accuracies", header, [*map(row, rules)], marked=marked, on_pick=pick)
    return [
        Group("section wide-names", [Text("Click a rule to choose it", "heading"), table]),
        Text(
            f"{verdict} Always naming the largest class would score {percent(validation.chance)}."
        ),
        Text(validation.scheme, "note", "scheme"),
        Text(
            "The spread is a standard error: with few populations, even a perfect score is "
            "uncertain. The matrix shows the first repeat.",
            "note",
        ),
    ]
