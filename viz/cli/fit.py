"""`raolab fit`: the Estimate page's comparison of families, from the shell."""

import argparse
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, get_args

from raolab.core.elliptical.comparison import (
    FamilyComparison,
    compare_families,
    comparison_table,
)
from raolab.core.elliptical.methods import METHODS
from raolab.core.elliptical.mixtures import algorithms
from raolab.core.elliptical.mixtures.algorithms import HELD
from raolab.core.elliptical.mixtures.fitting import TOO_NARROW, compare_mixtures, sizes_to_try
from raolab.core.elliptical.mixtures.mixture import NAMES, Mixture
from raolab.core.elliptical.mixtures.reports import assigned_table_csv, parameters_csv, shape_of
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import BUDGET_USED
from raolab.core.elliptical.ties import PointMass
from raolab.core.errors import InputError
from raolab.core.io.export import to_csv
from raolab.core.io.options import Transform
from raolab.core.io.output import write_file
from raolab.core.io.rows import NumericRows, numeric_columns, numeric_rows
from raolab.core.io.transforms import DIFFERENCED, Transformation
from raolab.core.populations.population_set import describe_left_out
from raolab.viz.cli.common import check_outputs, existing
from raolab.viz.cli.reading import add_reading_options, naming_flags, read
from raolab.viz.scene.numbers import count, number
from raolab.viz.terminal import print_rows, with_progress

_MIXTURE_METHODS = ("auto", *(key for key in algorithms.METHODS if key != "literal"))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Fit elliptical distributions to the numeric columns of a table, and compare "
        "them by BIC and by held-out likelihood."
    )
    parser.add_argument("table", type=existing, help="a CSV, TSV, Excel or Parquet file")
    parser.add_argument(
        "--column",
        nargs="+",
        action="extend",
        metavar="COL",
        help="default: those that hold measurements",
    )
    parser.add_argument(
        "--transform",
        choices=get_args(Transform),
        default="none",
        help="fit logarithms, differences or log returns; the last two follow any date column",
    )
    parser.add_argument(
        "--within", metavar="COL", help="take differences within each series that this column names"
    )
    parser.add_argument("--family", choices=NAMES, help="default: all three")
    parser.add_argument(
        "--method",
        choices=tuple(dict.fromkeys(METHODS + _MIXTURE_METHODS)),
        default="auto",
        help="default: auto, which is maximum likelihood; em and cig-ds are for mixtures",
    )
    parser.add_argument(
        "--components",
        type=components,
        metavar="K|bic",
        help="fit mixtures of K components, or choose K from 1 to 8 by BIC",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="CSV",
        help="the parameters: a row for each family or component, and column",
    )
    parser.add_argument(
        "--assignments",
        type=Path,
        metavar="CSV",
        help="with --components: the whole table, with each row's component and its probability",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)
    parser.epilog = (
        "With --json, `rows` and `columns` say what was fitted, and `left_out` and `notes` what "
        "was not.\n"
        "`best` is the family with the least BIC, passing over an MGGD that fails on held-out "
        "rows.\n"
        "`fits` has each family's `loc`, `scatter`, `beta`, `log_likelihood`, `bic` and "
        "`ending`.\n"
        "A fit's `held_out` is the mean log-likelihood in five folds of at most 50,000 rows in "
        "all, or null if a fold failed. `held_out_gap_error` is the standard error of its gap "
        "from the best family.\n"
        "`point_masses` has the `column`, `value` and `share` of each value that occurs far too "
        "often.\n"
        "With --components, `weights` and `components` give the best mixture, heaviest first. "
        "Each has `loc`, `scatter`, `beta`, and in `point_mass` the columns in which it has no "
        "spread.\n"
        "`tried` then has each mixture's `family`, `components`, `log_likelihood`, `bic` and "
        "`ending`."
    )


def components(text: str) -> int | str:
    if text.lower() == "bic":
        return "bic"
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number from 1 nor bic")
    return int(text)


def run(options: argparse.Namespace) -> None:
    if options.method not in (_MIXTURE_METHODS if options.components else METHODS):
        reason = "does not go with" if options.components else "needs"
        raise InputError(f"--method {options.method} {reason} --components.")
    if options.assignments and not options.components:
        raise InputError("--assignments needs --components.")
    if options.within and options.transform not in DIFFERENCED:
        raise InputError("--within needs --transform difference or log-return.")
    check_outputs([options.output, options.assignments], [options.table])
    transformation = Transformation(options.transform, options.within)
    families = [options.family] if options.family else list(NAMES)
    with naming_flags():
        table = read(options.table, options)
        if not (given := options.column or numeric_columns(table)):
            raise InputError(f"{table.name} has no column of numbers.")
        columns = list(dict.fromkeys(table.find(name) or name for name in given))
        if options.components:
            rows = numeric_rows(table, columns, transformation)
            mixture, summary = _fit_mixtures(rows, families, options)
            parameters, show = (
                parameters_csv(mixture, rows.names),
                partial(_print_mixtures, summary),
            )
        else:
            steps = compare_families(
                table,
                columns,
                families=families,
                method=options.method,
                transformation=transformation,
            )
            found = with_progress("Fitting", steps)
            summary = _summary(found)
            parameters, show = to_csv(comparison_table(found)), partial(_print, found)
    if options.output:
        write_file(options.output, parameters)
    if options.assignments:
        write_file(options.assignments, with_progress("Saving", assigned_table_csv(mixture, rows)))
    if options.json:
        print(json.dumps(summary, allow_nan=False))
    else:
        print(f"{count(summary['rows'], 'row')} of {', '.join(summary['columns'])}")
        print(*summary["notes"], "", sep="\n")
        show()


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _masses_json(masses: Iterable[PointMass], columns: Sequence[str]) -> list[dict[str, Any]]:
    return [asdict(mass) | {"column": columns[mass.column]} for mass in masses]


def _summary(found: FamilyComparison) -> dict[str, Any]:
    notes = [*map(describe_left_out, found.left_out), *found.notes, *filter(None, [found.verdict])]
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
                "held_out": _finite(fit.held_out),
                "held_out_gap_error": _finite(found.held_out_gap(key)[1]),
                "ending": fit.ending,
            }
            for key, fit in found.fits.items()
        },
        "point_masses": _masses_json(found.masses, found.columns),
        "left_out": [asdict(each) for each in found.left_out],
        "notes": notes,
    }


def _print(found: FamilyComparison) -> None:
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


def _fit_mixtures(
    read: NumericRows, families: list[str], options: argparse.Namespace
) -> tuple[Mixture, dict[str, Any]]:
    """The mixture of least BIC, heaviest component first, and what `--json` prints."""
    columns, left_out = read.names, read.left_out
    rows = as_samples(read.values, columns)
    sizes = sizes_to_try(rows) if options.components == "bic" else [options.components]
    steps = compare_mixtures(rows, families, sizes, options.method, columns)
    found = with_progress("Fitting", steps)
    best, mixture = found.best, found.best.mixture.heaviest_first()
    notes = [*map(describe_left_out, left_out), *read.notes, *found.notes]
    notes += [best.ending.advice] if best.ending in (HELD, BUDGET_USED, TOO_NARROW) else []
    return mixture, {
        "rows": len(rows),
        "columns": columns,
        "best": best.mixture.family,
        **_mixture_parameters(mixture, columns),
        "point_masses": _masses_json(found.masses, columns),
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


def _mixture_parameters(mixture: Mixture, columns: Sequence[str]) -> dict[str, Any]:
    return {
        "weights": mixture.weights.tolist(),
        "components": [
            {
                "loc": law.loc.tolist(),
                "scatter": law.scatter.tolist(),
                "beta": shape_of(law, mixture),
                "point_mass": [name for i, name in enumerate(columns) if not law.scatter[i, i]],
            }
            for law in mixture.components
        ],
    }


def _print_mixtures(summary: dict[str, Any]) -> None:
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
