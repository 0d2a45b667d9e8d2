"""Estimators and baselines on the same pair."""

from functools import partial

from raolab.core.imaging import transfer as colour
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.layout import Content
from raolab.viz.scene.numbers import percent
from raolab.viz.views.colour.results import Entry, Recipe, rivals
from raolab.viz.views.colour.state import ColourState
from raolab.viz.views.common.images.parts import picture_plot

_KEY = (
    "Palette is the distance from the reference's colours: lower is better. Structure is the "
    "likeness of the lightness to the picture's (SSIM): higher is better. Clipped colours fell "
    "outside what a screen can show. A better likelihood does not mean a better picture."
)


def _name(recipe: Recipe) -> str:
    if recipe.mode == "single":
        return f"One law: {colour.ESTIMATORS[recipe.method]}"
    return colour.MODES[recipe.mode]


def content(state: ColourState) -> Content:
    reference, shape = state.chosen["reference"], state.chosen["photo"].rgb.shape

    def open_up(recipe: Recipe, _: object) -> None:
        state.mode, state.method, state.tab = recipe.mode, recipe.method, "transfer"

    def panel(name: str, plot: Block) -> Block:
        return Group("column", [Text([Span(name, bold=True)], "legend"), plot])

    shown = picture_plot("reference", "The reference", reference.bitmap, reference.rgb.shape)
    panels = [panel("The reference", shown)]
    for at, entry in enumerate(state.entries):
        name, on_click = _name(entry.recipe), partial(open_up, entry.recipe)
        plot = picture_plot(
            f"entry-{at}", name, entry.bitmap, shape, on_click=on_click, cursor="pointer"
        )
        panels.append(panel(name, plot))
    panels += [Group("column", [])] * (len(rivals(state.recipe)) - len(state.entries))
    original = Thumbnail(
        state.chosen["photo"].thumbnail, "The picture as it was", caption="the picture as it was"
    )
    side = [
        Group("section wide-names", [_table(state.entries)]),
        _verdict(state),
        Text(_KEY, "note"),
        Group("duo", [original]),
    ]
    return Content(
        "Which map makes the best picture?",
        "Every estimator and both baselines, on the same pair. Click a picture to look closer.",
        (),
        (),
        [Group("panels short", panels, columns=3)],
        side,
        layout="wider-side",
    )


def _table(entries: tuple[Entry, ...]) -> Block:
    least = min((entry.scores.palette for entry in entries), default=0)
    most = max((entry.scores.structure for entry in entries), default=0)
    rows: list[list[str | Span]] = [
        [
            _name(entry.recipe),
            f"{entry.seconds:.2f}",
            Span(f"{entry.scores.palette:.1f}", bold=entry.scores.palette == least),
            Span(f"{entry.scores.structure:.2f}", bold=entry.scores.structure == most),
            percent(entry.clipped),
        ]
        for entry in entries
    ]
    return Table("scores", ["Map", "time, s", "palette", "structure", "clipped"], rows)


def _verdict(state: ColourState) -> Block | None:
    entries = state.entries
    if len(entries) < len(rivals(state.recipe)):
        return None
    nearest = min(entries, key=lambda entry: entry.scores.palette)
    truest = max(entries, key=lambda entry: entry.scores.structure)
    other = "" if truest is nearest else f"“{_name(truest.recipe)}” "
    return Text(
        f"On this pair, “{_name(nearest.recipe)}” comes closest to the reference's palette, and "
        f"{other}keeps the structure best.",
        id="verdict",
    )
