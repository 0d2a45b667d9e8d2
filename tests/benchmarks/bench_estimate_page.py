"""The Estimate page in software-rendered Chromium at 1366×768."""

import statistics

from support.app import chromium, running_app
from support.frames import recording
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
