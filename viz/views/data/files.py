"""The files of the Data page, each on its way from a table to populations."""

from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any, get_args

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.io.grouping import build_populations
from raolab.core.io.recipe import Divisor, Period, Recipe, Shape, Transform, carry_over, propose
from raolab.core.io.tables import Table
from raolab.core.populations.population_set import PopulationSet
from raolab.viz.runtime.fields import Flag, Integer, ListOf, MapOf, Maybe, Option, Record, String
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Task
from raolab.viz.scene.blocks import Blocks
from raolab.viz.views.common.tables.reading import TableFile, table_file
from raolab.viz.views.data.selection import Selection

SAMPLE = Source("seattle-weather.csv", ROOT / "tables" / "seattle-weather.csv")
#: The least and the most rows in a window.
WINDOWS = 2, 10**9
_RECIPE = Record(
    Recipe,
    {
        "shape": Option(get_args(Shape)),
        **dict.fromkeys(("values", "sds", "sizes", "population"), ListOf(String())),
        **dict.fromkeys(("label", "date", "group"), Maybe(String())),
        "sd_divisor": Option(get_args(Divisor)),
        "label_by_column": Flag(False),
        "period": Maybe(Option(get_args(Period))),
        "window": Maybe(Integer(2, WINDOWS)),
        "transform": Option(get_args(Transform)),
    },
)


class DataFile(State):
    """A file is read as a table, gets a recipe, and is grouped into populations."""

    reading = Maybe(table_file({"sample": SAMPLE}))
    table: Task[Table]
    proposal: Task[Recipe]
    populations: Task[PopulationSet]

    @property
    def name(self) -> str:
        return self.reading.file.name if self.reading else ""

    @property
    def error(self) -> InputError | None:
        return self.table.error or self.proposal.error or self.populations.error

    @property
    def working(self) -> bool:
        return self.table.running or self.proposal.running or self.populations.running

    def reread(self, reading: TableFile) -> None:
        self.reading = reading

    def choices(self, prefix: str = "") -> Blocks:
        """The menus of an earlier reading stay, so that a sheet that fails can be left again."""
        last = self.table.latest
        table = last if last and last.name == self.name else None
        return self.reading.choices(table, self.reread, prefix) if self.reading else []


class PredictionFile(DataFile):
    """A further file, which is read as the training file was, and classified by its fit."""

    table = Task[Table]("Reading the file", TableFile.read, "reading", "training.table")
    proposal = Task[Recipe]("Looking at the columns", carry_over, "training.recipe", "table")
    populations = Task[PopulationSet](
        "Forming populations", partial(build_populations, label_optional=True), "table", "proposal"
    )

    def __init__(self, training: "TrainingFile", *start: Any) -> None:
        super().__init__(training, *start)
        self.training = training

    def reread(self, reading: TableFile | None) -> None:
        self.reading = reading
        if self is self.training.new:
            self.training.selection.select([])
            self.training.selection.show("new")


class TrainingFile(DataFile):
    """The file that the model is fitted to, with all the choices that belong to it."""

    #: None leaves the shape to the proposal.
    shape = Maybe[Shape](Option(get_args(Shape)), private=True)
    #: The recipe in effect. A proposal is stored too, so that no later release can change it.
    recipe = Maybe(_RECIPE, undo=False, private=True)
    #: The user's recipes for each sheet: one for each shape, and the latest first.
    edited = MapOf(ListOf(_RECIPE), private=True)
    new = Part(PredictionFile)
    selection = Part(Selection)

    table = Task[Table]("Reading the file", TableFile.read, "reading", keep=1)
    proposal = Task[Recipe]("Looking at the columns", propose, "table", "shape?")
    populations = Task[PopulationSet](
        "Forming populations", build_populations, "table", "recipe", keep=1
    )

    @property
    def shown_recipe(self) -> Recipe | None:
        """Until the proposal for another shape is ready, that shape's blank recipe stands in."""
        return self.recipe or (Recipe(self.shape) if self.shape else None)

    def settle_recipe(self) -> None:
        """Once the table is read, take the user's earlier recipe for it, or else the proposal."""
        if self.recipe is None and (table := self.table.result):
            suited = (each for each in self._edited_for(table) if self.shape in (None, each.shape))
            self.recipe = next(suited, None) or self.proposal.result

    def edit(self, **changes: Any) -> None:
        if recipe := self.shown_recipe:
            self.recipe = replace(recipe, **changes)
            self._remember()
            self.selection.reset()

    def change_shape(self, shape: Shape | None) -> None:
        # A proposal that the user left alone is made anew, since the reading may have changed.
        if self.shape or self.recipe != self.proposal.result:
            self._remember()
        self.shape, self.recipe = shape, None
        self.selection.reset()

    def reread(self, reading: TableFile) -> None:
        if self.table.result:
            self.change_shape(None)
        self.reading = reading

    def swap(self, other: "TrainingFile") -> None:
        for (_, mine), (_, theirs) in zip(self.walk(), other.walk(), strict=True):
            mine.values, theirs.values = theirs.values, mine.values

    def _remember(self) -> None:
        if (table := self.table.result) and (recipe := self.recipe):
            others = (each for each in self._edited_for(table) if each.shape != recipe.shape)
            self.put("edited", _key(table), (recipe, *others))

    def _edited_for(self, table: Table) -> tuple[Recipe, ...]:
        """A sheet with no recipes of its own takes those of another with the same columns."""
        key = _key(table)
        alike = (each for name, each in self.edited.items() if name.split()[:1] == key.split()[:1])
        return self.edited.get(key) or next(alike, ())


def _key(table: Table) -> str:
    """A digest of the columns, which tells apart the tables of one sheet, and the sheet's name."""
    return f"{sha256(ascii(table.columns).encode()).hexdigest()[:12]} {table.sheet}"
