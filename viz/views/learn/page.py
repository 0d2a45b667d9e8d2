"""The course's contents, and the lesson that is open."""

from collections.abc import Sequence
from functools import partial

from raolab.viz.scene.controls import Button, choose
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import Fields, attribute, one_of
from raolab.viz.scene.blocks import Block, Group
from raolab.viz.views.learn import LESSONS
from raolab.viz.course.lesson import Lesson, open_lesson
from raolab.viz.course.markup import script


class LearnPage(Exhibit):
    def __init__(self) -> None:
        super().__init__()
        self.current = LESSONS[0]
        self._opened: dict[str, Lesson] = {}

    @property
    def lesson(self) -> Lesson:
        if self.current not in self._opened:
            lesson = self._opened[self.current] = open_lesson(self.current)
            lesson.viewports = self.viewports
        return self._opened[self.current]

    def memory(self) -> Sequence[Fields]:
        return [{"lesson": attribute(self, "current", one_of(LESSONS))}, *self.lesson.memory()]

    def advance(self) -> None:
        self.lesson.advance()

    def scene(self) -> Block:
        at, go = LESSONS.index(self.current), partial(setattr, self, "current")
        titles = [
            (f"{number}. {script(name).title}", name) for number, name in enumerate(LESSONS, 1)
        ]
        turns = [
            Button(id, label.format(titles[to][0]), partial(go, LESSONS[to]), primary=to > at)
            for id, label, to in (
                ("previous-lesson", "← {}", at - 1),
                ("next-lesson", "{} →", at + 1),
            )
            if 0 <= to < len(LESSONS)
        ]
        article = Group("article", [self.lesson.scene(), Group("turns", turns)], self.current)
        return Group(
            "course", [choose("lesson", "Lessons", titles, self.current, go, "contents"), article]
        )
