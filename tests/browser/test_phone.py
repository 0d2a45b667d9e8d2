PHONE = {"width": 390, "height": 800}


def test_every_pages_link_is_in_sight_and_main_plots_have_the_whole_width(visit):
    visitor = visit("data", viewport=PHONE)
    for link in visitor.page.get_by_role("navigation").get_by_role("link").all():
        box = link.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]
    for button in ("sample", "explore"):
        visitor.block(button).click()
        visitor.settle()
    assert visitor.block("plane").bounding_box()["width"] > 340
    assert visit("textures", viewport=PHONE).page.locator(".bank").bounding_box()["width"] > 340
