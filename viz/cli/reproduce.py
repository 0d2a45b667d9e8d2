"""`raolab reproduce`: the published experiments, as tables and figures in a folder."""

import argparse
from importlib import import_module
from pathlib import Path

import pandas as pd

from raolab.core.errors import InputError
from raolab.core.io.export import to_csv
from raolab.core.io.output import write_file
from raolab.viz.cli.common import existing, print_rows
from raolab.viz.render.files import save_figure
from raolab.viz.reproduce import EXPERIMENTS
from raolab.viz.reproduce.report import Report, Settings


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
        help="an image a class, or a subfolder a class; default: the bundled samples",
    )
    parser.add_argument("--quick", action="store_true", help="make fewer runs, as a trial")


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
        report = import_module(EXPERIMENTS[name]).run(Settings(textures, options.quick))
        _publish(name, report, folder)


def _publish(name: str, report: Report, folder: Path) -> None:
    heading = "\n".join([report.title, *report.notes])
    print(heading)
    saved = [folder / f"{name}-notes.txt"]
    write_file(saved[0], f"{heading}\n".encode(errors="replace"))
    for table in report.tables:
        print(f"\n{table.title}")
        cells = [[_text(value) for value in row] for row in table.frame.itertuples(index=False)]
        print_rows([list(table.frame.columns), *cells])
        saved.append(folder / f"{name}-{table.name}.csv")
        write_file(saved[-1], to_csv(table.frame))
    for figure in report.figures:
        for suffix in ("png", "svg"):
            saved.append(folder / f"{name}-{figure.name}.{suffix}")
            save_figure(
                figure.panels,
                saved[-1],
                title=figure.title,
                legend=figure.legend,
                columns=figure.columns,
            )
    print(f"\nSaved in {folder}: {', '.join(path.name for path in saved)}\n")


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if pd.isna(value):
        return ""
    return f"{value:.2f}" if value == 0 or 0.01 <= abs(value) < 1e6 else f"{value:.2e}"
