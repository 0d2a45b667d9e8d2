"""Reading and dragging the first three lessons."""

import numpy as np

from raolab.viz.figure.layers import Lines
from support.scenes import Remote


def walk(block):
    yield block
    for child in (*getattr(block, "children", ()), *getattr(block, "layers", ())):
        yield from walk(child)


class Reader(Remote):
    def put(self, pins, **places):
        for name, place in places.items():
            drag = {"place": list(map(float, place)), "gesture": 1, "item": 0}
            assert self.send(f"{pins}-{name}", "drag", drag) == ""

    def said(self, name):
        return dict(self.all("Prose")[0]["numbers"])[name]

    def value(self, name):
        return float(self.said(name).replace("−", "-").replace(",", "").rstrip("%°\u00a0"))

    def part(self, id):
        return next(each for each in walk(self.exhibit.scene()) if getattr(each, "id", "") == id)

    def path(self, plot, colour):
        lines = [each for each in self.part(plot).layers if isinstance(each, Lines)]
        return next(np.asarray(each.paths[0]) for each in lines if each.colour == colour)
