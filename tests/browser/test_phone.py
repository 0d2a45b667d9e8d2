"""What is hardest to fit on a phone. test_accessibility.py sees every tab there as it opens."""

from itertools import combinations

from support.layout import PHONE, misfits, walk


def test_two_rules_have_the_whole_width_each_and_no_caption_covers_another(visit):
    visitor = visit("plane", viewport=PHONE, has_touch=True)
    visitor.choose("Compare with", "Nearest centre")
    captions = visitor.page.locator(".caption:visible").evaluate_all(
        "all => all.map(each => each.getBoundingClientRect().toJSON())"
    )
    assert len(captions) == 14
    for a, b in combinations(captions, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert min(across, down) < 4  # Their margins may touch.
    for tab in walk(visitor, "plane"):
        assert misfits(visitor) == [], tab


def test_a_marked_row_scrolls_its_table_and_leaves_the_page_where_it_is(visit):
    visitor = visit("data", viewport=PHONE)
    visitor.press("Try it on Seattle's weather")
    visitor.press("Why")
    visitor.block("aspects").locator(".marked").wait_for()
    visitor.settle()
    assert visitor.page.get_by_role("heading", name="seattle-weather.csv").bounding_box()["y"] > 0
