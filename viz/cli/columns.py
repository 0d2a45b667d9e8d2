"""The options of the commands that make populations of a table."""

import argparse
from dataclasses import asdict
from typing import Any, get_args

from raolab.core.io.options import BAND_FAMILIES, Period, Recipe, Shape, Transform, band_family
from raolab.core.io.recipe import complete, without_label
from raolab.core.io.tables import Table
from raolab.viz.cli.common import existing
from raolab.viz.cli.reading import add_reading_options


def add_column_options(parser: argparse.ArgumentParser) -> None:
    """The table, what its columns mean, and how it is read."""
    parser.add_argument("table", type=existing, help="a CSV, TSV, Excel or Parquet file")

    columns = parser.add_argument_group("columns", argument_default=argparse.SUPPRESS)
    columns.add_argument(
        "--shape",
        choices=get_args(Shape),
        help="long: a row is a measurement; wide: a column is a population; "
        "the others: a row is a population",
    )
    for flag, field, text in (
        (
            "--value",
            "values",
            "the columns of measurements; in a summary, the means",
        ),
        ("--population", "population", "what tells populations apart"),
        ("--sd", "sds", "in a summary, the standard deviation of each mean"),
        ("--n", "sizes", "in a summary, the sizes"),
    ):
        columns.add_argument(flag, dest=field, nargs="+", action="extend", metavar="COL", help=text)
    columns.add_argument(
        "--sd-divisor", choices=("n-1", "n"), help="of a summary's sd; default: n-1"
    )
    columns.add_argument("--count", metavar="COL", help="how many times each row occurred")
    labels = columns.add_mutually_exclusive_group()
    labels.add_argument("--label", metavar="COL", help="each population's class")
    labels.add_argument(
        "--label-by-column", action="store_true", help="if wide, each column is a class"
    )
    labels.add_argument(
        "--no-label",
        action="store_true",
        default=False,
        help="no column is a class; classify then looks for clusters",
    )
    columns.add_argument("--date", metavar="COL", help="orders the rows and the folds")
    cuts = columns.add_mutually_exclusive_group()
    cuts.add_argument("--period", choices=get_args(Period), help="make a population of each period")
    cuts.add_argument("--window", type=int, metavar="N", help="a population for every N rows")
    columns.add_argument("--transform", choices=get_args(Transform))
    columns.add_argument(
        "--family",
        dest="families",
        type=band_family,
        action="append",
        metavar="COL=NAME",
        help=f"overrule a band's family: {', '.join(BAND_FAMILIES)}",
    )
    columns.add_argument(
        "--group", metavar="COL", help="populations that share it stay in one fold"
    )
    add_reading_options(parser)


def recipe_of(table: Table, options: argparse.Namespace) -> Recipe:
    given = {name: x for name, x in vars(options).items() if name in Recipe.__dataclass_fields__}
    recipe = complete(table, **given)
    return without_label(recipe) if options.no_label else recipe


def columns_of(recipe: Recipe) -> dict[str, Any]:
    return {name: value for name, value in asdict(recipe).items() if value}


def print_columns(columns: dict[str, Any]) -> None:
    for name, value in columns.items():
        if name != "sd_divisor" or columns["shape"] == "summary":
            text = ", ".join(value) if isinstance(value, tuple) else value
            print(f"  {name.replace('_', ' ')}: {text}")
