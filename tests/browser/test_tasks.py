"""Every task that a built-in lesson sets is done, in order, by its file in the folder `tasks`."""

import os
import runpy
from pathlib import Path

import pytest

from raolab.viz.course.folder import built_in
from raolab.viz.course.script import Embed
from support.tasks import LAPTOP, PHONE, Exhibit, label_faults

LESSONS = built_in().read().lessons
FIGURES = {
    key: embeds
    for key, script in LESSONS.items()
    if (embeds := [part for part in script.parts if isinstance(part, Embed)])
}


@pytest.fixture(scope="module", params=[LAPTOP, PHONE], ids=["laptop", "phone"])
def visitor(request, long_visit):
    """One reader goes through the whole course on each screen."""
    return long_visit("learn", viewport=request.param)


@pytest.mark.parametrize("lesson", FIGURES)
def test_each_task_shows_what_the_prose_says(visitor, lesson):
    """Set RAOLAB_PICTURES to a folder to keep a picture of each figure after its task."""
    found = runpy.run_path(str(Path(__file__).with_name("tasks") / f"{lesson}.py")).values()
    doers = [each for each in found if isinstance(getattr(each, "task", None), str)]
    tasks = [embed.task for embed in FIGURES[lesson] if embed.task]
    assert len(doers) == len(tasks)
    visitor.page.locator(".contents").get_by_role("button", name=LESSONS[lesson].title).click()
    visitor.settle()
    elements = visitor.page.locator(".exhibit").all()
    for at, (embed, element) in enumerate(zip(FIGURES[lesson], elements, strict=True)):
        element.scroll_into_view_if_needed()
        visitor.settle()
        figure = Exhibit(visitor, lesson, element)
        try:
            figure.check_labels()
            if embed.task:
                do = doers.pop(0)
                assert embed.task.startswith(do.task)
                do(figure)
                figure.check_labels()
        finally:
            if folder := os.environ.get("RAOLAB_PICTURES"):
                width = visitor.page.viewport_size["width"]
                element.screenshot(path=f"{folder}/{lesson}-{width}-{at}.png")
    article = visitor.page.locator(".article")
    assert article.evaluate("x => x.scrollWidth <= x.clientWidth")
    assert "{{" not in article.inner_text()
    assert not article.locator(".alert:not(span)").all_inner_texts()


@pytest.mark.parametrize(
    ("room", "fault"),
    [
        ([50, 38, 10, 5], None),
        (None, "A is left out"),
        ([4, 38, 10, 5], "A is cut off"),
        ([75, 50, 10, 5], "A hides a handle"),
        ([80, 38, 10, 5], "A seems to name a handle"),
    ],
)
def test_the_check_of_labels_finds_each_kind_of_fault(room, fault):
    plot = {
        "id": "plot",
        "area": [0, 100, 0, 100],
        "written": [{"text": "A", "room": room}] if room else [],
        "labels": [{"text": "A", "at": [50, 50], "roams": False}],
        "handles": [{"text": "", "at": [80, 50], "room": None}],
        "dots": [[50, 50]],
    }
    assert label_faults(plot) == ([f"plot: {fault}"] if fault else [])
