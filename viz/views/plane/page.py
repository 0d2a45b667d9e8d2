"""The Plane page's layout."""

from collections.abc import Sequence
from dataclasses import replace

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields, joined, parameters
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.controls import choice, selector
from raolab.viz.views.common.halfplane.stage import GEOMETRIES
from raolab.viz.views.plane.centre_of_mass import CentreOfMassView
from raolab.viz.views.plane.classify.view import ClassifyView
from raolab.viz.views.plane.two_normals import TwoNormalsView
from raolab.viz.views.plane.view import View


class PlanePage(Exhibit):
    view = selector(
        "View", {"Classify": "classify", "Two normals": "two", "Centre of mass": "centre"}
    )
    geometry = selector("Map", GEOMETRIES, "Three flat maps of the same curved surface")

    def __init__(self) -> None:
        super().__init__()
        self.views: dict[str, View] = {
            "classify": ClassifyView(),
            "two": TwoNormalsView(),
            "centre": CentreOfMassView(),
        }

    @property
    def holds_work(self) -> bool:
        return any(view.edited for view in self.views.values())

    def memory(self) -> Sequence[Fields]:
        return joined(
            [parameters(self)], **{name: view.memory() for name, view in self.views.items()}
        )

    def scene(self) -> Block:
        content = self.views[self.view].content(self.geometry, self.viewports)
        controls = [*content.controls, choice(self.param.geometry)]
        return replace(content, controls=controls).page(choice(self.param.view, "tabs"), self.view)
