"""Looking through a scene."""

from collections.abc import Iterator
from typing import TypeVar

from raolab.viz.figure.scene import Block

Kind = TypeVar("Kind", bound=Block)


def blocks_in(scene: Block | None, kind: type[Kind]) -> Iterator[Kind]:
    """Every block of a kind, in reading order. Floating cards do not count."""
    waiting = [scene]
    while waiting:
        block = waiting.pop()
        if isinstance(block, kind):
            yield block
        if children := getattr(block, "children", None):
            waiting += reversed(children)
