"""What a student has done in a course's exercises. Only the student's browser stores it."""

import json
import secrets
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from raolab.core.io.export import rows_to_csv
from raolab.viz.course.script import Course, Exercise
from raolab.viz.runtime.fields import REFUSALS, Flag, Integer, MapOf, Record, String

_FORMAT = 1


@dataclass(frozen=True)
class ExerciseAttempt:
    #: The last answer: as it was typed, or the options' numbers from 1, with spaces between.
    answer: str = ""
    #: Whether that answer was right, and whether any was.
    is_right: bool = False
    solved: bool = False
    tries: int = 0
    hints: int = 0
    saw_solution: bool = False


_ATTEMPTS = MapOf(
    Record(
        ExerciseAttempt,
        {
            "answer": String(),
            **dict.fromkeys(("is_right", "solved", "saw_solution"), Flag(False)),
            **dict.fromkeys(("tries", "hints"), Integer()),
        },
    )
)


class StudentProgress:
    def __init__(self) -> None:
        #: None until the browser has said what it holds.
        self.seed: int | None = None
        self.student = ""
        self._attempts: dict[str, ExerciseAttempt] = {}

    def clear(self) -> None:
        self.seed, self.student, self._attempts = secrets.randbelow(2**31), "", {}

    def restore(self, text: str) -> None:
        try:
            kept = json.loads(text)
            self.seed, self.student = Integer().load(kept["seed"]), String().load(kept["student"])
            self._attempts = dict(_ATTEMPTS.load(kept["attempts"]))
        except (*REFUSALS, RecursionError):
            self.clear()

    @property
    def text(self) -> str:
        attempts = _ATTEMPTS.dump(self._attempts)
        kept = {"format": _FORMAT, "seed": self.seed, "student": self.student, "attempts": attempts}
        return "" if self.seed is None else json.dumps(kept)

    def attempt(self, lesson: str, exercise: Exercise) -> ExerciseAttempt:
        return self._attempts.get(f"{lesson}/{exercise.id}", ExerciseAttempt())

    def note(self, lesson: str, exercise: Exercise, **changes: Any) -> None:
        attempt = replace(self.attempt(lesson, exercise), **changes)
        self._attempts[f"{lesson}/{exercise.id}"] = attempt

    def solved_in(self, course: Course, lesson: str) -> int:
        return sum(self.attempt(lesson, each).solved for each in course.lessons[lesson].exercises)

    def numbers(self, exercise: Exercise) -> dict[str, float]:
        """This student's value of each variable, the same at every visit."""
        if self.seed is None or not exercise.variables:
            return {}
        generator = np.random.default_rng([self.seed, *exercise.id.encode()])
        return {
            name: values[int(generator.random() * len(values))]
            for name, values in exercise.variables.items()
        }

    def report(self, course: Course) -> bytes:
        """The file to hand in: a row for each exercise of the course."""
        header = [
            *("course", "student", "lesson", "exercise", "question", "numbers", "last answer"),
            *("solved", "tries", "hints seen", "solution seen"),
        ]
        rows: list[list[str | int]] = []
        for key, script in course.lessons.items():
            for number, exercise in enumerate(script.exercises, 1):
                done = self.attempt(key, exercise)
                numbers = ", ".join(f"{name} = {x:g}" for name, x in self.numbers(exercise).items())
                solved, saw = ("yes" if x else "no" for x in (done.solved, done.saw_solution))
                where = [course.title, self.student, script.title, number, exercise.source]
                rows.append([*where, numbers, done.answer, solved, done.tries, done.hints, saw])  # type: ignore[list-item]
        return rows_to_csv(header, rows)
