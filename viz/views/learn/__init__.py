"""The course. A lesson is a Markdown file in assets/lessons, and a module of the same name here."""

from collections.abc import Mapping
from functools import partial

from raolab.viz.course import script
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.view import View, view_named
from raolab.viz.scene.blocks import Block, Group
from raolab.viz.scene.controls import Button

#: In the order of the course. These names are stored in links.
LESSONS = ("points", "metric", "lines", "averaging", "gaussian", "deciding", "gradient", "mixtures")


class Course(Page):
    lazy = True

    def tabs(self) -> Mapping[str, str]:
        return {f"{number}. {script(name).title}": name for number, name in enumerate(LESSONS, 1)}

    def kind_at(self, key: str) -> type[View]:
        return view_named(f"learn.{key}")

    def scene(self) -> Block:
        at, titles = LESSONS.index(self.view), self.tabs()
        turns = [
            Button(
                id,
                label.format([*titles][to]),
                partial(self.setter("view"), LESSONS[to]),
                primary=to > at,
            )
            for id, label, to in (
                ("previous-lesson", "← {}", at - 1),
                ("next-lesson", "{} →", at + 1),
            )
            if 0 <= to < len(LESSONS)
        ]
        lesson = Group("lesson", self.view_at(self.view).layout().figure)
        article = Group("article", [lesson, Group("turns", turns)], self.view)
        return Group("course", [self.control("view", style="contents", among=titles), article])


PAGE = Course
