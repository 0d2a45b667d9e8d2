"""What `raolab fit --components` does and prints."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from raolab.core.elliptical.comparison import NAMES
from raolab.core.elliptical.mixtures.algorithms import HELD
from raolab.core.elliptical.mixtures.comparison import TOO_NARROW, compare_mixtures, sizes_to_try
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import BUDGET_USED
from raolab.core.halfplane.reports import describe_left_out
from raolab.core.io.export import to_csv
from raolab.core.io.output import write_file
from raolab.core.io.rows import numeric_rows
from raolab.core.steps import finish
from raolab.viz.cli.common import check_outputs, print_rows
from raolab.viz.cli.fit_job import finite, masses_json, table_and_columns
from raolab.viz.cli.reading import naming_flags
from raolab.viz.reproduce.progress import progress_bar
from raolab.viz.scene.numbers import count, number


def run(options: argparse.Namespace) -> None:
    check_outputs([options.output], [options.table])
    families = [options.family] if options.family else list(NAMES)
    with naming_flags(), progress_bar("Fitting") as progress:
        table, columns = table_and_columns(options)
        rows, left_out = numeric_rows(table, columns)
        rows = as_samples(rows, columns)
        sizes = sizes_to_try(rows) if options.components == "bic" else [options.components]
        found = finish(compare_mixtures(rows, families, sizes, options.method, columns), progress)
    best = found.best
    notes = [*map(describe_left_out, left_out), *found.notes]
    notes += [best.ending.advice] if best.ending in (HELD, BUDGET_USED, TOO_NARROW) else []
    summary = {
        "rows": len(rows),
        "columns": columns,
        "best": best.mixture.family,
        **_parameters(best.mixture, columns),
        "point_masses": masses_json(found.masses, columns),
        "tried": [
            {
                "family": family,
                "components": k,
                "log_likelihood": fit.log_likelihood,
                "bic": fit.bic,
                "ending": fit.ending.name,
            }
            for (family, k), fit in found.fits.items()
        ],
        "left_out": [asdict(each) for each in left_out],
        "notes": [*notes, *best.events],
    }
    if options.output:
        write_file(options.output, to_csv(_table(summary, columns)))
    if options.json:
        print(json.dumps(summary, allow_nan=False))
    else:
        _print(summary)


def _parameters(mixture: Mixture, columns: Sequence[str]) -> dict[str, Any]:
    order = (-mixture.weights).argsort(kind="stable")
    return {
        "weights": mixture.weights[order].tolist(),
        "components": [
            {
                "loc": law.loc.tolist(),
                "scatter": law.scatter.tolist(),
                "beta": None if mixture.gaussian else finite(law.beta),
                "point_mass": [name for i, name in enumerate(columns) if not law.scatter[i, i]],
            }
            for law in (mixture.components[k] for k in order)
        ],
    }


def _table(summary: dict[str, Any], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "family": NAMES[summary["best"]],
            "component": k + 1,
            "weight": summary["weights"][k],
            "beta": law["beta"],
            "column": column,
            "location": law["loc"][i],
        }
        | {f"scatter: {name}": law["scatter"][i][j] for j, name in enumerate(columns)}
        | {"point mass": column in law["point_mass"]}
        for k, law in enumerate(summary["components"])
        for i, column in enumerate(columns)
    )


def _print(summary: dict[str, Any]) -> None:
    print(f"{count(summary['rows'], 'row')} of {', '.join(summary['columns'])}")
    print(*summary["notes"], "", sep="\n")
    scores = [
        [
            NAMES[fit["family"]],
            str(fit["components"]),
            *(number(fit[key], 6) for key in ("log_likelihood", "bic")),
            fit["ending"],
        ]
        for fit in summary["tried"]
    ]
    print_rows([["family", "K", "log-likelihood", "BIC", "ending"], *scores])
    laws = summary["components"]
    verdict = " has the least BIC" if len(scores) > 1 else ""
    print(f"\n{NAMES[summary['best']]} with {count(len(laws), 'component')}{verdict}:")
    lines = [
        ["component", *(str(k + 1) for k in range(len(laws)))],
        ["weight", *map(number, summary["weights"])],
    ]
    if summary["best"] != "gaussian":
        lines.append(["β", *(number(law["beta"]) if law["beta"] else "" for law in laws)])
    for i, column in enumerate(summary["columns"]):
        marks = ("point mass at " * (column in law["point_mass"]) for law in laws)
        places = (mark + number(law["loc"][i], 7) for mark, law in zip(marks, laws, strict=True))
        lines.append([column, *places])
    print_rows(lines)
