"""The Estimate page in software-rendered Chromium at 1366×768."""

import statistics

from raolab.viz.runtime.workspace import to_fragment
from support.app import chromium, running_app
from support.frames import recording, swinging
from support.results import Result
from support.visitor import Visitor

# From a key press on a slider to the first paint at which a table has other numbers.
_RESPONSE = """([slider, table, key]) => new Promise((resolve) => {
  const [before, start] = [table.textContent, performance.now()];
  addEventListener("raolab:painted", function check() {
    if (table.textContent === before) return;
    removeEventListener("raolab:painted", check);
    resolve((performance.now() - start) / 1000);
  });
  slider[key](5);
  slider.dispatchEvent(new Event("input"));
})"""


def run(_data):
    with running_app() as app, chromium() as browser:
        visitor = Visitor(browser, app.url + "estimate")
        with recording(visitor) as paints:
            visitor.page.get_by_role("button", name="Play").click()
            visitor.page.wait_for_timeout(8000)
        yield Result("play the race", paints.per_second, "frames/s", at_least=30)
        tables = {
            "Race": "standings",
            "Step size": "efficiency",
            "χ² law": "tally",
            "Line search": "trial-list",
        }
        for tab, table in tables.items():
            visitor.press(tab)
            parts = [
                visitor.block("beta").get_by_role("slider").element_handle(),
                visitor.block(table).element_handle(),
            ]
            times = []
            for key in ("stepUp", "stepDown", "stepUp"):
                times.append(visitor.page.evaluate(_RESPONSE, [*parts, key]))
                visitor.settle()
            yield Result(
                f"{tab}: β moves, to first new estimates",
                statistics.median(times),
                "s",
                at_most=0.3,
            )
        yield from _gains(visitor, app.url)


def _gains(visitor, url):
    """Each move of the step's gain calls for a new simulation of many runs."""
    sliders = visitor.page.get_by_role("slider", name="Gain")
    visitor.press("Step size")
    yield swinging(visitor, sliders, "Step size: the gain's slider")
    visitor.press("χ² law")
    visitor.block("steps").click()
    yield swinging(visitor, sliders, "χ² law: the gain's slider")
    visitor.page.goto(f"{url}learn#{to_fragment({'view': 'gradient'})}")
    for name in ("steps", "chi"):
        slider = visitor.block(f"gradient-{name}-gain").get_by_role("slider")
        slider.wait_for()
        visitor.settle()
        yield swinging(visitor, slider, f"the lesson gradient: the gain's slider in {name}")
