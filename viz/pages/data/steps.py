"""How each step of the Data page lays out its parts."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from raolab.viz.figure.controls import Button, choice
from raolab.viz.figure.numbers import count
from raolab.viz.figure.scene import Block, Blocks, Group, Text, Viewport
from raolab.viz.pages.data import details, odd, validate
from raolab.viz.pages.data.columns import Form
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.plane import Planes
from raolab.viz.pages.data.state import DataState

Viewports = Mapping[str, Viewport]


def columns_step(state: DataState, findings: Findings | None, viewports: Viewports) -> Block:
    draft = state.draft
    assert draft
    form = Form(draft, draft.table, draft.recipe) if draft.table and draft.recipe else None
    outcome: Blocks = []
    if error := draft.error or state.fitting.error:
        outcome = [draft.reading.trouble("error", error)]
    elif populations := draft.populations:
        labelled = (
            count(len(populations.classes), "class", "classes")
            if populations.classes
            else "no labels"
        )
        summary = (
            f"{count(len(populations), 'population')}, {labelled}, "
            f"{count(len(populations.bands), 'band')}"
        )
        onwards = Button(
            "explore",
            "Explore",
            partial(setattr, state, "tab", "explore"),
            primary=True,
            enabled=bool(findings),
        )
        outcome = [
            Group(
                "toolbar", [Text(summary, "heading", "summary"), Group("cluster end", [onwards])]
            ),
            *details.left_out(populations),
        ]
    planes = Planes(state, findings, viewports) if findings else None
    glimpse = [planes.large("glimpse"), planes.legend()] if planes else []
    return Group(
        "stage mirrored",
        [
            Group("side", [form.fields() if form else None, Group("section", outcome, "outcome")]),
            Group("column", [Group("lower", form.preview() if form else []), *glimpse]),
        ],
    )


def _focus_on(state: DataState) -> Callable[[int], None]:
    """Picking a row keeps the selection that the table is listing."""
    return partial(setattr, state, "focus")


def _explore(state: DataState, findings: Findings, viewports: Viewports) -> Block:
    planes, focus = Planes(state, findings, viewports), state.focus
    table = state.listing.with_subsets(
        findings, planes.band, state.selected, focus, _focus_on(state)
    )
    figure = [planes.multiples(), Group("column", [planes.large("plane"), planes.legend()])]
    side = (
        details.classes(state, findings)
        if focus is None
        else details.population(state, findings, focus)
    )
    return Group(
        "stage broad",
        [
            Group("column", [Group("row", figure)]),
            Group("column", [Group("side paired", side), Group("lower tall", table)]),
        ],
    )


def _validate(state: DataState, findings: Findings, viewports: Viewports) -> Block:
    validation = state.validation
    if findings.study.clustered:
        return Text("Cross-validation needs labels to test against. Choose a label under Columns.")
    if validation is None:
        error = state.validating.error
        return (
            Text(str(error), "alert")
            if error
            else Text("Fitting every rule to every fold…", "note")
        )
    planes = Planes(state, findings, viewports)
    listed: Blocks = [Text("Click a cell of the matrix to see its populations.", "note")]
    if len(state.selected):
        columns = ("Population", "μ", "σ")
        listed = state.listing.blocks(
            findings, planes.band, state.selected, state.focus, _focus_on(state), columns
        )
    return Group(
        "stage thirds",
        [
            Group("side", validate.accuracies(state, validation)),
            validate.confusion(state, findings, validation),
            Group("column", [planes.large("mistakes"), planes.legend(), Group("lower", listed)]),
        ],
    )


def _odd(state: DataState, findings: Findings, viewports: Viewports) -> Block:
    planes = Planes(state, findings, viewports)
    own = state.oddness == "own"
    p_values = findings.own_p_values if own else findings.p_values
    flagged = np.flatnonzero(p_values < state.false_alarms)
    flagged = flagged[np.argsort(p_values[flagged], kind="stable")]
    judged = np.count_nonzero(findings.fitted_to) if own else len(p_values)
    columns = ("Population", "Predicted", "μ", "σ", "p in its class" if own else "p-value")
    listed = state.listing.blocks(
        findings, planes.band, flagged, state.focus, _focus_on(state), columns
    )
    band = findings.study.populations.bands[planes.band]
    fits = [
        Text(f"Does each class look like a G in {band}?", "heading"),
        Text(
            "Each dot is a population's distance from its class's centre. If G fits, the "
            "dots keep to the grey band.",
            "note",
        ),
        odd.quantile_plots(findings, planes.band),
    ]
    misfits = [
        choice(state.param.oddness, "segments"),
        odd.summary(len(flagged), int(judged), state.false_alarms, own),
        planes.large("misfit-plane", ringed=flagged),
        planes.legend(),
        Group("lower", listed) if len(flagged) else None,
    ]
    return Group("stage halves", [Group("column", fits), Group("column", misfits)])


STEPS: dict[str, tuple[str, Callable[[DataState, Findings, Viewports], Block]]] = {
    "columns": ("Check what raolab took each column for, and correct it.", columns_step),
    "explore": ("Each dot is a population, at its mean and standard deviation.", _explore),
    "validate": ("How often is each rule right about populations that it has not seen?", _validate),
    "odd": ("Where does the model not fit?", _odd),
}
