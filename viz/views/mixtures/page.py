"""The Mixtures page's tabs."""

from collections.abc import Sequence

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields, joined, parameters
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.controls import choice, selector
from raolab.viz.views.mixtures.race import RaceView
from raolab.viz.views.mixtures.tournament import TournamentView


class MixturesPage(Exhibit):
    view = selector("View", {"Race": "race", "Many problems": "many"})

    def __init__(self) -> None:
        super().__init__()
        self.race, self.tournament = RaceView(), TournamentView()

    @property
    def holds_work(self) -> bool:
        return self.race.problem.table.is_own or self.race.problem.sprayed.edited

    @property
    def _shown(self) -> RaceView | TournamentView:
        return self.race if self.view == "race" else self.tournament

    def memory(self) -> Sequence[Fields]:
        # The tab comes last, since only the race's own tab reads its table.
        return [*joined(self.race.memory(), many=[parameters(self.tournament)]), parameters(self)]

    def advance(self) -> None:
        self._shown.advance()

    def scene(self) -> Block:
        return self._shown.content().page(choice(self.param.view, "tabs"), self.view)
