"""Borrowing a full page's plots, controls and state for one figure of a lesson."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from raolab.viz.scene.controls import Choice, Player, Slider
from raolab.viz.scene.layers import Handle
from raolab.viz.scene.layout import Content
from raolab.viz.figure.memory import Fields
from raolab.viz.scene.blocks import Blocks, Plot, Progress, Table
from raolab.viz.scene.blocks import blocks_in


class Borrowed:
    """A page's blocks, under ids that start with `prefix`, since a lesson shows several pages."""

    def __init__(self, prefix: str, content: Content) -> None:
        self._prefix, self._page = prefix, content.page(None, prefix)

    def plot(self, id: str, without: str = "", **changes: Any) -> Plot | None:
        """None until the page has it. `without` names a handle to leave out."""
        plot = next((each for each in blocks_in(self._page, Plot) if each.id == id), None)
        if plot is None:
            return None
        layers = [
            replace(layer, id=self._named(layer.id)) if isinstance(layer, Handle) else layer
            for layer in plot.layers
            if not (isinstance(layer, Handle) and layer.id == without)
        ]
        camera = plot.camera and replace(plot.camera, id=self._named(id), locked=True)
        return replace(plot, id=self._named(id), layers=layers, **{"camera": camera, **changes})

    def controls(self, *ids: str) -> Blocks:
        found: list[Choice | Slider] = [
            *blocks_in(self._page, Choice),
            *blocks_in(self._page, Slider),
        ]
        return [replace(each, id=self._named(id)) for id in ids for each in found if each.id == id]

    def table(self, id: str) -> Table | None:
        tables = (each for each in blocks_in(self._page, Table) if each.id == id)
        return next((replace(each, id=self._named(id)) for each in tables), None)

    def player(self) -> Player | None:
        player = next(blocks_in(self._page, Player), None)
        return player and replace(player, id=self._named("player"), autoplay="")

    def progress(self) -> Progress | None:
        progress = next(blocks_in(self._page, Progress), None)
        return progress and replace(progress, quiet=True)

    def _named(self, id: str) -> str:
        return f"{self._prefix}-{id}"


def only(phases: Sequence[Fields], *names: str) -> list[Fields]:
    """The part of a page's memory that a lesson lets the reader change."""
    return [{name: phase[name] for name in names if name in phase} for phase in phases]


def values(phases: Sequence[Fields]) -> Mapping[str, Any]:
    return {name: field.get() for phase in phases for name, field in phase.items()}
