"""Every registered tab and lesson fits each screen, and has no serious axe-core finding.

Opening them all is the slow part, so one walk makes both checks.
"""

import os
from pathlib import Path

import pytest

from raolab.viz.runtime.page import PAGES
from support.layout import PHONE, PROJECTOR, TABLET, misfits, walk

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
#: Each screen, with the theme in which axe-core sees it, if it does.
SCREENS = [(TABLET, None), (PHONE, "dark"), (PROJECTOR, "light")]

_FINDINGS = """async (theme) => {
  document.documentElement.dataset.theme = theme;
  // That rule is slow, and none of its findings counts as serious.
  const rules = { region: { enabled: false } };
  const { violations } = await axe.run({ resultTypes: ["violations"], rules });
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""


@pytest.mark.parametrize("path", PAGES)
def test_every_view_fits_and_has_no_serious_finding(visit, path):
    visitor, findings = visit(path, viewport=PROJECTOR), []
    page, has_axe = visitor.page, AXE.exists() or os.environ.get("CI")
    if has_axe:
        page.add_script_tag(path=AXE)

    def check(view, screens):
        for screen, theme in screens:
            if page.viewport_size != screen:
                page.set_viewport_size(screen)
                visitor.settle()
            found = misfits(visitor) + (
                page.evaluate(_FINDINGS, theme) if theme and has_axe else []
            )
            findings.extend(f"{view}, {screen['width']} wide: {each}" for each in found)

    # Each view is seen first on the screen where the last one was left, which saves a resize.
    screens = SCREENS
    for view in walk(visitor, path):
        check(view, screens := screens[::-1])
    visitor.press("Share")
    check("the Share menu", screens[::-1])
    assert findings == []
    if not has_axe:
        pytest.skip("Only the layout was checked. `npm install` brings axe-core.")
