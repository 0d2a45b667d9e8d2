"""The Colour page in software-rendered Chromium at 1366×768."""

import numpy as np

from support.app import chromium, running_app
from support.frames import recording
from support.results import Result
from support.visitor import Visitor

_SLIDE = """async (slider) => {
  for (const start = performance.now(); performance.now() < start + 4000; ) {
    slider.value = 0.5 + 0.5 * Math.cos((performance.now() - start) / 300);
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
}"""


def _circling(visitor, handle, name):
    x, y = visitor.where(handle)
    visitor.drag(handle, 10, 0, release=False)
    with recording(visitor) as paints:
        for angle in np.linspace(0, 12, 150):
            visitor.page.mouse.move(x + 30 * np.cos(angle), y + 30 * np.sin(angle))
    visitor.page.mouse.up()
    return Result(name, paints.per_second, "frames/s", at_least=10)


def run(_data):
    with running_app() as app, chromium() as browser:
        visitor = Visitor(browser, app.url + "colour")
        with recording(visitor) as paints:
            visitor.page.get_by_role("slider", name="Strength").evaluate(_SLIDE)
        yield Result(
            "the preview under the strength slider", paints.per_second, "frames/s", at_least=15
        )
        visitor.choose("Map", "5-D, with gradients")
        visitor.press("Keep colours")
        visitor.press("Keep the loupe's colour")
        yield _circling(visitor, "kept-0", "the 5-D preview under a kept colour's ring")
        visitor.page.get_by_text("Compare", exact=True).click()
        visitor.settle()
        yield _circling(visitor, "loupe", "the loupe of four 5-D maps")
