"""The tab that says what tells the classes apart, with the picture that proves it."""

from collections.abc import Mapping

from raolab.core.populations.explanation import Explanation, Finding, explain
from raolab.viz.runtime.fields import Maybe, String
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.figure import Figure, Panel
from raolab.viz.scene.layout import section
from raolab.viz.scene.numbers import number, percent
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS
from raolab.viz.views.data.evidence import Evidence
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.linked import LinkedDots, list_selected
from raolab.viz.views.data.reasons import Reasons
from raolab.viz.views.data.step import Step

_STUDY = "analysis.findings.study"


def _key(finding: Finding) -> str:
    return " ".join(map(str, (finding.aspect.kind, *finding.aspect.channels)))


class Why(Step):
    name, tab, order = "data.why", "Why", 2
    lead = "What tells the classes apart: level, spread, shape or correlation?"
    essentials = "verdict evidence ranking"
    plot_id, style = "why-plane", "wider-side"

    #: An aspect and the numbers of its bands, as in "spread 2". None is the best.
    chosen = Maybe(String(), undo=False, private=True)

    explanation = Task[Explanation](
        "Trying every aspect", explain, f"{_STUDY}.populations", f"{_STUDY}.labels"
    )
    picture = Task[Evidence](
        "Pooling the rows",
        Evidence,
        "explanation",
        "finding",
        "analysis.findings.class_names",
        quiet=True,
    )

    @property
    def reasons(self) -> Reasons | None:
        explanation, findings = self.explanation.result, self.analysis.findings
        return Reasons(explanation, findings.study) if explanation and findings else None

    @property
    def finding(self) -> Finding | None:
        if (explanation := self.explanation.result) is None:
            return None
        chosen = [each for each in explanation.findings if _key(each) == self.chosen]
        found: list[Finding | None] = [*chosen, *explanation.findings, explanation.nearest_miss]
        return found[0]

    @readout
    def verdict(self) -> Block | None:
        if reasons := self.reasons:
            return Group("verdict", [Text(reasons.headline(), id="verdict")])
        error = self.explanation.error
        return Text(str(error), id="no-verdict") if error else None

    @readout.of("reasons")
    def ranking(self, reasons: Reasons) -> Block:
        found, table = reasons.explanation.findings, None

        def row(finding: Finding) -> list[str | Span]:
            subject, share = reasons.subject(finding), finding.accuracy
            if finding.follows_level:
                return [
                    f"… and with it, its {finding.aspect.kind}",
                    Span(percent(share), "faint", bar=share),
                ]
            return [subject[0].upper() + subject[1:], Span(percent(share), "accent", bar=share)]

        def pick(at: int) -> None:
            self.chosen = _key(found[at]) if at < len(found) else None

        if found:
            marked = [at for at, each in enumerate(found) if each is self.finding]
            header, rows = ["Aspect", "right, alone"], [*map(row, found)]
            table = Table("aspects", header, rows, style="sheet", marked=marked, on_pick=pick)
        cautions = [Text(note, "label") for note in self.kept(Reasons.cautions, reasons)]
        method = Text(reasons.method(), "note", "method")
        return Group("section aspects names-fill", [table, *cautions, method])

    @readout.of("analysis.findings")
    def weights(self, findings: Findings) -> Block | None:
        """The rule that makes the predictions and, for the blend, its parts' weights."""
        study = findings.study
        if study.clustered or len(study.classes) < 2:
            return None
        heading = Text(f"What predicts: {RULE_TEXTS[study.model.rule].name}", "heading", "predicts")
        if study.blend is None:
            words = "This rule sees no shape or correlation, whatever tells the classes apart."
            return section(heading, Text(words, "note"))
        ranked = sorted(study.blend.weights.items(), key=lambda each: -each[1])
        rows: list[list[str | Span]] = [
            [name.capitalize(), Span(percent(weight), "muted", bar=weight)]
            for name, weight in ranked
        ]
        words = "They add up to 100 % however well or badly it predicts. Validate says how well."
        if not any(study.blend.weights.values()):
            words = "No part does better than chance, so none has any weight."
        table = Table("weights", ["Its parts", "weight"], rows)
        return section(heading, table, Text(words, "note"))

    @figure.of("reasons")
    def evidence(self, reasons: Reasons) -> Block | None:
        evidence, findings = self.picture.latest, self.analysis.findings
        if not (evidence and findings and evidence.explanation is reasons.explanation):
            return None
        finding, statistic = evidence.finding, reasons.statistic(evidence.finding)
        dots, facts = LinkedDots(self.analysis, findings, evidence.members, evidence.places), ""
        if (at := dots.place_of(self.analysis.hovered)) is not None:
            facts = f"{statistic} {number(evidence.statistics[at], 4)}"
        of = finding.statistic.part if finding.aspect.kind == "shares" else ""
        axis = f"{statistic} of {of or ' with '.join(reasons.bands(finding))}"
        strip = dots.under(evidence.strip(axis), facts, 4.0 if len(evidence.rows) < 7 else 2.8)
        legend = evidence.legend()
        if (at := dots.place_of(self.analysis.focus)) is not None:
            legend.append(Span(findings.name(evidence.members[at]), "ink", swatch="ring"))
        title, score = reasons.sentence(finding), reasons.score(finding)
        if not reasons.explanation.findings:
            title = f"The nearest miss is the {reasons.subject(finding)}."
            score = "Among so many aspects, chance could give a difference like this."
        picture = Figure(
            [Panel(f"Each population's {statistic}", strip), evidence.panel],
            title,
            legend=legend,
            hint="Click a dot, or drag round several.",
            hidden=("title",),
            style="column grows evidence",
        )
        words = section(Text(title, id="finding"), Text(score, "label", "score"))
        return Group("column unboxed", [words, picture])

    def controls(self) -> Blocks:
        _band, *others = super().controls() or [None]
        return others

    def quantities(self) -> Mapping[str, float | str | None]:
        explanation = self.explanation.result
        return {**super().quantities(), "findings": explanation.passed if explanation else None}

    def columns_for(self, findings: Findings) -> Blocks:
        selected = self.reasons and len(self.analysis.file.selection.among(findings))
        lower = list_selected(self.analysis, findings) if selected else self.weights()
        return [
            Group("column", [self.verdict(), self.evidence()]),
            Group("side", [self.ranking(), lower]),
        ]
