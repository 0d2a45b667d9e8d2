"""axe-core over every tab and lesson: light on a projector, and dark on a tablet."""

import os
from pathlib import Path

import pytest

from raolab.viz.runtime.page import PAGES

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
SCREENS = {"light": {"width": 1366, "height": 768}, "dark": {"width": 820, "height": 1180}}

pytestmark = pytest.mark.skipif(
    not AXE.exists() and not os.environ.get("CI"), reason="`npm install` brings axe-core."
)

_FINDINGS = """async (theme) => {
  document.documentElement.dataset.theme = theme;
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  const main = document.querySelector("main");
  return main.scrollWidth > main.clientWidth ? [...found, "it scrolls sideways"] : found;
}"""


@pytest.mark.parametrize("path", PAGES)
def test_no_view_has_a_serious_finding(visit, path):
    visitor, findings = visit(path), []
    page = visitor.page
    page.add_script_tag(path=AXE)

    def check(view):
        for theme, screen in SCREENS.items():
            page.set_viewport_size(screen)
            visitor.settle()
            findings.extend(f"{view}, {theme}: {each}" for each in page.evaluate(_FINDINGS, theme))

    check("at first")
    if path == "data":
        visitor.press("Try it on Seattle's weather")
        check("the sample")
    tabs = page.locator(".tabs, .contents").first
    for name in tabs.get_by_role("button", pressed=False).all_inner_texts():
        tabs.get_by_role("button", name=name, exact=True).click()
        check(name)
    visitor.press("Share")
    check("the Share menu")
    assert findings == []
