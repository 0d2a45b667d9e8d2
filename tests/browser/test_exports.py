import numpy as np

from support.films import NAME, NOTE, SENTENCE, Race, Walk, frames_of
from support.scenes import Remote
from support.visitor import Visitor


def opened(browser, path, content):
    path.write_bytes(content)
    return Visitor(browser, path.as_uri(), offline=True)


def test_a_saved_animation_plays_and_scrubs_offline(browser, app, tmp_path):
    visitor = Visitor(browser, app.url + "plane")
    visitor.press("Two normals")
    lead = visitor.page.locator(".lead").inner_text()
    legends = visitor.page.locator(".legend").count()
    visitor.press("Share")
    content = visitor.download("HTML")
    visitor.close()
    reader = opened(browser, tmp_path / "a.html", content)
    assert lead not in reader.page.locator("body").inner_text()
    assert reader.page.locator(".legend").count() == legends
    first = reader.picture("two")
    reader.slide("Position", 50)
    assert reader.picture("two") != first
    assert reader.page.locator(".player output").inner_text() == "t = 0.51"
    reader.page.get_by_role("button", name="Play").click()
    reader.page.locator(".player output", has_text="t = 0.7").wait_for()
    controls = ":is(button, select, input):visible"
    assert (
        reader.page.locator(controls).count() == reader.page.locator(f".player {controls}").count()
    )
    assert not reader.problems
    assert all(url.startswith(("file:", "data:")) for url in reader.requests)
    reader.close()


def test_a_saved_comparison_has_both_sides_and_its_note(visit):
    visitor = visit("plane")
    visitor.choose("Compare with", "Conjugate prior")
    visitor.press("Edit")
    visitor.press("Add")
    visitor.click(180, 300)
    visitor.press("Move")
    visitor.drag((180, 300), 40, 20)
    visitor.press("Share")
    svg = visitor.download("SVG").decode()
    assert svg.count('id="axes_') == 2
    assert "Conjugate prior" in svg and "made up or moved" in svg


def test_a_gifs_paper_is_white_and_its_colours_are_true(visit):
    visitor = visit("plane")
    visitor.press("Two normals")
    visitor.press("Share")
    frames, _ = frames_of(visitor.download("GIF"))
    for frame in frames[::40]:
        assert np.mean((frame == 255).all(axis=2)) > 0.8
        assert (frame == (0, 158, 115)).all(axis=2).sum() > 500


def test_a_saved_page_keeps_every_sentence_and_title(browser, tmp_path):
    reader = opened(browser, tmp_path / "a.html", Remote.of(Race).download("export-html")[1])
    words = reader.page.locator("body").inner_text()
    assert all(each in words for each in (SENTENCE, NOTE, "Hare", "Hound", "Tortoise"))
    assert "Move the goal." not in words
    assert not reader.problems
    reader.close()


def test_a_users_text_stays_text(browser, tmp_path):
    reader = opened(browser, tmp_path / "a.html", Remote.of(Walk).download("export-html")[1])
    reader.slide("Position", 5)
    assert reader.page.title() == reader.page.locator("h1").inner_text() == NAME
    assert reader.table("places") == {NAME: ["at 5"]}
    assert not reader.page.locator("b, [data-handle], td button").count()
    assert not reader.problems
    reader.close()
