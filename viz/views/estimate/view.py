"""What a tab of the Estimate page provides."""

from collections.abc import Mapping, Sequence

from raolab.viz.figure.exhibit import State
from raolab.viz.figure.memory import Fields, parameters
from raolab.viz.scene.blocks import Viewport
from raolab.viz.scene.layout import Content
from raolab.viz.views.estimate.setup import Setup


class View(State):
    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup

    def fields(self) -> Fields:
        """What links and workspaces hold of the view, besides its parameters."""
        return {}

    def memory(self) -> Sequence[Fields]:
        return [{**parameters(self), **self.fields()}]

    def advance(self) -> None:
        """Start or take in this view's work. Only the view on show is advanced."""

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        raise NotImplementedError
