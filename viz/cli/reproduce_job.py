"""The work of `raolab reproduce`."""

import argparse
from importlib import import_module
from pathlib import Path

import pandas as pd

from raolab.core.errors import InputError
from raolab.core.io.export import to_csv
from raolab.core.io.output import write_file
from raolab.viz.cli.common import print_rows
from raolab.viz.render.files import save_figure
from raolab.viz.reproduce import EXPERIMENTS
from raolab.viz.reproduce.report import Report, Settings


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
