"""Long computations as generators, so that their caller can show progress and stop them.

Such a generator yields the share of its work that is done, or None if that is not known, about
every few hundredths of a second. It returns its result.
"""

from collections.abc import Callable, Generator
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")
Steps: TypeAlias = Generator[float | None, None, Result]


def finish(
    steps: Steps[Result], progress: Callable[[float | None], object] = lambda _: None
) -> Result:
    """Run the steps to their end, and return their result."""
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        progress(share)


def part(steps: Steps[Result], index: int, count: int) -> Steps[Result]:
    """The steps as one of `count` equal parts of a larger piece of work."""
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result
        yield (index + (share or 0)) / count
