"""What `raolab fit` does and prints."""

import argparse
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from raolab.core.elliptical.comparison import NAMES, Comparison, compare_families, comparison_table
from raolab.core.elliptical.ties import PointMass
from raolab.core.errors import InputError
from raolab.core.halfplane.reports import describe_left_out
from raolab.core.io.export import to_csv
from raolab.core.io.output import write_file
from raolab.core.io.rows import numeric_columns
from raolab.core.io.tables import Table
from raolab.core.steps import finish
from raolab.viz.cli.common import check_outputs, print_rows
from raolab.viz.cli.reading import naming_flags, read
from raolab.viz.reproduce.progress import progress_bar
from raolab.viz.scene.numbers import count, number


def table_and_columns(options: argparse.Namespace) -> tuple[Table, list[str]]:
    table = read(options.table, options)
    if not (given := options.column or numeric_columns(table)):
        raise InputError(f"{table.name} has no column of numbers.")
    return table, list(dict.fromkeys(table.find(name) or name for name in given))


def run(options: argparse.Namespace) -> None:
    check_outputs([options.output], [options.table])
    families = [options.family] if options.family else list(NAMES)
    with naming_flags(), progress_bar("Fitting") as progress:
        table, columns = table_and_columns(options)
        steps = compare_families(table, columns, families=families, method=options.method)
        found = finish(steps, progress)
    if options.output:
        write_file(options.output, to_csv(comparison_table(found)))
    if options.json:
        print(json.dumps(_summary(found), allow_nan=False))
    else:
        _print(found)


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def masses_json(masses: Iterable[PointMass], columns: Sequence[str]) -> list[dict[str, Any]]:
    return [asdict(mass) | {"column": columns[mass.column]} for mass in masses]


def _notes(found: Comparison) -> list[str]:
    return [*map(describe_left_out, found.left_out), *found.notes, *filter(None, [found.verdict])]


def _summary(found: Comparison) -> dict[str, Any]:
    return {
        "rows": len(found.rows),
        "columns": found.columns,
        "best": found.best,
        "fits": {
            key: {
                "loc": fit.law.loc.tolist(),
                "scatter": fit.law.scatter.tolist(),
                "beta": None if key == "gaussian" else fit.law.beta,
                "log_likelihood": fit.log_likelihood,
                "bic": fit.bic,
                "held_out": finite(fit.held_out),
                "held_out_gap_error": finite(found.held_out_gap(key)[1]),
                "ending": fit.ending,
            }
            for key, fit in found.fits.items()
        },
        "point_masses": masses_json(found.masses, found.columns),
        "left_out": [asdict(each) for each in found.left_out],
        "notes": _notes(found),
    }


def _print(found: Comparison) -> None:
    print(f"{count(len(found.rows), 'row')} of {', '.join(found.columns)}")
    print(*_notes(found), "", sep="\n")
    scores = [
        [
            fit.name,
            "" if key == "gaussian" else number(fit.law.beta),
            *(number(value, 6) for value in (fit.log_likelihood, fit.held_out, fit.bic)),
        ]
        for key, fit in found.fits.items()
    ]
    print_rows([["family", "β", "log-likelihood", "held out, a row", "BIC"], *scores])
    best = found.fits[found.best]
    verdict = " has the least BIC" if found.verdict or found.masses else " fits best"
    print(f"\n{best.name}{verdict if len(found.fits) > 1 else ''}:")
    parameters = [
        [name, number(loc, 7), *(number(value, 4) for value in row)]
        for name, loc, row in zip(found.columns, best.law.loc, best.law.scatter, strict=True)
    ]
    print_rows([["column", "location", "scatter", *[""] * (len(found.columns) - 1)], *parameters])
