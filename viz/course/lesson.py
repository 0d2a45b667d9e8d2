"""One lesson as a reader has it: its views, its live prose and its exercises."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.course.exercises import Card, Quantity, inputs_of, worked_out
from raolab.viz.course.exhibit import Exhibit
from raolab.viz.course.script import Embed, Exercise, Mistake, Passage, Script
from raolab.viz.runtime.files import Download
from raolab.viz.runtime.view import View, Visit
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import formatted
from raolab.viz.scene.reading import Prose

if TYPE_CHECKING:
    from raolab.viz.course.page import CoursePage


def _start_of(embed: Embed) -> object:
    """What decides how a view starts, apart from the lines that it is written on."""
    kinds = embed.set, embed.files, embed.zoom
    return embed.view, [{name: each.value for name, each in kind.items()} for kind in kinds]


class Lesson(View):
    def __init__(self, page: "CoursePage", key: str) -> None:
        super().__init__(page)
        self._page, self._key = page, key
        self.script = Script("", "")
        self.exhibits: dict[str, Exhibit] = {}
        #: What only running its views can show to be wrong.
        self.mistakes: dict[Mistake, None] = {}
        self._left_out: set[int] = set()

    def take(self, script: Script) -> None:
        """Follow a file that has been saved again. A view whose start is the same goes on."""
        earlier, self.script = self.exhibits, script
        self.exhibits, self.mistakes, self._left_out = {}, {}, set()
        drawn: set[tuple[str, str]] = set()
        for embed in (part for part in script.parts if isinstance(part, Embed)):
            with self._noting(embed.line, partial(self._left_out.add, embed.line)):
                if embed.name not in self.exhibits:
                    self.exhibits[embed.name] = exhibit = Exhibit(self, embed, self._complain)
                    if (old := earlier.get(embed.name)) and _start_of(old.embed) == _start_of(
                        embed
                    ):
                        exhibit.view = old.view
                view = self.exhibits[embed.name].view
                for name in set(embed.show or view.usual_parts()) & set(view.offers("figure")):
                    if (embed.name, name) in drawn:
                        raise InputError(
                            f"{embed.name} shows {name} already. Give this block another name."
                        )
                    drawn.add((embed.name, name))
        self.parts = [(f"{name}.", exhibit.view) for name, exhibit in self.exhibits.items()]
        for link in script.links:
            with self._noting(link.line):
                if link.kind == "view":
                    self._visit(link.target)

    def _complain(self, line: int, error: InputError) -> None:
        self.mistakes[Mistake(self.script.file, line, str(error))] = None

    @contextmanager
    def _noting(self, line: int, otherwise: Callable[[], None] = lambda: None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._complain(line, error)
            otherwise()

    def _exhibit(self, name: str) -> Exhibit:
        if name not in self.exhibits:
            raise InputError(unknown("view block", name, self.exhibits))
        return self.exhibits[name]

    def quantity(self, name: str) -> Quantity:
        block, _, quantity = name.partition(".")
        if not quantity:
            raise InputError(f"Write a block's name, a dot and a value, as in {{{{pair.{name}}}}}.")
        return self._exhibit(block).quantity(quantity)

    def _visit(self, name: str) -> Visit:
        view = self._exhibit(name).view
        if (visit := view.visit()) is None:
            raise InputError(f"{view.name} has no page of its own to link to.")
        return visit

    def _follow(self, number: int) -> Visit | Download | None:
        if not 0 <= number < len(self.script.links):
            return None
        kind, target, anchor, _ = self.script.links[number]
        if kind == "lesson":
            self._page.turn_to(target, anchor)
            return None
        if kind == "file":
            return Download((handout := self.script.handouts[target]).name, handout.read())
        return Visit(target) if kind == "page" else self._visit(target)

    def _prose(self, id: str, passage: Passage, numbers: Mapping[str, Quantity] = {}) -> Prose:
        texts = {}
        for value in passage.values:
            texts[value.key] = f"{{{{{value.name}}}}}"
            with self._noting(value.line):
                found = numbers[value.name] if value.name in numbers else self.quantity(value.name)
                is_drawn = value.name in numbers and not value.format and found is not None
                texts[value.key] = formatted(found, "g" if is_drawn else value.format)
        return Prose(id, passage.html, list(texts.items()), self._follow)

    def _exercise(self, exercise: Exercise) -> Block:
        progress, values = self._page.progress, None
        numbers = progress.numbers(exercise)
        with self._noting(exercise.line):
            known = inputs_of(exercise, numbers, self.quantity)
            # A figure can be dragged to where a formula has no value.
            with suppress(InputError):
                values = worked_out(exercise, known)
        card = Card(self._key, exercise, progress, values)
        # A drag that only passes through a goal has not met it.
        if self._page.may_mark:
            card.mark_goal()
        named: dict[str, Quantity] = {name: numbers.get(name) for name in exercise.variables}
        place = self.script.exercises.index(exercise) + 1
        return card.block(place, partial(self._prose, numbers=named))

    def advance(self) -> None:
        for exhibit in self.exhibits.values():
            exhibit.view.advance()

    def layout(self) -> Layout:
        page, blocks = self._page, list[Block | None]()
        for exhibit in self.exhibits.values():
            exhibit.begin_scene(page)
        for at, part in enumerate(self.script.parts):
            if isinstance(part, Passage):
                blocks.append(self._prose(f"prose-{at}", part))
            elif isinstance(part, Exercise):
                blocks.append(self._exercise(part))
            elif part.line not in self._left_out:
                blocks.append(self.exhibits[part.name].block(part, page))
        for exhibit in self.exhibits.values():
            exhibit.end_scene(page)
        return Layout(self.script.title, "", [], [], blocks, None)
