"""A lecturer's own course, from writing it to giving it."""

import csv
import io
import re
import signal
from pathlib import Path

import pytest

from raolab.viz.cli import main
from support.app import running_app
from support.courses import write

MANUAL = (Path(__file__).parents[2] / "docs/how-to/write-a-course.md").read_text("utf-8")
FRONT, PAIR, TABLE, EXERCISES = (
    text for _, text in re.findall(r"^(````?)markdown\n(.*?)^\1$", MANUAL, re.S | re.M)
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three lessons, made of the manual's own examples."""
    folder = tmp_path_factory.mktemp("course")
    rows = (
        f"{c},{'AB'[c % 2]},{50 + c % 2 * 9 + c * n % 13}" for c in range(1, 13) for n in range(9)
    )
    (folder / "bottles.csv").write_text("\n".join(["crate,factory,weight", *rows]))
    descent = "```view plane.centre\nset: {step: 2.3}\n```\n\n::: derivation\nUnfolded.\n:::\n"
    return write(
        folder,
        a=FRONT + PAIR + EXERCISES,
        b=f"# Crates\n\n{TABLE}\nThere are {{{{crates.populations}}}} crates.",
        c=f"# Averages\n\n{descent}\nThe last words.",
    )


@pytest.fixture(scope="module")
def served(browser, folder):
    with running_app("--course", str(folder)) as running:
        yield running
        assert "Traceback" not in running.errors


_ON_SCREEN = """article => {
  const whole = (each) => {
    const { top, bottom } = each.getBoundingClientRect();
    const fits = top >= 0 && bottom <= innerHeight + 1;
    return fits && each.checkVisibility({ visibilityProperty: true });
  };
  const texts = (selector) => [...article.querySelectorAll(selector)].filter(whole);
  return [
    ...texts(".exhibit").map((each) => each.dataset.id),
    ...texts(".prose p, .exhibit :is(.heading, td, output)").map((each) => each.textContent),
  ];
}"""


def test_it_passes_its_check_and_is_given_with_two_keys(visit, folder, served, capsys):
    main(["course", "check", str(folder)])
    assert "3 lessons, 3 exercises, no mistakes" in capsys.readouterr().out
    visitor = visit(server=served)
    visitor.page.keyboard.press("p")

    def walk(key, end):
        screens = []
        for _ in range(60):
            visitor.settle()
            if end in visitor.notice:
                return screens
            screens.append(visitor.page.locator(".article").evaluate(_ON_SCREEN))
            visitor.page.keyboard.press(key)
        pytest.fail("The lecture has no end.")

    wanted = [
        "a-pair",
        "t = 0.50",
        "t = 1.00",
        "b-crates",
        "c-figure1",
        "Unfolded.",
    ]
    forwards = [text for screen in walk("PageDown", "end of the course") for text in screen]
    places = [forwards.index(text) for text in wanted]
    assert places == sorted(places)
    assert {"0.443", "1.307", "It diverges", "There are 12 crates.", "The last words."} <= set(
        forwards
    )
    backwards = [text for screen in walk("PageUp", "start of the course") for text in screen]
    assert backwards.index("c-figure1") < backwards.index("b-crates") < backwards.index("a-pair")


def test_figures_keep_their_room_and_a_slow_lesson_is_not_skipped(visit, folder, tmp_path):
    (tmp_path / "bottles.csv").write_bytes((folder / "bottles.csv").read_bytes())
    crowded = TABLE.replace("explore", "validate\nshow: [plane, confusion, accuracies]")
    write(tmp_path, a="# A", b=f"# B\n\n{crowded}\n{PAIR}")
    with running_app("--course", str(tmp_path)) as server:
        visitor = visit(server=server)
        page = visitor.page
        page.keyboard.press("p")
        visitor.settle()
        server.process.send_signal(signal.SIGSTOP)
        try:
            page.keyboard.press("PageDown")
            page.locator(".notice", has_text="Opening").wait_for()
            page.wait_for_timeout(100)
            page.keyboard.press("PageDown")
        finally:
            server.process.send_signal(signal.SIGCONT)
        page.get_by_text("Click a rule").wait_for()
        visitor.settle()
        assert page.locator(".article").evaluate("article => article.scrollTop") == 0
        assert page.locator(".third .matrix").first.bounding_box()["height"] > 150
        page.keyboard.press("p")
        page.set_viewport_size({"width": 390, "height": 800})
        visitor.settle()
        player = page.locator(".player").bounding_box()
        assert 0 <= player["x"] <= 390 - player["width"]
        page.goto("about:blank")


def test_a_student_answers_and_keeps_that_across_tabs_and_visits(visit, served):
    visitor = visit(server=served)
    page, cards = visitor.page, visitor.page.locator(".exercise")
    drawn = cards.first.locator("mtext[data-value]").first
    m = float(drawn.text_content())
    page.get_by_label("Your answer").fill(f"{m}^2/2")
    page.keyboard.press("Enter")
    cards.first.get_by_text("Right.").wait_for()
    other = page.context.new_page()
    other.goto(served.url)
    other.get_by_label("The Fisher–Rao distance").check()
    other.locator(".choosing").get_by_role("button").click()
    cards.nth(1).get_by_text("Right.").wait_for()
    other.close()
    visitor.handle("a-pair-B").dblclick()
    for name, value in (("μ", "0"), ("σ", "2,03")):
        page.get_by_role("textbox", name=name, exact=True).fill(value)
    page.keyboard.press("Enter")
    cards.nth(2).get_by_text("Done.").wait_for()
    visitor.settle()
    page.reload()
    page.get_by_text("Solved: 3 of 3 in this lesson").wait_for()
    assert float(drawn.text_content()) == m
    page.get_by_label("Your name").fill("Zoë")
    rows = list(
        csv.DictReader(io.StringIO(visitor.download("Download my progress").decode("utf-8-sig")))
    )
    assert [(row["student"], row["solved"]) for row in rows] == [("Zoë", "yes")] * 3


def test_a_scene_is_pasted_and_shows_at_once_and_its_link_leads_back(visit, folder, served):
    author = visit("/../plane", server=served)
    author.press("Two normals")
    author.drag("B", -60, 40)
    distance = author.table("measures")["Distance, d (Fisher–Rao)"][0]
    author.press("Share")
    author.press("Copy as Markdown")
    block = author.page.get_by_role("textbox", name="The block").input_value()
    reader = visit(server=served)
    write(
        folder,
        d=f"# Pasted\n\n{block}\nd is {{{{two.distance}}}}. [Open it](view:two) [x](gone.md)",
    )
    try:
        reader.press("4. Pasted")
        assert reader.page.locator(".live").inner_text() == distance
        assert "no file gone.md" in reader.block("mistakes").inner_text()
        reader.page.get_by_role("link", name="Open it").click()
        reader.block("measures").wait_for()
        assert reader.table("measures")["Distance, d (Fisher–Rao)"] == [distance]
        reader.page.go_back()
        reader.block("d-two").wait_for()
    finally:
        (folder / "d.md").unlink()
