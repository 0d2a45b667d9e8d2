"""Progress bars for the command line."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

_FORMAT = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None], None]]:
    """Gives a function that takes the share done. Only a terminal shows the bar."""
    with tqdm(total=1000, desc=label, bar_format=_FORMAT, disable=None, leave=False) as bar:

        def show(share: float | None) -> None:
            bar.update(0 if share is None else int(1000 * share) - bar.n)

        yield show
