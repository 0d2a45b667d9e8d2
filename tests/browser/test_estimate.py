import pytest

from support.tables import two_sheets


def test_the_race_plays_by_itself_and_can_be_paused_and_scrubbed(visit):
    visitor = visit("estimate")
    visitor.page.emulate_media(reduced_motion="no-preference")
    visitor.page.get_by_role("button", name="New draw").click()
    visitor.press("Pause")  # which is there only while it plays
    visitor.slide("Position", 100)
    early = visitor.picture("cloud"), visitor.picture("errors"), visitor.table("standings")
    visitor.slide("Position", 300)
    late = visitor.picture("cloud"), visitor.picture("errors"), visitor.table("standings")
    assert all(before != after for before, after in zip(early, late, strict=True))


def test_the_samples_follow_the_truth_and_the_tails_follow_beta(visit):
    visitor = visit("estimate")
    cloud, tails = visitor.picture("cloud"), visitor.picture("tails")
    x, y = visitor.where("truth-tip")
    visitor.drag("truth", 40, -30, release=False)
    assert visitor.picture("cloud") != cloud
    assert [round(at) for at in visitor.where("truth-tip")] == [round(x + 40), round(y - 30)]
    visitor.page.mouse.up()
    visitor.page.get_by_role("slider", name="Shape").press("End")
    visitor.settle()
    assert visitor.picture("tails") != tails
    moved = visitor.where("truth")
    visitor.press("Reset")
    assert visitor.where("truth") != moved
    visitor.press("Undo")
    assert visitor.where("truth") == moved
    visitor.press("Undo")
    assert visitor.picture("tails") == tails


def test_every_tab_draws_without_scrolling(visit):
    visitor = visit("estimate")
    plots = {
        "Step size": "band",
        "χ² law": "histogram",
        "Line search": "profile",
        "One dimension": "half-plane",
        "Your table": "quantiles",
    }
    for tab, plot in plots.items():
        visitor.press(tab)
        assert visitor.block(plot).bounding_box()["height"] > 200
        assert visitor.page.evaluate("document.querySelector('main').scrollHeight") <= 768 - 42


@pytest.mark.parametrize(("page", "fits"), [("estimate", "fits"), ("mixtures", "standings")])
def test_a_look_at_another_sheet_keeps_the_columns(visit, tmp_path, page, fits):
    visitor = visit(page)
    visitor.press("Your table" if page == "estimate" else "Race")
    (file := tmp_path / "book.xlsx").write_bytes(two_sheets())
    visitor.drop("table", file)
    visitor.block("columns").get_by_role("button").first.click()
    visitor.page.get_by_role("checkbox", name="b", exact=True).click()
    visitor.page.keyboard.press("Escape")
    visitor.page.get_by_text("Not used: b.").wait_for()
    visitor.settle()
    chosen = visitor.table(fits)
    visitor.choose("Sheet", "Second")
    assert visitor.table(fits) != chosen
    visitor.choose("Sheet", "First")
    assert visitor.table(fits) == chosen
