"""A file, and the user's account of what its columns mean."""

from dataclasses import replace
from typing import Any

from raolab.core.errors import InputError
from raolab.core.io.grouping import build_populations
from raolab.core.io.recipe import Recipe, Shape, carry_over, propose
from raolab.core.io.tables import Table
from raolab.core.populations.population_set import PopulationSet
from raolab.viz.figure.files import Source
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.scene import Progress
from raolab.viz.tables.reading import Reading


class Draft:
    def __init__(self, source: Source) -> None:
        self.reading = Reading(source)
        self._proposing: Job[Recipe] = Job("Looking at the columns")
        self._grouping: Job[PopulationSet] = Job("Forming populations")
        self._shape: Shape | None = None
        self._edits: dict[str, Any] = {}
        self._columns: tuple[str, ...] = ()
        #: The user wants it opened although it gives no populations as it stands.
        self.insisted = False
        self.recipe: Recipe | None = None
        self.populations: PopulationSet | None = None

    @property
    def name(self) -> str:
        return self.reading.source.name

    @property
    def table(self) -> Table | None:
        return self.reading.table

    @property
    def error(self) -> InputError | None:
        return self.reading.job.error or self._proposing.error or self._grouping.error

    @property
    def shown_recipe(self) -> Recipe | None:
        """Until the proposal for another shape is ready, that shape's blank recipe stands in."""
        if self.recipe is None and self._shape:
            return replace(Recipe(self._shape), **self._edits)
        return self.recipe

    def progress(self) -> Progress | None:
        return (
            self.reading.job.progress() or self._proposing.progress() or self._grouping.progress()
        )

    def change(self, **fields: Any) -> None:
        self._edits |= fields

    def change_shape(self, shape: Shape) -> None:
        self._shape, self._edits = shape, {}

    def advance(self) -> None:
        self.reading.advance()
        self.recipe = self.populations = None
        if (table := self.table) is None:
            self._proposing.clear()
            self._grouping.clear()
            return
        if table.columns != self._columns:  # another sheet
            self._columns, self._shape, self._edits = table.columns, None, {}
        first = self._proposing.want((table, self._shape), lambda _: self._propose(table))
        if first is None:
            self._grouping.clear()
            return
        self.recipe = recipe = replace(first, **self._edits)
        self.populations = self._grouping.want(
            (table, recipe), lambda _: self._group(table, recipe)
        )

    def _propose(self, table: Table) -> Recipe:
        return propose(table, self._shape)

    def _group(self, table: Table, recipe: Recipe) -> PopulationSet:
        return build_populations(table, recipe)


class Sequel(Draft):
    """A further file, to be read as an earlier one was."""

    def __init__(self, source: Source, earlier: Recipe) -> None:
        super().__init__(source)
        self._earlier = earlier

    def follow(self, table: Table | None, earlier: Recipe) -> None:
        self.reading.like = table
        if earlier != self._earlier:
            self._earlier = earlier
            self._proposing.clear()

    def _propose(self, table: Table) -> Recipe:
        return carry_over(self._earlier, table)

    def _group(self, table: Table, recipe: Recipe) -> PopulationSet:
        return build_populations(table, recipe, label_optional=True)
