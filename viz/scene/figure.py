"""A figure: a plot with all that it needs to be understood on its own."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, Self

from raolab.viz.scene.blocks import Block, Blocks, Group, Matrix, Plot, Span, Text
from raolab.viz.scene.controls import Player


@dataclass(frozen=True)
class Panel:
    """One of the plots that a figure shows side by side."""

    title: str
    plot: Plot


@dataclass(frozen=True)
class Figure(Block):
    """A page shows it, and an export saves it with its title, legend and note."""

    content: Plot | Matrix | Sequence[Panel]
    title: str = ""
    _: KW_ONLY
    legend: Sequence[Span] = ()
    #: What a reader must know about the data, such as that some were made up.
    note: str = ""
    #: What to do with it. A saved file cannot answer, so it has no hint.
    hint: str = ""
    #: What animates it.
    player: Player | None = None
    #: What the page shows elsewhere, or once for several figures.
    hidden: tuple[Literal["title", "legend", "note", "player"], ...] = ()
    #: The style sheet's name for its layout.
    style: str = "column grows"

    @property
    def panels(self) -> Sequence[Panel]:
        """Its plots, however many. A matrix is none."""
        if isinstance(self.content, Plot):
            return [Panel("", self.content)]
        return [] if isinstance(self.content, Matrix) else self.content

    @property
    def id(self) -> str:
        return self.content.id if isinstance(self.content, Matrix) else self.panels[0].plot.id

    def with_plots(self, change: Callable[[Plot], Plot]) -> Self:
        if isinstance(self.content, Matrix):
            return self
        if isinstance(self.content, Plot):
            return replace(self, content=change(self.content))
        return replace(
            self, content=[Panel(each.title, change(each.plot)) for each in self.content]
        )

    @property
    def children(self) -> Blocks:
        body: Block
        if isinstance(self.content, Plot | Matrix):
            body = self.content
        else:
            sides = [[Text(p.title, "heading") if p.title else None, p.plot] for p in self.content]
            body = Group("row", [Group("column", side) for side in sides])
        key = [
            *(() if "legend" in self.hidden else self.legend),
            *([Span(self.note, bold=True)] if self.note and "note" not in self.hidden else ()),
            *([Span(self.hint, aside=True)] if self.hint else ()),
        ]
        return [
            Text(self.title, "heading") if self.title and "title" not in self.hidden else None,
            body,
            Text(key, "legend") if key else None,
            None if "player" in self.hidden else self.player,
        ]


def uncaptioned(plot: Plot, title: str = "", **parts: Any) -> Figure:
    """A figure whose words only a saved file shows. By default its title is its description."""
    return Figure(plot, title or plot.description, hidden=("title", "legend", "note"), **parts)


@dataclass(frozen=True)
class Tiles(Figure):
    """Small multiples. The page shows only the plots and their captions, laid out by `style`."""

    #: What the page shows in the place of each panel's title.
    captions: Blocks = ()
    tile_style: str = "column"

    @property
    def children(self) -> Blocks:
        pairs = zip(self.captions, self.panels, strict=True)
        return [
            Group(self.tile_style, [caption, panel.plot], f"{panel.plot.id}-tile")
            for caption, panel in pairs
        ]
