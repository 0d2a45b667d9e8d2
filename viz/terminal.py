"""What the commands show in a terminal: tables and progress bars."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from raolab.core.steps import Result, Steps, finish

_FORMAT = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"


def print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Columns, the first flush left and the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None], None]]:
    """Gives a function that takes the share done. Only a terminal shows the bar."""
    with tqdm(total=1000, desc=label, bar_format=_FORMAT, disable=None, leave=False) as bar:

        def show(share: float | None) -> None:
            bar.update(0 if share is None else int(1000 * share) - bar.n)

        yield show


def with_progress(label: str, steps: Steps[Result]) -> Result:
    with progress_bar(label) as progress:
        return finish(steps, progress)
