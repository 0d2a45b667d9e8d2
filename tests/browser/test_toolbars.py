"""The toolbars that hold the unit's switch or the gain keep to one line on a projector."""


def is_one_line(visitor):
    return visitor.page.locator(".page > .toolbar").first.bounding_box()["height"] < 50


def test_the_planes_toolbars(visit):
    visitor = visit("plane")
    visitor.choose("Unit", "2014 scale")
    for tab in ("Classify", "Two normals", "Centre of mass"):
        visitor.press(tab)
        assert is_one_line(visitor), tab


def test_the_races_toolbar_with_its_longest_labels(visit):
    visitor = visit("estimate")
    visitor.press("MGGD, 2-D")
    for label, option in (
        ("Family", "Student-t"),
        ("Dimension", "10"),
        ("Data's scale", "× 0.001"),
    ):
        visitor.choose(label, option)
    visitor.page.keyboard.press("Escape")
    visitor.press("Steps")
    visitor.tick("Safeguards")
    assert visitor.page.get_by_role("slider", name="Gain").is_visible()
    assert is_one_line(visitor)


def test_the_data_pages_toolbars(visit):
    visitor = visit("data")
    visitor.press("Try it on Seattle's weather")
    visitor.block("explore").click()
    visitor.choose("Unit", "2014 scale")
    assert is_one_line(visitor)
    visitor.press("Odd ones")
    assert is_one_line(visitor)
