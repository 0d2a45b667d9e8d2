import re


def boxes(visitor):
    return visitor.page.locator(".exact-card").get_by_role("textbox")


def enter(visitor, *texts):
    for box, text in zip(boxes(visitor).all(), texts, strict=True):
        box.fill(text)
    visitor.page.keyboard.press("Enter")
    visitor.settle()


def values(visitor, handle):
    return visitor.handle(handle).get_attribute("title").split("\n")[1]


def test_handles_and_the_player_are_typed_and_snapped_by_mouse_and_keyboard(visit):
    visitor = visit("plane")
    page = visitor.page
    visitor.press("Two normals")
    visitor.handle("A").dblclick()
    assert [box.input_value() for box in boxes(visitor).all()] == ["−3", "0.5"]
    enter(visitor, "0", "−1")
    assert "σ must be a number from" in page.get_by_role("alert").inner_text()
    assert values(visitor, "A") == "μ = −3, σ = 0.5"
    enter(visitor, "0", "1,0")
    visitor.handle("B").press("Enter")
    enter(visitor, "1", "2")
    assert list(visitor.table("measures").values())[-2:] == [["0.443"], ["1.307"]]

    page.keyboard.press("Alt+ArrowUp")
    visitor.settle()
    assert values(visitor, "B") in ("μ = 1, σ = 2.1", "μ = 1, σ = 2.5")
    page.keyboard.down("Shift")
    visitor.drag("B", 83, 57)
    page.keyboard.up("Shift")
    assert re.fullmatch(r"μ = \d(\.\d)?, σ = \d(\.\d)?", values(visitor, "B"))

    page.get_by_title("Type a position").click()
    enter(visitor, "0.5")
    assert "t = 0.50" in visitor.block("morph").inner_text()

    visitor.handle("B").press("Enter")
    enter(visitor, "40", "25")
    visitor.handle("B").wait_for(state="visible")
    assert visitor.handle("A").is_visible()


def test_a_sliders_box_keeps_its_digits_and_its_own_undo(visit):
    visitor = visit("plane")
    page = visitor.page
    visitor.press("Centre of mass")
    box = page.get_by_role("textbox", name="Step size, λ")
    box.fill("0,1234")
    box.press("Enter")
    visitor.settle()
    assert box.input_value() == "0.1234"
    page.keyboard.type("7")
    page.keyboard.press("Control+z")
    visitor.settle()
    assert box.input_value() == "0.1234"
    assert visitor.block("redo").is_disabled()
    box.fill("9p")
    box.press("Enter")
    visitor.settle()
    assert "from 0.05 to 2.5" in visitor.notice
    assert page.get_by_role("button", name="Present").is_visible()
    box.blur()
    assert box.input_value() == "0.1234"
    visitor.press("Undo")
    assert box.input_value() == "0.40"


def test_a_tap_opens_the_card_whose_switch_makes_drags_snap(visit):
    visitor = visit("learn", has_touch=True, viewport={"width": 390, "height": 800})
    visitor.press("1. A distribution is a point")
    handle = visitor.page.locator(".handle").first
    before = handle.get_attribute("title")
    handle.tap()
    card = visitor.page.locator(".exact-card").bounding_box()
    assert 0 <= card["x"] <= 390 - card["width"]
    assert handle.get_attribute("title") == before
    visitor.tick("Snap drags to round values")
    enter(visitor, "0.123", "1.234")
    name = handle.get_attribute("data-handle")
    assert values(visitor, name) == "μ = 0.123, σ = 1.234"
    visitor.drag(name, 37, -23)
    assert re.fullmatch(r"μ = \d(\.5)?, σ = \d(\.5)?", values(visitor, name))
