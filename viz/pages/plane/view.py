"""What the Plane page's views have in common."""

from collections.abc import Mapping
from dataclasses import dataclass

from raolab.viz.figure.exhibit import State
from raolab.viz.figure.scene import Blocks, Viewport


@dataclass(frozen=True)
class Content:
    title: str
    lead: str
    #: The view's own controls, at the start of the toolbar.
    controls: Blocks
    #: Undo and the like, at its end.
    actions: Blocks
    figure: Blocks
    side: Blocks
    #: A second toolbar.
    drawer: Blocks = ()


class View(State):
    @property
    def edited(self) -> bool:
        raise NotImplementedError

    def content(self, geometry: str, viewports: Mapping[str, Viewport]) -> Content:
        raise NotImplementedError
