import io

from PIL import Image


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
