"""An experiment's settings, and the printing and saving of its results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from raolab.core.io.export import to_csv
from raolab.core.io.output import write_file
from raolab.viz.render.files import save_figure
from raolab.viz.scene.blocks import Span
from raolab.viz.scene.figure import Panel
from raolab.viz.terminal import print_rows


@dataclass(frozen=True)
class Report:
    #: Its name starts the name of each file.
    experiment: str
    folder: Path
    #: `None` stands for the bundled samples.
    textures: Path | None
    quick: bool
    saved: list[str] = field(default_factory=list)

    def heading(self, title: str, notes: Sequence[str]) -> None:
        """The notes say what was run on which data, and how that differs from the publication."""
        text = "\n".join([title, *notes])
        print(text)
        write_file(self._path("notes.txt"), f"{text}\n".encode(errors="replace"))

    def table(self, name: str, title: str, frame: pd.DataFrame) -> None:
        print(f"\n{title}")
        cells = [[_text(value) for value in row] for row in frame.itertuples(index=False)]
        print_rows([list(frame.columns), *cells])
        write_file(self._path(f"{name}.csv"), to_csv(frame))

    def figure(
        self, name: str, title: str, panels: list[Panel], legend: Sequence[Span], columns: int = 3
    ) -> None:
        for path in (self._path(f"{name}.png"), self._path(f"{name}.svg")):
            save_figure(panels, path, title=title, legend=legend, columns=columns)

    def _path(self, ending: str) -> Path:
        self.saved.append(f"{self.experiment}-{ending}")
        return self.folder / self.saved[-1]


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if pd.isna(value):
        return ""
    return f"{value:.2f}" if value == 0 or 0.01 <= abs(value) < 1e6 else f"{value:.2e}"
