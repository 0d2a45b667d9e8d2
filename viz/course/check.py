"""Finds a course's mistakes by running each lesson, as a browser would, until it is at rest."""

from itertools import islice, product

from raolab.core.errors import InputError
from raolab.viz.course.exercises import inputs_of, meets_goal, worked_out
from raolab.viz.course.lesson import Lesson
from raolab.viz.course.page import CoursePage
from raolab.viz.course.script import Course, Embed, Exercise, Mistake
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.tasks import Scheduler

_MAX_DRAWS = 2000


def mistakes_of(course: Course) -> list[Mistake]:
    """In the order of the lessons."""
    mistakes = list(course.mistakes)
    for key in course.lessons:
        page = CoursePage(Scheduler(seconds=0.2), lambda: course)
        page.view = key
        page.progress.clear()
        lesson, session = page.view_at(key), Session(page)
        # Hints and solutions hold live values too.
        for exercise in lesson.script.exercises:
            page.progress.note(key, exercise, hints=len(exercise.hints), saw_solution=True)
        failure = session.settle()
        found = [(1, failure)] if failure else [*_blanks(page, lesson), *_exercises(lesson)]
        own = [Mistake(lesson.script.file, *each) for each in found]
        mistakes += sorted({*page.mistakes_in(key), *own})
    return mistakes


def _blanks(page: CoursePage, lesson: Lesson) -> list[tuple[int, str]]:
    """Work that is refused, figures that stay empty, and zooms of cameras that no figure has."""
    found: list[tuple[int, str]] = []
    troubled = {mistake.line for mistake in lesson.mistakes}
    for embed in lesson.script.parts:
        if not (isinstance(embed, Embed) and (exhibit := lesson.exhibits.get(embed.name))):
            continue
        view = exhibit.view
        figures = set(embed.show or view.usual_parts()) & set(view.offers("figure"))
        lines = {embed.line, *(each.line for each in (*embed.files.values(), *embed.set.values()))}
        if errors := exhibit.errors(page):
            found += [(exhibit.embed.line, error) for error in errors]
        elif figures and not any(map(view.show, figures)) and not lines & troubled:
            needs = "".join(
                f" Does it lack its {kind}?"
                for kind in view.file_slots()
                if kind not in embed.files
            )
            found.append((embed.line, f"{view.name} has nothing to draw.{needs}"))
        found += [
            (line, f"{view.name} has no plot to zoom called {camera}.")
            for camera, (_, line) in embed.zoom.items()
            if camera not in view.cameras()
        ]
    return found


def _exercises(lesson: Lesson) -> list[tuple[int, str]]:
    found = [(each.line, _fault(lesson, each)) for each in lesson.script.exercises]
    troubled = {mistake.line for mistake in lesson.mistakes}
    return [(line, fault) for line, fault in found if fault and line not in troubled]


def _fault(lesson: Lesson, exercise: Exercise) -> str:
    """Tries the numbers that students may draw."""
    for draw in islice(product(*exercise.variables.values()), _MAX_DRAWS):
        numbers = dict(zip(exercise.variables, draw, strict=True))
        when = "".join(f"With {name} = {value:g}: " for name, value in numbers.items())
        try:
            values = worked_out(exercise, inputs_of(exercise, numbers, lesson.quantity))
        except InputError as error:
            return f"{when}{error}"
        if values and exercise.goal and meets_goal(exercise, values):
            return f"{when}The goal is met before the student has done anything."
        targets = zip(exercise.goal, (values or [])[1::2], strict=False)
        if exercise.relative and any(each.relation == "=" and not x for each, x in targets):
            return f"{when}A goal of 0 needs a tolerance that is no percentage: within: 0.01."
    return ""
