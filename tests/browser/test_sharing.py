import pytest

from raolab.viz.hosts import window
from support.app import running_app


def address(visitor):
    visitor.page.wait_for_timeout(500)
    return visitor.page.url


def test_the_address_follows_the_view_and_gives_a_colleague_the_same_one(visit):
    author = visit("plane")
    entries = author.page.evaluate("history.length")
    assert "#" not in address(author)
    author.choose("Rule", "Conjugate prior")
    author.drag("centre-2", -40, -70)
    author.press("Zoom in")
    author.page.wait_for_function("location.hash")
    colleague = visit("plane#" + address(author).partition("#")[2])
    assert colleague.table("classes") == author.table("classes")
    assert colleague.where("centre-2") == pytest.approx(author.where("centre-2"), abs=0.5)
    assert author.page.evaluate("history.length") == entries


def test_a_mangled_link_gives_a_message_and_a_working_page(visit):
    visitor = visit("plane#v1=eJzz")
    assert "damaged" in visitor.block("share-message").inner_text()
    before = visitor.table("classes")
    visitor.drag("test", -80, -40)
    assert visitor.table("classes") != before


def test_a_saved_workspace_opens_from_any_page_and_from_the_command_line(visit, tmp_path):
    author, saved = visit("plane"), tmp_path / "mine.raolab"
    author.drag("test", -120, -60)
    author.press("Share")
    saved.write_bytes(author.download("Save a workspace"))
    reading = author.block("test-point").inner_text()
    colleague = visit("plane")
    colleague.block("open-workspace").locator("input").set_input_files(saved)
    colleague.page.get_by_text(reading).wait_for()
    for path, zone in (("learn", "open-workspace"), ("data", "table"), ("colour", "drop-photo")):
        colleague = visit(path)
        colleague.let_go(zone, saved)
        colleague.page.get_by_text(reading).wait_for()
    with running_app("open", str(saved)) as app:
        colleague = visit(server=app)
        assert colleague.block("test-point").inner_text() == reading
        colleague.page.goto("about:blank")


def test_presenting_shows_the_figure_alone_and_keys_step_it(visit):
    visitor = visit("plane")
    visitor.press("Two normals")
    small = visitor.block("two").bounding_box()
    visitor.press("Present")
    assert visitor.block("two").bounding_box()["width"] > 1.25 * small["width"]
    assert not visitor.block("lengths").is_visible()
    for _ in range(4):
        visitor.page.keyboard.press("ArrowRight")
    visitor.settle()
    assert "t = 0.37" in visitor.block("morph").inner_text()
    visitor.page.keyboard.press(" ")
    assert visitor.page.get_by_role("button", name="Pause").is_visible()
    visitor.page.keyboard.press(" ")
    visitor.page.keyboard.press("Escape")
    assert visitor.block("lengths").is_visible()


def test_a_lost_connection_is_announced(visit):
    with running_app() as app:
        visitor = visit("plane", server=app)
    visitor.page.get_by_text("The connection to raolab is lost").wait_for()
    visitor.page.goto("about:blank")
    visitor.problems.clear()  # the browser logs its failed tries to reconnect


def test_the_private_file_that_the_browser_is_given_leads_to_the_app(browser, monkeypatch):
    with running_app("--token") as app, browser.new_context() as context:
        page = context.new_page()
        monkeypatch.setattr(window.webbrowser, "open", page.goto)
        window.show(app.url, own_window=False)
        page.locator("[data-handle=test]").wait_for()


def test_the_token_in_a_link_opens_every_page_and_stays_in_the_address(visit):
    with running_app("--token") as app:
        visitor = visit(server=app)
        visitor.page.get_by_role("link", name="Data").click()
        visitor.block("sample").wait_for()
        assert visitor.page.url == app.url.replace("/?", "/data?")
        visitor.page.goto("about:blank")
