"""What a lesson's module provides."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.scene import Block, Blocks, Group, Prose, Span, Text
from raolab.viz.lessons.markup import script

_TRY = "Try this: "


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
    id: str, plots: Blocks, controls: Blocks = (), caption: Block | None = None, short: bool = False
) -> Block:
    """A lesson's figure: plots side by side, then controls or a player, then a caption."""
    stage = Group("row plots short-plots" if short else "row plots", plots)
    return Group(
        "exhibit",
        [stage, Group("toolbar", controls) if controls else None, *_captions(caption)],
        id,
    )


def _captions(caption: Block | None) -> Blocks:
    """A caption's "Try this" gets a line of its own, and looks the same in every lesson."""
    if not isinstance(caption, Text):
        return [caption]
    *key, last = [caption.spans] if isinstance(caption.spans, str) else caption.spans or [""]
    if not (isinstance(last, str) and last.startswith(_TRY)):
        return [caption]
    hint = Text([Span(_TRY, bold=True), last.removeprefix(_TRY)], "note")
    return [Text(key, "legend") if key else None, hint]
