import re

import pytest

from raolab.viz.course.check import mistakes_of
from raolab.viz.course.folder import built_in
from raolab.viz.course.script import Passage
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.blocks import Plot, blocks_in
from raolab.viz.scene.figure import Figure
from support.reader import Reader
from support.shared import complaint, link, picture, released, shared

LESSONS = list(built_in().read().numbers)


def format_1(stored):
    return to_fragment(stored).replace("v2=", "v1=", 1)


def test_the_built_in_course_passes_the_check_that_any_course_gets():
    assert mistakes_of(built_in().read()) == []


def test_the_opening_page_agrees_with_the_course_and_sends_no_reader_forwards():
    course, text = built_in().read(), (built_in().root / "index.md").read_text("utf-8")
    rows = re.findall(r"^\| (\d+)\\\. \[(.+)\]\((\w+)\.md\) \|.+\|(.*)\|$", text, re.MULTILINE)
    assert [(key, f"{number}. {title}") for number, title, key, _ in rows] == [
        (key, course.titles[key]) for key in LESSONS
    ]
    assert len(rows) == 16
    assert all(
        int(x) < int(number) for number, *_, needs in rows for x in re.findall(r"\d+", needs)
    )
    starts = re.findall(r"^## (.+)\n[^(]+\((\w+)\.md\)", text, re.MULTILINE)
    assert {key: title for title, key in starts} == course.parts


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_every_part_and_its_links_open(name):
    reader = Reader(name)
    passages = [part for part in reader.view.script.parts if isinstance(part, Passage)]
    html = b"".join(passage.html for passage in passages).decode()
    assert all(part in html for part in ("is-question", "<details", "<math", "<hr"))
    assert not {"$", "\\"} & set(html)
    assert 'class="term"' in html and len(reader.view.script.exercises) >= 3
    scene = reader.page.scene()
    figures = list(blocks_in(scene, Figure))
    assert all(figure.title for figure in figures)
    assert sum(len(figure.panels) for figure in figures) == len(list(blocks_in(scene, Plot)))
    for each in reader.view.script.links:
        # Another course may include this lesson alone, so it links to no other.
        assert each.kind != "lesson" and reader.follow(each.target).path != "learn"


@pytest.mark.parametrize("name", LESSONS)
def test_a_link_restores_what_the_reader_dragged(name):
    reader = shared("learn", to_fragment({"view": name}))
    for gesture, handle in enumerate(reader.all("Handle")):
        place = [0.9 * at + 0.05 for at in handle["place"]]
        assert reader.send(handle["id"], "drag", {"place": place, "gesture": gesture}) == ""
    assert len(link(reader)) < 2000
    classmate = shared("learn", link(reader))
    assert complaint(classmate) == ""
    assert picture(classmate) == picture(reader)


def test_the_released_link_opens_its_lesson():
    remote = released("learn", "link")
    assert (remote.page.view, remote.view.exhibits["small"].view.size) == ("deciding", 5)


@pytest.mark.parametrize(
    ("lesson", "stored", "handle", "slider"),
    [
        ("points", {"points.one": [[1.5, 2]]}, "points-point-one-A", None),
        ("metric", {"metric.fit": [[1.5, 2], [0, 1]]}, "metric-descent-fit-S", None),
        ("lines", {"lines.pair": [[1.5, 2], [0, 1]], "share": 0.7}, "lines-divergence-pair-A", 0.7),
        (
            "averaging",
            {"centre.problem": {"points": [[0, 1]] * 30, "start": [1.5, 2]}, "centre.step": 0.7},
            "averaging-centre-start",
            0.7,
        ),
        ("gaussian", {"centre": [1.5, 2], "truth": 0.7}, "gaussian-cloud-centre", 0.7 * 2**0.5),
        (
            "deciding",
            {"island.probe": [1.5, 2], "spread": 0.7},
            "deciding-island-plane-probe",
            0.7 * 2**0.5,
        ),
    ],
)
def test_a_lesson_of_format_1_opens_as_it_was_left(lesson, stored, handle, slider):
    remote = shared("learn", format_1({"lesson": lesson, **stored}))
    assert complaint(remote) == ""
    assert remote.find(handle)["place"] == [1.5, 2]
    assert slider is None or pytest.approx(slider) in [x["value"] for x in remote.all("Slider")]


def test_a_game_of_format_1_goes_on():
    remote = shared("learn", format_1({"lesson": "points", "wide.guesses": [0, 1, 1]}))
    assert "of 3." in remote.text("points-game-wide-score")
