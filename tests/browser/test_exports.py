from support.films import NAME, walk
from support.visitor import Visitor


def opened(browser, path, content):
    path.write_bytes(content)
    return Visitor(browser, path.as_uri(), offline=True)


def test_a_saved_animation_plays_and_scrubs_offline(browser, app, tmp_path):
    visitor = Visitor(browser, app.url + "plane")
    visitor.press("Two normals")
    visitor.press("Share")
    content = visitor.download("HTML")
    visitor.close()
    reader = opened(browser, tmp_path / "a.html", content)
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


def test_a_users_text_stays_text(browser, tmp_path):
    reader = opened(browser, tmp_path / "a.html", walk().download("export-html")[1])
    reader.slide("Position", 5)
    assert reader.page.title() == reader.page.locator("h1").inner_text() == NAME
    assert reader.table("places") == {NAME: ["at 5"]}
    assert not reader.page.locator("b, [data-handle], td button").count()
    assert not reader.problems
    reader.close()
