"""The Data page's half-planes: one band large, and every band small."""

from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.charts import arcs
from raolab.core.geometry.halfplane import circle
from raolab.core.geometry.regions import inside
from raolab.core.prose import shortened
from raolab.viz.figure.controls import Toggle
from raolab.viz.figure.layers import Area, Dots, Label, Layer, Lines
from raolab.viz.figure.numbers import mean_and_sd
from raolab.viz.figure.scene import Block, Group, Plot, Popup, Span, Text
from raolab.viz.halfplane.decisions import dot_radius
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.sketches import MOST_OUTLINED, MOST_REGIONS, Portrait
from raolab.viz.pages.data.state import DataState

_MOST_MULTIPLES = 24
_MOST_SMALL_DOTS = 1000


class Planes:
    def __init__(self, state: DataState, findings: Findings) -> None:
        self.state, self.findings = state, findings
        self.band, self.study = state.shown_band, findings.study
        self.bands = self.study.populations.bands

    def large(self, ringed: Indices | None = None) -> Plot:
        state, findings, backdrop = self.state, self.findings, self.state.sketches.backdrop
        stage = state.sketches.large_stage(findings, self.band, state.tab)
        points = findings.points[:, self.band]
        layers = [*backdrop.layers] if backdrop else []
        several, radius = len(state.selected) > 1 or state.cell is not None, dot_radius(len(points))
        layers.append(
            Dots(
                points,
                findings.colours,
                radius=radius,
                alpha=0.2 if several else 0.8,
                hollow=~findings.fitted_to,
                id=f"{stage.id}-dots",
                on_hover=self._hover,
                on_pick=self._pick,
            )
        )
        if several:
            chosen = state.selected
            layers.append(
                Dots(
                    points[chosen],
                    findings.colours[chosen],
                    radius=radius + 0.7,
                    hollow=~findings.fitted_to[chosen],
                )
            )
        if backdrop:
            layers += [
                Label(centre, shortened(name, 24), "ink", bold=True, offset=(0, -13), roams=True)
                for name, centre in backdrop.names.items()
            ]
        if ringed is not None:
            layers.append(Dots(points[ringed], "alert", radius=radius + 4, hollow=True))
        if portrait := state.sketches.portrait:
            layers += self._focus(portrait)
        return stage.plot(
            stage.id,
            f"The populations in the half-plane of {self.bands[self.band]}",
            layers,
            popup=self._card(),
            on_click=lambda _: state.select([]),
            on_lasso=partial(self._lasso, self.band),
        )

    def legend(self) -> Text:
        spans = []
        if len(self.bands) > 1:
            alone = f"Regions and contours are those of {self.bands[self.band]} alone."
            spans += [Span(alone, bold=True), Span(f"Predictions use all {len(self.bands)} bands.")]
        if not self.findings.fitted_to.all():
            spans.append(Span("not fitted to: coloured by prediction", swatch="ring"))
        if len(self.study.classes) > MOST_REGIONS:
            spans.append(Span(f"Regions are drawn for up to {MOST_REGIONS} classes."))
        elif not spans and len(self.study.classes) <= MOST_OUTLINED:
            spans.append(Span("Contours hold 50, 90 and 99 % of a class."))
        named = self.study.classes if len(self.study.classes) <= MOST_OUTLINED else ()
        key = [Span(shortened(name, 24), label, swatch="dot") for label, name in enumerate(named)]
        return Text([*key, *spans], "legend", "plane-legend")

    def multiples(self) -> Block | None:
        if len(self.bands) == 1:
            return None
        ranked = self.findings.band_order[:_MOST_MULTIPLES]
        heading = Text("Bands, by separation from 0 to 1", "note")
        shown = _thinned(np.arange(len(self.findings.points))), _thinned(self.state.selected)
        return Group("strip", [heading, *(self._small(band, *shown) for band in ranked)])

    def _small(self, band: int, everyone: Indices, selected: Indices) -> Block:
        findings, state = self.findings, self.state
        stage = state.sketches.stage(findings, band, f"band-{band}", locked=True)
        radius = min(dot_radius(len(findings.points)), 2.0)
        layers = [
            Dots(findings.points[some, band], findings.colours[some], radius=radius, alpha=alpha)
            for some, alpha in ((everyone, 0.15 if len(selected) > 1 else 0.8), (selected, 1.0))
        ]
        if state.focus is not None:
            layers.append(Dots(findings.points[[state.focus], band], "ink", radius=5, hollow=True))

        def show(_: object) -> None:
            state.band = band

        name = self.bands[band]
        label = f"{findings.separations[band]:.2f} · {name}"
        hint = f"The share of the spread of {name} that lies between the classes"
        plot = stage.plot(
            stage.id,
            f"The half-plane of {name}",
            layers,
            on_click=show,
            on_lasso=partial(self._lasso, band),
        )
        return Group(
            "multiple",
            [Toggle(f"show-{band}", label, band == self.band, show, "button", hint), plot],
            f"multiple-{band}",
        )

    def _focus(self, portrait: Portrait) -> list[Layer]:
        points = self.findings.points[:, self.band]
        point, near = points[portrait.index], points[portrait.neighbours]
        layers: list[Layer] = [Lines(arcs(point, near), "ink", alpha=0.5, dash=(3, 3))]
        if portrait.radius is not None:
            disc = [circle(point, portrait.radius)]
            layers += [Area(disc, "ink", alpha=0.1), Lines(disc, "ink")]
        return [*layers, Dots(point[None], "ink", radius=7, hollow=True)]

    def _card(self) -> Popup | None:
        if (index := self.state.hovered) is None:
            return None
        findings, point = self.findings, self.findings.points[index, self.band]
        name = Span(findings.name(index), findings.colours[index], swatch="dot", bold=True)
        verdict = (
            f"{mean_and_sd(*point)} · predicted: {self.study.classes[findings.predicted[index]]}"
        )
        return Popup(point, [Text([name]), Text(verdict, "note")])

    def _hover(self, index: int | None) -> None:
        self.state.hovered = (
            index if index is not None and index < len(self.findings.points) else None
        )

    def _pick(self, index: int) -> None:
        if index < len(self.findings.points):
            self.state.select([index])

    def _lasso(self, band: int, corners: Floats) -> None:
        self.state.select(np.flatnonzero(inside(self.findings.points[:, band], corners)))


def _thinned(indices: Indices) -> Indices:
    if len(indices) <= _MOST_SMALL_DOTS:
        return indices
    return np.random.default_rng(0).choice(indices, _MOST_SMALL_DOTS, replace=False)
