"""The step that compares the rules by cross-validation."""

import numpy as np

from raolab.core.populations.validation import Validation
from raolab.viz.figure.confusion import confusion_matrix
from raolab.viz.figure.numbers import percent
from raolab.viz.figure.scene import Blocks, Group, Span, Table, Text
from raolab.viz.halfplane.rules import RULE_TEXTS
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.state import DataState


def accuracies(state: DataState, validation: Validation) -> Blocks:
    rules = list(validation.accuracies)
    best = validation.best
    rows: list[list[str | Span]] = [
        [
            RULE_TEXTS[rule].name,
            Span(
                percent(validation.mean(rule)),
                "accent",
                bar=validation.mean(rule),
                bold=validation.mean(rule) == validation.mean(best),
            ),
            f"± {100 * validation.spread(rule):.1f}",
        ]
        for rule in rules
    ]

    def pick(row: int) -> None:
        state.rule = rules[row]
        state.select([])

    lead, clear = validation.lead_over(state.rule)
    if lead <= 0:
        verdict = "No rule does better than the chosen one."
    else:
        certainty = "more than twice the spread" if clear else "which may be chance"
        verdict = (
            f"{RULE_TEXTS[best].name} leads the chosen rule by {100 * lead:.1f} points, "
            f"{certainty}."
        )
    table = Table(
        "accuracies",
        ["Rule", "held-out accuracy", "spread"],
        rows,
        marked=[rules.index(state.rule)],
        on_pick=pick,
    )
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


def confusion(state: DataState, findings: Findings, validation: Validation) -> Blocks:
    study, predictions = findings.study, validation.predictions[state.rule]

    def pick(true: int, given: int) -> None:
        state.select(np.flatnonzero((study.labels == true) & (predictions == given)), (true, given))

    return [
        Text(f"{RULE_TEXTS[state.rule].name}: its held-out decisions", "heading"),
        *confusion_matrix(validation.confusion(state.rule), study.classes, state.cell, pick),
    ]
