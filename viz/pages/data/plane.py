"""The Data page's half-planes: one band large, and every band small."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane.diagnostics import neighbours, uncertainty_radius
from raolab.core.halfplane.geometry import circle
from raolab.core.halfplane.views import arcs
from raolab.core.regions import inside
from raolab.viz.figure.controls import Toggle
from raolab.viz.figure.layers import Area, Dots, Label, Layer, Lines
from raolab.viz.figure.numbers import mean_and_sd
from raolab.viz.figure.scene import Block, Group, Plot, Popup, Span, Text, Viewport
from raolab.viz.halfplane.decisions import Decisions, dot_radius
from raolab.viz.halfplane.stage import Stage
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.state import DataState

# With more classes than this, contours and names would hide the points.
_MOST_OUTLINED = 12
_MOST_REGIONS = 60
_MOST_MULTIPLES = 24
_MOST_SMALL_DOTS = 1000


class Planes:
    def __init__(
        self, state: DataState, findings: Findings, viewports: Mapping[str, Viewport]
    ) -> None:
        self.state, self.findings, self.viewports = state, findings, viewports
        self.band, self.study = state.shown_band, findings.study
        self.bands = self.study.populations.bands

    def large(self, id: str, ringed: Indices | None = None) -> Plot:
        state, findings, classes = self.state, self.findings, self.study.classes
        stage, points = self._stage(id, self.band), findings.points[:, self.band]
        rule = findings.rule_seen(self.band) if len(classes) <= _MOST_REGIONS else self.study.rule
        decisions = Decisions(stage, rule, range(len(classes)), self.study.frequencies)
        layers = decisions.sharp_regions() if len(classes) <= _MOST_REGIONS else []
        if len(classes) <= _MOST_OUTLINED:
            layers += decisions.contours()
        several, radius = len(state.selected) > 1 or state.cell is not None, dot_radius(len(points))
        layers.append(
            Dots(
                points,
                findings.colours,
                radius=radius,
                alpha=0.2 if several else 0.8,
                hollow=~findings.fitted_to,
                id=f"{id}-dots",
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
        if len(classes) <= _MOST_OUTLINED:
            layers += [
                Label(
                    centre,
                    _short(name),
                    "ink",
                    bold=True,
                    offset=(0, -13),
                )
                for centre, name in zip(rule.centres[:, 0], classes, strict=True)
            ]
        if ringed is not None:
            layers.append(Dots(points[ringed], "alert", radius=radius + 4, hollow=True))
        if state.focus is not None:
            layers += self._focus(state.focus)
        return stage.plot(
            id,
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
        if len(self.study.classes) > _MOST_REGIONS:
            spans.append(Span(f"Regions are drawn for up to {_MOST_REGIONS} classes."))
        elif not spans and len(self.study.classes) <= _MOST_OUTLINED:
            spans.append(Span("Contours hold 50, 90 and 99 % of a class."))
        named = self.study.classes if len(self.study.classes) <= _MOST_OUTLINED else ()
        key = [Span(_short(name), label, swatch="dot") for label, name in enumerate(named)]
        return Text([*key, *spans], "legend", "plane-legend")

    def multiples(self) -> Block | None:
        if len(self.bands) == 1:
            return None
        ranked = self.findings.band_order[:_MOST_MULTIPLES]
        heading = Text("Bands, by separation from 0 to 1", "note")
        return Group("strip", [heading, *map(self._small, ranked)])

    def _small(self, band: int) -> Block:
        findings, state = self.findings, self.state
        stage = self._stage(f"band-{band}", band, locked=True)
        radius = min(dot_radius(len(findings.points)), 2.0)
        layers = [
            Dots(findings.points[some, band], findings.colours[some], radius=radius, alpha=alpha)
            for some, alpha in (
                (
                    _thinned(np.arange(len(findings.points))),
                    0.15 if len(state.selected) > 1 else 0.8,
                ),
                (_thinned(state.selected), 1.0),
            )
        ]
        if state.focus is not None:
            layers.append(Dots(findings.points[[state.focus], band], "ink", radius=5, hollow=True))

        def show(_: object) -> None:
            state.band = band

        name = self.bands[band]
        label = f"{name} · {findings.separations[band]:.2f}"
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

    def _stage(self, id: str, band: int, locked: bool = False) -> Stage:
        bounds = self.findings.bounds[band]
        subject = f"{band} {bounds.tolist()}"
        return Stage(
            id, subject, "half-plane", bounds[1], bounds, self.viewports, self.bands[band], locked
        )

    def _focus(self, index: int) -> list[Layer]:
        points = self.findings.points
        point, (part, at) = points[index, self.band], self.findings.locate(index)
        near = points[neighbours(points, index)[0], self.band]
        layers: list[Layer] = [Lines(arcs(point, near), "ink", alpha=0.5, dash=(3, 3))]
        if (sizes := part.populations.effective_sizes) is not None:
            disc = [circle(point, uncertainty_radius(sizes[at, self.band]))]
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


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:23]}…"


def _thinned(indices: Indices) -> Indices:
    if len(indices) <= _MOST_SMALL_DOTS:
        return indices
    return np.random.default_rng(0).choice(indices, _MOST_SMALL_DOTS, replace=False)
