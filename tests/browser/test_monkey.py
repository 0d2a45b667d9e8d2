"""A seeded stranger at the real controls, who does not wait for answers."""

import re

import numpy as np
import pytest

from raolab.viz.runtime.page import PAGES

MOVES = 24
CONTROLS = "main :is(select, input[type=range], input[type=checkbox], button:enabled):visible"
# These leave the page, hide its controls or ask for a file.
LEFT_ALONE = ".share-bar *, .drop *"

# One move is one step in the page, so that a control cannot vanish halfway through it.
_WORK = """(controls, [pick, end, leftAlone]) => {
  const usable = controls.filter((control) => !control.matches(leftAlone));
  const control = usable[Math.floor(pick * usable.length)];
  if (!control) return; // a form is away while its job runs
  if (control.matches("select")) control.selectedIndex = end ? control.length - 1 : 0;
  else if (control.type === "range") control.value = end ? control.max : control.min;
  else return control.click();
  for (const kind of ["input", "change"]) control.dispatchEvent(new Event(kind));
}"""
_PLACES = """(handles) => handles.map((handle) => {
  const { x, y } = handle.getBoundingClientRect();
  return [x + handle.offsetWidth / 2, y + handle.offsetHeight / 2];
})"""


@pytest.mark.parametrize("path", PAGES)
def test_extremes_and_wild_drags_break_nothing(visit, path):
    visitor, generator = visit(path), np.random.default_rng(0)
    page = visitor.page
    if path == "data":
        visitor.press("Try it on Seattle's weather")
    for _ in range(MOVES):
        handles = page.locator("[data-handle]:visible").evaluate_all(_PLACES)
        if handles and generator.random() < 0.35:
            ends = [*handles, [-200, 900], [1600, -100], [700, 1200]]
            page.mouse.move(*handles[generator.integers(len(handles))])
            page.mouse.down()
            page.mouse.move(*ends[generator.integers(len(ends))], steps=2)
            page.mouse.up()
        else:
            page.locator(CONTROLS).evaluate_all(
                _WORK, [generator.random(), generator.random() < 0.5, LEFT_ALONE]
            )
        page.wait_for_timeout(30)
        assert not re.search(
            r"\b(NaN|nan|Infinity|undefined)\b", page.locator(".figure").inner_text()
        )
        assert "went wrong" not in visitor.notice
    # A long job may be stopped, but no spinner may be stuck.
    for name in ("Pause", "Stop"):
        page.get_by_role("button", name=name, exact=True).evaluate_all(
            "all => all.map(b => b.click())"
        )
    visitor.settle()
