"""`raolab fit`: the Estimate page's comparison of families, from the shell."""

import argparse
from pathlib import Path

from raolab.viz.cli.common import Commands, existing
from raolab.viz.cli.reading import add_reading_options


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "fit",
        help="fit Gaussian, MGGD and Student-t distributions to a table's columns",
        description="Fit elliptical distributions to the numeric columns of a table, and compare "
        "them by BIC and by held-out likelihood.",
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
        "--family", choices=("gaussian", "mggd", "student-t"), help="default: all three"
    )
    parser.add_argument(
        "--method",
        choices=("auto", "moments", "fixed-point", "cig-offline", "cig-online", "sg"),
        default="auto",
        help="default: auto, which is maximum likelihood",
    )
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="the fits' parameters")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    from raolab.viz.cli.fit_job import run

    run(options)
