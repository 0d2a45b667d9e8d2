"""The Colour page in software-rendered Chromium at 1366×768."""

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


def run(_data):
    with running_app() as app, chromium() as browser:
        visitor = Visitor(browser, app.url + "colour")
        with recording(visitor) as paints:
            visitor.block("strength").locator("input").evaluate(_SLIDE)
        yield Result(
            "the preview under the strength slider", paints.per_second, "frames/s", at_least=15
        )
