"""What the Plane page's views have in common."""

from collections.abc import Mapping, Sequence

from raolab.viz.figure.exhibit import State
from raolab.viz.figure.memory import Fields
from raolab.viz.scene.blocks import Viewport
from raolab.viz.scene.layout import Content


class View(State):
    @property
    def edited(self) -> bool:
        raise NotImplementedError

    def memory(self) -> Sequence[Fields]:
        raise NotImplementedError

    def content(self, geometry: str, viewports: Mapping[str, Viewport]) -> Content:
        raise NotImplementedError
