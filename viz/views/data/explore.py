"""The tab that shows the populations, with one of them, or else the classes, in detail."""

from functools import partial

import numpy as np

from raolab.core.io.options import BAND_FAMILIES
from raolab.core.populations.population_set import ReducedSet
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.study import Study, cautions
from raolab.core.prose import shortened
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Menu
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layout import aside, section
from raolab.viz.scene.numbers import count, mean_like, number, p_value, percent, probability
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS
from raolab.viz.views.common.spaces.units import FISHER_RAO, Scale, Units
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.columns import family_choice
from raolab.viz.views.data.findings import BandSpace, Findings, Portrait
from raolab.viz.views.data.linked import neighbours_table
from raolab.viz.views.data.plane import Backdrop, Planes
from raolab.viz.views.data.step import Step, omissions

_MAX_CLASSES_LISTED = 60
#: In the table of classes, and for one population.
_MAX_SHARES, _MAX_BARS = 3, 8


class Explore(Step):
    name, tab, order = "data.explore", "Explore", 2
    lead = "Each dot is a population, at the distribution that fits its values."
    essentials = "plane band"
    plot_id, style = "plane", "broad"

    @figure.of("analysis.findings")
    def bands(self, findings: Findings) -> Figure | None:
        return Planes(self.analysis, findings, self.viewports).multiples()

    @readout.of("analysis.findings")
    def details(self, findings: Findings) -> Block:
        analysis, portrait = self.analysis, self.analysis.portrait
        if portrait:
            return Group(
                "side details paired names-fill", _population(analysis, portrait, self.units)
            )
        return Group(
            "side details",
            _classes(analysis, findings, self.backdrop.latest, self.units),
        )

    def controls(self) -> Blocks:
        return [*super().controls(), self.display()]

    def drawer(self) -> Blocks:
        new = findings.new if (findings := self.analysis.findings) else None
        if not (new and (notes := omissions(new.populations))):
            return self.new_file()
        what = "What was left out" if new.populations.left_out else "About its values"
        return [*self.new_file(), Menu("new-notes", f"{what}: {count(len(notes), 'note')}", notes)]

    def columns_for(self, findings: Findings) -> Blocks:
        bands = self.bands()
        strip = section(Text(bands.title, "note"), Group("strip", [bands])) if bands else None
        table = self.analysis.file.selection.listing(findings, self.analysis.band)
        return [
            Group("column", [self.plane(), strip]),
            Group("column", [self.details(), aside(Group("lower tall", table))]),
        ]


def _centres(
    findings: Findings, band: int, backdrop: Backdrop | None, units: Scale
) -> dict[int, dict[str, str]]:
    """For each class, the parameters of its centre and any γ, by their headings."""
    own, study, found = findings.spaces[band], findings.study, {}
    rule, at, labels = study.rule, band, np.arange(len(study.classes))
    if not own.space.is_normal:
        # A fit in another space takes time, so the table waits for the figure's.
        if not (backdrop and backdrop.is_of(findings, band) and backdrop.seen):
            return {}
        (rule, labels), at = backdrop.seen, 0
    for row, label in enumerate(labels[:_MAX_CLASSES_LISTED].tolist()):
        centre = rule.centres[row, at]
        if shares := study.populations.shares.get(band):
            centre = shares.at(centre) if own.space.is_normal else centre
            common = np.sort(np.argsort(-shares.centre[: len(centre)])[:_MAX_SHARES])
            found[label] = {
                f"{shortened(shares.names[x], 10)} ": percent(centre[x]) for x in common
            }
        else:
            found[label] = dict(zip(own.space.family.symbols, map(number, centre), strict=True))
            if "μ" in found[label]:
                found[label]["μ"] = mean_like(*centre)
        if isinstance(rule, RiemannianRule):
            found[label]["γ"] = number(units.shown(rule.gammas[row, at]), 2)
        elif gamma := rule.parameters(row, at).get("gamma"):
            found[label]["γ"] = number(units.shown(gamma), 2)
    if len(found) and not all("γ" in cells for cells in found.values()):
        found = {label: {x: cells[x] for x in cells if x != "γ"} for label, cells in found.items()}
    return found


def _family(analysis: Analysis, findings: Findings) -> Block | None:
    """The choice of another family for the band."""
    band, file, populations = analysis.band, analysis.file, findings.study.populations
    if file.populations.result is not populations or isinstance(populations, ReducedSet):
        return None
    stay = partial(setattr, file.selection, "band", band)
    return family_choice(file, band, findings.fits[band], "family", "Family", stay)


def _classes(
    analysis: Analysis, findings: Findings, backdrop: Backdrop | None, chosen: Units
) -> Blocks:
    study, band = findings.study, analysis.band
    counts = np.bincount(study.labels[study.labels >= 0], minlength=len(study.classes))
    units = chosen if findings.spaces[band].space.is_normal else FISHER_RAO
    centres = _centres(findings, band, backdrop, units)
    symbols = list(next(iter(centres.values()), ()))
    rows: list[list[str | Span]] = [
        [
            Span(study.classes[label], label, swatch="dot"),
            f"{counts[label]:,}",
            *(centres.get(label, {}).get(symbol, "–") for symbol in symbols),
        ]
        for label in range(min(len(study.classes), _MAX_CLASSES_LISTED))
    ]

    def pick(label: int) -> None:
        analysis.file.selection.select(np.flatnonzero(findings.colours == label))

    name, nouns = (
        study.populations.bands[band],
        ("cluster",) if study.clustered else ("class", "classes"),
    )
    header = [count(len(study.classes), *nouns), "count", *symbols]
    words = [findings.fits[band].sentence(name), units.note("γ") if "γ" in symbols else ""]
    if len(rows) < len(study.classes):
        words.append(f"The first {len(rows)} are listed.")
    return [
        Group("spread", [Text(f"Centres in {name}", "heading"), aside(_about(findings))]),
        Text(_clusters(study), "note") if study.clustered else None,
        Table("classes", header, rows, style="sheet", on_pick=pick),
        Group(
            "spread", [Text(" ".join(words), "note", "family-reason"), _family(analysis, findings)]
        ),
        Text("Click a population to see it. Drag with Shift to select several.", "hint"),
    ]


def _about(findings: Findings) -> Block | None:
    """A card that explains the rule, with all that the user should know of its fit."""
    study, notes = findings.study, cautions(findings.study)
    if study.populations.left_out:
        notes.append("Some of the table was left out. Columns says what and why.")
    card = [Text(note, "label") for note in notes]
    if not study.clustered:
        # With one class the blend has nothing to weigh, and is not fitted.
        text = RULE_TEXTS[study.model.rule if study.blend else study.model.drawn_rule]
        card = [Text(text.name, "heading"), Text(text.explanation), *card]
    label = f"About the fit: {count(len(notes), 'note')}" if notes else "About the fit"
    return Menu("about-fit", label, card) if card else None


def _clusters(study: Study) -> str:
    found = count(len(study.classes), "cluster")
    if study.model.clusters:
        how = f"A mixture of G with {found}, as you asked."
    elif len(study.classes) == 1:
        how = "The populations form one lump, with no sign of a second."
    else:
        how = f"The populations form {found}, with thinner ground between them."
    return f"No labels, so clusters. {how}"


def _shares(own: BandSpace, index: int, colour: int) -> Table | None:
    """A population's commonest categories, as bars."""
    shares = own.statistics[index]
    if not own.categories or np.isnan(shares[0]):
        return None
    rows: list[list[str | Span]] = [
        [own.categories[at], Span(percent(shares[at]), colour, bar=shares[at])]
        for at in np.sort(np.argsort(-shares, kind="stable")[:_MAX_BARS])
    ]
    return Table("shares", ["Category", "share"], rows)


def _population(analysis: Analysis, portrait: Portrait, units: Units) -> Blocks:
    findings, index, band = portrait.findings, portrait.index, portrait.band
    part, at = findings.locate(index)
    populations, own = part.populations, findings.spaces[band]
    facts, flags, worth = own.words(index), [], portrait.worth
    if populations.sizes is not None and not populations.gaps[1][at, band]:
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
            findings.class_span(label),
            Span(probability(share), label, bar=share),
        ]
        for label, share in zip(likeliest, part.posteriors[at, likeliest], strict=True)
    ]
    legend = [Span(f"its {BAND_FAMILIES[own.fit.name]} distribution", "ink", swatch="line")]
    if populations.samples:
        legend.append(Span("its measurements", findings.colours[index], swatch="square"))
    title = f"{findings.name(index)}: {findings.study.populations.bands[band]}"
    histogram: Block | None = _shares(own, index, findings.colours[index])
    if portrait.histogram:
        histogram = uncaptioned(portrait.histogram, title, legend=legend, style="section")
    disc = "The grey disc holds its true mean and standard deviation with 95 % confidence."
    heading = Text(findings.name(index), "heading", "population-name")
    note = None if portrait.radius is None else Text(disc, "note")
    tables = [
        Table("posteriors", ["Likeliest classes", "posterior"], posteriors),
        neighbours_table(analysis, findings, portrait.nearest, units),
    ]
    return [
        section(heading, Text(facts, "label"), histogram, *flags, note),
        section(*tables),
    ]
