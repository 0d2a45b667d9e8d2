"""What the commands share."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from raolab.core.errors import InputError


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text)


def rate(text: str) -> float:
    if not 0 < float(text) < 1:
        raise ValueError(text)
    return float(text)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Before any work: no output may replace an input or another output."""
    wanted, sources = list(filter(None, outputs)), list(filter(None, inputs))
    if len({path.resolve() for path in wanted}) < len(wanted):
        raise InputError("Two outputs have the same name.")
    for path in wanted:
        if path.exists() and any(map(path.samefile, sources)):
            raise InputError(f"{path} is an input, and will not be overwritten.")
        if not path.parent.is_dir():
            raise InputError(f"There is no folder {path.parent}.")
