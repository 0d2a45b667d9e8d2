"""Arrangements that every page uses."""

from collections.abc import Callable
from dataclasses import dataclass

from raolab.core.prose import shortened
from raolab.viz.figure.controls import Button
from raolab.viz.figure.scene import Block, Blocks, Group, Text


def masthead(title: str, lead: str, tabs: Block | None = None) -> Block:
    return Group("masthead", [Group("headline", [Text(title, "title"), Text(lead, "lead")]), tabs])


def refusal(message: str, dismiss: Callable[[], None]) -> Block | None:
    """Why something was not done, until the user has read it."""
    blocks = [Text(message, "alert", "refusal"), Button("dismiss", "Dismiss", dismiss)]
    return Group("toolbar inset", blocks) if message else None


def back_to(name: str, go: Callable[[], None]) -> Button:
    """Returns to a file that another has displaced."""
    return Button("back", f"Back to {shortened(name, 16)}", go, hint=name)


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
    #: With none, each block of `figure` is a column of the stage.
    side: Blocks | None
    #: A second toolbar.
    drawer: Blocks = ()
    #: The style sheet's name for the columns' widths. A "broad" side is for charts.
    layout: str = ""
    #: Above the stage: why something was not done.
    alert: Block | None = None

    def page(self, tabs: Block | None, id: str) -> Block:
        """`id` tells a page's tabs apart, so that each starts with its own elements."""
        stage = self.figure
        if self.side is not None:
            side = Group("column" if self.layout == "broad" else "side", self.side)
            stage = [Group("column", self.figure), side]
        return Group(
            "page",
            [
                masthead(self.title, self.lead, tabs),
                Group(
                    "toolbar", [*self.controls, Group("cluster end", self.actions)], f"{id}-tools"
                ),
                Group("toolbar inset", self.drawer) if self.drawer else None,
                self.alert,
                Group(f"stage {self.layout}".strip(), stage, f"{id}-stage"),
            ],
        )
