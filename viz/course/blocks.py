"""What the settings of a `view` block and of an exercise's `check` block mean."""

import keyword
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from raolab.core.arithmetic import evaluate, names_in, typed_number
from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.course.script import Condition, Embed, Exercise, Setting
from raolab.viz.course.settings import LineError, Settings, at_line
from raolab.viz.runtime.files import Source

_FILES = ("table", "picture", "reference")
_SETTINGS = ("name", "show", "set", *_FILES, "zoom", "try", "size")
_SIZES = ("short", "medium", "tall")
_MAX_VALUES = 1000


def _name(name: str, line: int) -> str:
    """A name stands in formulas and in `{{…}}`, so it must be one word."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or keyword.iskeyword(name):
        raise LineError(
            line, f"{name!r} cannot be a name. Use letters, digits and _, as in my_pair."
        )
    return name


def embed(
    info: str, text: str, line: int, find: Callable[[str], Source], earlier: Sequence[object]
) -> Embed:
    """`info` is what follows the fence's opening, and `earlier` the lesson's parts so far."""
    if len(words := info.split()) != 2:
        raise InputError("Name one view after the word view, as in ```view plane.two.")
    settings = Settings(text, line + 1, _SETTINGS, " The view's own settings go under set:.")
    others = [each for each in earlier if isinstance(each, Embed)]
    name = _name(settings.text("name", f"figure{len(others) + 1}"), settings.line("name"))
    first = next((each for each in others if each.name == name), None)
    if first and (first.view != words[1] or any(each in settings for each in ("set", *_FILES))):
        raise InputError(
            f"The name {name} is taken on line {first.line}. A second block with it shows more of "
            "that same view, and can set nothing."
        )
    if (size := settings.text("size", "medium")) not in _SIZES:
        raise LineError(settings.line("size"), unknown("size", size, _SIZES))
    show, files = dict[str, Setting](), dict[str, Setting]()
    for item, at in settings.items("show"):
        named = item if isinstance(item, dict) else dict.fromkeys(re.split(", *", str(item)))
        show |= {part: Setting(how, at) for part, how in named.items()}
    for kind in filter(settings.__contains__, _FILES):
        with at_line(at := settings.line(kind)):
            files[kind] = Setting(find(settings.text(kind)), at)
    starts, zoom = settings.mapping("set"), settings.mapping("zoom")
    return Embed(words[1], name, line, show, starts, files, zoom, settings.text("try"), size)


def check(text: str, line: int) -> Settings:
    return Settings(text, line + 1, ("name", "vary", "answer", "goal", "within"))


def variables(settings: Settings) -> dict[str, list[float]]:
    """Each is given as a list, or as "1 to 5" or "0.5 to 2 by 0.25"."""
    found = {}
    for name, (written, line) in settings.mapping("vary").items():
        with at_line(line):
            if span := re.fullmatch(r"(\S+) to (\S+)(?: by (\S+))?", str(written)):
                first, last, step = (evaluate(each or "1") for each in span.groups())
                if not (step > 0 and 0 <= last - first < _MAX_VALUES * step):
                    raise InputError(f"{written} must go upwards, in under {_MAX_VALUES:,} steps.")
                written = np.arange(first, last + step / 1e6, step).round(12).tolist()
            if not (written and isinstance(written, list)):
                raise InputError(f'Give {name} a list, such as [1, 2, 5], or "1 to 5 by 0.5".')
            found[_name(name, line)] = [evaluate(str(each)) for each in written]
    return found


def marked_by(settings: Settings, exercise: Exercise, earlier: Sequence[object]) -> Exercise:
    """The exercise, with what its `check` block says is right."""
    if ("answer" in settings) + ("goal" in settings) + bool(exercise.options) != 1:
        raise InputError(
            "An exercise needs exactly one of these: an answer or a goal in a check block, or a "
            "list of options that start with [ ] or [x]. For a question that is not marked, use "
            "::: question and ::: answer."
        )
    if exercise.options and not exercise.correct:
        raise InputError("Mark the right option with [x].")
    if any(isinstance(each, Exercise) and each.id == exercise.id for each in earlier):
        raise InputError("Another exercise has this same question or name. Give one a new name.")
    with at_line(settings.line("within")):
        if (tolerance := typed_number(within := settings.text("within", "1 %"))) < 0:
            raise InputError("A tolerance cannot be negative.")
    goal = []
    for item, line in settings.items("goal"):
        is_named = isinstance(item, dict) and len(item) == 1
        name, written = next(iter(item.items())) if is_named else ("", item)
        if len(sides := re.split(r" *([=<>≤≥])=? *", str(written))) != 3:
            raise LineError(line, "A goal compares two things, as in pair.distance = 1.")
        relation = {"≤": "<", "≥": ">"}.get(sides[1], sides[1])
        goal.append(Condition(sides[0], relation, sides[2], name))
    exercise = replace(
        exercise,
        line=settings.line("answer" if "answer" in settings else "goal")
        if not exercise.options
        else exercise.line,
        answer=settings.text("answer"),
        goal=goal,
        tolerance=tolerance,
        relative=within.endswith("%"),
    )
    with at_line(exercise.line):
        if not (exercise.formulas or exercise.options):
            raise InputError("Give the answer, or the goal.")
        if any(re.fullmatch(r"[-−]?\d+,\d+", each) for each in exercise.formulas):
            raise InputError("Write a number with a decimal point, and with no comma.")
        for name in set().union(*map(names_in, exercise.formulas)) - exercise.variables.keys():
            if "." not in name:
                raise InputError(
                    f"{name} is not under vary, nor a view's value such as pair.{name}."
                )
    return exercise
