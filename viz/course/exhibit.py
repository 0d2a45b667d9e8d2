"""A view within a lesson: set up as its block says, and laid out between the paragraphs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.course.script import Embed, Setting
from raolab.viz.runtime.embedding import set_field
from raolab.viz.runtime.fields import REFUSALS, Flag, Integer, Number, Option, String
from raolab.viz.runtime.page import Page, camera_box
from raolab.viz.runtime.state import State
from raolab.viz.runtime.view import View, view_named
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text, blocks_in, plain, scoped
from raolab.viz.scene.controls import Button, Choice
from raolab.viz.scene.figure import Figure, Tiles
from raolab.viz.scene.layers import Box

#: Called with a line and an `InputError`, for the lesson to report.
Complain = Callable[[int, InputError], None]

#: Longer readouts would leave a side figure no room, so they get a column of their own.
_MAX_LINES_UNDER_A_FIGURE = 8
#: A table with more columns stands under the figures.
_MAX_COLUMNS_BESIDE = 3


class Exhibit:
    """One view of a lesson, which one or more blocks show."""

    def __init__(self, lesson: State, embed: Embed, complain: Complain) -> None:
        self.embed, self._complain = embed, complain
        self.view: View = view_named(embed.view)(lesson)
        self.framings: dict[str, Box] = {}
        # A slider's range may depend on the fields, so they come first.
        fields = self.view.named_fields()
        starts = dict(sorted(embed.set.items(), key=lambda each: each[0] not in fields))
        for settings, apply in (
            (embed.files, self._fill),
            (starts, partial(set_field, self.view)),
            (embed.zoom, self._frame),
        ):
            for name, (value, line) in settings.items():
                try:
                    apply(name, value)
                except InputError as error:
                    complain(line, error)
        self.view.start_here()
        #: What has been made of the view since it last changed, and the signs of that state.
        self._made: dict[object, Any] = {}
        self._signs: list[object] = []
        self._is_working = False
        #: The lines of the blocks whose readouts have once been long, so that none jumps back.
        self._crowded: set[int] = set()

    def _fill(self, kind: str, source: Any) -> None:
        if kind not in (slots := self.view.file_slots()):
            raise InputError(f"{self.view.name} takes no {kind}.")
        slots[kind].fill(source)

    def _frame(self, camera: str, box: Any) -> None:
        try:
            self.framings[camera] = camera_box(box)
        except REFUSALS:
            raise InputError("A zoom is [left, right, bottom, top].") from None

    def begin_scene(self, page: Page) -> None:
        """A drag in one figure must not cost the work of all the others."""
        view = self.view
        signs = [
            *(value for _, state in view.walk() for value in state.values.values()),
            *view.viewports.values(),
        ]
        same = len(signs) == len(self._signs) and all(
            now is before for now, before in zip(signs, self._signs, strict=True)
        )
        touched = any(target.startswith(view.scope) for target in page.touched)
        if touched or self._is_working or not same:
            self._made, self._signs = {}, signs
        for camera, box in self.framings.items():
            if view.scope + camera not in page.viewports:
                page.framings.setdefault(view.scope + camera, box)

    def end_scene(self, page: Page) -> None:
        self.errors(page)
        self._is_working = any(outcome.running for outcome in page.runs.outcomes_of(self.view))

    def _kept(self, key: object, make: Callable[[], Any]) -> Any:
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def quantity(self, name: str) -> float | str | None:
        """One of the view's quantities, a setting that is one value, or a readout's words."""
        view = self.view
        quantities: Mapping[str, float | str | None] = self._kept("quantities", view.quantities)
        if name in quantities:
            return quantities[name]
        if name in view.offers("readout"):
            readout = self._kept(name, partial(view.show, name))
            return readout and "; ".join(filter(None, _words(readout)))
        settings = single_settings(view)
        if name not in settings:
            known = [*quantities, *settings, *view.offers("readout")]
            raise InputError(unknown(f"value of {view.name}", name, known))
        return settings[name]

    def block(self, embed: Embed, page: Page) -> Block:
        block: Block = self._kept(embed.line, partial(self._laid_out, embed, page))
        return block

    def _parts(self, embed: Embed) -> dict[str, list[Block]]:
        """The blocks that `show` names and that can be shown just now, by their roles."""
        view, roles = self.view, self.view.roles()
        parts: dict[str, list[Block]] = {"figure": [], "control": [], "readout": []}
        ids: set[str] = set()
        usual = dict.fromkeys(view.usual_parts(), Setting(None, embed.line))
        for name, (how, line) in (embed.show or usual).items():
            try:
                if name not in roles:
                    raise InputError(unknown(f"part of {view.name}", name, roles))
                block = view.show(name)
                # A view may offer one control under two names.
                if block and not (roles[name] == "control" and _ids(block) & ids):
                    ids |= _ids(block)
                    parts[roles[name]].append(_adapted(block, how) if how else block)
            except InputError as error:
                self._complain(line, error)
        return parts

    def _laid_out(self, embed: Embed, page: Page) -> Block:
        view, parts = self.view, self._parts(embed)
        figures = [each for part in parts["figure"] for each in blocks_in(part, Figure)]
        main, *others = [_bare(each, len(figures) > 1) for each in parts["figure"]] or [None]
        player = next((replace(x.player, autoplay="") for x in figures if x.player), None)
        tools: list[Block | None] = [*parts["control"], player]
        below = [each for each in parts["readout"] if main is None or _is_wide(each)]
        beside = [each for each in parts["readout"] if not any(each is x for x in below)]
        is_split = bool(beside) or len(others) > 1
        row = [main, Group("column beside", [*others, *beside])] if is_split else [main, *others]
        if sum(map(_lines, beside)) > _MAX_LINES_UNDER_A_FIGURE:
            self._crowded.add(embed.line)
        if others and embed.line in self._crowded:
            row = [main, *(Group("column beside third", each) for each in (others, beside))]
        spans = [span for figure in figures for span in figure.legend]
        spans += [Span(figure.note) for figure in figures if figure.note]
        legend = list({(span.text, span.colour): span for span in spans}.values())
        hints = " ".join(dict.fromkeys(figure.hint for figure in figures if figure.hint))
        task: list[str | Span] = (
            [Span("Try this: ", bold=True), embed.task] if embed.task else [embed.notice or hints]
        )
        errors = " ".join(self.errors(page))
        reset = Button(f"{view.scope}reset-all", "Reset", self._reset, enabled=view.is_edited)
        foot = [Text(task, "hint"), reset]
        # A later block of the same view may repeat a control, so it gets ids of its own.
        again = "" if embed.line == self.embed.line else f"{view.scope}{embed.line}-"
        shows_figures = any(
            view.roles().get(x) == "figure" for x in embed.show or view.usual_parts()
        )
        blocks = [
            Group(f"row plots {embed.size}-plots", row) if shows_figures else None,
            Group("readouts", scoped(below, again)) if below else None,
            Text(errors, "alert") if errors else None,
            Text(legend, "legend") if legend else None,
            Group("toolbar", scoped(tools, again)) if any(tools) else None,
            Group("foot", scoped(foot, again)),
        ]
        return Group("exhibit", blocks, again.rstrip("-") or view.scope.rstrip("-"))

    def errors(self, page: Page) -> list[str]:
        """Why its tasks were refused. This scene or an earlier one must have asked for them."""
        found = (str(each.error) for each in page.runs.outcomes_of(self.view) if each.error)
        known: dict[str, None] = self._kept("errors", dict)
        known |= dict.fromkeys(found)
        return list(known)

    def _reset(self) -> None:
        self.view.reset()
        for _, state in self.view.walk():
            state.restored()


def single_settings(view: View) -> dict[str, float | str]:
    """The fields that hold one number or word, as the prose shows them."""
    found: dict[str, float | str] = {}
    for name, (state, field) in view.named_fields().items():
        value = state.values[field.name]
        if isinstance(field, Option):
            found[name] = next(label for label, each in field.options.items() if each == value)
        elif isinstance(field, Flag):
            found[name] = "on" if value else "off"
        elif isinstance(field, Number | Integer | String):
            found[name] = value
    return found


def _ids(block: Block) -> set[str]:
    return {getattr(each, "id", "") for each in blocks_in(block, Block)} - {""}


def _lines(readout: Block) -> int:
    texts = sum(each.role not in ("note", "hint") for each in blocks_in(readout, Text))
    return texts + sum(len(each.rows) for each in blocks_in(readout, Table))


def _is_wide(readout: Block) -> bool:
    return any(len(each.header) > _MAX_COLUMNS_BESIDE for each in blocks_in(readout, Table))


def _words(block: Block) -> Iterator[str]:
    for each in blocks_in(block, Block):
        if isinstance(each, Text):
            yield plain(each.spans)
        elif isinstance(each, Table):
            yield from (f"{plain(row[:1])}: {plain(row[1:], ', ')}" for row in each.rows)


def _adapted(block: Block, how: Any) -> Block:
    """Under the lecturer's title or label, or with only some of a menu's options."""
    if isinstance(how, list) and isinstance(block, Choice):
        return _among(block, list(map(str, how)))
    if isinstance(how, list | dict):
        raise InputError("After a part's name write its title or, for a menu, a list of options.")
    if isinstance(block, Figure):
        shown = tuple(each for each in block.hidden if each != "title")
        return replace(block, title=str(how), hidden=shown)
    if hasattr(block, "label"):
        return replace(block, label=str(how))  # type: ignore[type-var]
    return Group("column grows", [Text(str(how), "heading"), block])


def _among(menu: Choice, names: Sequence[str]) -> Choice:
    for name in names:
        if name not in menu.options:
            raise InputError(unknown("option", name, menu.options))
    # A link may have chosen one that the lesson does not offer.
    places = list(dict.fromkeys([*map(menu.options.index, names), menu.chosen]))
    return replace(
        menu,
        options=[menu.options[at] for at in places],
        chosen=places.index(menu.chosen),
        on_choose=lambda at: menu.on_choose(places[at]),
    )


def _bare(block: Block | None, titled: bool) -> Block | None:
    """A figure without what the exhibit shows once for all. Among others it needs its title."""
    if isinstance(block, Group):
        said = [span.text for figure in blocks_in(block, Figure) for span in figure.legend]
        kept = (
            x
            for x in block.children
            if not (isinstance(x, Text) and (x.role == "legend" or x.spans in said))
        )
        style = block.style.replace("unboxed", "grows")
        return replace(block, style=style, children=[_bare(each, False) for each in kept])
    if not isinstance(block, Figure):
        return block
    untitled = ("title",) if "title" in block.hidden and not titled else ()
    style = (
        block.style if isinstance(block, Tiles) and "unboxed" not in block.style else "column grows"
    )
    hidden: Any = (*untitled, "legend", "note", "player")
    return replace(block, hint="", hidden=hidden, style=style)
