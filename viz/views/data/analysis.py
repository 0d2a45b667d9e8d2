"""The state that the Data page's tabs share: the files, the model, and what was found.

The reader is imported when a table is first read, since a published site has none.
"""

from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING, Any, get_args

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.io.options import BAND_FAMILIES, Divisor, Period, Recipe, Shape, Transform
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.predictor import AUTO, STUDY_RULES
from raolab.core.populations.study import ModelOptions
from raolab.viz.runtime.fields import Flag, Integer, ListOf, MapOf, Maybe, Option, Record, String
from raolab.viz.runtime.files import FileSlot, Source
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Task
from raolab.viz.scene.blocks import Blocks
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS
from raolab.viz.views.common.tables import TableFile, table_file
from raolab.viz.views.data.findings import Findings, Portrait, is_long_fit
from raolab.viz.views.data.selection import Selection

if TYPE_CHECKING:
    from raolab.core.io.tables import Table

SAMPLE = Source("seattle-weather.csv", ROOT / "tables" / "seattle-weather.csv")
RATES = Source("fx_per_usd.csv", ROOT / "tables" / "fx_per_usd.csv")
#: The least and the most rows in a window.
WINDOWS = 2, 10**9
_RECIPE = Record(
    Recipe,
    {
        "shape": Option(get_args(Shape)),
        **dict.fromkeys(("values", "sds", "sizes", "population"), ListOf(String())),
        **dict.fromkeys(("label", "date", "group", "count"), Maybe(String())),
        "sd_divisor": Option(get_args(Divisor)),
        "label_by_column": Flag(False),
        "period": Maybe(Option(get_args(Period))),
        "window": Maybe(Integer(2, WINDOWS)),
        "transform": Option(get_args(Transform)),
        "families": MapOf(Option(tuple(BAND_FAMILIES))),
        "drop_constant": Flag(False),
    },
)


def _proposed(table: "Table", shape: Shape | None) -> Recipe:
    from raolab.core.io.recipe import propose

    return propose(table, shape)


def _carried_over(recipe: Recipe, table: "Table") -> Recipe:
    from raolab.core.io.recipe import carry_over

    return carry_over(recipe, table)


def _grouped(table: "Table", recipe: Recipe, label_optional: bool = False) -> PopulationSet:
    from raolab.core.io.grouping import build_populations

    return build_populations(table, recipe, label_optional=label_optional)


class DataFile(State):
    """A file is read as a table, gets a recipe, and is grouped into populations."""

    reading = Maybe(table_file(SAMPLE, rates=RATES))
    table: Task["Table"]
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

    table = Task["Table"]("Reading the file", TableFile.read, "reading", "training.table")
    proposal = Task[Recipe]("Looking at the columns", _carried_over, "training.recipe", "table")
    populations = Task[PopulationSet](
        "Forming populations", partial(_grouped, label_optional=True), "table", "proposal"
    )

    def __init__(self, training: "TrainingFile", *start: Any) -> None:
        super().__init__(training, *start)
        self.training = training

    def reread(self, reading: TableFile | None) -> None:
        self.reading = reading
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
    #: The files that extend it on the Time tab, in the order in which they were added.
    later = ListOf(table_file(SAMPLE))
    new = Part(PredictionFile)
    selection = Part(Selection)

    table = Task["Table"]("Reading the file", TableFile.read, "reading", keep=1)
    proposal = Task[Recipe]("Looking at the columns", _proposed, "table", "shape?")
    populations = Task[PopulationSet]("Forming populations", _grouped, "table", "recipe", keep=1)

    @property
    def shown_recipe(self) -> Recipe | None:
        """Until the proposal for another shape is ready, that shape's blank recipe stands in."""
        return self.recipe or (Recipe(self.shape) if self.shape else None)

    def as_read(self) -> tuple["Table", Recipe, PopulationSet]:
        """What a further file needs in order to be read in the same way."""
        table, populations = self.table.result, self.populations.result
        if not (table and self.recipe and populations):
            raise InputError(f"Wait until {self.name} has been read, and add the file again.")
        return table, self.recipe, populations

    def settle_recipe(self) -> None:
        """Once the table is read, take the user's earlier recipe for it, or else the proposal."""
        if self.recipe is None and (table := self.table.result):
            suited = (each for each in self._edited_for(table) if self.shape in (None, each.shape))
            self.recipe = next(suited, None) or self.proposal.result

    def edit(self, **changes: Any) -> None:
        if recipe := self.shown_recipe:
            # Only a released link drops constant populations, to keep its selection's meaning.
            self.recipe = replace(recipe, **changes, drop_constant=False)
            self._remember()
            self.selection.reset()

    def set_family(self, column: str, name: str | None) -> None:
        """The populations stay the same, and so does the selection. None is automatic."""
        if recipe := self.recipe:
            chosen = {**recipe.families, column: name}
            self.recipe = replace(recipe, families={x: each for x, each in chosen.items() if each})
            self._remember()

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

    def _edited_for(self, table: "Table") -> tuple[Recipe, ...]:
        """A sheet with no recipes of its own takes those of another with the same columns."""
        key = _key(table)
        alike = (each for name, each in self.edited.items() if name.split()[:1] == key.split()[:1])
        return self.edited.get(key) or next(alike, ())


def _key(table: "Table") -> str:
    """A digest of the columns, which tells apart the tables of one sheet, and the sheet's name."""
    return f"{sha256(ascii(table.columns).encode()).hexdigest()[:12]} {table.sheet}"


class Analysis(State):
    file = Part(TrainingFile)
    #: The file that "Back to…" returns to.
    earlier = Part(TrainingFile)

    rule = Option({RULE_TEXTS[rule].name: rule for rule in STUDY_RULES}, label="Rule")
    shrinkage = Option[Any](
        {"Automatic": "auto", "None, as published": 0},
        label="Shrinkage",
        hint="Steadies the dispersion of a class that has few populations",
    )
    priors = Option[Any](
        {"Equally likely": "equal", "As frequent as here": "frequency"}, label="Classes are"
    )
    laplace = Option[bool](
        {"Allow for the noise": False, "Ignore, as published": True},
        label="Small n",
        hint="A small population's mean and standard deviation are themselves uncertain",
    )
    clusters = Option[int | None](
        {"As the data show": None, **{str(k): k for k in range(1, 9)}}, label="Clusters"
    )
    false_alarms = Option[float](
        {"1 %": 0.01, "5 %": 0.05, "0.1 %": 0.001},
        label="False alarms",
        hint="How often a true member of a class may be flagged",
    )

    geometry = Option[str | None](
        {"Automatic": None, "Half-plane": "half-plane", "Log scale": "log"},
        label="Drawn as",
        hint="Automatic takes a log scale for σ in a band where it spans decades",
    )

    fit = Task[Findings](
        "Fitting", Findings.fit_with_preview, "file.table", "file.populations", "model"
    )
    prediction = Task[Findings](
        "Classifying the new file", Findings.with_new, "fit", "file.new.populations"
    )
    portraying = Task[Portrait](
        "Looking at the population", Portrait.of, "findings", "band", "focus"
    )

    hovered: int | None = None

    def restored(self) -> None:
        self.hovered = None

    @property
    def idle_fields(self) -> tuple[str, ...]:
        """The options that the blend does not have. They are not shown, and have no effect."""
        return ("shrinkage", "laplace") if self.rule == AUTO else ()

    @property
    def model(self) -> ModelOptions:
        if self.idle_fields:
            return ModelOptions(self.rule, priors=self.priors, clusters=self.clusters)
        return ModelOptions(self.rule, self.shrinkage, self.priors, self.laplace, self.clusters)

    @property
    def working(self) -> bool:
        return (
            self.file.working
            or self.fit.running
            or self.file.new.working
            or self.prediction.running
        )

    @property
    def findings(self) -> Findings | None:
        """While the same table is regrouped or refitted, what was found before stays on show."""
        own, new = self.fit.latest, self.prediction.latest
        if own is None or own.table is not self.file.table.result:
            return None
        if not (self.fit.result or self.file.working or self.fit.running):
            return None
        populations = own.study.populations
        if not (new and self.file.new.reading and (self.prediction.result or self.working)):
            return own
        # A long fit's preview is announced, so no earlier rule's results may stand in its place.
        if is_long_fit(populations, self.model):
            return new if new.study is own.study else own
        return new if new.study.populations is populations else own

    @property
    def band(self) -> int:
        """The chosen band, or else the one that separates best."""
        order = findings.band_order if (findings := self.findings) else [0]
        chosen = self.file.selection.band
        return chosen if chosen is not None and chosen in order else order[0]

    @property
    def focus(self) -> int | None:
        findings = self.findings
        return findings.existing(self.file.selection.focus) if findings else None

    @property
    def portrait(self) -> Portrait | None:
        last = None if self.focus is None else self.portraying.latest
        return last if last and last.findings is self.findings and last.band == self.band else None

    def file_slots(self) -> dict[str, FileSlot]:
        def fill(source: Source) -> None:
            self.earlier.reset()
            self.file.new.reset()
            self.file.later = ()
            self.file.reading = replace(self.file.reading or TableFile(source), file=source)

        own = self.file.reading.file if self.file.reading else None
        return {"table": FileSlot(None if own in (SAMPLE, RATES) else own, fill)}

    @property
    def has_work(self) -> bool:
        return bool(self.findings or self.working)

    def open(self, reading: TableFile, recipe: Recipe) -> None:
        """Work on another file from now on. "Back to…" returns to this one, if it is of any use."""
        if self.file.populations.result or self.file.working:
            self.file.swap(self.earlier)
        self.file.reset()
        self.file.reading, self.file.recipe, self.hovered = reading, recipe, None

    def go_back(self) -> None:
        self.file.swap(self.earlier)
