"""Lessons: Markdown, with places for live numbers, links, and figures of their own or of pages."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from raolab.assets import ROOT
from raolab.viz.runtime.view import View
from raolab.viz.runtime.workspace import link_to
from raolab.viz.scene.blocks import Block, Blocks, Group, Plot, Prose, Span, Text
from raolab.viz.scene.controls import Player
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layout import Layout

PROSE = ROOT / "lessons"

_FIGURE = re.compile(r"<p>\{\{figure (\w+)\}\}</p>")
_NUMBER = re.compile(r"\{\{(\w+)\}\}")
# The typesetter leaves out the thin space that TeX puts after a function's name.
_OPERATOR = re.compile(
    r"(\\(?:ln|log|exp|sinh|cosh|tanh|coth|det))(?= [A-Za-z]|\\(?!left|big|frac)[a-z])"
)
_LINK = re.compile(r'href="page:(\w+)"')


@dataclass(frozen=True)
class Script:
    title: str
    #: HTML, then a figure's name, then HTML, and so on.
    parts: tuple[str, ...]


def script(name: str) -> Script:
    """Read on every call, so that a lecturer sees a rewording at the next reload."""
    return _parsed((PROSE / f"{name}.md").read_text("utf-8"))


@lru_cache(maxsize=32)
def _parsed(source: str) -> Script:
    # Raw HTML is off, so a prose file can hold words and formulas but no script.
    parser = MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(
        ["table", "smartquotes"]
    )
    parser.use(
        dollarmath_plugin,
        renderer=lambda tex, how: convert(
            _OPERATOR.sub(r"\1\\,", tex), display="block" if how["display_mode"] else "inline"
        ),
    )
    parser.use(container_plugin, "question")
    parser.use(
        container_plugin,
        "answer",
        render=lambda _self, tokens, at, *_: (
            "<details><summary>Show the answer</summary>"
            if tokens[at].nesting > 0
            else "</details>"
        ),
    )
    html = _LINK.sub(r'data-link="\1" target="_blank"', parser.render(source))
    parts = _FIGURE.split(html)
    parts[::2] = [
        _NUMBER.sub(r'<span class="live" data-value="\1"></span>', part) for part in parts[::2]
    ]
    return Script(source.partition("\n")[0].lstrip("# "), tuple(parts))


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


def retitled(figure: Figure | None, title: str) -> Figure | None:
    """The figure under the lesson's title. It cannot be zoomed, so the wheel scrolls the text."""

    def locked(plot: Plot) -> Plot:
        return replace(plot, camera=plot.camera and replace(plot.camera, locked=True))

    return figure and replace(figure.with_plots(locked), title=title, hidden=("note",))


def player_of(figure: Figure | None) -> Player | None:
    """Its player, which waits for the reader instead of starting by itself."""
    return replace(figure.player, autoplay="") if figure and figure.player else None


def link_to_page(view: View) -> str:
    """A link that opens a view's own page as the lesson has it now."""
    path, _, key = view.name.partition(".")
    shared = {name for prefix, part in view.parts if not prefix for name in part.named_fields()}
    stored = {name if name in shared else f"{key}.{name}": x for name, x in view.dump().items()}
    return link_to(path, {"view": key, **stored})
