"""The Data page's side panel: one population, or else the classes."""

import numpy as np

from raolab.core.populations import reports
from raolab.core.populations.population_set import PopulationSet, describe_left_out
from raolab.viz.figure.layout import section
from raolab.viz.figure.numbers import count, mean_and_sd, mean_like, number, p_value, probability
from raolab.viz.figure.scene import Blocks, Group, Span, Table, Text
from raolab.viz.halfplane.rules import RULE_TEXTS
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.sketches import Portrait
from raolab.viz.pages.data.state import DataState

_MOST_CLASSES_LISTED = 60


def left_out(populations: PopulationSet, opening: str = "") -> list[Text]:
    gravest_first = sorted(populations.left_out, key=lambda each: each.unit != "population")
    return [Text(opening + describe_left_out(each), "note") for each in gravest_first]


def classes(state: DataState, findings: Findings) -> Blocks:
    study, band = findings.study, state.shown_band
    counts = np.bincount(study.labels[study.labels >= 0], minlength=len(study.classes))
    rows: list[list[str | Span]] = []
    for label, name in enumerate(study.classes[:_MOST_CLASSES_LISTED]):
        mean, sd = study.rule.centres[label, band]
        gamma = study.rule.parameters(label, band).get("gamma")
        cells = [
            f"{counts[label]:,}",
            mean_like(mean, sd),
            number(sd),
            *([number(gamma, 2)] if gamma else []),
        ]
        rows.append([Span(name, label, swatch="dot"), *cells])
    width = min(map(len, rows))
    table = Table(
        "classes",
        ["", "count", "μ", "σ", "γ"][:width],
        [row[:width] for row in rows],
        on_pick=lambda label: state.select(np.flatnonzero(findings.colours == label)),
    )
    heading = f"Centres in {study.populations.bands[band]}"
    unlisted = len(study.classes) - len(rows)
    omissions = left_out(findings.new.populations, "In the new file, ") if findings.new else []
    if study.populations.left_out:
        omissions.append(Text("Some of the table was left out. Columns says what and why.", "note"))
    hint = Text("Click a population to see it. Drag with Shift to select several.", "note")
    more = Text(f"and {unlisted:,} more", "note") if unlisted else None
    notes = [Text(note, "note") for note in reports.cautions(study)]
    return [
        section(Text(heading, "heading"), table, more, hint),
        section(*_method(findings), *notes, *omissions),
    ]


def _method(findings: Findings) -> Blocks:
    study = findings.study
    if study.clustering is None:
        text = RULE_TEXTS[study.model.rule]
        return [Text(text.name, "heading"), Text(text.explanation, "note")]
    found = count(len(study.classes), "cluster")
    if study.model.clusters:
        how = f"A mixture of G with {found}, as you asked."
    elif len(study.classes) == 1:
        how = "The populations form one lump, with no sign of a second."
    else:
        how = f"The populations form {found}, with thinner ground between them."
    return [Text("No labels, so clusters", "heading"), Text(how, "note")]


def population(state: DataState, portrait: Portrait) -> Blocks:
    findings, index, band = portrait.findings, portrait.index, portrait.band
    part, at = findings.locate(index)
    populations, point = part.populations, findings.points[index, band]
    facts, flags = mean_and_sd(*point), []
    worth = None if populations.effective_sizes is None else populations.effective_sizes[at, band]
    if populations.sizes is not None:
        size = populations.sizes[at, band]
        facts += f", n = {size:,.0f}"
        if worth is not None and worth < 0.9 * size:
            facts += f" (worth {worth:,.0f} independent values)"
    if portrait.abnormality:
        flags.append(Text(f"Far from normal: {portrait.abnormality}.", "alert", "normality"))
    if part.p_values[at] < state.false_alarms:
        flags.append(Text(f"It fits no class (p-value {p_value(part.p_values[at])}).", "alert"))
    elif (odd := part.odd_p_values[at]) < state.false_alarms:
        flags.append(Text(f"It is odd for its class (p-value {p_value(odd)}).", "alert"))
    likeliest = np.argsort(-part.posteriors[at])[:3]
    posteriors = [
        [
            Span(findings.study.classes[label], label, swatch="dot"),
            Span(probability(share), label, bar=share),
        ]
        for label, share in zip(likeliest, part.posteriors[at, likeliest], strict=True)
    ]
    near, distances = portrait.neighbours, portrait.distances
    others: list[list[str | Span]] = [
        [Span(findings.name(other), findings.colours[other], swatch="dot"), number(away)]
        for other, away in zip(near, distances, strict=True)
    ]
    disc = "The grey disc holds its true mean and standard deviation with 95 % confidence."
    return [
        section(
            Text(findings.name(index), "heading", "population-name"),
            Text(facts, "note"),
            portrait.histogram,
            *flags,
            None if portrait.radius is None else Text(disc, "note"),
        ),
        Group(
            "section wide-names",
            [
                Table("posteriors", ["Likeliest classes", "posterior"], posteriors),
                Table(
                    "neighbours",
                    ["Nearest neighbours", "d"],
                    others,
                    on_pick=lambda row: state.select(near[row : row + 1]),
                ),
            ],
        ),
    ]
