"""The Textures page's choices, and the jobs that follow from them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from raolab.core.experiments.textures import Curve, ProtocolResult, learning_curve, run_protocol
from raolab.core.imaging.recognition import Recogniser
from raolab.core.steps import finish
from raolab.viz.figure.history import History
from raolab.viz.figure.jobs import Run
from raolab.viz.runtime.files import Source
from raolab.viz.scene.controls import Button, selector
from raolab.viz.views.common.halfplane.rules import RULE_OPTIONS
from raolab.viz.views.common.images.shown import Shown
from raolab.viz.views.common.images.state import PictureJob, PictureState
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.library import Collection, Library


class TexturesState(PictureState):
    tab = selector(
        "View", {"The method": "method", "The experiment": "experiment", "Try a picture": "window"}
    )
    bank = selector("Filters", {"24 Gabor filters": "gabor24", "Rich bank (ours)": "rich"})
    colour = selector("Colour", {"Ignored": False, "Used": True})
    tile_size = selector("Tile size", {"Automatic": None, "128 px": 128, "64 px": 64, "32 px": 32})
    rule = selector("Rule", RULE_OPTIONS)
    split = selector(
        "Split",
        {"Random tiles": "random", "Half of each picture": "half"},
        "Training on one half of each picture and testing on the other is harder",
    )
    splits = selector("Splits", {"20": 20, "100": 100, "500": 500})

    def __init__(self) -> None:
        super().__init__()
        self.splits = 100
        self.collection = Collection()
        #: The user's textures, after they were put aside for the samples.
        self.set_aside: Collection | None = None
        #: Of those two, as they were each time that they could be used.
        self._history = History(self._holdings, self._recall)
        self.bench: Bench | None = None
        self.recogniser: Recogniser | None = None
        self.outcome: ProtocolResult | None = None
        self.curve: Curve | None = None
        self.tile = self.band = self.runs = 0
        self.hovered: int | None = None
        self.method = "riemannian"
        self.cell: tuple[int, int] | None = None
        #: For the window: a dropped picture, which picture is shown, and the window's middle.
        self.dropped: Shown | None = None
        self.displaced: Shown | None = None
        self.subject: Shown | None = None
        self.window = np.array([0.25, 1 / 6])
        self._reading: PictureJob[Library] = self._job("Reading")
        self._filtering: PictureJob[Bench] = self._job("Filtering")
        self._fitting: PictureJob[Recogniser] = self._job("Fitting")
        self._protocol: PictureJob[ProtocolResult] = self._job("Testing")
        self._curve: PictureJob[Curve] = self._job("Learning curve")

    @property
    def experimenting(self) -> bool:
        return self._protocol.running or self._curve.running

    @property
    def _holdings(self) -> tuple[Collection, Collection | None]:
        return self.collection, self.set_aside

    def _recall(self) -> None:
        (self.collection, self.set_aside), self.refusal = self._history.now, ""

    def undo_buttons(self) -> list[Button]:
        """None until the textures have changed."""
        undo, redo = self._history.buttons()
        if self._holdings != self._history.now:
            return [
                replace(undo, on_press=self._recall, enabled=True),
                replace(redo, enabled=False),
            ]
        return [undo, redo] if self._history.edited else []

    @property
    def folders(self) -> Mapping[str, bool]:
        """Whether each folder of pictures that was dropped alone is one class."""
        return self._reading.latest.folders if self._reading.latest else {}

    def pick_folders(self, picked: Sequence[str]) -> None:
        changed = {name: not one for name, one in self.folders.items() if one != (name in picked)}
        chosen = dict(self.collection.one_class) | changed
        self.choose_collection(replace(self.collection, one_class=tuple(chosen.items())))

    def stop(self) -> None:
        self._protocol.stop()
        self._curve.stop()

    def run_again(self) -> None:
        self.runs += 1

    def choose_collection(self, collection: Collection) -> None:
        self.collection, self.refusal = collection, ""

    def swap_with_samples(self) -> None:
        if self.collection.own:
            self.set_aside, wanted = self.collection, Collection()
        else:
            self.set_aside, wanted = None, self.set_aside or Collection()
        self.choose_collection(wanted)

    def add_files(self, sources: list[Source]) -> None:
        self.choose_collection(self.collection.adding(sources))

    def pick_samples(self, names: tuple[str, ...]) -> None:
        self.choose_collection(replace(self.collection, samples=names))

    def pick_tile(self, tile: int) -> None:
        # A click can outlive the tiles that it was meant for.
        if self.bench and tile < len(self.bench.tiles.labels):
            self.tile = tile

    def take(self, source: Source) -> None:
        self._open(source, Shown, self._admit)

    def _admit(self, picture: Shown) -> None:
        self.displaced, self.dropped, self.subject = self.dropped, picture, picture
        self.tab, self.window = "window", np.array([0.5, 0.5])

    def go_back(self) -> None:
        if self.displaced:
            self._admit(self.displaced)

    def advance(self) -> None:
        self._prepare()
        super().advance()
        if (bench := self.bench) is None:
            return
        rule = self.rule
        self._fitting.want((bench, rule), lambda _: bench.features.recogniser(rule))
        self.recogniser = self._fitting.latest
        if self.tab == "experiment" or self.experimenting:
            self._experiment(bench)

    def _prepare(self) -> None:
        collection, settings = self.collection, (self.bank, self.colour, self.tile_size)
        of_samples, bench = not collection.own, None
        library = self._reading.want(
            collection, lambda run: Library.read(collection, run.report), of_samples=of_samples
        )
        if library:
            bench = self._filtering.want(
                (library, settings),
                lambda run: Bench(library, *settings, run.report),
                of_samples=of_samples,
            )
        else:
            self._filtering.clear()
        error = self._reading.error or self._filtering.error
        if error and self.bench and collection.own != self.bench.library.collection.own:
            # Bad files displace nothing.
            self.refusal, self.collection = str(error), self.bench.library.collection
            self._reading.restore(self.collection, self.bench.library)
            self._filtering.restore((self.bench.library, settings), self.bench)
        elif bench and bench is not self.bench:
            self._adopt(bench)
        if bench and self._holdings != self._history.now:
            self._history.record(self._holdings)

    def _adopt(self, bench: Bench) -> None:
        old, tiles = self.bench, bench.tiles
        if not old or old.tiles.pixels.shape != tiles.pixels.shape:
            # Of the samples, one with a grain shows best what the orientations are for.
            grainy = "parquet" in tiles.classes and not bench.library.collection.own
            self.tile = bench.firsts[tiles.classes.index("parquet") if grainy else 0]
        if not old or old.features.bank.bands != bench.features.bank.bands:
            self.band = 0
        if self.subject is not self.dropped:
            self.subject = None
        self.bench = bench
        self.hovered = self.cell = self.outcome = self.curve = None
        for job in (self._fitting, self._protocol, self._curve):
            job.clear()

    def _experiment(self, bench: Bench) -> None:
        features, split, splits, seed = bench.features, self.split, self.splits, self.runs
        of_samples = not bench.library.collection.own

        def test(run: Run[ProtocolResult]) -> ProtocolResult:
            finish(features.lbp(), lambda _: run.report(0))
            results = run_protocol(features, splits=splits, split=split, random_state=seed)
            return run.follow(results, lambda so_far: so_far.done / so_far.total)

        key = features, split, splits, seed
        self.outcome = outcome = self._protocol.want(key, test, of_samples=of_samples)
        if outcome and outcome.done == outcome.total:
            self.curve = self._curve.want(
                (features, seed),
                lambda run: run.follow(
                    learning_curve(features, random_state=seed), lambda curve: curve.share
                ),
                of_samples=of_samples,
            )
        else:
            self._curve.clear()
            self.curve = None
