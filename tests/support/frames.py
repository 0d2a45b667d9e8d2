"""Measuring how a figure keeps up."""

import statistics
from contextlib import contextmanager

from support.results import Result


class Paints:
    """The scenes that a page painted in some stretch of time."""

    def __init__(self):
        self.paints = []

    @property
    def per_second(self):
        return 1000 * (len(self.paints) - 1) / (self.paints[-1]["at"] - self.paints[0]["at"])

    @property
    def median_delay(self):
        """Milliseconds from an input event to the paint of the scene that answers it."""
        return statistics.median(paint["at"] - paint["inputAt"] for paint in self.paints)


@contextmanager
def recording(visitor):
    visitor.page.evaluate("window.paints.length = 0")
    recorded = Paints()
    yield recorded
    recorded.paints = visitor.page.evaluate("window.paints")


# Playwright's own moves each wait for the browser's receipt, which caps them near 30 a second.
# A real mouse gives a page one move a screen frame, and so does this.
_CIRCLE = """async ([x, y, seconds, radius]) => {
  const { target, pointerId } = window.lastPress;
  const start = performance.now();
  for (let elapsed = 0; elapsed < seconds; elapsed = (performance.now() - start) / 1000) {
    const clientX = x + radius * Math.sin(3 * elapsed);
    const clientY = y + radius * (Math.cos(3 * elapsed) - 1);
    target.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, pointerId }));
    await new Promise(requestAnimationFrame);
  }
}"""
_NOTE_PRESS = """addEventListener("pointerdown", (event) => {
  window.lastPress = { target: event.composedPath()[0], pointerId: event.pointerId };
}, { once: true })"""


def circle_pointer(visitor, x, y, seconds=4, radius=70):
    """Press at a pixel and go round and round. The button stays down."""
    visitor.page.evaluate(_NOTE_PRESS)
    visitor.page.mouse.move(x, y)
    visitor.page.mouse.down()
    visitor.page.evaluate(_CIRCLE, [x, y, seconds, radius])


_SWING = """async (slider) => {
  const [low, high] = [Number(slider.min), Number(slider.max)];
  for (const start = performance.now(); performance.now() < start + 4000; ) {
    slider.value = low + (high - low) * (0.5 + 0.5 * Math.cos((performance.now() - start) / 300));
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
}"""


def swinging(visitor, slider, name):
    """The frame rate while a slider goes from end to end, again and again."""
    slider.scroll_into_view_if_needed()
    with recording(visitor) as paints:
        slider.evaluate(_SWING)
    visitor.settle()
    return Result(name, paints.per_second, "frames/s", at_least=30)


def drags_in_every_family(visitor):
    """On the Plane page: a class of five, of 100 populations each, is dragged by its centre."""
    menu = visitor.page.get_by_role("combobox", name="Family", exact=True)
    for title in menu.locator("option").all_inner_texts()[1:]:
        visitor.choose("Family", title)
        visitor.choose("Scene", "Five made-up classes")
        with recording(visitor) as paints:
            circle_pointer(visitor, *visitor.where("centre-2"), 2, 40)
        visitor.page.mouse.up()
        visitor.settle()
        yield Result(f"a drag: {title}", paints.per_second, "frames/s", at_least=30)
    visitor.choose("Family", "Normal")
    visitor.choose("Scene", "Equal γ: Voronoi")
