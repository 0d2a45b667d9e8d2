"""The Data page's figures of the bands, each in its family's space: one large, and all small."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.halfplane import circle
from raolab.core.geometry.regions import inside
from raolab.core.io.options import BAND_FAMILIES
from raolab.core.prose import shortened
from raolab.viz.scene.blocks import Block, Group, Span, Text, Viewport
from raolab.viz.scene.controls import Toggle
from raolab.viz.scene.figure import Figure, Panel, Tiles, uncaptioned
from raolab.viz.scene.layers import Area, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.spaces.decisions import Decisions, dot_radius
from raolab.viz.views.common.spaces.special_stages import LineStage
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.findings import MAX_NAMED, BandSpace, Findings, Portrait
from raolab.viz.views.data.linked import LinkedDots

#: With more classes than this, their regions would hide the points.
_MAX_REGIONS = 60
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
    return band_stage(findings.spaces[band], name, subject, geometry, id, viewports, locked)


def band_stage(
    own: BandSpace,
    name: str,
    subject: str,
    geometry: str | None,
    id: str,
    viewports: Mapping[str, Viewport],
    locked: bool = False,
) -> Stage:
    if geometry is None or geometry not in own.charts:
        geometry = "log" if own.spans_decades else next(iter(own.charts))
    kind, framed = LineStage if geometry == "line" else Stage, own.framed
    return kind(id, subject, geometry, framed[0], framed, viewports, name, locked, space=own.space)


def _places(findings: Findings, band: int, stage: Stage) -> Floats:
    """Every population's place, or NaN if it has no point in the band."""
    own, places = findings.spaces[band], np.full((len(findings.points), 2), np.nan)
    places[own.drawn] = stage.place(own.points[own.drawn], stage.lifts(findings.colours[own.drawn]))
    return places


def places_of(findings: Findings, band: int, stage: Stage) -> Floats:
    """The populations' places, which are kept so that a hover need not work them out again."""
    known = findings.spaces[band].places
    if stage.geometry not in known:
        known[stage.geometry] = _places(findings, band, stage)
    return known[stage.geometry]


def _placed(places: Floats, indices: Indices) -> Indices:
    return np.asarray(indices[~np.isnan(places[indices, 0])])


class Backdrop:
    """A band's regions and contours, and the names of the classes that go over the dots."""

    def __init__(
        self, findings: Findings, band: int, geometry: str | None, viewport: Viewport
    ) -> None:
        study, classes = findings.study, findings.study.classes
        self.populations, self.band, self.geometry = study.populations, band, geometry
        self.layers, self.names = list[Layer](), list[Layer]()
        #: The rule that is drawn, and its classes.
        self.seen = findings.rule_seen(band)
        if len(classes) > _MAX_REGIONS or self.seen is None:
            return
        (rule, labels), stage = self.seen, stage_of(findings, band, geometry, "", {"": viewport})
        decisions = Decisions(stage, rule, labels.tolist(), study.frequencies[labels])
        self.layers += decisions.sharp_regions()
        if len(classes) <= MAX_NAMED:
            self.layers += decisions.contours()
            names = (shortened(findings.class_names[label], 24) for label in labels)
            self.names += [
                Label(centre, name, "ink", bold=True, offset=(0, -13), roams=True)
                for name, centre in zip(names, stage.place(rule.centres[:, 0], 0.2), strict=True)
            ]

    def is_of(self, findings: Findings, band: int) -> bool:
        return self.populations is findings.study.populations and self.band == band


class Planes:
    def __init__(
        self, analysis: Analysis, findings: Findings, viewports: Mapping[str, Viewport]
    ) -> None:
        self.analysis, self.findings, self.viewports = analysis, findings, viewports
        self.band, self.study = analysis.band, findings.study
        self.bands, self.selection = self.study.populations.bands, analysis.file.selection

    def large(self, id: str, backdrop: Backdrop | None, ringed: Indices | None) -> Block:
        """The chosen band's figure. An earlier `backdrop` is drawn if it has these populations."""
        findings = self.findings
        stage = stage_of(findings, self.band, self.analysis.geometry, id, self.viewports)
        points, drawn = places_of(findings, self.band, stage), findings.spaces[self.band].drawn
        ground, layers = list[Layer](), list[Layer]()
        if (
            backdrop
            and backdrop.is_of(findings, self.band)
            and backdrop.geometry == self.analysis.geometry
        ):
            ground, layers = backdrop.layers, [*backdrop.names]
        dots = LinkedDots(self.analysis, findings, drawn, points[drawn])
        legend, radius = self._legend(), dot_radius(len(drawn))
        marks = [Span("Pale dots are not selected.")] * dots.has_several_selected
        if ringed is not None:
            layers.append(
                Dots(points[_placed(points, ringed)], "alert", radius=radius + 4, hollow=True)
            )
            marks.append(Span("flagged as odd", "alert", swatch="ring"))
        if (portrait := self.analysis.portrait) and portrait.index in drawn:
            layers += self._focus(stage, points, portrait)
            marks.append(Span(findings.name(portrait.index), "ink", swatch="ring"))
            marks.append(Span("to its nearest neighbours", "ink", swatch="dashes"))
            marks += [Span("its 95 % disc", "ink", swatch="line")] * (portrait.radius is not None)
        title = f"The populations in the {self._space_of(self.band)}"
        plot = dots.under(
            stage.plot(id, title, layers), self._facts(), radius, [*ground, *stage.graticule()]
        )
        # Only a saved figure lists the marks, so that the plot keeps its size as they come and go.
        figure = uncaptioned(plot, title, legend=legend + marks, style=_UNBOXED)
        return Group(_UNBOXED, [figure, Text(legend, "legend", "plane-legend")])

    def _space_of(self, band: int) -> str:
        name = self.findings.fits[band].name
        space = "half-plane" if name == "normal" else f"{BAND_FAMILIES[name]} space"
        return f"{space} of {self.bands[band]}"

    def _drawn_and_predicted(self) -> list[Span]:
        """Whose regions these are and what predicts, unless they are one and the same."""
        study, own, count = self.study, self.findings.spaces[self.band], len(self.bands)
        name, blends = self.bands[self.band], study.blend is not None
        every = {1: "", 2: "both bands"}.get(count, f"all {count} bands")
        if not blends and own.space.is_normal:
            alone = Span(f"Regions and contours are those of {name} alone.", bold=True)
            return [alone, Span(f"Predictions use {every}.")] if every else []
        where = f"{name} alone" if own.space.is_normal else f"the {self._space_of(self.band)} alone"
        if blends:
            predicts = f"The blend of {every or 'several views of the rows'} predicts."
        else:
            who = "Clusters" if study.clustered else "Predictions"
            what = "the shares" if own.categories else "the means and sds"
            predicts = f"{who} use {every or what}, and may differ."
        return [Span(f"Regions are the Riemannian rule's in {where}.", bold=True), Span(predicts)]

    def _legend(self) -> list[Span]:
        spans, own = self._drawn_and_predicted(), self.findings.spaces[self.band]
        if own.constant.any() and own.fit.family.support != "counts":
            constant = count(int(own.constant.sum()), "constant population")
            spans.append(Span(f"For {constant}, the place is a stand-in."))
        if undrawn := len(own.points) - len(own.drawn):
            spans.append(Span(f"Not drawn: {count(undrawn, 'population')} with no point here."))
        if not self.findings.fitted_to.all():
            spans.append(Span("not fitted to: coloured by prediction", swatch="ring"))
        if len(self.study.classes) > _MAX_REGIONS:
            spans.append(Span(f"Regions are drawn for up to {_MAX_REGIONS} classes."))
        elif not spans and len(self.study.classes) <= MAX_NAMED:
            spans.append(Span("Contours hold 50, 90 and 99 % of a class."))
        return [*self.findings.key(), *spans]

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
            panels, title, toggles, "multiple", legend=findings.key(), note=note, style=_UNBOXED
        )

    def _small(self, band: int, everyone: Indices, selected: Indices) -> tuple[Panel, Toggle]:
        findings, focus = self.findings, self.analysis.focus
        stage = stage_of(
            findings, band, self.analysis.geometry, f"band-{band}", self.viewports, True
        )
        radius = min(dot_radius(len(findings.points)), 2.0)
        places = places_of(findings, band, stage)
        everyone, selected = _placed(places, everyone), _placed(places, selected)
        layers: list[Layer] = [x for x in stage.graticule() if not isinstance(x, Label)]
        layers += [
            Dots(places[some], findings.colours[some], radius=radius, alpha=alpha)
            for some, alpha in ((everyone, 0.15 if len(selected) > 1 else 0.8), (selected, 1.0))
        ]
        if focus is not None:
            layers.append(
                Dots(places[_placed(places, np.array([focus]))], "ink", radius=5, hollow=True)
            )

        def show(_: object) -> None:
            self.selection.band = band

        name = self.bands[band]
        label = f"{findings.separations[band]:.2f} · {name}"
        hint = f"The share of the spread of {name} that lies between the classes"
        plot = stage.plot(
            stage.id,
            f"The {self._space_of(band)}",
            layers,
            on_click=show,
            on_lasso=partial(self._lasso, places),
        )
        return Panel(label, plot), Toggle(
            f"show-{band}", label, band == self.band, show, "button", hint
        )

    def _focus(self, stage: Stage, places: Floats, portrait: Portrait) -> list[Layer]:
        points, others = (
            self.findings.spaces[self.band].points,
            _placed(places, portrait.nearest[0]),
        )
        point, place = points[portrait.index], places[portrait.index]
        if isinstance(stage, LineStage) or not len(others):
            links = np.stack(np.broadcast_arrays(place, places[others]), axis=1)
        else:
            links = stage.arcs(point, points[others])
        layers: list[Layer] = [Lines(links, "ink", alpha=0.5, dash=(3, 3))]
        if portrait.radius is not None:
            disc = [stage.place(circle(point, portrait.radius))]
            layers += [Area(disc, "ink", alpha=0.1), Lines(disc, "ink")]
        return layers

    def _facts(self) -> str:
        """What the card of the hovered population says."""
        if (index := self.findings.existing(self.analysis.hovered)) is None:
            return ""
        words = self.findings.spaces[self.band].words(index)
        return f"{words} · predicted: {self.study.classes[self.findings.predicted[index]]}"

    def _lasso(self, places: Floats, corners: Floats) -> None:
        self.selection.select(np.flatnonzero(inside(places, corners)))


def _thinned(indices: Indices) -> Indices:
    if len(indices) <= _MAX_SMALL_DOTS:
        return indices
    return np.random.default_rng(0).choice(indices, _MAX_SMALL_DOTS, replace=False)
