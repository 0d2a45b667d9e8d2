import re

import pytest

from raolab.viz.course.markup import PROSE, _parsed
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.views.learn import LESSONS
from support.shared import complaint, link, picture, shared


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_has_every_part_and_its_links_open(name):
    remote = shared("learn", to_fragment({"lesson": name}))
    live, source = remote.exhibit.page.lesson.live(), (PROSE / f"{name}.md").read_text("utf-8")
    assert set(re.findall(r"\{\{figure (\w+)\}\}", source)) == set(live.figures) != set()
    assert set(live.numbers) >= set(re.findall(r"\{\{(\w+)\}\}", source)) != set()
    assert set(re.findall(r"\(page:(\w+)\)", source)) == set(live.links) != set()
    html = "".join(block["html"] for block in remote.all("Prose"))
    assert all(part in html for part in ('class="question"', "<details>", "<math", "<hr"))
    assert "$" not in html
    assert "\\" not in html  # a command that the typesetter did not know
    for address in live.links.values():
        assert complaint(shared(*address.split("#"))) == ""


def test_prose_cannot_hold_a_script():
    (html,) = _parsed("# T\n\n<script>x</script> [a](javascript:x)").parts
    assert "<script" not in html
    assert "href" not in html


@pytest.mark.parametrize("name", LESSONS)
def test_a_link_restores_what_the_reader_dragged(name):
    reader = shared("learn", to_fragment({"lesson": name}))
    for gesture, handle in enumerate(reader.all("Handle")):
        place = [0.9 * at + 0.05 for at in handle["place"]]
        assert reader.send(handle["id"], "drag", {"place": place, "gesture": gesture}) == ""
    classmate = shared("learn", link(reader))
    assert complaint(classmate) == ""
    assert picture(classmate) == picture(reader)
