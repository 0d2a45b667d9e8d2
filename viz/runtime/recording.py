"""An animation, recorded by seeking its player."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from raolab.core.errors import InputError
from raolab.viz.render.canvas import recording_page
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.state import put_back
from raolab.viz.runtime.wire import Packet, deaf
from raolab.viz.runtime.workspace import to_backup
from raolab.viz.scene.blocks import (
    Block,
    Group,
    Matrix,
    Plot,
    Table,
    Text,
    Thumbnail,
    Viewport,
    blocks_in,
)
from raolab.viz.scene.controls import Button, Player, Toggle
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Handle, Layer, Lines, caption_of

MAX_FRAMES = 120
# Viewers slow a GIF down if its frames are much shorter.
_MAX_FRAMES_A_SECOND = 30
# Other visitors wait this long.
_TURN_SECONDS = 0.04


def as_seen(plot: Plot, viewports: Mapping[str, Viewport]) -> Plot:
    """The plot in the user's view, without the handles that are only controls."""
    box, camera = plot.box, plot.camera
    view = viewports.get(camera.id) if camera else None
    if camera and view and view.subject == camera.subject and not camera.locked:
        if not (plot.disk or plot.bare):
            box = view.box
        elif view.moved:
            # Round a picture or a disk there is only empty paper.
            low, high = np.maximum(view.box, box)[::2], np.minimum(view.box, box)[1::2]
            box = Box(low[0], high[0], low[1], high[1]) if (low < high).all() else view.box

    def only_steers(layer: Layer) -> bool:
        return isinstance(layer, Handle) and (
            layer.shape in ("knob", "lens") or (plot.bare and not layer.caption)
        )

    layers = [layer for layer in plot.layers if not only_steers(layer)]
    return replace(plot, box=box, layers=layers, popup=None)


@dataclass(frozen=True, eq=False)
class Recording:
    """Plain data, which a task may read."""

    title: str
    #: The id of the figure that was asked for.
    figure: str
    player: Player
    #: For each frame, the page or the lesson's exhibit that holds the figure.
    scenes: Sequence[Block]
    viewports: Mapping[str, Viewport]

    @property
    def frames_per_second(self) -> float:
        """The pace at which it lasts as long as it does in the app."""
        return self.player.frames_per_second * (len(self.scenes) - 1) / (self.player.frames - 1)

    @cached_property
    def figures(self) -> list[Figure]:
        """The figure in each frame. Where a frame lacks it, its axes stand empty."""
        found = [_figure_in(scene, self.figure) for scene in self.scenes]
        empty = next(filter(None, found)).with_plots(lambda plot: replace(plot, layers=[]))
        return [(each or empty).with_plots(self._steady) for each in found]

    def _steady(self, plot: Plot) -> Plot:
        """A plot of any frame, on the axes that hold all of its frames."""
        return replace(as_seen(plot, self.viewports), box=self._boxes[plot.id])

    @cached_property
    def _boxes(self) -> dict[str, Box]:
        seen: dict[str, list[Box]] = {}
        for plot in (plot for scene in self.scenes for plot in blocks_in(scene, Plot)):
            seen.setdefault(plot.id, []).append(as_seen(plot, self.viewports).box)
        return {id: _enclosing(boxes) for id, boxes in seen.items()}

    def page(self) -> bytes:
        """One HTML file. One packet for all frames holds each array once."""
        frames = [self._inert(scene, at) for at, scene in enumerate(self.scenes)]
        # Credits and cautions must not go missing with the controls beside which they stood.
        said = repr([text.spans for text in blocks_in(frames[-1], Text)])
        notes = dict.fromkeys(figure.note for figure in blocks_in(self.scenes[-1], Figure))
        lost = [Text(note, "note") for note in notes if note and repr(note)[1:-1] not in said]
        for at, frame in enumerate(frames):
            is_page = isinstance(frame, Group) and frame.style == "page"
            body = getattr(frame, "children", ()) if is_page else [Text(self.title, "title"), frame]
            frames[at] = Group("page", [*body, *lost])
        return recording_page(self.title, Packet(Group("frames", frames)).to_bytes())

    def _inert(self, block: Block | None, at: int) -> Block | None:
        """The block with nothing left in it that would need Python, or that asks to be acted on."""
        match block:
            case Figure():
                return self._inert(Group(block.style, replace(block, hint="").children), at)
            # A small multiple's title is also the button that chooses it.
            case Group("multiple", [Toggle() | Button() as button, *others]):
                title = Text(button.label, "note")
                return self._inert(replace(block, children=[title, *others]), at)
            # Pictures to choose from are controls, and may be others of the user's own.
            case Group() if block.style != "choices":
                children = [self._inert(child, at) for child in block.children]
                return replace(block, children=children) if any(children) else None
            case Plot():
                return frozen_plot(self._steady(block))
            case Player() if block.id == self.player.id:
                playing = replace(block, frames=len(self.scenes), frame=at, autoplay="once")
                return deaf(replace(playing, frames_per_second=self.frames_per_second, stride=1))
            case Text() if block.role not in ("lead", "hint"):
                return block
            case Table() | Matrix() | Thumbnail(on_press=None):
                return deaf(block)
        return None


def frozen_plot(plot: Plot) -> Plot:
    """The plot with nothing in it that can be moved, or that would need Python."""
    layers = [mark for layer in as_seen(plot, {}).layers for mark in _marks(layer)]
    camera = plot.camera and replace(plot.camera, locked=True)
    return deaf(replace(plot, layers=layers, camera=camera, cursor="", popup=None))


def _marks(layer: Layer) -> list[Layer]:
    match layer:
        case Handle():
            dot = Dots(layer.place, layer.colour, radius=5, hollow=layer.shape == "ring")
            return [dot, caption_of(layer)]
        case Lines():
            return [replace(layer, grips="")]
    return [deaf(layer)]


class Recorder:
    """Takes a few frames at each turn of the event loop, and leaves the player where it was."""

    def __init__(self, figure: str) -> None:
        self._figure = figure
        self._scenes: list[Block] = []
        self._state = ""
        self.share = 0.0

    def take(self, page: Page, scene: Block) -> Recording | None:
        """Returns the recording once it is whole."""
        if page.runs.progress():
            return None
        figure = _figure_in(scene, self._figure)
        if not (figure and (player := figure.player) and player.frames > 1):
            raise InputError("The animation left the page before it was recorded. Try again.")
        seconds = player.frames / player.frames_per_second
        count = min(player.frames, MAX_FRAMES, max(int(seconds * _MAX_FRAMES_A_SECOND), 2))
        deadline, before = time.monotonic() + _TURN_SECONDS, page.snapshot()
        try:
            player.on_seek(0)
            # An edit meanwhile would splice two animations.
            if (state := f"{player.frames} {to_backup(page.dump())}") != self._state:
                self._state, self._scenes = state, []
            for frame in np.linspace(0, player.frames - 1, count)[len(self._scenes) :]:
                player.on_seek(round(frame))
                page.runs.outcomes.clear()
                self._scenes.append(self._round_the_figure(page.scene()))
                if time.monotonic() > deadline:
                    break
        finally:
            put_back(before)
        self.share = len(self._scenes) / count
        if self.share < 1:
            return None
        title = page.view_at(page.view).layout().title or figure.title
        return Recording(title, self._figure, player, self._scenes, dict(page.viewports))

    def _round_the_figure(self, scene: Block) -> Block:
        exhibits = (group for group in blocks_in(scene, Group) if group.style == "exhibit")
        return next((each for each in exhibits if _figure_in(each, self._figure)), scene)


def _figure_in(scene: Block, id: str) -> Figure | None:
    return next((figure for figure in blocks_in(scene, Figure) if figure.id == id), None)


def _enclosing(boxes: Sequence[Box]) -> Box:
    left, right, bottom, top = boxes[0]
    # An axis may run backwards.
    outwards = np.sign([left - right, right - left, bottom - top, top - bottom])
    return Box(*(outwards * (outwards * np.array(boxes)).max(axis=0)).tolist())
