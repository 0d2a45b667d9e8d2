"""The Learn page: a course's contents, the lesson on show, and the student's progress."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from raolab.core.errors import InputError
from raolab.viz.course.lesson import Lesson
from raolab.viz.course.progress import StudentProgress
from raolab.viz.course.script import Course, Mistake
from raolab.viz.runtime.fields import String
from raolab.viz.runtime.files import Download
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.state import State, Stored
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.view import View
from raolab.viz.scene.blocks import Block, Group, Text
from raolab.viz.scene.controls import Button, Menu
from raolab.viz.scene.reading import Entry, Jump, Keeper, Watch

_WATCH_SECONDS = 0.4
_FOR_PRACTICE = (
    "Your progress is kept in this browser alone. The exercises are for practice: anyone can read "
    "the answers."
)


class CoursePage(Page):
    """A lesson is set up when it is first shown. With `watching`, a saved file shows at once."""

    def __init__(
        self, scheduler: Scheduler, read: Callable[[], Course], watching: bool = False
    ) -> None:
        self._read, self._watching, self.course = read, watching, read()
        self.lessons: dict[str, Lesson] = {}
        self.progress = StudentProgress()
        #: True while a scene is made in which a goal that is met counts.
        self.may_mark = False
        self._jump = Jump(0, "")
        super().__init__("learn", scheduler)

    def tabs(self) -> Mapping[str, str]:
        return {title: key for key, title in self.course.titles.items()}

    def view_at(self, key: str) -> Lesson:
        if key not in self.lessons:
            self.lessons[key] = Lesson(self, key)
            self.add_view(key, self.lessons[key])
        if self.lessons[key].script is not (script := self.course.lessons[key]):
            self.lessons[key].take(script)
        return self.lessons[key]

    def view_of(self, figure: str) -> View | None:
        views = (exhibit.view for exhibit in self.view_at(self.view).exhibits.values())
        return next((view for view in views if figure.startswith(view.scope)), None)

    def advance(self) -> None:
        self.course = self._read()
        self.offer_tabs("Lessons")
        self.may_mark = not self.moving and self.progress.seed is not None
        super().advance()

    def stored_fields(self) -> dict[str, Any]:
        """Only what the reader has changed, so that the rest follows the lesson's file."""
        return self.changes() | {"view": self.view}

    def public(self, stored: Stored) -> dict[str, Any]:
        others = tuple(f"{key}." for key in self.lessons if key != self.view)
        return super().public({n: x for n, x in stored.items() if not n.startswith(others)})

    def replaced_by(self, stored: Stored) -> Sequence[State]:
        named = {name.partition(".")[0] for name in stored if "." in name} | {
            str(stored.get("view"))
        }
        return [self.view_at(key) for key in self.course.lessons if key in named]

    def turn_to(self, key: str, anchor: str = "") -> None:
        if key not in self.course.lessons:
            raise InputError(f"The lesson {key} is not in this course.")
        self.view, self._jump = key, Jump(self._jump.number + 1, anchor)

    def mistakes_in(self, key: str) -> list[Mistake]:
        lesson = self.view_at(key)
        return sorted({*lesson.script.mistakes, *lesson.mistakes})

    def scene(self) -> Block:
        course, keys, titles = self.course, list(self.course.lessons), list(self.tabs())
        at, blocks = keys.index(self.view), self.view_at(self.view).layout().figure
        self.may_mark = False
        turns = [
            Button(
                id,
                label.format(titles[to]),
                partial(self.setter("view"), keys[to]),
                primary=to > at,
            )
            for id, label, to in (
                ("previous-lesson", "← {}", at - 1),
                ("next-lesson", "{} →", at + 1),
            )
            if 0 <= to < len(keys)
        ]
        mistakes = [Text(str(x), "alert") for x in (*course.mistakes, *self.mistakes_in(self.view))]
        numbers = course.numbers
        place = f" · Lesson {numbers[self.view]} of {len(numbers)}" if self.view in numbers else ""
        article = [
            Group("mistakes", mistakes, "mistakes") if mistakes else None,
            Text(course.title + place, "note", "place"),
            Group("lesson", [*blocks, self._progress()]),
            Group("turns", turns),
            self._jump,
        ]
        contents = {title + " ✓" * self._is_done(key): key for title, key in self.tabs().items()}
        parts = [course.parts.get(key, "") for key in keys]
        has_exercises = any(script.exercises for script in course.lessons.values())
        key = f"raolab-progress-{course.title}"
        return Group(
            "course",
            [
                self.control("view", style="contents", among=contents, headings=parts),
                Group("article", article, self.view),
                Keeper("progress", key, self.progress.text, self.progress.restore)
                if has_exercises
                else None,
                Watch(_WATCH_SECONDS * self.runs.scheduler.crowding) if self._watching else None,
            ],
        )

    def _is_done(self, key: str) -> bool:
        return (
            0 < self.progress.solved_in(self.course, key) == len(self.course.lessons[key].exercises)
        )

    def _progress(self) -> Block | None:
        course, progress = self.course, self.progress
        if not (here := len(course.lessons[self.view].exercises)):
            return None

        def sign(name: str) -> None:
            progress.student = String().load(name.strip()[:200])

        def download() -> Download:
            name = re.sub(r"\W+", "-", f"{course.title} {progress.student} progress".lower())
            return Download(f"{name.strip('-')}.csv", progress.report(course))

        solved = sum(progress.solved_in(course, key) for key in course.lessons)
        total = sum(len(script.exercises) for script in course.lessons.values())
        score = (
            f"Solved: {progress.solved_in(course, self.view)} of {here} in this lesson, and "
            f"{solved} of {total} in the course."
        )
        clear = Button("clear-progress", "Forget all my answers in this course", progress.clear)
        tools = [
            Entry("student", "Your name", progress.student, sign),
            Button("hand-in", "Download my progress", download),
            Menu("start-again", "Start again", [clear]),
        ]
        blocks = [
            Text(score, "heading", "score"),
            Group("toolbar", tools),
            Text(_FOR_PRACTICE, "note"),
        ]
        return Group("exercise standing", blocks)
