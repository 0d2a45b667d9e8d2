"""The Textures page's layout."""

from collections.abc import Sequence
from dataclasses import replace

from raolab.core.io.images import SUFFIXES
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button, Menu, Picks, choice
from raolab.viz.scene.layout import Content
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.images.parts import picture_drop, texture_picks
from raolab.viz.views.textures import experiment, window
from raolab.viz.views.textures.memory import fields
from raolab.viz.views.textures.method import Method, Responses
from raolab.viz.views.textures.plane import BandPlane
from raolab.viz.views.textures.state import TexturesState

_MOST_DROPPED_BYTES = 10**9
_DEFAULTS = (
    "This page starts in grey, as published. The command raolab textures uses colour, "
    "unless it is given --grey."
)
_HEADLINES = {
    "method": (
        "How does a texture become points?",
        "Follow one tile through the method of Said, Bombrun and Berthoumieu (2014).",
    ),
    "experiment": (
        "Which rule knows its textures?",
        "Train on half of the tiles, test on the others, and repeat. Click a method to see its "
        "mistakes.",
    ),
    "window": (
        "What is under the window?",
        "Drag the window over the picture, or drop a picture of your own.",
    ),
}


class TexturesPage(Exhibit):
    def __init__(self) -> None:
        super().__init__()
        self.state = TexturesState()
        self._responses: Responses | None = None
        self._plane = BandPlane(self.state, self.viewports)

    @property
    def holds_work(self) -> bool:
        return bool(self.state.collection.own or self.state.set_aside or self.state.dropped)

    def open(self, sources: Sequence[Source]) -> None:
        self.state.add_files(list(sources))

    def memory(self) -> Sequence[Fields]:
        return fields(self.state)

    def advance(self) -> None:
        state = self.state
        state.advance()
        if state.bench and state.tab == "method":
            if not self._responses or self._responses.of != (state.bench, state.tile):
                self._responses = Responses(state.bench, state.tile)
            self._plane.advance(state.bench)

    def scene(self) -> Block:
        state = self.state
        frame = Content(
            *_HEADLINES[state.tab],
            self._controls(),
            self._actions(),
            (),
            None,
            self._inventory(),
            alert=state.alert(),
        )
        return self._filled(frame).page(choice(state.param.tab, "tabs"), state.tab)

    def _filled(self, frame: Content) -> Content:
        state, bench = self.state, self.state.bench
        if bench and state.tab == "method" and self._responses:
            method = Method(state, bench, self._responses)
            steps = method.picture(), method.filters(), self._plane.blocks(bench)
            return replace(frame, figure=[Group("column", step) for step in steps], layout="steps")
        if bench and state.tab == "experiment":
            return replace(frame, figure=experiment.columns(state, bench), layout="thirds")
        if bench and state.tab == "window" and state.recogniser:
            figure, side = window.figure_and_side(state, bench, state.recogniser)
            return replace(frame, figure=figure, side=side)
        return frame

    def _inventory(self) -> Blocks:
        """What came of the user's files, and anything that was left out."""
        state, bench = self.state, self.state.bench
        own, sentences = state.collection.own, []
        if bench and (own or bench.tiles.notes):
            classes, tiles = len(bench.tiles.classes), len(bench.tiles.labels)
            total = f"{count(classes, 'class', 'classes')}, {count(tiles, 'tile')}."
            sentences = [total, *bench.library.notes, *bench.tiles.notes]
        blocks: list[Block] = [Text(" ".join(sentences), "note", "inventory")] * bool(sentences)
        actions: list[Block] = [*self._folder_picks(), *state.undo_buttons()]
        if own or state.set_aside:
            label = "Put mine aside" if own else "Bring mine back"
            actions.append(Button("swap", label, state.swap_with_samples))
        return [*blocks, Group("cluster end", actions)] if actions else blocks

    def _folder_picks(self) -> list[Block]:
        state, names = self.state, list(self.state.folders)
        picks = Picks(
            "folders",
            "Folders that are one class",
            names,
            [at for at, name in enumerate(names) if state.folders[name]],
            lambda ats: state.pick_folders([names[at] for at in ats]),
        )
        return [picks] if names else []

    def _controls(self) -> Blocks:
        state = self.state
        tiling = [
            choice(state.param.colour),
            choice(state.param.tile_size),
            Text(_DEFAULTS, "note"),
        ]
        common = [
            texture_picks("samples", "Samples", state.collection.samples, state.pick_samples),
            choice(state.param.bank),
            Menu("tiling", "Colour tiles" if state.colour else "Grey tiles", tiling),
        ]
        if state.tab == "experiment":
            return [*common, choice(state.param.split), choice(state.param.splits)]
        return [*common, choice(state.param.rule)]

    def _actions(self) -> Blocks:
        state = self.state
        own = FileDrop(
            "textures",
            "Add textures",
            state.add_files,
            invitation="Learn from these: a class for each image or folder",
            suffixes=tuple(SUFFIXES),
            most_bytes=_MOST_DROPPED_BYTES,
            multiple=True,
        )
        if state.experimenting:
            run = Button("run", "Stop", state.stop, primary=True)
        else:
            run = Button(
                "run", "Run again", state.run_again, primary=True, hint="With new random splits"
            )
        classify = picture_drop(
            "subject-drop", "Open a picture", "Classify this picture", state.take
        )
        return [
            state.progress(),
            run if state.tab == "experiment" or state.experimenting else None,
            classify if state.tab == "window" else None,
            own,
        ]
