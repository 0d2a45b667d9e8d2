"""The Estimate page's tabs."""

from raolab.viz.figure.controls import choice, selector
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.scene import Block
from raolab.viz.pages.estimate.chi_square import ChiSquareView
from raolab.viz.pages.estimate.line_search import LineSearchView
from raolab.viz.pages.estimate.one_dimension import OneDimensionView
from raolab.viz.pages.estimate.own_table import OwnTableView
from raolab.viz.pages.estimate.race import RaceView
from raolab.viz.pages.estimate.setup import Setup, View
from raolab.viz.pages.estimate.step_size import StepSizeView

_VIEWS: dict[str, type[View]] = {
    "Race": RaceView,
    "Step size": StepSizeView,
    "χ² law": ChiSquareView,
    "Line search": LineSearchView,
    "One dimension": OneDimensionView,
    "Your table": OwnTableView,
}


class EstimatePage(Exhibit):
    view = selector("View", {name: name for name in _VIEWS})

    def __init__(self) -> None:
        super().__init__()
        self.setup = Setup()
        self.views = {name: view(self.setup) for name, view in _VIEWS.items()}

    @property
    def holds_work(self) -> bool:
        table = self.views["Your table"]
        return self.setup.edits.edited or (isinstance(table, OwnTableView) and table.source.is_own)

    def advance(self) -> None:
        self.views[self.view].advance()

    def scene(self) -> Block:
        content = self.views[self.view].content(self.viewports)
        return content.page(choice(self.param.view, "tabs"), self.view)
