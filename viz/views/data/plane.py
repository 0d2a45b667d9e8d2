"""The Data page's half-planes: one band large, and every band small."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.halfplane import circle
from raolab.core.geometry.regions import inside
from raolab.core.prose import shortened
from raolab.viz.scene.blocks import Block, Group, Popup, Span, Text, Viewport
from raolab.viz.scene.controls import Toggle
from raolab.viz.scene.figure import Figure, Panel, Tiles, uncaptioned
from raolab.viz.scene.layers import Area, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import mean_and_sd
from raolab.viz.views.common.spaces.decisions import Decisions, dot_radius
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.findings import Findings, Portrait

#: With more classes than these, contours and names, or regions, would hide the points.
_MAX_OUTLINED, _MAX_REGIONS = 12, 60
_MAX_MULTIPLES, _MAX_SMALL_DOTS = 24, 1000
_UNBOXED = "column unboxed"


def stage_of(
    findings: Findings,
    band: int,
    geometry: str | None,
    id: str,
    viewports: Mapping[str, Viewport],
    locked: bool = False,
) -> Stage:
    bounds, name = findings.bounds[band], findings.study.populations.bands[band]
    subject = f"{band} {bounds.tolist()}"
    geometry = geometry or ("log" if findings.spans_decades[band] else "half-plane")
    return Stage(id, subject, geometry, bounds[1], bounds, viewports, name, locked)


class Backdrop:
    """A band's regions and contours, and the names of the classes that go over the dots."""

    def __init__(
        self, findings: Findings, band: int, geometry: str | None, viewport: Viewport
    ) -> None:
        study, classes = findings.study, findings.study.classes
        self.populations, self.band, self.geometry = study.populations, band, geometry
        self.layers, self.names = list[Layer](), list[Layer]()
        if len(classes) > _MAX_REGIONS:
            return
        rule, stage = (
            findings.rule_seen(band),
            stage_of(findings, band, geometry, "", {"": viewport}),
        )
        decisions = Decisions(stage, rule, range(len(classes)), study.frequencies)
        self.layers += decisions.sharp_regions()
        if len(classes) <= _MAX_OUTLINED:
            self.layers += decisions.contours()
            self.names += [
                Label(centre, shortened(name, 24), "ink", bold=True, offset=(0, -13), roams=True)
                for name, centre in zip(classes, stage.place(rule.centres[:, 0]), strict=True)
            ]


class Planes:
    def __init__(
        self, analysis: Analysis, findings: Findings, viewports: Mapping[str, Viewport]
    ) -> None:
        self.analysis, self.findings, self.viewports = analysis, findings, viewports
        self.band, self.study = analysis.band, findings.study
        self.bands, self.selection = self.study.populations.bands, analysis.file.selection

    def large(self, id: str, backdrop: Backdrop | None, ringed: Indices | None) -> Block:
        """The backdrop may be an earlier one, and is drawn if it is of these populations."""
        findings, chosen = self.findings, self.selection.among(self.findings)
        stage = stage_of(findings, self.band, self.analysis.geometry, id, self.viewports)
        points = stage.place(findings.points[:, self.band])
        layers, names = list[Layer](), list[Layer]()
        if (
            backdrop
            and backdrop.populations is self.study.populations
            and (backdrop.band, backdrop.geometry) == (self.band, self.analysis.geometry)
        ):
            layers, names = [*backdrop.layers], backdrop.names
        legend, marks, colours, hollow = self._legend(), [], findings.colours, ~findings.fitted_to
        several, radius = len(chosen) > 1 or self.selection.cell, dot_radius(len(points))
        layers.append(
            Dots(
                points,
                colours,
                radius=radius,
                alpha=0.2 if several else 0.8,
                hollow=hollow,
                id=f"{id}-dots",
                on_hover=self.analysis.setter("hovered"),
                on_pick=lambda index: self.selection.select([index]),
            )
        )
        if several:
            marks.append(Span("Pale dots are not selected."))
            layers.append(
                Dots(points[chosen], colours[chosen], radius=radius + 0.7, hollow=hollow[chosen])
            )
        layers += names
        if ringed is not None:
            layers.append(Dots(points[ringed], "alert", radius=radius + 4, hollow=True))
            marks.append(Span("flagged as odd", "alert", swatch="ring"))
        if portrait := self.analysis.portrait:
            layers += self._focus(stage, portrait)
            marks.append(Span(findings.name(portrait.index), "ink", swatch="ring"))
            marks.append(Span("to its nearest neighbours", "ink", swatch="dashes"))
            marks += [Span("its 95 % disc", "ink", swatch="line")] * (portrait.radius is not None)
        title = f"The populations in the half-plane of {self.bands[self.band]}"
        plot = stage.plot(
            id,
            title,
            layers,
            popup=self._card(stage),
            on_click=lambda _: self.selection.select([]),
            on_lasso=partial(self._lasso, stage, self.band),
        )
        # Only a saved figure lists the marks, so that the plot keeps its size as they come and go.
        figure = uncaptioned(plot, title, legend=legend + marks, style=_UNBOXED)
        return Group(_UNBOXED, [figure, Text(legend, "legend", "plane-legend")])

    def _key(self) -> list[Span]:
        named = self.study.classes if len(self.study.classes) <= _MAX_OUTLINED else ()
        return [Span(shortened(name, 24), label, swatch="dot") for label, name in enumerate(named)]

    def _legend(self) -> list[Span]:
        spans = []
        if len(self.bands) > 1:
            alone = f"Regions and contours are those of {self.bands[self.band]} alone."
            spans += [Span(alone, bold=True), Span(f"Predictions use all {len(self.bands)} bands.")]
        if not self.findings.fitted_to.all():
            spans.append(Span("not fitted to: coloured by prediction", swatch="ring"))
        if len(self.study.classes) > _MAX_REGIONS:
            spans.append(Span(f"Regions are drawn for up to {_MAX_REGIONS} classes."))
        elif not spans and len(self.study.classes) <= _MAX_OUTLINED:
            spans.append(Span("Contours hold 50, 90 and 99 % of a class."))
        return [*self._key(), *spans]

    def multiples(self) -> Figure | None:
        if len(self.bands) == 1:
            return None
        findings, title = self.findings, "Bands, by separation from 0 to 1"
        shown = _thinned(np.arange(len(findings.points))), _thinned(self.selection.among(findings))
        ranked = findings.band_order[:_MAX_MULTIPLES]
        panels, toggles = zip(*(self._small(band, *shown) for band in ranked), strict=True)
        thinned = f"Each shows {_MAX_SMALL_DOTS:,} of the populations, drawn at random."
        note = thinned if len(findings.points) > _MAX_SMALL_DOTS else ""
        return Tiles(
            panels, title, toggles, "multiple", legend=self._key(), note=note, style=_UNBOXED
        )

    def _small(self, band: int, everyone: Indices, selected: Indices) -> tuple[Panel, Toggle]:
        findings, focus = self.findings, self.analysis.focus
        stage = stage_of(
            findings, band, self.analysis.geometry, f"band-{band}", self.viewports, True
        )
        radius = min(dot_radius(len(findings.points)), 2.0)
        layers = [
            Dots(
                stage.place(findings.points[some, band]),
                findings.colours[some],
                radius=radius,
                alpha=alpha,
            )
            for some, alpha in ((everyone, 0.15 if len(selected) > 1 else 0.8), (selected, 1.0))
        ]
        if focus is not None:
            layers.append(
                Dots(stage.place(findings.points[[focus], band]), "ink", radius=5, hollow=True)
            )

        def show(_: object) -> None:
            self.selection.band = band

        name = self.bands[band]
        label = f"{findings.separations[band]:.2f} · {name}"
        hint = f"The share of the spread of {name} that lies between the classes"
        plot = stage.plot(
            stage.id,
            f"The half-plane of {name}",
            layers,
            on_click=show,
            on_lasso=partial(self._lasso, stage, band),
        )
        return Panel(label, plot), Toggle(
            f"show-{band}", label, band == self.band, show, "button", hint
        )

    def _focus(self, stage: Stage, portrait: Portrait) -> list[Layer]:
        points = self.findings.points[:, self.band]
        point, near = points[portrait.index], points[portrait.neighbours]
        layers: list[Layer] = [Lines(stage.arcs(point, near), "ink", alpha=0.5, dash=(3, 3))]
        if portrait.radius is not None:
            disc = [stage.place(circle(point, portrait.radius))]
            layers += [Area(disc, "ink", alpha=0.1), Lines(disc, "ink")]
        return [*layers, Dots(stage.place(point[None]), "ink", radius=7, hollow=True)]

    def _card(self, stage: Stage) -> Popup | None:
        if (index := self.findings.existing(self.analysis.hovered)) is None:
            return None
        findings, point = self.findings, self.findings.points[index, self.band]
        name = Span(findings.name(index), findings.colours[index], swatch="dot", bold=True)
        verdict = (
            f"{mean_and_sd(*point)} · predicted: {self.study.classes[findings.predicted[index]]}"
        )
        return Popup(stage.place(point), [Text([name]), Text(verdict, "note")])

    def _lasso(self, stage: Stage, band: int, corners: Floats) -> None:
        places = stage.place(self.findings.points[:, band])
        self.selection.select(np.flatnonzero(inside(places, corners)))


def _thinned(indices: Indices) -> Indices:
    if len(indices) <= _MAX_SMALL_DOTS:
        return indices
    return np.random.default_rng(0).choice(indices, _MAX_SMALL_DOTS, replace=False)
