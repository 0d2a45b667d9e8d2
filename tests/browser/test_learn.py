import pytest

from support.tasks import LAPTOP, PHONE


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_term_shows_its_definition_to_a_pointer_a_finger_and_the_keys(visit, screen):
    visitor = visit("learn", viewport=screen, has_touch=screen is PHONE)
    term = visitor.page.locator(".term").first
    gloss = term.locator(".gloss")
    assert not gloss.is_visible()
    (term.tap if screen is PHONE else term.hover)()
    box = gloss.bounding_box()
    assert "shortest" in gloss.inner_text()
    assert 0 <= box["x"] <= screen["width"] - box["width"]
    assert box["y"] > term.bounding_box()["y"]
    visitor.click(screen["width"] - 3, 300)
    assert not gloss.is_visible()
    term.focus()
    assert gloss.is_visible()
    term.press("Escape")
    assert not gloss.is_visible()


def test_the_opening_page_leads_to_a_lesson_whose_words_follow_a_handle(visit):
    visitor = visit("learn")
    assert visitor.page.locator(".contents [data-part]").count() == 4
    visitor.page.get_by_role("link", name="Other straight lines").click()
    visitor.page.get_by_text("Lesson 7 of 16").wait_for()
    visitor.settle()
    numbers = visitor.page.locator(".live").all_inner_texts()
    visitor.page.locator("[data-handle]").first.press("Shift+ArrowUp")
    visitor.settle()
    assert visitor.page.locator(".live").all_inner_texts() != numbers
    answer = visitor.page.locator("details.answer").first
    answer.get_by_text("Show the answer").click()
    assert answer.locator("p").first.is_visible()


def test_a_reader_keeps_their_place_and_the_keys_act_on_what_is_in_sight(visit):
    visitor = visit("learn")
    visitor.press("10. Averaging distributions")
    page, article = visitor.page, visitor.page.locator(".article")
    page.keyboard.press("PageDown")
    page.wait_for_function("article => article.scrollTop > 500", arg=article.element_handle())
    figure = page.locator(".exhibit:has(.player)").first
    figure.scroll_into_view_if_needed()

    def shows_figure():
        box = figure.bounding_box()
        return 0 < box["y"] + box["height"] / 2 < 768

    visitor.press("Share")
    offered = visitor.block("export-figure").locator("option:checked").inner_text()
    assert offered.startswith("▶")
    page.keyboard.press("Escape")
    page.wait_for_function("location.hash")
    page.reload()
    page.wait_for_function("article => article.scrollTop > 500", arg=article.element_handle())
    assert shows_figure()
    visitor.press("Present")
    assert shows_figure()
    caption = figure.locator(".player output").inner_text()
    page.keyboard.press("ArrowLeft")
    visitor.settle()
    assert figure.locator(".player output").inner_text() != caption


def test_a_lesson_outlasts_a_trip_to_another_page_and_back_turns_the_page(visit):
    visitor = visit("learn")
    page = visitor.page

    def said():
        visitor.settle()
        return page.locator(".live").all_inner_texts()

    visitor.press("1. A distribution is a point")
    untouched = said()
    visitor.handle("points-point-one-A").press("Shift+ArrowUp")
    visitor.block("points-game-wide-A").click()
    first = said()
    assert first[:2] != untouched[:2]
    visitor.press("3. Geodesics and curvature")
    visitor.handle("metric-circle-centre-A").press("Shift+ArrowUp")
    second = said()
    page.get_by_role("link", name="Plane", exact=True).click()
    visitor.block("accuracy").wait_for()
    page.get_by_role("link", name="Learn", exact=True).click()
    visitor.handle("metric-circle-centre-A").wait_for()
    assert said() == second
    visitor.press("1. A distribution is a point")
    assert said() == first
    assert "of 1." in visitor.block("points-game-wide-score").inner_text()
    page.go_back()
    visitor.handle("metric-circle-centre-A").wait_for()
    assert said() == second
    page.go_forward()
    visitor.handle("points-point-one-A").wait_for()
    assert said() == first
