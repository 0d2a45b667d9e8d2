"""The sortable table of populations."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Indices
from raolab.core.populations.population_set import UNLABELLED
from raolab.viz.figure.controls import Button, choose
from raolab.viz.figure.numbers import count, mean_like, number, p_value, probability
from raolab.viz.figure.scene import Blocks, Group, Span, Table, Text
from raolab.viz.pages.data.findings import Findings

_PAGE_ROWS = 50
COLUMNS = ("Population", "Class", "Predicted", "Probability", "μ", "σ", "n", "p-value")


class Listing:
    def __init__(self) -> None:
        self.subset = "all"
        self._page = 0
        self._order: tuple[str, bool] | None = None
        self._seek: int | None = None
        # Every hover makes a scene, and must not sort again.
        self._sorted = lru_cache(1)(_sorted)

    def show(self, subset: str) -> None:
        self.subset, self._page = subset, 0

    def follow(self, selected: Indices) -> None:
        """List a selection of several, and turn to the page of a single one."""
        self._seek = int(selected[0]) if len(selected) == 1 else None
        if len(selected) > 1:
            self.show("selected")
        elif self.subset == "selected":
            self.show("all")

    def subsets(self, findings: Findings, selected: Indices) -> dict[str, tuple[str, Indices]]:
        everyone = np.arange(len(findings.points))
        labelled = findings.labels != UNLABELLED
        unlabelled = ~findings.own.fitted_to
        offered = {
            "all": ("All", everyone),
            "selected": ("Selected", selected),
            "new": ("New file", everyone[len(findings.own.populations) :]),
            "unlabelled": ("Unlabelled", np.flatnonzero(unlabelled)),
            "mistaken": ("Mistaken", everyone[labelled & (findings.labels != findings.predicted)]),
        }
        return {key: subset for key, subset in offered.items() if len(subset[1])}

    def with_subsets(
        self,
        findings: Findings,
        band: int,
        selected: Indices,
        focus: int | None,
        pick: Callable[[int], None],
    ) -> Blocks:
        subsets = self.subsets(findings, selected)
        subset = self.subset if self.subset in subsets else "all"
        if self._seek is not None and self._seek not in subsets[subset][1]:
            subset = self.subset = "all"
        names = [(f"{name} {len(members):,}", key) for key, (name, members) in subsets.items()]
        pager, table = self.blocks(findings, band, subsets[subset][1], focus, pick)
        chooser = choose("subset", "Show", names, subset, self.show, "segments")
        return [Group("toolbar", [chooser, pager]), table]

    def blocks(
        self,
        findings: Findings,
        band: int,
        members: Indices,
        focus: int | None,
        pick: Callable[[int], None],
        columns: tuple[str, ...] = COLUMNS,
    ) -> tuple[Group | None, Table]:
        """The page's turner, if there is more than one page, and the table."""
        absent = {"Class": findings.study.clustered, "n": findings.own.populations.sizes is None}
        columns = tuple(name for name in columns if not absent.get(name))
        order = self._order if self._order and self._order[0] in columns else None
        if order:
            everyone = self._sorted(findings, band, *order)
            members = everyone[np.isin(everyone, members, kind="table")]
        if self._seek is not None and self._seek in members:
            self._page = int(np.argmax(members == self._seek)) // _PAGE_ROWS
        page = min(self._page, max(len(members) - 1, 0) // _PAGE_ROWS)
        shown = members[page * _PAGE_ROWS :][:_PAGE_ROWS].tolist()

        def pick_row(row: int) -> None:
            if row < len(shown):
                pick(shown[row])

        table = Table(
            "populations",
            columns,
            [list(map(_cells(findings, band, index).__getitem__, columns)) for index in shown],
            style="sheet",
            marked=[shown.index(focus)] if focus in shown else [],
            order=order and (columns.index(order[0]), order[1]),
            on_pick=pick_row,
            on_sort=lambda column: self._sort(columns[column]),
        )
        return self._pager(page, len(members)), table

    def _sort(self, column: str) -> None:
        self._order, self._page, self._seek = (column, self._order == (column, False)), 0, None

    def _turn(self, page: int) -> None:
        self._page, self._seek = page, None

    def _pager(self, page: int, total: int) -> Group | None:
        if total <= _PAGE_ROWS:
            return None
        first, last = page * _PAGE_ROWS + 1, min((page + 1) * _PAGE_ROWS, total)
        return Group(
            "cluster end",
            [
                Text(f"{first:,}–{last:,} of {count(total, 'population')}", "note"),
                Button(
                    "previous-rows", "Previous", partial(self._turn, page - 1), enabled=page > 0
                ),
                Button("next-rows", "Next", partial(self._turn, page + 1), enabled=last < total),
            ],
        )


def _sorted(findings: Findings, band: int, column: str, falling: bool) -> Indices:
    key = _sort_key(findings, band, column)
    return np.argsort(-key if falling else key, kind="stable")


def _sort_key(findings: Findings, band: int, column: str) -> NDArray[Any]:
    if column == "n":
        sizes = [part.populations.sizes for part in findings.parts]
        return np.concatenate([each[:, band] for each in sizes if each is not None])
    keys: dict[str, NDArray[Any]] = {
        "Population": np.arange(len(findings.points)),
        "Class": findings.labels,
        "Predicted": findings.predicted,
        "Probability": findings.confidence,
        "μ": findings.points[:, band, 0],
        "σ": findings.points[:, band, 1],
        "p-value": findings.p_values,
        "p in its class": findings.odd_p_values,
    }
    return keys[column]


def _cells(findings: Findings, band: int, index: int) -> dict[str, str | Span]:
    (part, at), (mean, sd) = findings.locate(index), findings.points[index, band]
    label, predicted = findings.labels[index], findings.predicted[index]
    sizes = part.populations.sizes
    given = findings.given_class(index)
    return {
        "Population": findings.name(index),
        "Class": given if label == UNLABELLED else Span(given, label, swatch="dot"),
        "Predicted": Span(
            findings.study.classes[predicted],
            predicted,
            swatch="dot",
            bold=label not in (predicted, UNLABELLED),
        ),
        "Probability": probability(findings.confidence[index]),
        "μ": mean_like(mean, sd),
        "σ": number(sd),
        "n": "" if sizes is None else f"{sizes[at, band]:,.0f}",
        "p-value": p_value(findings.p_values[index]),
        "p in its class": p_value(findings.odd_p_values[index]),
    }
