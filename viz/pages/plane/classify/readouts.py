"""The Classify view's words and numbers."""

import numpy as np

from raolab.core.geometry.halfplane import distance
from raolab.viz.figure.controls import Button
from raolab.viz.figure.numbers import count, mean_and_sd, number, percent
from raolab.viz.figure.scene import Blocks, Group, Span, Table, Text
from raolab.viz.halfplane.bells import bell_among
from raolab.viz.halfplane.rules import RULE_TEXTS
from raolab.viz.pages.plane.classify.arrangement import MADE_UP, Arrangement
from raolab.viz.pages.plane.classify.state import ClassifyState


def side(state: ClassifyState, rules: list[str]) -> Blocks:
    now = state.now
    texts = [RULE_TEXTS[rule] for rule in rules]
    explanation = [
        Text(texts[0].name, "heading"),
        Text(texts[0].formula, "formula"),
        Text(texts[0].explanation, "note"),
    ]
    return [
        Group("section", [*(_probe(state) if state.probe else [None] * 2), _classes(state, rules)]),
        Group("section", explanation) if len(rules) == 1 else None,
        Group("section", [*_accuracy(now, rules), *_cautions(now), _made_up(state)]),
        Group("cluster", [Button("refit", "Fit again", state.refit)])
        if any(kind.by_hand for kind in now.kinds)
        else None,
    ]


def legend(state: ClassifyState, circle_radius: float | None) -> Text:
    spans = []
    if state.populations and state.now.held_out.any():
        spans.append(Span("training", swatch="dot"))
        spans.append(Span(f"held out: {state.preset.held_out_are}", swatch="ring"))
    if state.rival:
        spans.append(Span("the rules disagree", "ink", swatch="hatch"))
    if state.contours:
        spans.append(Span("contours hold 50, 90 and 99 %", swatch="line"))
        if state.rule == "riemannian":
            spans.append(Span("drag to change γ", swatch="square"))
    if state.regions == "posterior":
        spans.append(Span("shades: posterior above 50, 75, 90 and 99 %"))
    if circle_radius:
        spans.append(Span(f"grey circles: radius d = {circle_radius:g}"))
    return Text(spans, "legend")


def _probe(state: ClassifyState) -> Blocks:
    now = state.now
    centres = [(centre, kind.colour) for centre, kind in zip(now.centres, now.kinds, strict=True)]
    heading: list[str | Span] = [
        Span("Test population", bold=True),
        f"\u2002{mean_and_sd(*now.probe)}",
    ]
    return [Text(heading, id="test-point"), bell_among("test-bell", now.probe, "ink", centres)]


def _classes(state: ClassifyState, rules: list[str]) -> Table:
    now, alone = state.now, len(rules) == 1
    header = ["Class", *(["γ"] if alone or not state.probe else [])]
    rows: list[list[str | Span]] = [[Span(k.name, k.colour, swatch="dot")] for k in now.kinds]
    if "γ" in header:
        for label, row in enumerate(rows):
            row.append(number(now.prior(label).gamma, 2))
    if state.probe:
        header += ["d", *(["posterior"] if alone else [RULE_TEXTS[rule].short for rule in rules])]
        posteriors = np.array([now.rule(rule).posteriors(now.probe[None]) for rule in rules])
        distances = distance(now.probe, now.centres)
        for label, (row, kind) in enumerate(zip(rows, now.kinds, strict=True)):
            row.append(f"{distances[label]:.2f}")
            row += [
                Span(percent(by[label]), kind.colour, bar=by[label], bold=by.argmax() == label)
                for by in posteriors
            ]
    return Table("classes", header, rows)


def _accuracy(now: Arrangement, rules: list[str]) -> Blocks:
    decided = [now.rule(rule).decide(now.points[:, None]) for rule in rules]
    parts = {"training": ~now.held_out, "held-out": now.held_out}
    rows = [
        [
            RULE_TEXTS[rule].short,
            *(
                percent((choices == now.labels)[part].mean()) if part.any() else "–"
                for part in parts.values()
            ),
        ]
        for rule, choices in zip(rules, decided, strict=True)
    ]
    table = Table("accuracy", ["Accuracy", *parts], rows)
    if len(rules) == 1:
        return [table]
    differing, total = np.count_nonzero(decided[0] != decided[1]), len(now.points)
    return [table, Text(f"They disagree on {differing:,} of {count(total, 'population')}.", "note")]


def _made_up(state: ClassifyState) -> Text | None:
    """Real data that has been edited must not pass for real."""
    now, first = state.now, state.preset.arrangement
    if not state.preset.measured or now.points is first.points:
        return None
    altered = (now.sources == MADE_UP) | (now.points != first.points[now.sources]).any(axis=1)
    if not altered.any():
        return None
    return Text(
        f"This counts {count(altered.sum(), 'population')} that you made up or moved.", "note"
    )


def _cautions(now: Arrangement) -> Blocks:
    borrowed = [
        kind.name for kind, flag in zip(now.kinds, now.fit.borrowed, strict=True) if flag[0]
    ]
    by_hand = [kind.name for kind in now.kinds if kind.by_hand]
    cautions = {
        "Set by hand, not fitted": by_hand,
        "No spread of its own, so γ is borrowed": borrowed,
    }
    return [
        Text(f"{what}: {', '.join(names)}.", "note") for what, names in cautions.items() if names
    ]
