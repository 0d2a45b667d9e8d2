def test_every_lesson_draws_and_its_words_follow_a_handle(visit):
    visitor = visit("learn")
    lessons = visitor.block("lesson").get_by_role("button").all_inner_texts()
    assert len(lessons) == 8
    for title in lessons:
        visitor.press(title)
        assert visitor.page.locator(".prose math").first.bounding_box()["width"] > 0
        assert "{{" not in visitor.page.locator(".article").inner_text()
    visitor.press(lessons[2])
    numbers = visitor.page.locator(".live").all_inner_texts()
    visitor.page.locator("[data-handle]").first.press("Shift+ArrowUp")
    visitor.settle()
    assert visitor.page.locator(".live").all_inner_texts() != numbers
    answer = visitor.page.locator("details").first
    answer.get_by_text("Show the answer").click()
    assert answer.locator("p").first.is_visible()
