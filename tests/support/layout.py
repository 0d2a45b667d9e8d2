"""Going through a page's tabs, and finding what does not fit on the screen."""

from raolab.viz.runtime.page import Page
from raolab.viz.runtime.tasks import Scheduler

PROJECTOR = {"width": 1280, "height": 800}
TABLET = {"width": 820, "height": 1180}
PHONE = {"width": 390, "height": 844}

_MISFITS = """(figure) => {
  const all = (selector) =>
    [...figure.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const box = (each) => each.getBoundingClientRect();
  const overflows = (each) => each.scrollWidth > each.clientWidth + 1;
  const wraps = (row) => {
    const boxes = [...row.children].map(box).filter(({ height }) => height);
    return boxes.some(({ top }) => boxes.some(({ bottom }) => top >= bottom));
  };
  const spills = (plot) => box(plot).bottom > box(plot.closest(".grows")).bottom + 1;
  const isCramped = (plot) => innerWidth < 600 && box(plot).width < innerWidth - 50;
  const found = {
    "scrolls sideways": [document.querySelector("main"), ...all(".article")].filter(overflows),
    wraps: all(innerWidth < 1000 ? ".tabs" : ".tabs, .page > .toolbar").filter(wraps),
    "is cut": [...document.querySelectorAll("nav"), ...all(".compact, .side, .tabs")]
      .filter(overflows),
    "lies over what follows": all(".grows .plot").filter(spills),
    "is cramped": all(".plot.has-tools").filter(isCramped),
  };
  const name = (each) => each.dataset.id ?? (each.innerText || "the page").slice(0, 60);
  return Object.entries(found).flatMap(([fault, some]) => some.map((x) => `${name(x)} ${fault}`));
}"""


def misfits(visitor):
    """What wraps, is cut off or is squeezed. Only on a projector must toolbars keep to a line."""
    return visitor.page.locator(".figure").evaluate(_MISFITS)


def walk(visitor, path):
    """Open each tab or lesson that is registered for a page, and yield its name."""
    if path == "data":
        yield "the welcome"
        visitor.press("Try it on Seattle's weather")
    tabs = visitor.page.locator(".tabs, .contents").first
    for name in Page.at(path, Scheduler(seconds=0)).tabs():
        tabs.get_by_role("button", name=name, exact=True).click()
        visitor.settle()
        yield name
