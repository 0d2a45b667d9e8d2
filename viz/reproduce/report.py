"""What an experiment is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from raolab.viz.scene.blocks import Span
from raolab.viz.scene.figure import Panel


@dataclass(frozen=True)
class Settings:
    #: `None` stands for the bundled samples.
    textures: Path | None = None
    quick: bool = False


@dataclass(frozen=True, eq=False)
class Table:
    #: The end of its file's name.
    name: str
    title: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class Figure:
    #: The end of its files' names.
    name: str
    title: str
    panels: Sequence[Panel]
    legend: Sequence[Span] = ()
    columns: int = 3


@dataclass(frozen=True)
class Report:
    title: str
    #: What was run on which data, and how that differs from the publication.
    notes: Sequence[str]
    tables: Sequence[Table]
    figures: Sequence[Figure]
