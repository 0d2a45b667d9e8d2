"""The Textures page's choices, and the jobs that follow from them."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from raolab.core.experiments.textures import Curve, Features, Outcome, learning_curve, run_protocol
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.recognition import Recogniser
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.io.images import read_image
from raolab.viz.figure.controls import selector
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.files import Source
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.figure.scene import Progress
from raolab.viz.halfplane.rules import RULE_OPTIONS
from raolab.viz.pages.textures.library import Collection, Library, Shown


@dataclass(frozen=True, eq=False)
class Bench:
    """A library, cut into tiles and filtered."""

    library: Library
    features: Features
    _tile_bitmaps: dict[int, Bitmap] = field(default_factory=dict)

    @cached_property
    def patchwork(self) -> Shown:
        return self.library.patchwork(2 * self.features.tiles.size)

    def tile_bitmap(self, index: int) -> Bitmap:
        if index not in self._tile_bitmaps:
            self._tile_bitmaps[index] = Bitmap.photo(self.features.tiles.pixels[index])
        return self._tile_bitmaps[index]


class TexturesState(State):
    tab = selector(
        "Step", {"The method": "method", "The experiment": "experiment", "Try a picture": "window"}
    )
    bank = selector("Filters", {"24 Gabor filters": "gabor24", "Rich bank (ours)": "rich"})
    colour = selector("Colour", {"Grey": False, "Colour": True})
    tile_size = selector("Size", {"Automatic": None, "128 px": 128, "64 px": 64, "32 px": 32})
    rule = selector("Rule", RULE_OPTIONS)
    split = selector(
        "Split",
        {"Random tiles": "random", "Half of each picture": "half"},
        "Training on one half of each picture and testing on the other is harder",
    )
    splits = selector("Splits", {"100": 100, "20": 20, "500": 500})

    def __init__(self) -> None:
        super().__init__()
        self.collection = Collection()
        #: The user's textures, after they were put aside for the samples.
        self.set_aside: Collection | None = None
        self.bench: Bench | None = None
        self.recogniser: Recogniser | None = None
        self.outcome: Outcome | None = None
        self.curve: Curve | None = None
        #: Why the last files or settings were not taken.
        self.refusal = ""
        self.tile = self.band = self.runs = 0
        self.hovered: int | None = None
        self.method = "riemannian"
        self.cell: tuple[int, int] | None = None
        #: For the window: a dropped picture, which picture is shown, and the window's middle.
        self.dropped: Shown | None = None
        self.dropped_file: Source | None = None
        self.incoming: Source | None = None
        self.subject: Shown | None = None
        self.window = np.array([0.25, 1 / 6])
        self._reading: Job[Library] = Job("Reading the pictures")
        self._filtering: Job[Bench] = Job("Filtering the tiles")
        self._fitting: Job[Recogniser] = Job("Fitting")
        self._opening: Job[Shown] = Job("Reading the picture")
        self._protocol: Job[Outcome] = Job("Splitting, fitting and testing")
        self._curve: Job[Curve] = Job("Trying fewer and more training tiles")

    @property
    def experimenting(self) -> bool:
        return self._protocol.running or self._curve.running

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

    def progress(self) -> Progress | None:
        jobs = (
            self._reading,
            self._filtering,
            self._fitting,
            self._opening,
            self._protocol,
            self._curve,
        )
        return next(filter(None, (job.progress() for job in jobs)), None)

    def advance(self) -> None:
        self._prepare()
        self._open_picture()
        if (bench := self.bench) is None:
            return
        rule = self.rule
        self._fitting.want((bench, rule), lambda _: Recogniser.fit(bench.features, rule))
        self.recogniser = self._fitting.latest
        if self.tab == "experiment" or self.experimenting:
            self._experiment(bench.features)

    def _prepare(self) -> None:
        collection, settings = self.collection, (self.bank, self.colour, self.tile_size)
        library = self._reading.want(collection, lambda run: Library.read(collection, run.report))
        error, bench = self._reading.error, None
        if library:
            bench = self._filtering.want(
                (library, settings), lambda run: _filter(library, *settings, run)
            )
            error = self._filtering.error
        if error:
            self.refusal = str(error)
            if self.bench and collection.own != self.bench.library.collection.own:
                # Bad files displace nothing.
                self.collection = self.bench.library.collection
                self._reading.restore(self.collection, self.bench.library)
                self._filtering.restore((self.bench.library, settings), self.bench)
        elif bench and bench is not self.bench:
            self._take(bench)

    def _take(self, bench: Bench) -> None:
        old = self.bench
        if not old or old.features.tiles.pixels.shape != bench.features.tiles.pixels.shape:
            # Of the samples, one with a grain shows best what the orientations are for.
            tiles = bench.features.tiles
            grainy = "parquet" in tiles.classes and not bench.library.collection.own
            first = tiles.classes.index("parquet") if grainy else 0
            self.tile = int(np.argmax(tiles.labels == first))
        if not old or old.features.bank.bands != bench.features.bank.bands:
            self.band = 0
        if self.subject is not self.dropped:
            self.subject = None
        self.bench, self.refusal = bench, ""
        self.hovered = self.cell = self.outcome = self.curve = None
        for job in (self._fitting, self._protocol, self._curve):
            job.clear()

    def _open_picture(self) -> None:
        if (source := self.incoming) is None:
            return
        picture = self._opening.want(
            source, lambda _: Shown(source.name, read_image(source.path, source.name).rgb)
        )
        if picture:
            self.dropped = self.subject = picture
            self.dropped_file = source
            self.tab, self.window = "window", np.array([0.5, 0.5])
        if not self._opening.running:
            self.incoming, self.refusal = None, str(self._opening.error or "")

    def _experiment(self, features: Features) -> None:
        split, splits, seed = self.split, self.splits, self.runs
        self.outcome = outcome = self._protocol.want(
            (features, split, splits, seed),
            lambda run: run.follow(
                run_protocol(
                    features, splits=splits, split=split, random_state=seed, progress=run.report
                ),
                lambda so_far: so_far.done / so_far.total,
            ),
        )
        if outcome and outcome.done == outcome.total:
            self.curve = self._curve.want(
                (features, seed),
                lambda run: run.follow(
                    learning_curve(features, random_state=seed, progress=run.report)
                ),
            )
        else:
            self._curve.clear()
            self.curve = None
        if error := self._protocol.error:
            self.refusal = str(error)


def _filter(library: Library, bank: str, colour: bool, size: int | None, run: Run[Bench]) -> Bench:
    pictures, names = (
        [each.rgb for each in library.pictures],
        [each.name for each in library.pictures],
    )
    tiles = cut_tiles(pictures, np.array(library.labels, np.intp), library.classes, size, names)
    return Bench(library, Features.of(tiles, filter_bank(bank, colour), run.report))
