"""What the Textures page's tabs share: the textures, their filters, the tasks and the toolbar."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from raolab.core.experiments.textures import Curve, ProtocolResult, learning_curve, run_protocol
from raolab.core.imaging.recognition import Recogniser
from raolab.core.io.images import SUFFIXES
from raolab.core.prose import listed
from raolab.viz.runtime.fields import Integer, ListOf, Maybe, Option
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.runtime.jobs import Job
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.state import Shared, State
from raolab.viz.runtime.tasks import Run, Task
from raolab.viz.runtime.view import View
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button, Menu
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.spaces.decisions import RULE_OPTIONS
from raolab.viz.views.textures.bench import (
    Bench,
    Filtered,
    Library,
    Tiling,
    filter_tiles,
    read_library,
)
from raolab.viz.views.textures.collection import (
    SAMPLES,
    Collection,
    Texture,
    collection_field,
    take_in,
)

_MAX_DROPPED_BYTES = 10**9
_DEFAULTS = (
    "This page starts in grey, as published. The command raolab textures uses colour, "
    "unless it is given --grey."
)
_SPLITS = {"Random tiles": "random", "Half of each picture": "half", "Whole pictures": "pictures"}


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
    textures = collection_field()
    #: The user's textures that were put aside, the latest last.
    aside = ListOf(collection_field())
    bank = Option[str]({"24 Gabor filters": "gabor24", "Rich bank (ours)": "rich"}, label="Filters")
    colour = Option[bool]({"Ignored": False, "Used": True}, label="Colour")
    tile_size = Option[int | None](
        {"Automatic": None, "128 px": 128, "64 px": 64, "32 px": 32}, label="Tile size"
    )
    rule = Option[str](RULE_OPTIONS, label="Rule")
    #: None keeps pictures whole if a class has several, and otherwise takes random tiles.
    split = Option[str | None](
        {"Automatic": None, **_SPLITS},
        label="Split",
        hint="What trains. The further the test tiles are from it, the harder the test",
    )
    splits = Option[int]((20, 100, 500), 100, label="Splits")
    seed = Integer()
    #: The tile that is followed through the method, and the picked cell of the confusion matrix.
    tile = Maybe(Integer(), undo=False, private=True)
    cell = ListOf(Integer(), max_length=2, undo=False, private=True)

    _read = Task[Library]("Reading", read_library, "_in_use", public="_only_samples")
    _cut = Task[Tiling]("Filtering", Tiling, "_learnable", "tile_size?", public="_only_samples")
    _filtered = Task[Filtered](
        "Filtering", filter_tiles, "_cut.pixels", "bank", "colour", public="_only_samples"
    )
    _prepared = Task[Bench]("Filtering", Bench, "_cut", "_filtered", public="_only_samples")
    _fitted = Task[tuple[Bench, Recogniser]](
        "Fitting", _fit, "bench", "rule", public="bench.of_samples"
    )
    protocol = Task[ProtocolResult](
        "Testing", _test, "bench", "split_in_use", "splits", "seed", public="bench.of_samples"
    )
    curve = Task[Curve]("Learning curve", _trace, "_tested", "seed", public="bench.of_samples")
    #: Whether the experiment was under way in the last scene. If so, it goes on in any tab.
    _was_running = False
    #: The last drop's pictures, which are thus not decoded a second time.
    _just_read: Sequence[Texture] = ()

    @property
    def _only_samples(self) -> bool:
        return not self.textures.classes

    @property
    def awaits_files(self) -> bool:
        """Whether textures of the user's are on their way from the browser, or are being read."""
        page = self.root
        return isinstance(page, Page) and (
            page.receiving == "textures"
            or "textures" in page.waiting
            or any(run.work is take_in for job in page.jobs for run in job.runs)
        )

    @property
    def _in_use(self) -> Collection | None:
        return None if self.awaits_files else self.textures

    @property
    def _learnable(self) -> Library | None:
        return self._read.result if self.textures.can_be_learnt else None

    @property
    def pictures(self) -> Mapping[Source, Texture]:
        """Those that have been read, by their files."""
        library = self._read.latest
        return library.by_file if library else {}

    @property
    def bench(self) -> Bench | None:
        """The filtered tiles. Earlier ones stay up while the same pictures are filtered anew.

        One choice of samples may stand for another, so that ticking them does not blank the page.
        """
        bench = self._prepared.latest
        if bench is None or self.awaits_files or not self.textures.can_be_learnt:
            return None
        fits = bench.library.collection == self.textures or (
            bench.of_samples and self._only_samples
        )
        return bench if fits else None

    @property
    def split_in_use(self) -> str | None:
        return self.split or (self.bench.default_split if self.bench else None)

    @property
    def recogniser(self) -> Recogniser | None:
        fitted = self._fitted.latest
        return fitted[1] if fitted and fitted[0] is self.bench else None

    @property
    def _tested(self) -> Bench | None:
        return self.bench if self.protocol.result else None

    def choose(self, textures: Collection) -> None:
        self.textures, self.tile, self.cell = textures, None, ()

    def add_files(self, sources: Sequence[Source], key: int | None = None) -> Job:
        """Files join the class with a `key`, or those that they suggest, once they prove usable."""
        before = None
        while self.textures != before:  # The user may edit the classes while the files are read.
            before = self.textures
            after, self._just_read = yield Run("Reading", take_in, before, sources, key)
        self.choose(after)
        if not after.can_be_learnt:
            self.show_classes()

    def drop(self, id: str, label: str, invitation: str, key: int | None = None) -> FileDrop:
        return FileDrop(
            id,
            label,
            partial(self.add_files, key=key),
            invitation=invitation,
            suffixes=tuple(SUFFIXES),
            max_bytes=_MAX_DROPPED_BYTES,
            multiple=True,
        )

    def show_classes(self) -> None:
        """Go to the Classes tab, unless the view stands in a lesson."""
        if isinstance(page := self.root, Page) and page.path == "textures":
            page.view = "classes"

    def _put_aside(self) -> None:
        self.aside = (*self.aside, self.textures)
        self.choose(Collection())

    def _bring_back(self) -> None:
        """Any textures of the user's that are in use go to the back of the queue."""
        if self.aside:
            *others, latest = self.aside
            self.aside = (self.textures, *others) if self.textures.classes else tuple(others)
            self.choose(latest)

    def _other_guess(self) -> Button | None:
        if (guess := self.textures.guess) is None:
            return None

        def regroup() -> None:
            if self.textures.guess == guess:
                self.choose(self.textures.guessing_otherwise())
                if not self.textures.can_be_learnt:
                    self.show_classes()

        label = "Make them one class" if len(guess.keys) > 1 else "Make a class of each"
        return Button("regroup", label, regroup, hint="The pictures that you added last")

    def inventory(self) -> Blocks:
        """What came of the user's files, and anything that was left out."""
        if self.awaits_files and self._only_samples:
            return []
        bench, textures, sentences = self.bench, self.textures, []
        if bench and (textures.classes or bench.tiles.notes):
            classes, tiles = len(bench.tiles.classes), len(bench.tiles.labels)
            pictures = len(bench.library.pictures)
            total = [
                count(classes, "class", "classes"),
                *[count(pictures, "picture")] * (pictures > len(bench.library.classes)),
                count(tiles, "tile"),
            ]
            sentences = [f"{', '.join(total)}.", *bench.library.notes, *bench.tiles.notes]
        elif not textures.can_be_learnt:
            sentences = ["At least two classes need pictures."]
        if empty := [each.name for each in textures.classes if not each.files]:
            sentences.append(f"Still empty: {listed(empty, 4)}.")
        sentences += textures.notes
        summary = Text(" ".join(sentences), "note", "inventory") if sentences else None
        actions = [
            self._other_guess(),
            Button("put-aside", "Put mine aside", self._put_aside) if textures.classes else None,
            Button("bring-back", "Bring mine back", self._bring_back) if self.aside else None,
        ]
        return [summary, Group("cluster end", actions)] if summary or any(actions) else []

    def placeholder(self) -> Block:
        """What a tab shows while there is nothing to work on."""
        steps = self._read, self._cut, self._filtered, self._prepared
        if self.awaits_files or any(step.running for step in steps):
            words = "Waiting for the textures…"
            return Group("welcome", [Text(words, "status", "placeholder")])
        go = Button("edit-classes", "Go to the classes", self.show_classes, primary=True)
        words = "There is nothing to tell apart yet."
        return Group("welcome", [Text(words, "body", "placeholder"), Group("cluster", [go])])

    def split_control(self) -> Block:
        """It shows the split in use, and offers whole pictures only if a class has several."""
        shown = self.split_in_use or "random"
        several = shown == "pictures" or (self.bench and self.bench.default_split == "pictures")
        among = {name: x for name, x in _SPLITS.items() if several or x != "pictures"}
        return self.control("split", shown=shown, among=among)

    def controls(self) -> Blocks:
        def pick(names: Sequence[str]) -> None:
            self.choose(replace(self.textures, samples=SAMPLES.load(names)))

        tiling = [self.control("colour"), self.control("tile_size"), Text(_DEFAULTS, "note")]
        return [
            SAMPLES.control(self.textures.samples, pick),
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

    def open(self, sources: Sequence[Source]) -> Job:
        return self.state.add_files(sources)

    def _layout(
        self, controls: Blocks, actions: Blocks, figure: Blocks, side: Blocks | None, style: str
    ) -> Layout:
        """The page's toolbar with this tab's own `controls` and `actions`, over its figure."""
        state = self.state
        invitation = "Learn from these: a class for each image or folder"
        actions = [*actions, state.drop("textures", "Add textures", invitation)]
        if not figure:
            figure, side, style = [state.placeholder()], None, "whole"
        controls, strip = [*state.controls(), *controls], state.inventory()
        return self.arrange(controls, actions, figure, side, drawer=strip, style=style)
