"""The points to be fitted, the number of components, and where they start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.ties import PointMass
from raolab.core.errors import InputError
from raolab.core.io.rows import numeric_rows
from raolab.core.populations.population_set import describe_left_out
from raolab.core.simulations import mixture_race as lab
from raolab.core.steps import finish
from raolab.viz.elliptical.parts import FAMILY_OPTIONS
from raolab.viz.figure.controls import selector
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.history import History
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.layers import Drag
from raolab.viz.figure.memory import Field, Fields, array, attribute, joined, parameters, whole
from raolab.viz.figure.scene import Progress
from raolab.viz.tables.numeric import Columns, NumericTable

_SOURCES = {
    "Well separated": "separated",
    "Overlapping": "overlapping",
    "Tails and outliers": "outliers",
    "A bad start": "bad-start",
    "Penguins, or yours": "table",
    "Spray your own": "spray",
}
_MOST_COMPONENTS = 8
# Every frame colours the points anew, at a cost that grows as the square of the columns.
_MOST_COLUMNS = 60
_SPRAY_WIDTH = 0.35
_MOST_SPRAYED = 20_000


@dataclass(frozen=True, eq=False)
class Data:
    sample: lab.MixtureSample
    names: tuple[str, ...] = ("x", "y")
    notes: tuple[str, ...] = ()
    masses: tuple[PointMass, ...] = ()
    #: The rows on those masses, which are drawn but take no part in the race.
    set_aside: Floats | None = None

    @cached_property
    def true_log_likelihood(self) -> float | None:
        truth = self.sample.truth
        return float(truth.logpdf(self.sample.points).mean()) if truth else None


@dataclass(frozen=True, eq=False)
class Start:
    data: Data
    family: str
    centres: Floats
    #: If the number of components was chosen by BIC, each number's.
    bic: dict[int, float] | None = None


@lru_cache(maxsize=16)
def _preset(key: str, seed: int) -> Data:
    return Data(lab.PRESETS[key](seed))


class Problem(State):
    source = selector("Data", _SOURCES)
    family = selector("Family", FAMILY_OPTIONS)
    components = selector(
        "K",
        {**{str(k): k for k in range(1, _MOST_COMPONENTS + 1)}, "By BIC": None},
        "The number of components",
    )

    def __init__(self) -> None:
        super().__init__()
        self.table = NumericTable(fewest_columns=2)
        self.sprayed = History(Data(lab.MixtureSample(np.empty((0, 2)))))
        self.seed = 0
        self.data: Data | None = None
        self.starts = History[Start | None](None)
        self._proposed: Start | None = None
        self._source = ""
        self._reading: Job[Data] = Job("Reading the rows")
        self._starting: Job[Start] = Job("Finding a start")

    @property
    def start(self) -> Start | None:
        return self.starts.now

    @property
    def axes(self) -> tuple[int, int]:
        return (self.table.axes[0], self.table.axes[1]) if self.source == "table" else (0, 1)

    @property
    def error(self) -> InputError | None:
        return self._reading.error or self._starting.error

    @property
    def moved(self) -> bool:
        return self.start is not self._proposed

    def progress(self) -> Progress | None:
        reading = self.table.progress() or self._reading.progress()
        return reading or self._starting.progress(quiet=self.components is not None)

    def memory(self) -> Sequence[Fields]:
        def move(stored: Any) -> None:
            if stored is not None and self.start:
                centres = array(self.start.centres.shape, 1e100)(stored)
                self.starts.record(replace(self.start, centres=centres))

        sprayed = self.sprayed.field(
            lambda stored: Data(lab.MixtureSample(array([None, 2], most=_MOST_SPRAYED)(stored))),
            lambda now: now.sample.points,
        )
        private = self.source == "table" and self.table.is_own
        start = Field(
            lambda: self.start.centres if self.start and self.moved else None, move, private
        )
        first = {
            **parameters(self, "source"),
            "seed": attribute(self, "seed", whole()),
            "sprayed": sprayed,
        }
        return joined(
            [first, {}, parameters(self, "family", "components"), {"start": start}],
            table=self.table.memory(),
        )

    def restore_start(self) -> None:
        self.starts.record(self._proposed)

    def move_start(self, component: int, drag: Drag) -> None:
        if self.start and component < len(self.start.centres):
            centres = self.start.centres.copy()
            centres[component, list(self.axes)] = drag.place
            self.starts.record(replace(self.start, centres=centres), drag.gesture)

    def spray(self, drag: Drag) -> None:
        assert drag.trail is not None
        before = self.sprayed.before(drag.gesture).sample.points
        # Rounding keeps links short.
        points = np.vstack([before, lab.spray(drag.trail, _SPRAY_WIDTH, len(before)).round(3)])
        self.sprayed.record(Data(lab.MixtureSample(points[:_MOST_SPRAYED])), drag.gesture)

    def clear_spray(self) -> None:
        self.sprayed.record(Data(lab.MixtureSample(np.empty((0, 2)))))

    def advance(self) -> None:
        self.data = data = self._data()
        if data and self._source != self.source:
            self._source = self.source
            self.param.update(family=data.sample.family, components=data.sample.components)
        proposed = None
        if data and len(data.sample.points):
            settings = self.family, self.components, self.seed
            proposed = self._starting.want(
                (data, settings), lambda run: _propose(data, *settings, run)
            )
        else:
            self._starting.clear()
        if proposed is not self._proposed:
            self.starts, self._proposed = History(proposed), proposed

    def _data(self) -> Data | None:
        if self.source == "table" or self.table.pending:
            self.table.advance()
        if self.source == "table":
            columns = self.table.columns
            return self._reading.want(columns, lambda _: _rows(columns)) if columns else None
        self._reading.clear()
        return self.sprayed.now if self.source == "spray" else _preset(self.source, self.seed)


def _rows(columns: Columns) -> Data:
    if len(columns.names) < 2:
        raise InputError("Choose at least two columns of numbers.")
    if len(columns.names) > _MOST_COLUMNS:
        raise InputError(
            f"{len(columns.names)} columns are chosen, and a race takes at most {_MOST_COLUMNS}. "
            "Choose fewer under Columns."
        )
    rows, left_out = numeric_rows(columns.table, columns.names)
    raced, aside, masses = lab.split_off_masses(as_samples(rows, columns.names))
    notes = [*map(describe_left_out, left_out), *(mass.describe(columns.names) for mass in masses)]
    if len(aside):
        notes.append(f"The race, its K and its weights are for the other {len(raced):,} rows.")
    return Data(lab.MixtureSample(raced), columns.names, tuple(notes), masses, aside)


def _propose(data: Data, family: str, components: int | None, seed: int, run: Run[Start]) -> Start:
    sample, bic = data.sample, None
    if components is None:
        bic = finish(lab.choose_k(sample.points, family, _MOST_COMPONENTS), run.report)
        components = min(bic, key=bic.__getitem__)
    if sample.start_centres is not None and len(sample.start_centres) == components:
        return Start(data, family, sample.start_centres, bic)
    return Start(data, family, lab.default_centres(sample.points, components, family, seed), bic)
