"""An exercise as a student meets it, and its marking."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from raolab.core.arithmetic import evaluate, is_close, names_in, typed_number
from raolab.core.errors import InputError
from raolab.viz.course.progress import StudentProgress
from raolab.viz.course.script import Condition, Exercise, Passage
from raolab.viz.scene.blocks import Block, Group, Span, Text
from raolab.viz.scene.controls import Button
from raolab.viz.scene.numbers import number
from raolab.viz.scene.reading import Entry, Options, Prose

Quantity = float | str | None


def inputs_of(
    exercise: Exercise, numbers: Mapping[str, float], read: Callable[[str], Quantity]
) -> dict[str, float] | None:
    """All that its formulas need, or None while one of those is still to come."""
    known: dict[str, float] = {}
    names = set().union(*map(names_in, exercise.formulas))
    for name in sorted(names | exercise.variables.keys()):
        value = numbers.get(name) if name in exercise.variables else read(name)
        if isinstance(value, str):
            raise InputError(f"{name} is a word, so a formula cannot use it.")
        if value is None:
            return None
        known[name] = value
    return known


def worked_out(exercise: Exercise, known: Mapping[str, float] | None) -> list[float] | None:
    """The value of each of its formulas."""
    return None if known is None else [evaluate(each, known) for each in exercise.formulas]


def meets_goal(exercise: Exercise, values: list[float]) -> bool:
    return all(
        {
            "=": is_close(left, right, exercise.tolerance, exercise.relative),
            "<": left <= right,
            ">": left >= right,
        }[condition.relation]
        for condition, left, right in zip(exercise.goal, values[::2], values[1::2], strict=True)
    )


class Card:
    """One exercise in one scene. `values` are those of its formulas."""

    def __init__(
        self, lesson: str, exercise: Exercise, progress: StudentProgress, values: list[float] | None
    ) -> None:
        self._exercise, self._values = exercise, values
        self._id = f"exercise-{lesson}-{exercise.id}"
        self._attempt = partial(progress.attempt, lesson, exercise)
        self._note = partial(progress.note, lesson, exercise)

    def mark_goal(self) -> None:
        values, is_open = self._values, self._exercise.goal and not self._attempt().solved
        if values and is_open and meets_goal(self._exercise, values):
            self._mark(", ".join(map(number, values[::2])), True)

    def _mark(self, answer: str, is_right: bool) -> None:
        before = self._attempt()
        tries = before.tries + (not before.solved and answer != before.answer)
        self._note(answer=answer, is_right=is_right, solved=before.solved or is_right, tries=tries)

    def _type(self, text: str) -> None:
        if not text.strip():
            raise InputError("Type a number first.")
        if self._values is None:
            raise InputError("The answer is still being worked out. Try again in a moment.")
        exercise, given = self._exercise, typed_number(text)
        self._mark(
            text.strip(), is_close(given, self._values[0], exercise.tolerance, exercise.relative)
        )

    def _choose(self, picked: list[int]) -> None:
        if not picked:
            raise InputError("Choose an option first.")
        self._mark(
            " ".join(str(at + 1) for at in picked), set(picked) == set(self._exercise.correct)
        )

    @property
    def _margin(self) -> str:
        tolerance = self._exercise.tolerance
        return f"{100 * tolerance:g}\u00a0%" if self._exercise.relative else f"{tolerance:g}"

    def _standing(self, condition: Condition, now: float, goal: float) -> str:
        """How far one of a goal's conditions is from being met."""
        name = condition.name or _named(condition.left) * (len(self._exercise.goal) > 1)
        sign = {"=": "", "<": "at most ", ">": "at least "}[condition.relation]
        margin = f", within {self._margin}" * (condition.relation == "=")
        shown = number(now) if now % 1 else int(now)
        numbers = f"{shown}; the goal is {sign}{goal:.4g}".replace("-", "−")
        return f"{name}: now {numbers}{margin}." if name else f"Now {numbers}{margin}."

    def _verdict(self) -> Text | None:
        exercise, attempt, values = self._exercise, self._attempt(), self._values
        words: list[str | Span]
        if exercise.goal and attempt.solved:
            words = [Span("Done. ", "accent", bold=True), f"You reached {attempt.answer}."]
        elif exercise.goal:
            sides = zip(exercise.goal, (values or [])[::2], (values or [])[1::2], strict=False)
            words = ["\n".join(self._standing(*each) for each in sides)]
        elif attempt.is_right:
            words = [Span("Right.", "accent", bold=True)]
        elif attempt.answer:
            near = f" {attempt.answer} is not within {self._margin} of the answer."
            words = [
                Span("Not yet.", "alert", bold=True),
                near if exercise.answer else " Try again.",
            ]
        else:
            words = []
        return Text(words, "status", f"{self._id}-verdict")

    def _key(self) -> Text | None:
        """The bare answer, which a worked one may leave out."""
        exercise = self._exercise
        if exercise.answer and self._values:
            return Text(f"The answer is {number(self._values[0], 4)}.", id=f"{self._id}-key")
        right = " and ".join(chr(ord("a") + at) for at in exercise.correct)
        return Text(f"The answer is {right}.", id=f"{self._id}-key") if right else None

    def block(self, place: int, prose: Callable[[str, Passage], Prose]) -> Block:
        exercise, attempt, id = self._exercise, self._attempt(), self._id
        answer: Block | None = None
        if exercise.answer:
            answer = Entry(id, "Your answer", attempt.answer, self._type, "Check")
        elif exercise.options:
            options = [prose(f"{id}-{at}", each) for at, each in enumerate(exercise.options)]
            picked = [int(each) - 1 for each in attempt.answer.split() if each.isdecimal()]
            answer = Options(id, options, picked, len(exercise.correct) > 1, self._choose)
        revealed: list[Block | None] = [
            Group("revealed", [Text(f"Hint {at + 1}", "heading"), prose(f"{id}-hint-{at}", hint)])
            for at, hint in enumerate(exercise.hints[: attempt.hints])
        ]
        is_open = attempt.saw_solution or (attempt.solved and exercise.solution is not None)
        if is_open:
            worked = prose(f"{id}-solution", exercise.solution) if exercise.solution else None
            revealed.append(Group("revealed", [Text("Solution", "heading"), worked, self._key()]))
        more = partial(self._note, hints=attempt.hints + 1)
        buttons = [
            Button(f"{id}-hint", "Another hint" if attempt.hints else "A hint", more)
            if attempt.hints < len(exercise.hints) and not is_open
            else None,
            Button(f"{id}-reveal", "Show the solution", partial(self._note, saw_solution=True))
            if not (is_open or attempt.solved) and (exercise.solution or not exercise.goal)
            else None,
        ]
        title = f"Exercise {place}" + (f" · {exercise.title}" if exercise.title else "")
        blocks = [
            Text(title + " ✓" * attempt.solved, "heading"),
            prose(f"{id}-question", exercise.question),
            answer,
            self._verdict(),
            Group("column", revealed),
            Group("cluster", buttons),
        ]
        return Group("exercise", blocks, f"{id}-card")


def _named(formula: str) -> str:
    """A goal's formula as a student sees it, without the names of view blocks."""
    return re.sub(r"\b[^\W\d]\w*\.", "", formula).replace("_", " ")
