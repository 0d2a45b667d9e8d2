import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from support.pictures import encoded, stripes
from support.slow import slow_app


def test_divider_strength_and_loupe_change_what_they_should(visit):
    visitor = visit("colour")
    picture, cloud = visitor.picture("picture"), visitor.picture("flow")
    loupe, goal = visitor.picture("loupe-after"), visitor.picture("goal")
    visitor.drag("divider", 120, 0, release=False)
    divided = visitor.picture("picture")
    assert divided != picture
    visitor.page.mouse.up()
    visitor.drag("loupe", -60, -80)
    assert visitor.picture("loupe-after") not in (loupe, visitor.picture("loupe-before"))
    visitor.slide("Strength", 0)
    assert visitor.picture("loupe-after") == visitor.picture("loupe-before")
    assert visitor.picture("picture") != divided
    assert (visitor.picture("flow") != cloud, visitor.picture("goal") == goal) == (True, True)
    visitor.press("Download")
    assert Image.open(io.BytesIO(visitor.download("The picture, as JPEG"))).size == (1920, 1080)


def test_a_fifth_and_a_sixth_picture_drop_none(visit, tmp_path):
    visitor = visit("colour")
    for at in range(6):
        (path := tmp_path / f"{at}.png").write_bytes(encoded(stripes(30 * at, (40, 60))))
        visitor.drop("drop-photo", path)
    for at in range(6):
        expect(visitor.page.get_by_title(f"Picture: {at}.png")).to_be_in_viewport()


def test_a_slow_run_plays_to_its_last_frame(visit):
    with slow_app("Recolouring") as app:
        visitor = visit("colour", server=app, reduced_motion="no-preference")
        expect(visitor.page.get_by_role("button", name="Play")).to_be_visible()
        visitor.settle()
        played = visitor.picture("picture")
        last = visitor.page.get_by_role("slider", name="Position").get_attribute("max")
        visitor.slide("Position", int(last) - 1)
        assert visitor.picture("picture") != played
        visitor.slide("Position", last)
        assert visitor.picture("picture") == played
        visitor.page.goto("about:blank")


def test_a_click_keeps_a_colour_through_a_reload_until_its_ring_is_deleted(visit):
    visitor = visit("colour")
    free = visitor.picture("loupe-after")
    visitor.press("Keep colours")
    x, y = visitor.where("loupe")
    visitor.click(x + 30, y)
    kept = visitor.picture("loupe-after")
    assert kept != free
    visitor.address()
    visitor.page.reload()
    expect(visitor.page.get_by_role("button", name="Keep colours (1)")).to_be_visible()
    visitor.settle()
    assert visitor.picture("loupe-after") == kept
    visitor.handle("kept-0").press("Delete")
    visitor.settle()
    assert visitor.picture("loupe-after") == free
    expect(visitor.block("keeping")).to_have_text("Keep colours")


def test_a_picture_of_any_shape_fills_its_plot(visit, tmp_path):
    visitor = visit("colour")
    for height, width in ((90, 160), (90, 90), (160, 90), (40, 160)):
        (path := tmp_path / f"{height}-{width}.png").write_bytes(
            encoded(stripes(0, (height, width)))
        )
        visitor.drop("drop-photo", path)
        box = visitor.block("picture").bounding_box()
        assert box["width"] / box["height"] == pytest.approx(width / height, rel=0.01)
        assert box["width"] > 750 or box["height"] > 550
        for id in ("flow", "goal", "loupe-after", "reference-0"):
            expect(visitor.block(id)).to_be_in_viewport(ratio=0.9)
