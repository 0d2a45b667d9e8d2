"""`raolab classify`: the Data page's job, from the shell."""

import argparse
from pathlib import Path

from raolab.core.halfplane.rules import RULES
from raolab.viz.cli.common import Commands, existing
from raolab.viz.cli.reading import add_reading_options


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "classify",
        help="fit, validate and apply a classifier of populations",
        description="Fit a classifier to the populations of a table, cross-validate it, and "
        "classify. What you leave unsaid about the columns is proposed, as on the Data page.",
    )
    parser.add_argument("table", type=existing, help="a CSV, TSV, Excel or Parquet file")
    parser.set_defaults(run=_run)

    columns = parser.add_argument_group("columns", argument_default=argparse.SUPPRESS)
    columns.add_argument(
        "--shape",
        choices=("long", "wide", "across", "summary"),
        help="a row is a measurement; a column is a population; a row is a population, "
        "as its readings or as their mean and sd",
    )
    for flag, field, text in (
        (
            "--value",
            "values",
            "the bands; if wide, the populations; else the readings or the means",
        ),
        ("--population", "population", "what tells populations apart"),
        ("--sd", "sds", "in a summary, the standard deviation of each mean"),
        ("--n", "sizes", "in a summary, the sizes"),
    ):
        columns.add_argument(flag, dest=field, nargs="+", action="extend", metavar="COL", help=text)
    columns.add_argument("--sd-divisor", choices=("n-1", "n"), help="default: n-1")
    labels = columns.add_mutually_exclusive_group()
    labels.add_argument("--label", metavar="COL", help="each population's class")
    labels.add_argument(
        "--label-by-column", action="store_true", help="if wide, each column is a class"
    )
    labels.add_argument("--no-label", action="store_true", default=False, help="look for clusters")
    columns.add_argument("--date", metavar="COL", help="orders the rows and the folds")
    cuts = columns.add_mutually_exclusive_group()
    cuts.add_argument("--period", choices=("day", "week", "month"), help="a population for each")
    cuts.add_argument("--window", type=int, metavar="N", help="a population for every N rows")
    columns.add_argument("--transform", choices=("none", "log", "difference", "log-return"))
    columns.add_argument(
        "--group", metavar="COL", help="populations that share it stay in one fold"
    )
    add_reading_options(parser)

    model = parser.add_argument_group("model")
    model.add_argument("--rule", choices=list(RULES), default="riemannian")
    model.add_argument(
        "--shrinkage",
        type=shrinkage,
        default="auto",
        metavar="auto|N",
        help="0 is the published fit",
    )
    model.add_argument("--priors", choices=("equal", "frequency"), default="equal")
    model.add_argument(
        "--laplace", action="store_true", help="ignore small populations' sampling noise"
    )
    model.add_argument(
        "--clusters",
        type=int,
        metavar="K",
        help="without labels; default: as many as the data show",
    )
    model.add_argument(
        "--false-alarms", type=rate, default=0.01, metavar="RATE", help="default: 0.01"
    )
    model.add_argument("--compare", action="store_true", help="cross-validate every rule")

    results = parser.add_argument_group("results")
    results.add_argument(
        "--predict", type=existing, metavar="NEW", help="classify this file by the fit"
    )
    results.add_argument(
        "-o", "--output", type=Path, metavar="CSV", help="the predictions, of NEW if it is given"
    )
    results.add_argument("--posteriors", type=Path, metavar="CSV")
    results.add_argument("--parameters", type=Path, metavar="CSV")
    results.add_argument("--json", action="store_true", help="print one JSON object")


def shrinkage(text: str) -> str | float:
    return text if text == "auto" else float(text)


def rate(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ValueError(text)
    return float(text)


def _run(options: argparse.Namespace) -> None:
    from raolab.viz.cli.classify_job import run

    run(options)
