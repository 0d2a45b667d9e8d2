"""The Textures page's layout."""

from collections.abc import Sequence
from functools import partial

from raolab.core.io.images import SUFFIXES
from raolab.viz.figure.controls import Button, Menu, Picks, choice
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.files import FileDrop, Source
from raolab.viz.figure.layout import masthead, refusal
from raolab.viz.figure.memory import (
    Fields,
)
from raolab.viz.figure.numbers import count
from raolab.viz.figure.scene import Block, Blocks, Group, Text
from raolab.viz.images.parts import SAMPLE_TEXTURES, picture_drop
from raolab.viz.pages.textures import experiment, window
from raolab.viz.pages.textures.memory import fields
from raolab.viz.pages.textures.method import Method, Responses
from raolab.viz.pages.textures.state import TexturesState

_MOST_DROPPED_BYTES = 10**9
_HEADLINES = {
    "method": (
        "How does a texture become points?",
        "Follow one tile through the method of Said, Bombrun and Berthoumieu (2014).",
    ),
    "experiment": (
        "Which rule knows its textures?",
        "Train on half of the tiles, test on the others, and repeat.",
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
        if state.bench and (not self._responses or self._responses.of != (state.bench, state.tile)):
            self._responses = Responses(state.bench, state.tile)

    def scene(self) -> Block:
        state = self.state
        title, lead = _HEADLINES[state.tab]
        return Group(
            "page",
            [
                masthead(title, lead, choice(state.param.tab, "tabs")),
                Group(
                    "toolbar",
                    [*self._choices(), Group("cluster end", self._actions())],
                ),
                refusal(state.refusal, partial(setattr, state, "refusal", "")),
                self._stage(),
                Group("toolbar", [self._inventory(), Group("cluster end", [state.progress()])]),
            ],
        )

    def _stage(self) -> Block | None:
        state, bench = self.state, self.state.bench
        if bench is None or self._responses is None:
            return None
        if state.tab == "method":
            rule = state.recogniser.rule if state.recogniser else None
            return Method(state, bench, self._responses).stage(rule, self.viewports)
        if state.tab == "experiment":
            return experiment.stage(state, bench)
        return window.stage(state, bench, state.recogniser) if state.recogniser else None

    def _inventory(self) -> Block | None:
        if (bench := self.state.bench) is None:
            return None
        tiles = bench.features.tiles
        total = (
            f"{count(len(tiles.classes), 'class', 'classes')}, {count(len(tiles.labels), 'tile')}."
        )
        return Text(" ".join([total, *bench.library.skipped, *tiles.notes]), "note", "inventory")

    def _choices(self) -> Blocks:
        state, names = self.state, list(SAMPLE_TEXTURES)
        samples = Picks(
            "samples",
            "Samples",
            names,
            [names.index(name) for name in state.collection.samples],
            lambda picked: state.pick_samples(tuple(names[at] for at in picked)),
        )
        filters = [choice(state.param[name]) for name in ("bank", "colour", "tile_size")]
        common = [
            samples,
            filters[0],
            Menu("tiling", "Use colour" if state.colour else "Ignore colour", filters[1:]),
        ]
        if state.tab == "experiment":
            return [*common, choice(state.param.split), choice(state.param.splits)]
        subject = (
            window.picture_choice(state, state.bench)
            if state.tab == "window" and state.bench
            else None
        )
        return [*common, choice(state.param.rule), subject]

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
        swap = Button(
            "swap",
            "Put mine aside" if state.collection.own else "Bring mine back",
            state.swap_with_samples,
        )
        if state.experimenting:
            run = Button("run", "Stop", state.stop, primary=True)
        else:
            run = Button(
                "run", "Run again", state.run_again, primary=True, hint="With new random splits"
            )
        classify = picture_drop(
            "subject-drop",
            "Open a picture",
            "Classify this picture",
            partial(setattr, state, "incoming"),
        )
        return [
            run if state.tab == "experiment" or state.experimenting else None,
            classify if state.tab == "window" else None,
            own,
            swap if state.collection.own or state.set_aside else None,
        ]
