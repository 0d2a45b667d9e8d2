"""The Data page in links and workspaces."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from raolab.core.errors import InputError
from raolab.core.io.recipe import Divisor, Period, Shape, Transform
from raolab.viz.figure.memory import (
    Check,
    Field,
    Fields,
    attribute,
    one_of,
    optional,
    parameters,
    several,
    whole,
)
from raolab.viz.pages.data.draft import Draft
from raolab.viz.pages.data.state import SAMPLE, DataState
from raolab.viz.tables.reading import reading_field


def fields(state: DataState) -> list[Fields]:
    draft, sequel, findings = state.draft, state.sequel, state.findings
    private = any(each and each.reading.source is not SAMPLE for each in (draft, sequel))
    most = len(findings.points) - 1 if findings else -1
    bands = len(findings.study.populations.bands) if findings else 0
    chosen = {
        "band": attribute(state, "band", optional(whole(0, bands - 1))),
        "selected": Field(
            lambda: state.selected,
            lambda stored: state.select(np.array(several(whole(0, most), 10**7)(stored), np.intp)),
        ),
        "focus": attribute(state, "focus", optional(whole(0, most))),
        **parameters(state, "tab"),
    }
    model = parameters(
        state, "rule", "shrinkage", "priors", "laplace", "clusters", "false_alarms", "oddness"
    )
    return [
        {
            **model,
            "table": reading_field(
                draft.reading if draft else None,
                SAMPLE,
                lambda source: state.take_file(source).reading,
            ),
        },
        {
            "recipe": Field(
                lambda: draft.recipe if draft else None,
                lambda stored: _follow(draft, stored),
                private,
            )
        },
        {
            "new table": reading_field(
                sequel.reading if sequel else None,
                None,
                lambda source: state.take_sequel(source).reading,
            )
        },
        {name: replace(field, private=private) for name, field in chosen.items()},
    ]


def _follow(draft: Draft | None, stored: Any) -> None:
    if stored is None:
        return
    if draft is None or draft.table is None:
        raise InputError("there is no table")
    column = one_of(draft.table.columns)
    checks: dict[str, Check[Any]] = {
        **dict.fromkeys(("values", "sds", "sizes", "population"), several(column)),
        **dict.fromkeys(("label", "date", "group"), optional(column)),
        "sd_divisor": one_of(get_args(Divisor)),
        "label_by_column": one_of((False, True)),
        "period": optional(one_of(get_args(Period))),
        "window": optional(whole(2)),
        "transform": one_of(get_args(Transform)),
    }
    edits = {name: check(stored[name]) for name, check in checks.items()}
    draft.change_shape(one_of(get_args(Shape))(stored["shape"]))
    draft.change(**edits)
