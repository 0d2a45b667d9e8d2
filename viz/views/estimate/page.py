"""The Estimate page's tabs."""

from collections.abc import Sequence
from dataclasses import replace

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields, joined, parameters
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.controls import choice, selector
from raolab.viz.views.common.tables.numeric import NumericTable
from raolab.viz.views.estimate.chi_square import ChiSquareView
from raolab.viz.views.estimate.line_search import LineSearchView
from raolab.viz.views.estimate.one_dimension import OneDimensionView
from raolab.viz.views.estimate.own_table import OwnTableView
from raolab.viz.views.estimate.race import RaceView
from raolab.viz.views.estimate.setup import Setup
from raolab.viz.views.estimate.step_size import StepSizeView
from raolab.viz.views.estimate.view import View

_VIEWS: dict[str, tuple[str, type[View]]] = {
    "race": ("Race", RaceView),
    "steps": ("Step size", StepSizeView),
    "chi": ("χ² law", ChiSquareView),
    "search": ("Line search", LineSearchView),
    "one": ("One dimension", OneDimensionView),
    "table": ("Your table", OwnTableView),
}


class EstimatePage(Exhibit):
    view = selector("View", {name: key for key, (name, _) in _VIEWS.items()})

    def __init__(self) -> None:
        super().__init__()
        self.setup = Setup()
        self.views = {key: view(self.setup) for key, (_, view) in _VIEWS.items()}

    @property
    def holds_work(self) -> bool:
        return self.setup.edits.edited or self._table.is_own

    @property
    def _table(self) -> NumericTable:
        view = self.views["table"]
        assert isinstance(view, OwnTableView)
        return view.source

    def memory(self) -> Sequence[Fields]:
        views = {key: view.memory() for key, view in self.views.items()}
        return joined([{**parameters(self), **self.setup.memory()}], **views)

    def advance(self) -> None:
        self.views[self.view].advance()
        # A workspace's table must be read whichever tab it opens on.
        if self.view != "table" and self._table.pending:
            self._table.advance()

    def scene(self) -> Block:
        content = self.views[self.view].content(self.viewports)
        content = replace(
            content,
            actions=[None if self.view == "table" else self._table.progress(), *content.actions],
        )
        return content.page(choice(self.param.view, "tabs"), self.view)
