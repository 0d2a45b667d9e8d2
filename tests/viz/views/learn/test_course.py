import re

import pytest

from raolab.viz.course import PROSE, _parsed
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.blocks import Plot, blocks_in
from raolab.viz.scene.figure import Figure
from raolab.viz.views.learn import LESSONS
from support.shared import complaint, link, picture, released, shared


def format_1(stored):
    return to_fragment(stored).replace("v2=", "v1=", 1)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_every_part_and_its_links_open(name):
    remote = shared("learn", to_fragment({"view": name}))
    lesson, source = remote.view, (PROSE / f"{name}.md").read_text("utf-8")
    assert set(re.findall(r"\{\{figure (\w+)\}\}", source)) == set(lesson.offers("figure")) != set()
    assert set(lesson.numbers()) >= set(re.findall(r"\{\{(\w+)\}\}", source)) != set()
    assert set(re.findall(r"\(page:(\w+)\)", source)) == set(lesson.links()) != set()
    html = "".join(block["html"] for block in remote.all("Prose"))
    assert all(part in html for part in ('class="question"', "<details>", "<math", "<hr"))
    assert "$" not in html
    assert "\\" not in html  # a command that the typesetter did not know
    scene = remote.page.scene()
    figures = list(blocks_in(scene, Figure))
    assert all(figure.title for figure in figures)
    assert sum(len(figure.panels) for figure in figures) == len(list(blocks_in(scene, Plot)))
    for address in lesson.links().values():
        assert complaint(shared(*address.split("#"))) == ""


def test_prose_cannot_hold_a_script():
    (html,) = _parsed("# T\n\n<script>x</script> [a](javascript:x)").parts
    assert "<script" not in html
    assert "href" not in html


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
    assert (remote.page.view, remote.view.size) == ("deciding", 5)


@pytest.mark.parametrize(
    ("lesson", "stored", "handle", "control"),
    [
        ("points", {"points.one": [[1.5, 2]]}, "one-A", None),
        ("metric", {"metric.fit": [[1.5, 2], [0, 1]]}, "fit-S", None),
        ("lines", {"lines.pair": [[1.5, 2], [0, 1]], "share": 0.7}, "pair-A", "share"),
        (
            "averaging",
            {"centre.problem": {"points": [[0, 1]] * 30, "start": [1.5, 2]}, "centre.step": 0.7},
            "averaging-centre-start",
            "averaging-centre-step",
        ),
        ("gaussian", {"centre": [1.5, 2], "truth": 0.7}, "centre", "truth"),
        ("deciding", {"island.probe": [1.5, 2], "spread": 0.7}, "island-plane-probe", "spread"),
    ],
)
def test_a_lesson_of_format_1_opens_as_it_was_left(lesson, stored, handle, control):
    remote = shared("learn", format_1({"lesson": lesson, **stored}))
    assert complaint(remote) == ""
    assert remote.find(handle)["place"] == [1.5, 2]
    assert control is None or remote.find(control)["value"] == 0.7


def test_a_game_of_format_1_goes_on():
    remote = shared("learn", format_1({"lesson": "points", "wide.guesses": [0, 1, 1]}))
    assert "of 3." in remote.text("wide-score")
