"""Doing a lesson's tasks in Chromium, with the pointer, and reading what its figures then show."""

import re

import numpy as np

LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 390, "height": 844}

_PIXEL = """(handle, [x, y]) => {
  const { canvas, projection } = handle.closest(".plot").plot;
  const { left, top } = canvas.getBoundingClientRect();
  return [left + projection.x(x), top + projection.y(y)];
}"""

_LAYERS = """({ plot }, type) => plot.block.layers.filter((layer) => layer.type === type).map(
  (layer) => JSON.parse(JSON.stringify(layer, (_, value) =>
    plot.arrays.has(value) ? [...plot.arrays.get(value)] : value)))"""

# Rooms are [x, y, half width, half height], in the plot's pixels.
_LETTERING = """({ plot }) => {
  const { block, projection, arrays } = plot;
  const canvas = document.createElement("canvas"), context = canvas.getContext("2d"), written = [];
  context.strokeText = (text, x, y) =>
    written.push({ text, room: [x, y, context.measureText(text).width / 2, 5] });
  plot.paint(canvas, 1);
  const pixel = ([x, y]) => [projection.x(x), projection.y(y)];
  const seen = (place) => projection.contains(...pixel(place));
  const of = (type) => block.layers.filter((layer) => layer.type === type);
  const corner = plot.canvas.getBoundingClientRect();
  const roomOf = (element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [left - corner.left + width / 2, top - corner.top + height / 2, width / 2, 5];
  };
  const handles = [...plot.handles.values()].filter(({ element }) => !element.hidden);
  const dots = of("Dots").map(({ places }) => arrays.get(places)).filter((x) => x.length <= 24);
  const { left, right, top, bottom } = projection.area;
  return {
    id: block.id, written, area: [left, right, top, bottom],
    labels: of("Label").filter(({ place, text }) => text && seen(place))
      .map(({ text, place, roams }) => ({ text, roams, at: pixel(place) })),
    handles: handles.map(({ layer, pixel, caption }) =>
      ({ text: layer.caption, at: pixel, room: layer.caption ? roomOf(caption) : null })),
    dots: dots.flatMap((x) => Array.from({ length: x.length / 2 }, (_, k) => x.subarray(2 * k)))
      .filter(seen).map(pixel),
  };
}"""


def task(start):
    """Marks the function that does the task whose words begin so."""

    def mark(function):
        function.task = start
        return function

    return mark


def _gap(room, point):
    """From a room's edge to a point, in pixels."""
    return float(np.hypot(*np.maximum(np.abs(np.subtract(point, room[:2])) - room[2:], 0)))


def label_faults(plot):
    """The labels that are left out, cut off, over a point, or nearer to another's point."""
    rooms, names, faults = list(plot["written"]), [], []
    for label in plot["labels"]:
        if found := next((each for each in rooms if each["text"] == label["text"]), None):
            rooms.remove(found)
            names.append(label | found)
        else:
            faults.append(f"{label['text']} is left out")
    left, right, top, bottom = plot["area"]
    for name in names:
        x, y, wide, high = name["room"]
        if (
            x - wide < left - 1
            or x + wide > right + 1
            or not top + high - 1 < y < bottom - high + 1
        ):
            faults.append(f"{name['text']} is cut off")
    marks = plot["dots"] + [handle["at"] for handle in plot["handles"]]
    named = [x for x in names if any(np.hypot(*np.subtract(x["at"], at)) < 1 for at in marks)]
    captions = [handle for handle in plot["handles"] if handle["room"]]
    for name in names + captions:
        for point in named + plot["handles"]:
            if np.hypot(*np.subtract(point["at"], name["at"])) < 5:
                continue
            gap, other = _gap(name["room"], point["at"]), point["text"] or "a handle"
            if gap < 2:
                faults.append(f"{name['text']} hides {other}")
            elif name in named and not name["roams"] and gap + 3 < _gap(name["room"], name["at"]):
                faults.append(f"{name['text']} seems to name {other}")
        for caption in captions:
            apart = np.abs(np.subtract(name["room"][:2], caption["room"][:2]))
            if (
                caption is not name
                and (apart < np.add(name["room"][2:], caption["room"][2:])).all()
            ):
                faults.append(f"{name['text']} overprints {caption['text']}")
    return [f"{plot['id']}: {fault}" for fault in faults]


class Exhibit:
    """One figure of a lesson. Ids are given without the lesson's key, as in "ruler-two-A"."""

    def __init__(self, visitor, lesson, element):
        self.visitor, self.lesson, self.element = visitor, lesson, element
        self.page = visitor.page

    def move(self, handle, x, y):
        """Drag a handle to a place on its plot. It lands within a pixel of it."""
        handle = self.visitor.handle(f"{self.lesson}-{handle}")
        handle.evaluate("x => x.closest('.plot').scrollIntoView({ block: 'center' })")
        start = self.visitor.where(handle.get_attribute("data-handle"))
        end = handle.evaluate(_PIXEL, [float(x), float(y)])
        self.visitor.drag(start, *np.subtract(end, start).tolist())

    def press(self, name):
        self.element.get_by_role("button", name=name, exact=True).click()
        self.visitor.settle()

    def tick(self, name):
        self.element.get_by_role("checkbox", name=name).click()
        self.visitor.settle()

    def choose(self, label, option):
        self.element.get_by_role("combobox", name=label).select_option(label=option)
        self.visitor.settle()

    def set(self, slider, value):
        """Type a slider's value into the box beside it."""
        box = self.element.locator(f'[data-id="{self.lesson}-{slider}"] input:not([type=range])')
        box.fill(str(value))
        box.press("Enter")
        self.visitor.settle()

    def says(self, name):
        """The text of a live value in the prose, such as "pair.distance"."""
        return self.page.locator(f'.prose [data-value^="{name}:"]').first.text_content()

    def number(self, name):
        said = self.says(name).replace("−", "-").replace(",", "")
        return float(re.search(r"-?\d+\.?\d*(?:e[-+]?\d+)?", said)[0])

    def drawn(self, plot, kind):
        """The layers of one kind, such as "Dots", as the browser has them. Arrays are flat."""
        return self.page.locator(f'.plot[data-id="{self.lesson}-{plot}"]').evaluate(_LAYERS, kind)

    def check_labels(self):
        plots = self.element.locator(".plot:visible").all()
        assert [fault for x in plots for fault in label_faults(x.evaluate(_LETTERING))] == []
