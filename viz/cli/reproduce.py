"""`raolab reproduce`: the published experiments, as tables and figures in a folder."""

import argparse
from pathlib import Path

from raolab.viz.cli.common import Commands, existing
from raolab.viz.reproduce import EXPERIMENTS


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "reproduce",
        help="run the published experiments, and save their tables and figures",
        description="Run published experiments with raolab's code. Tables are printed and saved "
        "as CSV; figures are saved as PNG and SVG.",
    )
    parser.add_argument(
        "experiments",
        nargs="*",
        type=experiment,
        metavar="EXPERIMENT",
        help=f"any of: {', '.join(EXPERIMENTS)}; default: all",
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="made if it is missing"
    )
    parser.add_argument(
        "--textures",
        type=existing,
        metavar="FOLDER",
        help="an image a class, or a subfolder a class; default: the bundled samples",
    )
    parser.add_argument("--quick", action="store_true", help="make fewer runs, as a trial")
    parser.set_defaults(run=_run)


def experiment(text: str) -> str:
    if text not in EXPERIMENTS:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of: {', '.join(EXPERIMENTS)}")
    return text


def _run(options: argparse.Namespace) -> None:
    from raolab.viz.cli.reproduce_job import run

    run(options)
