"""Going through a page's tabs, and finding what does not fit on the screen."""

PROJECTOR, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}

_MISFITS = """(figure) => {
  const all = (selector) =>
    [...figure.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const name = (each) => each.innerText.slice(0, 60).replaceAll(/\\s+/g, " ");
  const overflows = (each) => each.scrollWidth > each.clientWidth + 1;
  const wraps = (row) => {
    const boxes = [...row.children].map((each) => each.getBoundingClientRect());
    const shown = boxes.filter(({ height }) => height);
    return shown.some(({ top }) => shown.some(({ bottom }) => top >= bottom));
  };
  const rows = innerWidth > 900 ? ".page > .toolbar, .tabs" : ".tabs";
  return [
    ...[document.querySelector("main")].filter(overflows).map(() => "the page scrolls sideways"),
    ...all(rows).filter(wraps).map((row) => `wraps: ${name(row)}`),
    ...all(".compact, .side, .tabs").filter(overflows).map((each) => `is cut: ${name(each)}`),
  ];
}"""


def misfits(visitor):
    """Rows of controls that wrap, and tables that are cut. A phone's toolbars may wrap."""
    return visitor.page.locator(".figure").evaluate(_MISFITS)
