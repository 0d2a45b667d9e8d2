"""`raolab reproduce`: the published experiments, as tables and figures in a folder."""

import argparse
from importlib import import_module
from pathlib import Path

from raolab.core.errors import InputError
from raolab.viz.cli.common import existing
from raolab.viz.reproduce import EXPERIMENTS
from raolab.viz.reproduce.report import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Run published experiments with raolab's code. Tables are printed and saved "
        "as CSV; figures are saved as PNG and SVG."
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
        help="as for raolab textures; default: the bundled samples",
    )
    parser.add_argument("--quick", action="store_true", help="make fewer runs, as a trial")
    parser.epilog = (
        "The files replace those of an earlier run. `EXPERIMENT-notes.txt` says what was run on "
        "which data.\n"
        "The experiments textures and segmentation use --textures. The bundled samples are not "
        "the paper's VisTex pictures.\n"
        "The experiment mixtures takes a few minutes."
    )


def experiment(text: str) -> str:
    if text not in EXPERIMENTS:
        raise argparse.ArgumentTypeError(f"{text!r} is not one of: {', '.join(EXPERIMENTS)}")
    return text


def run(options: argparse.Namespace) -> None:
    folder, textures = options.output, options.textures
    if textures and folder.resolve().is_relative_to(textures.resolve()):
        raise InputError(
            f"{folder} is in the folder of textures, where the figures would be read as "
            "textures. Choose a folder outside it."
        )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name in dict.fromkeys(options.experiments or EXPERIMENTS):
        report = Report(name, folder, textures, options.quick)
        import_module(f"raolab.viz.reproduce.{name}").run(report)
        print(f"\nSaved in {folder}: {', '.join(report.saved)}\n")
