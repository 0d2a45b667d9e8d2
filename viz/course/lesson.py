"""A lesson: a view whose figures stand in prose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from raolab.viz.course.markup import script
from raolab.viz.runtime.view import View
from raolab.viz.scene.blocks import Block, Blocks, Group, Plot, Prose, Span, Text
from raolab.viz.scene.controls import Player
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layout import Layout


class Lesson(View):
    """Its prose says `{{figure name}}` for one of its figures."""

    def numbers(self) -> Mapping[str, str]:
        """For `{{name}}`."""
        return {}

    def links(self) -> Mapping[str, str]:
        """For `[words](page:name)`; `link_to` makes them."""
        return {}

    def layout(self) -> Layout:
        prose, blocks = script(self.name.removeprefix("learn.")), list[Block | None]()
        numbers, links = list(self.numbers().items()), list(self.links().items())
        for at, part in enumerate(prose.parts):
            if at % 2 == 0:
                blocks.append(Prose(part, numbers, links))
            elif part in self.offers("figure"):
                blocks.append(self.show(part))
            else:
                blocks.append(Text(f"There is no figure named {part}.", "alert"))
        return Layout(prose.title, "", [], [], blocks, None)


def exhibit(
    id: str,
    figures: Blocks,
    controls: Blocks = (),
    *,
    legend: Sequence[Span] = (),
    try_this: str = "",
    below: Block | None = None,
    short: bool = False,
) -> Block:
    """Figures side by side, over their one legend, their controls or player, and a task.

    A figure that draws only a part of that legend gives its own, for when it is saved alone.
    """
    player = next((each for each in controls if isinstance(each, Player)), None)

    def within(block: Block | None) -> Block | None:
        if not isinstance(block, Figure):
            return block
        hidden = (*block.hidden, "legend", "player")
        return replace(block, legend=block.legend or legend, player=player, hint="", hidden=hidden)

    blocks = [
        Group("row plots short-plots" if short else "row plots", list(map(within, figures))),
        Text(legend, "legend") if legend else None,
        Group("toolbar", controls) if controls else None,
        Text([Span("Try this: ", bold=True), try_this], "hint") if try_this else None,
        below,
    ]
    return Group("exhibit", blocks, id)


def untitled(plot: Plot, title: str = "", note: str = "") -> Figure:
    """A figure that the prose introduces, so that only a saved file shows its title and note."""
    return Figure(plot, title or plot.description, note=note, hidden=("title", "note"))
