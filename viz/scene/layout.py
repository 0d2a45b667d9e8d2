"""Arrangements that every page uses."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from raolab.core.prose import shortened
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button, Toggle


def back_to(name: str, go: Callable[[], object]) -> Button:
    """Returns to a file that another has displaced."""
    return Button("back", f"Back to {shortened(name, 16)}", go, hint=name)


def section(*blocks: Block | None) -> Block:
    return Group("section", blocks)


def fold(summary: str, *blocks: Block | None) -> Block:
    """A line that opens to show the blocks."""
    return Group("fold", [Text(summary, "summary"), *blocks])


def aside(block: Block | None) -> Block | None:
    """A block that Present leaves out, as it does leads, notes and hints. It keeps all else."""
    if isinstance(block, Group):
        return replace(block, style=f"{block.style} aside")
    id = getattr(block, "id", "")
    return block and Group("column unboxed aside", [block], id and f"{id}-aside")


@dataclass(frozen=True)
class Layout:
    """One tab of a page: a figure, with its controls above and its readouts beside it."""

    title: str
    lead: str
    #: At the start of the toolbar.
    controls: Blocks
    #: At its end. With neither, there is no toolbar. Present keeps only the plain buttons.
    actions: Blocks
    figure: Blocks
    #: With none, each block of `figure` is a column of the stage.
    side: Blocks | None
    #: A second toolbar.
    drawer: Blocks = ()
    #: The style sheet's name for the columns' widths. A "broad" side is for charts.
    style: str = ""
    #: Above the stage: why something was not done.
    alert: Block | None = None
    #: False while the other tabs would have nothing to show.
    tabs: bool = True
    #: Tabs with the same id share their elements, so that an upload outlives a change of tab.
    id: str = ""
    #: A choice that holds for all the tabs, and stands beside them.
    topic: Block | None = None

    def page(self, tabs: Block | None, id: str) -> Block:
        """`id` tells a page's tabs apart, so that each starts with its own elements."""
        stage = self.figure
        if self.side is not None:
            side = Group("column" if self.style == "broad" else "side", self.side)
            stage = [Group("column", self.figure), side]
        headline = Group("headline", [Text(self.title, "title"), Text(self.lead, "lead")])
        actions = [
            each if isinstance(each, Button | Toggle) else aside(each) for each in self.actions
        ]
        tools = [*self.controls, Group("cluster end", actions)]
        return Group(
            "page",
            [
                Group(
                    "masthead",
                    [headline, Group("cluster", [self.topic, tabs]) if self.topic else tabs],
                ),
                Group("toolbar", tools, f"{id}-tools") if self.controls or self.actions else None,
                Group("toolbar inset", self.drawer) if self.drawer else None,
                self.alert,
                Group(f"stage {self.style}".strip(), stage, f"{id}-stage"),
            ],
        )
