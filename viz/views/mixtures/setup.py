"""The points to be fitted, the number of components, and where they start."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.ties import PointMass
from raolab.core.errors import InputError
from raolab.core.io.transforms import Transformation
from raolab.core.simulations import mixture_race as lab
from raolab.core.steps import Steps
from raolab.viz.runtime.fields import Array, Integer, MapOf, Option
from raolab.viz.runtime.files import FileSlot, Source
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Task
from raolab.viz.scene.blocks import Blocks
from raolab.viz.scene.controls import choose
from raolab.viz.scene.layers import Box, Drag
from raolab.viz.views.common.elliptical import FAMILY_OPTIONS, box_of, thinned
from raolab.viz.views.common.tables import NumericTable, fingerprint

if TYPE_CHECKING:
    from raolab.core.io.rows import NumericRows
    from raolab.core.io.tables import Table

SOURCES = {
    "Well separated": "separated",
    "Overlapping": "overlapping",
    "Tails and outliers": "outliers",
    "A bad start": "bad-start",
    "Penguins, or yours": "table",
    "Spray your own": "spray",
}
MAX_DOTS = 4000
_MAX_COMPONENTS = 8
_SIZES = {**{str(k): k for k in range(1, _MAX_COMPONENTS + 1)}, "By BIC": None}
# Every frame colours the points anew, at a cost that grows as the square of the columns.
_MAX_COLUMNS = 60
_SPRAY_WIDTH = 0.35
_MAX_SPRAYED, _MAX_PUFFS = 20_000, 1700
_CENTRES = Array(bounds=(-1e100, 1e100), shape=(None, None), max_length=_MAX_COLUMNS)


@dataclass(frozen=True, eq=False)
class RaceData:
    sample: lab.MixtureSample
    names: tuple[str, ...] = ("x", "y")
    notes: tuple[str, ...] = ()
    masses: tuple[PointMass, ...] = ()
    #: The rows on those masses, which are drawn but take no part in the race.
    set_aside: Floats = field(default_factory=lambda: np.empty((0, 2)))
    #: For a table: its rows of numbers, and which of them are set aside.
    rows: "NumericRows | None" = None
    on_masses: Mask | None = None

    def box(self, axes: tuple[int, int]) -> Box:
        """The part of the plane to show."""
        shown = np.vstack([rows[:, list(axes)] for rows in (self.sample.points, self.set_aside)])
        return box_of(thinned(shown, MAX_DOTS), 0.03 if self.sample.truth else 0.002)

    @cached_property
    def true_log_likelihood(self) -> float | None:
        truth = self.sample.truth
        return float(truth.logpdf(self.sample.points).mean()) if truth else None


@lru_cache(maxsize=16)
def _preset(key: str, seed: int) -> RaceData:
    return RaceData(lab.PRESETS[key](seed))


def _sprayed(points: Floats, puffs: Floats) -> RaceData:
    points = np.vstack([points, lab.spray(puffs, _SPRAY_WIDTH, 0)])
    return RaceData(lab.MixtureSample(points[:_MAX_SPRAYED]))


def _rows(table: "Table", columns: tuple[str, ...], transformation: Transformation) -> RaceData:
    # These need pandas, which the simulated samples do without.
    from raolab.core.io.rows import numeric_rows
    from raolab.core.populations.population_set import describe_left_out

    if len(columns) < 2:
        raise InputError("Choose at least two columns of numbers.")
    if len(columns) > _MAX_COLUMNS:
        raise InputError(
            f"{len(columns)} columns are chosen, and a race takes at most {_MAX_COLUMNS}. "
            "Choose fewer under Columns."
        )
    rows = numeric_rows(table, columns, transformation)
    on_masses, masses = lab.split_off_masses(as_samples(rows.values, rows.names))
    raced, aside = rows.values[~on_masses], rows.values[on_masses]
    notes = [*map(describe_left_out, rows.left_out), *rows.notes]
    notes += [mass.describe(rows.names) for mass in masses]
    if len(aside):
        notes.append(f"The race, its K and its weights are for the other {len(raced):,} rows.")
    sample = lab.MixtureSample(raced)
    return RaceData(sample, rows.names, tuple(notes), masses, aside, rows, on_masses)


def _bics(data: RaceData, family: str) -> Steps[dict[int, float]]:
    return lab.choose_k(data.sample.points, family, _MAX_COMPONENTS)


def _default_start(data: RaceData, components: int, family: str, seed: int) -> Floats:
    suggested = data.sample.start_centres
    if suggested is not None and len(suggested) == components:
        return suggested
    return lab.default_centres(data.sample.points, components, family, seed)


class MixtureSetup(State):
    """Each source of data keeps its own family, K and start, so a look at another loses none."""

    source = Option(SOURCES, label="Data")
    seed = Integer()
    table = Part(NumericTable)
    #: Where the pointer has sprayed. A link holds these few places instead of the points.
    puffs = Array(shape=(None, 2), max_length=_MAX_PUFFS)
    #: Sprayed points from format 1, which stored each one.
    sprayed = Array(shape=(None, 2), max_length=_MAX_SPRAYED)
    families = MapOf(Option(FAMILY_OPTIONS))
    sizes = MapOf(Option[int | None](_SIZES))
    #: The starts that the user has moved, by the data and K. Those for tables tell of their values.
    starts = MapOf(_CENTRES)
    table_starts = MapOf(_CENTRES, private=True)

    rows = Task("Reading the rows", _rows, "table.table", "table.columns", "table.transformation")
    bics = Task[dict[int, float]]("Finding a start", _bics, "points", "family")
    default_start = Task(
        "Finding a start", _default_start, "points", "components", "family", "seed", quiet=True
    )

    @property
    def is_preset(self) -> bool:
        return self.source in lab.PRESETS

    @property
    def data(self) -> RaceData | None:
        if self.source == "table":
            return self.rows.result
        if self.is_preset:
            return _preset(self.source, self.seed)
        return self.kept(_sprayed, self.sprayed, self.puffs)

    @property
    def points(self) -> RaceData | None:
        """The data, once they hold any points to fit."""
        data = self.data
        return data if data and len(data.sample.points) else None

    @property
    def axes(self) -> tuple[int, int]:
        return self.table.axes if self.source == "table" else (0, 1)

    @property
    def _suggestions(self) -> lab.MixtureSample | type[lab.MixtureSample]:
        return self.data.sample if self.data else lab.MixtureSample

    @property
    def family(self) -> str:
        return self.families.get(self.source, self._suggestions.family)

    @property
    def size(self) -> int | None:
        """K as it is chosen. None leaves it to BIC."""
        return self.sizes.get(self.source, self._suggestions.components)

    @property
    def bic(self) -> dict[int, float] | None:
        """Each K's, if it is BIC that chooses."""
        return self.bics.result if self.size is None else None

    @property
    def components(self) -> int | None:
        return min(self.bic, key=self.bic.__getitem__) if self.bic else self.size

    @property
    def _start_key(self) -> tuple[str, str]:
        """The field that holds a moved start for the present data and K, and its key there."""
        if self.source != "table":
            return "starts", f"{self.source} {self.components}"
        names = self.data.names if self.data else ()
        table = fingerprint(self.table.file.file.name, *names)
        return "table_starts", f"{table} {self.components}"

    @property
    def moved_start(self) -> Floats | None:
        (name, key), data = self._start_key, self.points
        centres: Floats | None = getattr(self, name).get(key)
        fits = data and centres is not None and centres.shape == (self.components, len(data.names))
        return centres if fits else None

    @property
    def start(self) -> Floats | None:
        """The components' first centres."""
        moved = self.moved_start
        return self.default_start.result if moved is None else moved

    @property
    def error(self) -> InputError | None:
        reading = self.rows.error if self.source == "table" else None
        choosing = self.bics.error if self.size is None else None
        return reading or choosing or (self.default_start.error if self.start is None else None)

    def file_slots(self) -> dict[str, FileSlot]:
        table = self.table.file_slots()["table"]

        def fill(source: Source) -> None:
            table.fill(source)
            self.source = "table"

        return {"table": FileSlot(table.source if self.source == "table" else None, fill)}

    def move_start(self, component: int, drag: Drag) -> None:
        if (start := self.start) is not None and component < len(start):
            centres = start.copy()
            centres[component, list(self.axes)] = drag.place
            self.put(*self._start_key, _CENTRES.within_bounds(centres))

    def reset_start(self) -> None:
        self.discard(*self._start_key)

    def spray(self, drag: Drag) -> None:
        assert drag.trail is not None
        # Rounding keeps links short, and is lost in a puff's own spread.
        self.puffs = np.vstack([self.puffs, drag.trail.round(1)])[:_MAX_PUFFS]

    def clear_spray(self) -> None:
        self.reset("sprayed", "puffs")
        self.starts = {key: x for key, x in self.starts.items() if not key.startswith("spray")}

    def model_controls(self) -> Blocks:
        def keep(name: str, value: object) -> None:
            self.put(name, self.source, value)

        families, hint = FAMILY_OPTIONS.items(), "The number of components"
        return [
            choose("family", "Family", families, self.family, partial(keep, "families")),
            choose("components", "K", _SIZES.items(), self.size, partial(keep, "sizes"), hint=hint),
        ]
