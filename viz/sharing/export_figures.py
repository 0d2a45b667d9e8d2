"""The figures of a scene, each with the title, legend and view that it needs to stand alone."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from raolab.viz.figure.controls import Button, Player, Toggle
from raolab.viz.figure.layers import Area, Box, Dots, Handle, Lines
from raolab.viz.figure.palette import Colour
from raolab.viz.figure.scene import Block, Group, Matrix, Plot, Span, Table, Text, Viewport
from raolab.viz.figure.tree import blocks_in

#: Words that ask the reader to act, which a saved file cannot answer.
_INVITATION = re.compile(r"\b([Dd]rag|[Cc]lick|[Hh]over|Press|Try this|Zoom)\b")
_LINE_SWATCHES = ("line", "dashes")
_MOST_ENTRIES = 40


@dataclass(frozen=True, eq=False)
class Figure:
    block: Plot | Matrix
    #: The groups round it, from the innermost to the page or the lesson's exhibit.
    around: tuple[Group, ...]

    @property
    def title(self) -> str:
        """The heading that stands over it, if any."""
        inner: Block = self.block
        for group in self.around:
            shown = [child for child in group.children if child is not None]
            before = shown[: [child is inner for child in shown].index(True)]
            for block in reversed(before):
                if any(blocks_in(block, Plot)) or isinstance(block, Table | Matrix):
                    return ""
                if group.style == "multiple" and isinstance(block, Button | Toggle):
                    return block.label
                for text in blocks_in(block, Text):
                    if text.role == "heading" or (text.role == "legend" and not _swatches(text)):
                        return re.sub(r"^\d+\. ", "", words(text))
            if len(shown) > 1:
                break
            inner = group
        return ""

    @property
    def name(self) -> str:
        if isinstance(self.block, Matrix):
            return "Confusion matrix"
        return textwrap.shorten(self.title or self.block.description, 42, placeholder="…")

    @cached_property
    def player(self) -> Player | None:
        players = (player for group in self.around for player in blocks_in(group, Player))
        return next((player for player in players if player.frames > 1), None)

    def legend(self, moments: Sequence[Plot]) -> list[Span]:
        """The scene's swatches whose colours the plot draws at any of these moments."""
        drawn, stroked, classes = _colours(moments)

        def shows(span: Span) -> bool:
            return span.colour in (stroked if span.swatch in _LINE_SWATCHES else drawn)

        keys: list[list[Span]] = []
        for group in self.around:
            beside = [child for child in group.children if isinstance(child, Text)]
            keys += [
                [span for span in _entries(text) if span.colour is None or shows(span)]
                for text in beside
                if text.role == "legend" and (_swatches(text) or not self.title)
            ]
        elsewhere = [
            _swatches(text) for text in blocks_in(self.around[-1], Text) if text.role == "legend"
        ]
        tables = [_table_key(table) for table in blocks_in(self.around[-1], Table)]
        for key in [*elsewhere, *sorted(tables, key=len, reverse=True)]:
            # A line that has the colour of a class of dots is that class's, and no method's.
            found = [
                span
                for span in key
                if isinstance(span.colour, int | np.integer)
                and shows(span)
                and not (span.swatch in _LINE_SWATCHES and span.colour in classes)
            ]
            keys.append(found if 2 * len(found) >= len(key) else [])
        legend: list[Span] = []
        for key in keys:
            named = {span.colour for span in legend} - {None}
            legend += [span for span in key if span.colour not in named]
        return legend if len(legend) <= _MOST_ENTRIES else []


def figures_in(scene: Block) -> list[Figure]:
    """In reading order, except that a page's first plot with axes and a camera leads."""
    figures = list(_walk(scene, ()))
    if any(figure.around and figure.around[-1].style == "exhibit" for figure in figures):
        return figures
    main = [f for f in figures if isinstance(f.block, Plot) and f.block.camera and f.block.x]
    if main and not figures[0].player:
        figures.sort(key=lambda figure: figure is not main[0])
    return figures


def _walk(block: Block | None, around: tuple[Group, ...]) -> Iterator[Figure]:
    if isinstance(block, Plot | Matrix):
        yield Figure(block, around)
    elif isinstance(block, Group):
        for child in block.children:
            yield from _walk(child, (block,) if block.style == "exhibit" else (block, *around))


def as_seen(plot: Plot, viewports: Mapping[str, Viewport]) -> Plot:
    """The plot in the user's view, without the handles that are only controls."""
    box, camera = plot.box, plot.camera
    view = viewports.get(camera.id) if camera else None
    if camera and view and view.subject == camera.subject and not camera.locked:
        if plot.x:
            box = view.box
        elif view.moved:
            # Round a picture or a disk there is only empty paper.
            low, high = np.maximum(view.box, box)[::2], np.minimum(view.box, box)[1::2]
            box = Box(low[0], high[0], low[1], high[1]) if (low < high).all() else view.box
    layers = [
        layer
        for layer in plot.layers
        if not (isinstance(layer, Handle) and _only_steers(layer, plot))
    ]
    return replace(plot, box=box, layers=layers, popup=None)


def _only_steers(handle: Handle, plot: Plot) -> bool:
    return handle.shape in ("knob", "lens") or (plot.bare and not handle.caption)


def words(text: Text) -> str:
    return "".join(span if isinstance(span, str) else span.text for span in text.spans)


def _entries(text: Text) -> list[Span]:
    """A legend's swatches, and the remarks that stand among them."""
    return [span for span in text.spans if isinstance(span, Span) and not is_invitation(span)]


def _swatches(text: Text) -> list[Span]:
    return [span for span in _entries(text) if span.swatch]


def is_invitation(span: str | Span) -> bool:
    """A coloured span may be a class's name, whatever it says."""
    if isinstance(span, str):
        return bool(_INVITATION.search(span))
    return span.colour is None and is_invitation(span.text)


def _table_key(table: Table) -> list[Span]:
    """A table's swatches, if they give each colour one name."""
    cells = [cell for row in (table.header, *table.rows) for cell in row]
    spans = {(c.text, c.colour): c for c in cells if isinstance(c, Span) and c.swatch}
    marks = {(span.colour, span.swatch) for span in spans.values()}
    return list(spans.values()) if len(marks) == len(spans) else []


def _colours(plots: Sequence[Plot]) -> tuple[set[Colour], set[Colour], set[Colour]]:
    """Those of all marks, those of lines, and those that tell classes of dots apart."""
    drawn, stroked, classes = set[Colour](), set[Colour](), set[Colour]()
    for layer in (layer for plot in plots for layer in plot.layers):
        if isinstance(layer, Dots | Lines | Area | Handle):
            colours = set(np.unique(layer.colour).tolist())
            drawn |= colours
            if isinstance(layer, Lines):
                stroked |= colours
            elif np.ndim(layer.colour):
                classes |= colours
    return drawn, stroked, classes
