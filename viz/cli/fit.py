"""`raolab fit`: the Estimate page's comparison of families, from the shell."""

import argparse
from pathlib import Path

from raolab.core.elliptical.methods import METHODS
from raolab.core.elliptical.mixtures import algorithms
from raolab.core.errors import InputError
from raolab.viz.cli.common import Commands, existing
from raolab.viz.cli.reading import add_reading_options

_MIXTURE_METHODS = ("auto", *(key for key in algorithms.METHODS if key != "literal"))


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
    parser.add_argument("-o", "--output", type=Path, metavar="CSV", help="the fits' parameters")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_reading_options(parser)
    parser.set_defaults(run=_run)


def components(text: str) -> int | str:
    if text.lower() == "bic":
        return "bic"
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number from 1 nor bic")
    return int(text)


def _run(options: argparse.Namespace) -> None:
    if options.method not in (_MIXTURE_METHODS if options.components else METHODS):
        reason = "does not go with" if options.components else "needs"
        raise InputError(f"--method {options.method} {reason} --components.")
    if options.components:
        from raolab.viz.cli.fit_mixture_job import run
    else:
        from raolab.viz.cli.fit_job import run

    run(options)
