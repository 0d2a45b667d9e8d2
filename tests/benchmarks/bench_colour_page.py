"""The Colour page in software-rendered Chromium at 1366×768."""

from support.app import chromium, running_app
from support.frames import circle_pointer, recording, swinging
from support.results import Result
from support.visitor import Visitor


def _circling(visitor, handle, name):
    with recording(visitor) as paints:
        circle_pointer(visitor, *visitor.where(handle), 3, 30)
    visitor.page.mouse.up()
    return Result(name, paints.per_second, "frames/s", at_least=30)


def run(_data):
    with running_app() as app, chromium() as browser:
        visitor = Visitor(browser, app.url + "colour")
        slider = visitor.page.get_by_role("slider", name="Strength")
        yield swinging(visitor, slider, "the preview under the strength slider")
        visitor.choose("Map", "5-D, with gradients")
        visitor.press("Keep colours")
        visitor.press("Keep the loupe's colour")
        yield _circling(visitor, "kept-0", "the 5-D preview under a kept colour's ring")
        visitor.page.get_by_text("Compare", exact=True).click()
        visitor.settle()
        yield _circling(visitor, "loupe", "the loupe of four 5-D maps")
