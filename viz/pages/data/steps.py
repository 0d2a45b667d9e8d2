"""What each step of the Data page shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.study import below_rate
from raolab.viz.figure.controls import Button, choice
from raolab.viz.figure.numbers import count
from raolab.viz.figure.scene import Blocks, Group, Text
from raolab.viz.pages.data import details, odd, validate
from raolab.viz.pages.data.columns import Form
from raolab.viz.pages.data.draft import Draft
from raolab.viz.pages.data.findings import Findings
from raolab.viz.pages.data.plane import Planes
from raolab.viz.pages.data.state import DataState


@dataclass(frozen=True)
class Step:
    lead: str
    #: The style sheet's name for the way that `blocks` stand side by side.
    layout: str
    blocks: Blocks


def current_step(state: DataState, draft: Draft) -> Step:
    if state.findings is None or state.tab == "columns":
        return _columns(state, draft)
    steps = {"explore": _explore, "validate": _validate, "odd": _odd}
    return steps[state.tab](state, state.findings)


def _columns(state: DataState, draft: Draft) -> Step:
    findings, recipe = state.findings, draft.shown_recipe
    form = Form(draft, draft.table, recipe) if draft.table and recipe else None
    outcome: Blocks = []
    if error := draft.error or state.fitting.error:
        outcome = [draft.reading.trouble("error", error)]
    elif populations := draft.populations or (findings and findings.study.populations):
        explore = partial(setattr, state, "tab", "explore")
        onwards = Button("explore", "Explore", explore, primary=True, enabled=bool(findings))
        summary = Text(_counts(populations), "heading", "summary")
        outcome = [
            Group("toolbar", [summary, Group("cluster end", [onwards])]),
            *details.left_out(populations),
        ]
    planes = Planes(state, findings) if findings else None
    glimpse = [planes.large(), planes.legend()] if planes else []
    return Step(
        "Check what raolab took each column for, and correct it.",
        "mirrored",
        [
            Group("side", [form.fields() if form else None, Group("section", outcome, "outcome")]),
            Group("column", [Group("lower", form.preview() if form else []), *glimpse]),
        ],
    )


def _counts(populations: PopulationSet) -> str:
    classes, bands = len(populations.classes), len(populations.bands)
    labels = count(classes, "class", "classes") if classes else "no labels"
    return f"{count(len(populations), 'population')}, {labels}, {count(bands, 'band')}"


def _focus_on(state: DataState) -> Callable[[int], None]:
    """Picking a row keeps the selection that the table is listing."""
    return partial(setattr, state, "focus")


def _explore(state: DataState, findings: Findings) -> Step:
    planes, portrait = Planes(state, findings), state.sketches.portrait
    table = state.listing.with_subsets(
        findings, planes.band, state.selected, state.focus, _focus_on(state)
    )
    figure = [planes.multiples(), Group("column", [planes.large(), planes.legend()])]
    side = details.population(state, portrait) if portrait else details.classes(state, findings)
    return Step(
        "Each dot is a population, at its mean and standard deviation.",
        "broad",
        [
            Group("column", [Group("row", figure)]),
            Group("column", [Group("side paired", side), Group("lower tall", table)]),
        ],
    )


def _validate(state: DataState, findings: Findings) -> Step:
    validation, planes = state.validation, Planes(state, findings)
    lead = "How often is each rule right about populations that it has not seen?"
    scores: Blocks
    matrix: Blocks = []
    listed: Blocks = []
    if validation is None:
        if findings.study.clustered:
            why = Text("Cross-validation needs labels to test against. Choose one under Columns.")
        elif error := state.validating.error:
            why = Text(str(error), "alert")
        else:
            why = Text("Fitting every rule to every fold…", "note")
        scores = [why]
    else:
        scores = validate.accuracies(state, validation)
        matrix = validate.confusion(state, findings, validation)
        listed = [Text("Click a cell of the matrix to see its populations.", "note")]
        if len(state.selected):
            columns = ("Population", "μ", "σ")
            listed = state.listing.blocks(
                findings, planes.band, state.selected, state.focus, _focus_on(state), columns
            )
    plane = [planes.large(), planes.legend(), Group("lower", listed)]
    return Step(
        lead, "thirds", [Group("side", scores), Group("column", matrix), Group("column", plane)]
    )


def _odd(state: DataState, findings: Findings) -> Step:
    planes, own = Planes(state, findings), state.oddness == "own"
    p_values = findings.odd_p_values if own else findings.p_values
    flagged = below_rate(p_values, state.false_alarms)
    columns = ("Population", "Predicted", "μ", "σ", "p in its class" if own else "p-value")
    listed = state.listing.blocks(
        findings, planes.band, flagged, state.focus, _focus_on(state), columns
    )
    band = findings.study.populations.bands[planes.band]
    fits = [
        Text(f"Does each class look like a G in {band}?", "heading"),
        Text(
            "Each dot is a population's distance from its class's centre. If the class follows "
            "G, the Gaussian of this plane, the dots keep to the grey band.",
            "note",
        ),
        state.sketches.quantiles,
    ]
    misfits = [
        choice(state.param.oddness, "segments"),
        odd.summary(len(flagged), len(p_values), state.false_alarms, own),
        planes.large(ringed=flagged),
        planes.legend(),
        Group("lower", listed) if len(flagged) else None,
    ]
    return Step(
        "Where does the model not fit?", "halves", [Group("column", fits), Group("column", misfits)]
    )
