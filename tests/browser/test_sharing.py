from urllib.parse import urlsplit

import pytest

from raolab.viz.hosts import window
from support.app import Forwarder, running_app


def test_the_address_follows_the_view_and_gives_a_colleague_the_same_one(visit):
    author = visit("plane")
    entries = author.page.evaluate("history.length")
    assert "#" not in author.address()
    author.choose("Rule", "Conjugate prior")
    author.drag("centre-2", -40, -70)
    author.press("Zoom in")
    author.page.wait_for_function("location.hash")
    colleague = visit("plane#" + author.address().partition("#")[2])
    assert colleague.table("classes") == author.table("classes")
    assert colleague.where("centre-2") == pytest.approx(author.where("centre-2"), abs=0.5)
    assert author.page.evaluate("history.length") == entries


def test_a_mangled_link_gives_a_message_and_a_working_page(visit):
    visitor = visit("plane#v1=eJzz")
    assert "damaged" in visitor.block("message").inner_text()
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


def test_a_link_opened_in_the_tab_that_made_it_shows_the_scene_of_then(visit):
    visitor = visit("plane")
    visitor.drag("test", -80, -40)
    link, then = visitor.address(), visitor.table("classes")
    visitor.drag("test", 160, 0)
    later = visitor.table("classes")
    assert visitor.address() != link
    for detour in (None, link.partition("plane")[0] + "estimate"):
        if detour:
            visitor.page.goto(detour)
        visitor.page.goto(link)
        visitor.block("back-to-work").wait_for()
        assert visitor.table("classes") == then != later
        visitor.press("Back to my work")
        assert visitor.table("classes") == later
    visitor.page.reload()
    visitor.settle()
    assert visitor.table("classes") == later


def test_a_reload_keeps_an_edit_that_reaches_the_address_while_it_is_under_way(visit):
    visitor = visit("plane")
    page = visitor.page
    visitor.drag("test", -80, -40)
    earlier = visitor.address()
    rule = page.get_by_role("combobox", name="Rule")
    rule.evaluate("""(menu) => addEventListener("beforeunload", () => setTimeout(() => {
      menu.selectedIndex = [...menu.options].findIndex(({ text }) => text === "Conjugate prior");
      menu.dispatchEvent(new Event("change"));
    }, 100))""")

    def answer_late(route):
        if page.url == earlier:
            page.wait_for_event("framenavigated")
        route.continue_()

    page.route("**/plane", answer_late, times=1)
    page.context.new_cdp_session(page).send("Page.reload")
    page.wait_for_event("load")
    visitor.settle()
    assert list(visitor.table("accuracy")) == ["Conjugate"]


def test_a_cut_line_mends_itself_and_edits_made_meanwhile_count_once(visit, app):
    with Forwarder(app.url) as line:
        visitor, twin = visit("plane", server=line), visit("plane")
        line.cut()
        visitor.page.get_by_text("raolab cannot be reached").wait_for()
        for each in (visitor, twin):
            each.page.get_by_role("combobox", name="Rule").select_option(label="Conjugate prior")
            each.handle("test").press("Shift+ArrowLeft")
        line.mend()
        for each in (visitor, twin):
            each.settle()
        assert (visitor.table("classes"), visitor.notice) == (twin.table("classes"), "")
        visitor.page.goto("about:blank")
    visitor.problems.clear()  # the browser logs its failed tries to reconnect


def test_every_pages_edits_outlast_a_restart_of_the_server_in_present_too(visit):
    with running_app() as first:
        visitor = visit("estimate", server=first)
        visitor.slide("Shape, β", 0.2)
        beta = visitor.block("beta").get_by_role("textbox").input_value()
        visitor.page.get_by_role("link", name="Plane").click()
        visitor.press("Present")
        visitor.drag("test", -80, -40)
        visitor.drag("centre-2", 30, -30)
        visitor.address()
        places = [visitor.where(handle) for handle in ("test", "centre-2")]
    visitor.page.get_by_text("raolab cannot be reached").wait_for()
    with running_app(port=("--port", str(urlsplit(first.url).port))) as second:
        visitor.page.get_by_text("raolab cannot be reached").wait_for(state="detached")
        visitor.drag("centre-1", 5, 0)
        for handle, place in zip(("test", "centre-2"), places, strict=True):
            assert visitor.where(handle) == pytest.approx(place, abs=1)
        visitor.press("Leave")
        visitor.page.get_by_role("link", name="Estimate").click()
        assert visitor.block("beta").get_by_role("textbox").input_value() == beta
        visitor.page.goto("about:blank")
        assert "Traceback" not in second.errors
    visitor.problems.clear()


def test_edits_made_while_the_server_is_down_reach_one_with_a_new_token(visit):
    with running_app("--token") as first:
        visitor = visit(server=first)
    visitor.page.get_by_text("open its new link in this tab").wait_for()
    visitor.page.get_by_role("combobox", name="Rule").select_option(label="Conjugate prior")
    with running_app("--token", port=("--port", str(urlsplit(first.url).port))) as second:
        visitor.page.goto(second.url)
        visitor.settle()
        assert list(visitor.table("accuracy")) == ["Conjugate"]
        visitor.page.goto("about:blank")
    visitor.problems.clear()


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
