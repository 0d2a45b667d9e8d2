"""What a lesson's module provides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.scene.palette import Colour
from raolab.viz.scene.blocks import Block, Blocks, Group, Prose, Span, Text
from raolab.viz.course.markup import script


@dataclass(frozen=True)
class Live:
    """What the prose refers to by name."""

    #: For `{{figure name}}`, in a paragraph of its own.
    figures: Mapping[str, Block]
    #: For `{{name}}`.
    numbers: Mapping[str, str] = field(default_factory=dict)
    #: For `[words](page:name)`; `link_to` makes them.
    links: Mapping[str, str] = field(default_factory=dict)


class Lesson(Exhibit):
    #: The name of its prose file.
    prose = ""

    def live(self) -> Live:
        raise NotImplementedError

    def scene(self) -> Block:
        live, blocks = self.live(), list[Block]()
        numbers, links = list(live.numbers.items()), list(live.links.items())
        for at, part in enumerate(script(self.prose).parts):
            if at % 2 == 0:
                blocks.append(Prose(part, numbers, links))
            else:
                blocks.append(
                    live.figures.get(part) or Text(f"There is no figure named {part}.", "alert")
                )
        return Group("lesson", blocks)


def exhibit(
    id: str,
    plots: Blocks,
    controls: Blocks = (),
    *,
    legend: Sequence[Span] = (),
    try_this: str = "",
    below: Block | None = None,
    short: bool = False,
) -> Block:
    """A lesson's figure: plots side by side, their legend, controls or a player, and a task."""
    blocks = [
        Group("row plots short-plots" if short else "row plots", plots),
        Text(legend, "legend") if legend else None,
        Group("toolbar", controls) if controls else None,
        Text([Span("Try this: ", bold=True), try_this], "note") if try_this else None,
        below,
    ]
    return Group("exhibit", blocks, id)


def lines(*entries: tuple[str, Colour]) -> list[Span]:
    """A legend of solid lines."""
    return [Span(name, colour, swatch="line") for name, colour in entries]


def open_lesson(name: str) -> Lesson:
    """A reader's own state: the class `<Name>Lesson` of the module `<name>`."""
    module = import_module(f"raolab.viz.views.learn.{name}")
    lesson: Lesson = getattr(module, f"{name.capitalize()}Lesson")()
    return lesson
