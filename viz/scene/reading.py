"""The blocks that only a lesson has: prose, and the ways to answer an exercise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from raolab.viz.scene.blocks import Block


@dataclass(frozen=True)
class Prose(Block):
    """HTML that `viz.course` has made safe, with the text of each of its live values."""

    id: str
    html: bytes
    values: Sequence[tuple[str, str]]
    #: Gets the number of a link.
    on_follow: Callable[[int], object]


@dataclass(frozen=True)
class Entry(Block):
    """A box for a line of text. Its `button` sends the text or, with none, leaving it does."""

    id: str
    label: str
    value: str
    on_enter: Callable[[str], None]
    button: str = ""


@dataclass(frozen=True)
class Options(Block):
    """Passages to choose from, and a button that sends the choice."""

    id: str
    children: Sequence[Prose]
    picked: Sequence[int]
    several: bool
    on_enter: Callable[[list[int]], None]


@dataclass(frozen=True)
class Keeper(Block):
    """Unseen. It keeps a text in the browser's local storage, and hands back what is there."""

    id: str
    key: str
    #: Empty until the browser has said what it holds.
    text: str
    on_restore: Callable[[str], None]


@dataclass(frozen=True)
class Watch(Block):
    """Unseen. While it is there the browser asks for a scene every so many seconds."""

    pause: float


@dataclass(frozen=True)
class Jump(Block):
    """Unseen. When its number changes, the article scrolls to a heading."""

    number: int
    anchor: str
