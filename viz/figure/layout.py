"""Arrangements that every page uses."""

from collections.abc import Callable
from dataclasses import dataclass

from raolab.viz.figure.controls import Button
from raolab.viz.figure.scene import Block, Blocks, Group, Text


def masthead(title: str, lead: str, tabs: Block | None = None) -> Block:
    return Group("masthead", [Group("headline", [Text(title, "title"), Text(lead, "lead")]), tabs])


def refusal(message: str, dismiss: Callable[[], None]) -> Block | None:
    """Why something was not done, until the user has read it."""
    blocks = [Text(message, "alert", "refusal"), Button("dismiss", "Dismiss", dismiss)]
    return Group("toolbar inset", blocks) if message else None


def section(*blocks: Block | None) -> Block:
    return Group("section", blocks)


def titled(title: str, *blocks: Block | None) -> Block:
    """A small plot, or the like, that takes its share of the room."""
    return Group("column grows", [Text(title, "heading"), *blocks])


@dataclass(frozen=True)
class Content:
    """One tab of a page: a figure, with its controls above and its readouts beside it."""

    title: str
    lead: str
    #: At the start of the toolbar.
    controls: Blocks
    #: Undo and the like, at its end.
    actions: Blocks
    figure: Blocks
    side: Blocks
    #: A second toolbar.
    drawer: Blocks = ()
    #: Give the side nearly half of the width, for charts.
    broad: bool = False
    #: The style sheet's name for a stage whose columns are the blocks of `figure`, then any `side`.
    columns: str = ""
    #: Above the stage: why something was not done.
    alert: Block | None = None

    def page(self, tabs: Block | None, id: str) -> Block:
        """`id` tells a page's tabs apart, so that each starts with its own elements."""
        side = Group("column" if self.broad else "side", self.side)
        style = "broad" if self.broad else ""
        stage: Blocks = [Group("column", self.figure), side]
        if self.columns:
            style, stage = self.columns, [*filter(None, self.figure), *[side] * bool(self.side)]
        return Group(
            "page",
            [
                masthead(self.title, self.lead, tabs),
                Group(
                    "toolbar", [*self.controls, Group("cluster end", self.actions)], f"{id}-tools"
                ),
                Group("toolbar inset", self.drawer) if self.drawer else None,
                self.alert,
                Group(f"stage {style}".strip(), stage, f"{id}-stage"),
            ],
        )
