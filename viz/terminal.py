"""What the commands show in a terminal: tables and progress bars."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from tqdm import tqdm

from raolab.core.steps import Result, Steps, finish

_BAR = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
_CLOCK = "{desc}… {elapsed}"


def print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Columns, the first flush left and the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *others in rows:
        print(first.ljust(widths[0]), *map(str.rjust, others, widths[1:]), sep="  ")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None], None]]:
    """Gives a function that takes the share done, or None while that is not known.

    The label shows at once, then the time so far, and a bar once there is a share. All this goes
    to the standard error, only if that is a terminal, and is wiped at the end.
    """
    # Without miniters, tqdm would not draw again until the share has grown.
    with tqdm(
        total=1000, desc=label, bar_format="{desc}…", disable=None, leave=False, miniters=0
    ) as bar:

        def show(share: float | None) -> None:
            done = bar.n if share is None else int(1000 * share)
            bar.bar_format = _BAR if done else _CLOCK
            bar.update(done - bar.n)

        yield show


def with_progress(label: str, steps: Steps[Result]) -> Result:
    """Run a computation that yields its share done, and return its result."""
    with progress_bar(label) as progress:
        return finish(steps, progress)


def last_with_progress(
    label: str, states: Iterable[Result], share: Callable[[Result], float | None] = lambda _: None
) -> Result:
    """Run an algorithm that yields its states, and return the last. `share` measures a state."""
    with progress_bar(label) as progress:
        for state in states:
            progress(share(state))
    return state
