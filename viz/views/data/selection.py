"""The populations that the user has selected, and the sortable table that lists them."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Indices
from raolab.core.populations.population_set import UNLABELLED
from raolab.viz.runtime.fields import Flag, IndexSet, Integer, ListOf, Maybe, Option
from raolab.viz.runtime.state import State
from raolab.viz.scene.blocks import Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, choose
from raolab.viz.scene.numbers import count, mean_like, number, p_value, percent, probability
from raolab.viz.views.data.findings import BandSpace, Findings

_PAGE_ROWS = 50
_COLUMNS = ("Population", "Class", "Predicted", "Probability", "μ", "σ", "n", "p-value")


class Selection(State):
    #: None is the band that separates best.
    band = Maybe(Integer(), undo=False, private=True)
    members = IndexSet(undo=False, private=True)
    #: The one population that is shown in detail.
    focus = Maybe(Integer(), undo=False, private=True)
    #: The cell of the confusion matrix that made the selection, if one did.
    cell = ListOf(Integer(), max_length=2, undo=False, private=True)

    subset = Option(("all", "selected", "new", "unlabelled", "mistaken"), undo=False)
    #: None is the page that holds the focus.
    page = Maybe(Integer(), undo=False, private=True)
    sorted_by = Maybe(Option((*_COLUMNS, "p in its class")), undo=False)
    descending = Flag(False, undo=False)

    def among(self, findings: Findings) -> Indices:
        return self.members[self.members < len(findings.points)]

    def select(self, indices: Indices | list[int], cell: tuple[int, ...] = ()) -> None:
        """The table lists a selection of several, and turns to the page of a single one."""
        self.members, self.cell, self.focus = np.asarray(indices, np.intp), cell, None
        if len(indices) > 1 or self.subset == "selected":
            self.show("selected" if len(indices) > 1 else "all")
        if len(indices) == 1:
            self.focus, self.page = int(indices[0]), None

    def drop_cell(self) -> None:
        """Another model would put other populations in the selected cell."""
        if self.cell:
            self.select([])

    def show(self, subset: str) -> None:
        self.subset, self.page = subset, 0

    def listing(self, findings: Findings, band: int) -> Blocks:
        """The table of all the populations, with a choice of subsets."""
        everyone = np.arange(len(findings.points))
        labelled = findings.labels != UNLABELLED
        unlabelled = ~findings.own.fitted_to
        offered = {
            "all": ("All", everyone),
            "selected": ("Selected", self.among(findings)),
            "new": ("New file", everyone[len(findings.own.populations) :]),
            "unlabelled": ("Unlabelled", np.flatnonzero(unlabelled)),
            "mistaken": ("Mistaken", everyone[labelled & (findings.labels != findings.predicted)]),
        }
        subsets = {key: subset for key, subset in offered.items() if len(subset[1])}
        subset = self.subset if self.subset in subsets else "all"
        if self.page is None and self.focus is not None and self.focus not in subsets[subset][1]:
            subset = "all"
        names = [(f"{name} {len(members):,}", key) for key, (name, members) in subsets.items()]
        pager, table = self.table(findings, band, subsets[subset][1], _COLUMNS, subset)
        chooser = choose("subset", "Show", names, subset, self.show, "segments")
        total = Text(count(len(everyone), "population"), "heading")
        return [Group("toolbar", [chooser if len(names) > 1 else total, pager]), table]

    def table(
        self,
        findings: Findings,
        band: int,
        members: Indices,
        columns: tuple[str, ...],
        subset: str = "",
    ) -> tuple[Group | None, Table]:
        """The pager, if there is more than one page, and the table."""
        subset = subset or self.subset
        absent = {"Class": findings.study.clustered, "n": findings.own.populations.sizes is None}
        columns = tuple(name for name in columns if not absent.get(name))
        order = None
        if self.sorted_by and self.sorted_by in columns:
            order = columns.index(self.sorted_by), self.descending
            # Every hover makes a scene, and must not sort again.
            everyone = self.kept(_sorted, findings, band, self.sorted_by, self.descending)
            members = everyone[np.isin(everyone, members, kind="table")]
        page = min(self.page or 0, max(len(members) - 1, 0) // _PAGE_ROWS)
        if self.page is None and self.focus is not None and self.focus in members:
            page = int(np.argmax(members == self.focus)) // _PAGE_ROWS
        shown = members[page * _PAGE_ROWS :][:_PAGE_ROWS].tolist()

        def pick(row: int) -> None:
            """The selection and the rows on show stay as they are."""
            if row < len(shown):
                self.focus, self.subset = shown[row], subset

        def sort(column: int) -> None:
            self.descending = order == (column, False)
            self.sorted_by, self.subset, self.page = columns[column], subset, 0

        def turn(to: int) -> None:
            self.subset, self.page = subset, to

        names = findings.names_in_class(shown)
        cells = [_cells(findings, band, *each) for each in zip(shown, names, strict=True)]
        table = Table(
            "populations",
            [_headings(findings, band).get(name, name) for name in columns],
            [[row[name] for name in columns] for row in cells],
            style="sheet",
            marked=[at for at, index in enumerate(shown) if index == self.focus],
            order=order,
            on_pick=pick,
            on_sort=sort,
        )
        if (total := len(members)) <= _PAGE_ROWS:
            return None, table
        first, last = page * _PAGE_ROWS + 1, min((page + 1) * _PAGE_ROWS, total)
        pager = [
            Text(f"{first:,}–{last:,} of {total:,}", "note"),
            Button("previous-rows", "Previous", partial(turn, page - 1), enabled=page > 0),
            Button("next-rows", "Next", partial(turn, page + 1), enabled=last < total),
        ]
        return Group("cluster end", pager), table


def _sorted(findings: Findings, band: int, column: str, descending: bool) -> Indices:
    own = findings.spaces[band]
    values = own.statistics
    keys: dict[str, NDArray[Any]] = {
        "Population": np.arange(len(findings.points)),
        "Class": findings.labels,
        "Predicted": findings.predicted,
        "Probability": findings.confidence,
        "μ": values.argmax(axis=1) if own.categories else values[:, 0],
        "σ": values.max(axis=1) if own.categories else values[:, 1],
        "p-value": findings.p_values,
        "p in its class": findings.odd_p_values,
    }
    if column == "n":
        sizes = [part.populations.sizes for part in findings.parts]
        keys["n"] = np.concatenate([each[:, band] for each in sizes if each is not None])
    return np.argsort(-keys[column] if descending else keys[column], kind="stable")


def _headings(findings: Findings, band: int) -> dict[str, str]:
    """μ and σ are the normal family's. Another has its own use for these letters, or none."""
    own = findings.spaces[band]
    if own.categories:
        return {"μ": "Commonest", "σ": "share"}
    return {} if own.space.is_normal else {"μ": "mean", "σ": "sd"}


def _summary(own: BandSpace, index: int) -> tuple[str, str]:
    values = own.statistics[index]
    if np.isnan(values[0]):
        return "–", "–"
    if own.categories:
        return own.categories[values.argmax()], percent(values.max())
    mean, sd = values
    return mean_like(mean, sd) if sd else number(mean, 4), number(sd)


def _cells(findings: Findings, band: int, index: int, name: str) -> dict[str, str | Span]:
    (part, at), (first, second) = findings.locate(index), _summary(findings.spaces[band], index)
    label, predicted = findings.labels[index], findings.predicted[index]
    sizes = part.populations.sizes
    given, wrong = findings.given_class(index), label not in (predicted, UNLABELLED)
    return {
        "Population": name,
        "Class": given if label == UNLABELLED else findings.class_span(label),
        "Predicted": findings.class_span(predicted, bold=wrong),
        "Probability": probability(findings.confidence[index]),
        "μ": first,
        "σ": second,
        "n": ""
        if sizes is None or part.populations.gaps[1][at, band]
        else f"{sizes[at, band]:,.0f}",
        "p-value": p_value(findings.p_values[index]),
        "p in its class": p_value(findings.odd_p_values[index]),
    }
