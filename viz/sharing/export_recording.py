"""An animation, recorded by seeking its player."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from raolab.core.errors import InputError
from raolab.viz.figure.controls import Player
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.layers import Box
from raolab.viz.figure.scene import Block, Plot, Progress, Viewport
from raolab.viz.figure.tree import blocks_in
from raolab.viz.sharing.export_figures import as_seen, figures_in
from raolab.viz.sharing.links import to_fragment
from raolab.viz.sharing.restoring import view_of

MOST_FRAMES = 120
# Viewers slow a GIF down if its frames are much shorter.
_MOST_A_SECOND = 30
# Other visitors wait this long.
_TURN_SECONDS = 0.04


@dataclass(frozen=True)
class Recording:
    """Plain data, which a job's thread may read."""

    player: Player
    #: For each frame, the page or the lesson's exhibit that holds the player.
    scenes: Sequence[Block]
    viewports: Mapping[str, Viewport]

    @property
    def frames_per_second(self) -> float:
        """The pace at which it lasts as long as it does in the app."""
        return self.player.frames_per_second * (len(self.scenes) - 1) / (self.player.frames - 1)

    @property
    def captions(self) -> list[str]:
        return [_player_in(scene, self.player.id).caption for scene in self.scenes]

    def steady(self, plot: Plot) -> Plot:
        """A plot of any frame, on the axes that hold all of its frames."""
        return replace(as_seen(plot, self.viewports), box=self._boxes[plot.id])

    def moments(self, id: str) -> list[Plot]:
        """One plot in each frame. Where a frame lacks it, its axes stand empty."""
        found = [{plot.id: plot for plot in blocks_in(s, Plot)}.get(id) for s in self.scenes]
        empty = replace(next(filter(None, found)), layers=[])
        return [self.steady(plot or empty) for plot in found]

    @cached_property
    def _boxes(self) -> dict[str, Box]:
        seen: dict[str, list[Box]] = {}
        for plot in (plot for scene in self.scenes for plot in blocks_in(scene, Plot)):
            seen.setdefault(plot.id, []).append(as_seen(plot, self.viewports).box)
        return {id: _enclosing(boxes) for id, boxes in seen.items()}


class Recorder:
    """Takes a few frames at each turn of the event loop, and leaves the player where it was."""

    def __init__(self, player: str) -> None:
        self._id = player
        self._scenes: list[Block] = []
        self._view = ""
        self.share = 0.0

    def take(self, page: Exhibit, scene: Block) -> Recording | None:
        """Returns the recording once it is whole."""
        if any(blocks_in(scene, Progress)):
            return None
        player, deadline = _player_in(scene, self._id), time.monotonic() + _TURN_SECONDS
        wanted = _evenly_spaced(player)
        try:
            player.on_seek(0)
            # An edit meanwhile would splice two animations.
            view = f"{player.frames} {to_fragment(view_of(page, private=False))}"
            if view != self._view:
                self._view, self._scenes = view, []
            for frame in wanted[len(self._scenes) :]:
                player.on_seek(frame)
                page.advance()
                self._scenes.append(self._scope(page.scene()))
                if time.monotonic() > deadline:
                    break
        finally:
            player.on_seek(player.frame)
            page.advance()
        self.share = len(self._scenes) / len(wanted)
        return Recording(player, self._scenes, dict(page.viewports)) if self.share == 1 else None

    def _scope(self, scene: Block) -> Block:
        played = (f for f in figures_in(scene) if f.player and f.player.id == self._id)
        return next((figure.around[-1] for figure in played), scene)


def _player_in(scene: Block, id: str) -> Player:
    for player in blocks_in(scene, Player):
        if player.id == id and player.frames > 1:
            return player
    raise InputError("The animation left the page before it was recorded. Try again.")


def _evenly_spaced(player: Player) -> list[int]:
    seconds = player.frames / player.frames_per_second
    count = min(player.frames, MOST_FRAMES, max(int(seconds * _MOST_A_SECOND), 2))
    return [round(frame) for frame in np.linspace(0, player.frames - 1, count)]


def _enclosing(boxes: Sequence[Box]) -> Box:
    left, right, bottom, top = boxes[0]
    # An axis may run backwards.
    outwards = np.sign([left - right, right - left, bottom - top, top - bottom])
    return Box(*(outwards * (outwards * np.array(boxes)).max(axis=0)).tolist())
