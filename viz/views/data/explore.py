"""The tab that shows the populations, with one of them, or else the classes, in detail."""

from functools import partial

import numpy as np

from raolab.core.populations.study import cautions
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layout import aside, section
from raolab.viz.scene.numbers import count, mean_and_sd, mean_like, number, p_value, probability
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS
from raolab.viz.views.common.spaces.units import Units
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.findings import Findings, Portrait
from raolab.viz.views.data.plane import Planes
from raolab.viz.views.data.step import Step, left_out

_MAX_CLASSES_LISTED = 60


class Explore(Step):
    name, tab, order = "data.explore", "Explore", 2
    lead = "Each dot is a population, at its mean and standard deviation."
    essentials = "plane band"
    plot_id, style = "plane", "broad"

    @figure.of("analysis.findings")
    def bands(self, findings: Findings) -> Figure | None:
        return Planes(self.analysis, findings, self.viewports).multiples()

    @readout.of("analysis.findings")
    def details(self, findings: Findings) -> Block:
        analysis, portrait = self.analysis, self.analysis.portrait
        if portrait:
            return Group("side paired", _population(analysis, portrait, self.units))
        return Group("side paired", _classes(analysis, findings, self.units))

    def controls(self) -> Blocks:
        return [*super().controls(), self.analysis.control("geometry"), self.units.control("scale")]

    def drawer(self) -> Blocks:
        new = self.analysis.file.new
        if new.reading is None or new.error:
            return []
        remove = Button("remove-sequel", "Remove", partial(new.reread, None))
        return [Text(f"New file: {new.name}"), *new.choices("new-"), remove]

    def columns_for(self, findings: Findings) -> Blocks:
        bands = self.bands()
        strip = Group("strip", [Text(bands.title, "note"), bands]) if bands else None
        table = self.analysis.file.selection.listing(findings, self.analysis.band)
        return [
            Group("column", [Group("row", [strip, Group("column", [self.plane()])])]),
            Group("column", [self.details(), aside(Group("lower tall", table))]),
        ]


def _classes(analysis: Analysis, findings: Findings, units: Units) -> Blocks:
    study, band = findings.study, analysis.band
    counts = np.bincount(study.labels[study.labels >= 0], minlength=len(study.classes))
    rows: list[list[str | Span]] = []
    for label, name in enumerate(study.classes[:_MAX_CLASSES_LISTED]):
        mean, sd = study.rule.centres[label, band]
        gamma = study.rule.parameters(label, band).get("gamma")
        cells = [f"{counts[label]:,}", mean_like(mean, sd), number(sd)]
        cells += [number(units.shown(gamma), 2)] if gamma else []
        rows.append([Span(name, label, swatch="dot"), *cells])
    width = min(map(len, rows))

    def pick(label: int) -> None:
        analysis.file.selection.select(np.flatnonzero(findings.colours == label))

    header = ["", "count", "μ", "σ", "γ"][:width]
    table = Table("classes", header, [row[:width] for row in rows], on_pick=pick)
    heading = f"Centres in {study.populations.bands[band]}"
    unlisted = len(study.classes) - len(rows)
    omissions = left_out(findings.new.populations, "In the new file, ") if findings.new else []
    if study.populations.left_out:
        omissions.append(Text("Some of the table was left out. Columns says what and why.", "note"))
    hint = Text("Click a population to see it. Drag with Shift to select several.", "hint")
    more = Text(f"and {unlisted:,} more", "note") if unlisted else None
    unit = Text(units.note("γ"), "note") if "γ" in header else None
    notes = [Text(note, "note") for note in cautions(study)]
    return [
        section(Text(heading, "heading"), table, more, unit, hint),
        aside(section(*_method(findings), *notes, *omissions)),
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


def _population(analysis: Analysis, portrait: Portrait, units: Units) -> Blocks:
    findings, index, band = portrait.findings, portrait.index, portrait.band
    part, at = findings.locate(index)
    populations, point = part.populations, findings.points[index, band]
    facts, flags, worth = mean_and_sd(*point), [], portrait.worth
    if populations.sizes is not None:
        size = populations.sizes[at, band]
        facts += f", n = {size:,.0f}"
        if worth is not None and worth < 0.9 * size:
            facts += f" (worth {worth:,.0f} independent values)"
    if portrait.abnormality:
        flags.append(Text(f"Far from normal: {portrait.abnormality}.", "alert", "normality"))
    if part.p_values[at] < analysis.false_alarms:
        flags.append(Text(f"It fits no class (p-value {p_value(part.p_values[at])}).", "alert"))
    elif (odd := part.odd_p_values[at]) < analysis.false_alarms:
        flags.append(Text(f"It is odd for its class (p-value {p_value(odd)}).", "alert"))
    likeliest = np.argsort(-part.posteriors[at])[:3]
    posteriors = [
        [
            Span(findings.study.classes[label], label, swatch="dot"),
            Span(probability(share), label, bar=share),
        ]
        for label, share in zip(likeliest, part.posteriors[at, likeliest], strict=True)
    ]
    near, distances = portrait.neighbours, map(units.shown, portrait.distances)
    others: list[list[str | Span]] = [
        [Span(findings.name(other), findings.colours[other], swatch="dot"), number(away)]
        for other, away in zip(near, distances, strict=True)
    ]
    legend = [Span("its normal distribution", "ink", swatch="line")]
    if populations.samples:
        legend.append(Span("its measurements", findings.colours[index], swatch="square"))
    title = f"{findings.name(index)}: {findings.study.populations.bands[band]}"
    histogram = uncaptioned(portrait.histogram, title, legend=legend, style="section")
    disc = "The grey disc holds its true mean and standard deviation with 95 % confidence."

    def pick(row: int) -> None:
        analysis.file.selection.select(near[row : row + 1])

    heading = Text(findings.name(index), "heading", "population-name")
    note = None if portrait.radius is None else Text(disc, "note")
    tables = [
        Table("posteriors", ["Likeliest classes", "posterior"], posteriors),
        Table("neighbours", ["Nearest neighbours", units.label("d")], others, on_pick=pick),
    ]
    return [
        section(heading, Text(facts, "label"), histogram, *flags, note),
        Group("section wide-names", tables),
    ]
