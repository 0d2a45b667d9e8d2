"""What the Textures page's tabs share: the textures, their filters, the tasks and the toolbar."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from functools import partial

from raolab.core.experiments.textures import Curve, ProtocolResult, learning_curve, run_protocol
from raolab.core.imaging.recognition import Recogniser
from raolab.core.io.images import SUFFIXES
from raolab.viz.runtime.fields import (
    File,
    Flag,
    Integer,
    ListOf,
    MapOf,
    Maybe,
    Option,
    Record,
    Subset,
)
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.runtime.state import Shared, State
from raolab.viz.runtime.tasks import Job, Task
from raolab.viz.runtime.view import View
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button, Menu, Picks
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES
from raolab.viz.views.common.spaces.decisions import RULE_OPTIONS
from raolab.viz.views.textures.bench import Bench, Collection, prepare

_MAX_DROPPED_BYTES = 10**9
_DEFAULTS = (
    "This page starts in grey, as published. The command raolab textures uses colour, "
    "unless it is given --grey."
)
_SAMPLES = Subset[str]({name: name for name in SAMPLE_TEXTURES}, (), label="Samples")
_SAMPLES.name = "samples"
_COLLECTION = Record(
    Collection,
    {"samples": _SAMPLES, "drops": ListOf(ListOf(File())), "one_class": MapOf(Flag(False))},
    Collection(),
)


def _fit(bench: Bench, rule: str) -> tuple[Bench, Recogniser]:
    return bench, bench.features.recogniser(rule)


def _test(
    bench: Bench, split: str, splits: int, seed: int
) -> Generator[object, None, ProtocolResult]:
    for _ in bench.features.lbp():
        yield 0.0
    for so_far in run_protocol(bench.features, splits=splits, split=split, random_state=seed):
        yield from (so_far, so_far.done / so_far.total)
    return so_far


def _trace(bench: Bench, seed: int) -> Generator[object, None, Curve]:
    for curve in learning_curve(bench.features, random_state=seed):
        yield from (curve, curve.share)
    return curve


class TexturesState(State):
    textures = _COLLECTION
    #: The user's textures that were put aside, the latest last.
    aside = ListOf(_COLLECTION)
    bank = Option[str]({"24 Gabor filters": "gabor24", "Rich bank (ours)": "rich"}, label="Filters")
    colour = Option[bool]({"Ignored": False, "Used": True}, label="Colour")
    tile_size = Option[int | None](
        {"Automatic": None, "128 px": 128, "64 px": 64, "32 px": 32}, label="Tile size"
    )
    rule = Option[str](RULE_OPTIONS, label="Rule")
    split = Option[str](
        {"Random tiles": "random", "Half of each picture": "half"},
        label="Split",
        hint="Training on one half of each picture and testing on the other is harder",
    )
    splits = Option[int]((20, 100, 500), 100, label="Splits")
    seed = Integer()
    #: The tile that is followed through the method, and the picked cell of the confusion matrix.
    tile = Maybe(Integer(), undo=False, private=True)
    cell = ListOf(Integer(), max_length=2, undo=False, private=True)

    _prepared = Task[Bench](
        "Filtering", prepare, "textures", "bank", "colour", "tile_size?", public="_only_samples"
    )
    _fitted = Task[tuple[Bench, Recogniser]](
        "Fitting", _fit, "bench", "rule", public="bench.of_samples"
    )
    protocol = Task[ProtocolResult](
        "Testing", _test, "bench", "split", "splits", "seed", public="bench.of_samples"
    )
    curve = Task[Curve]("Learning curve", _trace, "_tested", "seed", public="bench.of_samples")
    #: Whether the experiment was under way in the last scene. If so, it goes on in any tab.
    _was_running = False

    @property
    def _only_samples(self) -> bool:
        return not self.textures.drops

    @property
    def bench(self) -> Bench | None:
        """The last one stays up while the next is made, or if the choices make none."""
        return self._prepared.latest

    @property
    def recogniser(self) -> Recogniser | None:
        fitted = self._fitted.latest
        return fitted[1] if fitted and fitted[0] is self.bench else None

    @property
    def _tested(self) -> Bench | None:
        return self.bench if self.protocol.result else None

    def choose(self, textures: Collection) -> None:
        self.textures, self.tile, self.cell = textures, None, ()

    def add_files(self, sources: Sequence[Source]) -> Job:
        """The files join the textures only once they have proved usable."""
        before, after = self.textures, self.textures.adding(sources)

        def admit(_bench: Bench) -> Job | None:
            if self.textures != before:  # An earlier drop has ended meanwhile, say.
                return self.add_files(sources)
            self.choose(after)
            return None

        return Job("Reading", prepare, after, self.bank, self.colour, self.tile_size, then=admit)

    def _put_aside(self) -> None:
        self.aside = (*self.aside, self.textures)
        self.choose(Collection())

    def _bring_back(self) -> None:
        """Any textures of the user's that are in use go to the back of the queue."""
        if self.aside:
            *others, latest = self.aside
            self.aside = (self.textures, *others) if self.textures.drops else tuple(others)
            self.choose(latest)

    def _folder_picks(self) -> Block | None:
        if not (self.bench and self.textures.drops and (found := self.bench.library.folders)):
            return None
        folders = {name: self.textures.one_class.get(name, one) for name, one in found.items()}

        def pick(places: list[int]) -> None:
            now = {name: at in places for at, name in enumerate(folders)}
            changed = dict(now.items() - folders.items())
            self.choose(replace(self.textures, one_class={**self.textures.one_class, **changed}))

        picked = [at for at, one in enumerate(folders.values()) if one]
        return Picks("folders", "Folders that are one class", list(folders), picked, pick)

    def inventory(self) -> Blocks:
        """What came of the user's files, and anything that was left out."""
        bench, own, summary = self.bench, bool(self.textures.drops), None
        if bench and (not bench.of_samples or bench.tiles.notes):
            classes, tiles = len(bench.tiles.classes), len(bench.tiles.labels)
            total = f"{count(classes, 'class', 'classes')}, {count(tiles, 'tile')}."
            sentences = [total, *bench.library.notes, *bench.tiles.notes]
            summary = Text(" ".join(sentences), "note", "inventory")
        actions = [
            self._folder_picks(),
            Button("put-aside", "Put mine aside", self._put_aside) if own else None,
            Button("bring-back", "Bring mine back", self._bring_back) if self.aside else None,
        ]
        return [summary, Group("cluster end", actions)] if summary or any(actions) else []

    def controls(self) -> Blocks:
        def pick(names: Sequence[str]) -> None:
            self.choose(replace(self.textures, samples=_SAMPLES.load(names)))

        tiling = [self.control("colour"), self.control("tile_size"), Text(_DEFAULTS, "note")]
        return [
            _SAMPLES.control(self.textures.samples, pick),
            self.control("bank"),
            Menu("tiling", "Colour tiles" if self.colour else "Grey tiles", tiling),
        ]

    def _stop(self) -> None:
        self.protocol.stop()
        self.curve.stop()

    def run_button(self, *, starts: bool) -> Button | None:
        """Stop while the experiment runs. Only a tab that `starts` it offers to run it again."""
        wanted = starts or self._was_running
        self._was_running = wanted and (self.protocol.running or self.curve.running)
        if self._was_running:
            return Button("run", "Stop", self._stop, primary=True)
        again, hint = partial(self.setter("seed"), self.seed + 1), "With new random splits"
        return Button("run", "Run again", again, primary=True, hint=hint) if starts else None


class TexturesView(View):
    """A tab of the Textures page."""

    state = Shared(TexturesState)

    def open(self, sources: Sequence[Source]) -> None:
        self.state.choose(self.state.textures.adding(sources))

    def _layout(
        self, fields: list[str], actions: Blocks, figure: Blocks, side: Blocks | None, style: str
    ) -> Layout:
        """The page's toolbar with this tab's own `fields` and `actions`, over its figure."""
        state = self.state
        drop = FileDrop(
            "textures",
            "Add textures",
            state.add_files,
            invitation="Learn from these: a class for each image or folder",
            suffixes=tuple(SUFFIXES),
            max_bytes=_MAX_DROPPED_BYTES,
            multiple=True,
        )
        controls = [*state.controls(), *map(state.control, fields)]
        actions, strip = [*actions, drop], state.inventory()
        return self.arrange(controls, actions, figure, side, drawer=strip, style=style)
