"""Populations as dots in any plot, linked to the Data page's selection."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.regions import inside
from raolab.core.populations.population_set import UNLABELLED
from raolab.core.populations.scaling import Metric
from raolab.viz.scene.blocks import Group, Plot, Popup, Span, Table, Text
from raolab.viz.scene.layers import Dots, Layer
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.spaces.decisions import dot_radius
from raolab.viz.views.common.spaces.units import Units
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.findings import Findings


@dataclass(frozen=True)
class LinkedDots:
    analysis: Analysis
    findings: Findings
    #: The populations on show, and where each one stands.
    members: Indices
    places: Floats

    def place_of(self, index: int | None) -> int | None:
        """Which of the dots a population is, if any."""
        found = np.flatnonzero(self.members == (-1 if index is None else index))
        return int(found[0]) if len(found) else None

    @property
    def has_several_selected(self) -> bool:
        """Whether there is a selection beside which the other dots are drawn pale."""
        selection = self.analysis.file.selection
        return len(selection.among(self.findings)) > 1 or bool(selection.cell)

    def under(
        self, plot: Plot, facts: str = "", largest: float = 4.5, ground: Sequence[Layer] = ()
    ) -> Plot:
        """The plot with the dots under its layers, and over the `ground`.

        `facts` are of the hovered population, and `largest` limits the dots' radius.
        """
        analysis, findings = self.analysis, self.findings
        members, places = self.members, self.places
        selection, radius = analysis.file.selection, min(dot_radius(len(places)), largest)
        colours, hollow = findings.colours[members], ~findings.fitted_to[members]
        several = self.has_several_selected

        def hover(at: int | None) -> None:
            analysis.hovered = None if at is None or at >= len(members) else int(members[at])

        layers: list[Layer] = [
            *ground,
            Dots(
                places,
                colours,
                radius=radius,
                alpha=0.2 if several else 0.8,
                hollow=hollow,
                id=f"{plot.id}-dots",
                on_hover=hover,
                on_pick=lambda at: selection.select(members[at : at + 1]),
            ),
        ]
        if several:
            own = np.isin(members, selection.among(findings), kind="table")
            layers.append(Dots(places[own], colours[own], radius=radius + 0.7, hollow=hollow[own]))
        layers += plot.layers
        if (at := self.place_of(analysis.focus)) is not None:
            layers.append(Dots(places[[at]], "ink", radius=7, hollow=True))
        popup = None
        if (at := self.place_of(analysis.hovered)) is not None:
            name = Span(findings.name(members[at]), colours[at], swatch="dot", bold=True)
            popup = Popup(places[at], [Text([name]), Text(facts, "note")])
        return replace(
            plot,
            layers=layers,
            popup=popup,
            on_click=lambda _: selection.select([]),
            on_lasso=lambda corners: selection.select(np.sort(members[inside(places, corners)])),
        )


def list_selected(analysis: Analysis, findings: Findings) -> Group:
    selection = analysis.file.selection
    members, columns = selection.among(findings), ("Population", "Class", "Predicted")
    heading = Text(f"{count(len(members), 'population')} selected", "heading", "selected")
    table = selection.table(findings, analysis.band, members, columns)
    return Group("column selected", [heading, *table])


def neighbours_table(
    analysis: Analysis,
    findings: Findings,
    nearest: tuple[Indices, Floats],
    units: Units,
    metric: Metric = "fisher-rao",
) -> Group:
    """The populations nearest to the one in focus, with their distances. A click selects one."""
    near, distances = nearest
    rows: list[list[str | Span]] = []
    for k, name, d in zip(near, findings.names_in_class(near.tolist()), distances, strict=True):
        if (label := findings.labels[k]) != UNLABELLED:
            name = f"{findings.class_names[label]} · {name}"
        rows.append([Span(name, findings.colours[k], swatch="dot"), number(units.shown(d))])

    def pick(row: int) -> None:
        analysis.file.selection.select(near[row : row + 1])

    title = "Nearest, over all bands" if len(findings.spaces) > 1 else "Nearest neighbours"
    title = title if metric == "fisher-rao" else "Nearest, with correlation"
    table = Table("neighbours", [title, "d"], rows, on_pick=pick)
    return Group("section names-fill", [table, Text(units.note("d"), "note")])
