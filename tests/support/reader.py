"""A lesson as its reader meets it: live numbers, handles, drawn paths and links."""

import re
from itertools import count

import numpy as np

from raolab.viz.runtime.session import Session
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Lines
from support.scenes import Remote
from support.shared import complaint, shared


def walk(block):
    if not isinstance(block, Figure):  # which has the id of its plot
        yield block
    for child in (*getattr(block, "children", ()), *getattr(block, "layers", ())):
        yield from walk(child)


class Reader(Remote):
    _gestures = count(1)

    def __init__(self, lesson):
        super().__init__(shared("learn", to_fragment({"view": lesson})).session)
        self.wait()

    def says(self, name):
        """The text of a live value, such as "pair.distance", where the prose shows it."""
        values = [value for prose in self.all("Prose") for value in prose["values"]]
        return next(text for key, text in values if key.partition(":")[0] == name)

    def __getitem__(self, name):
        return self.view.exhibits[name].view

    def numbers(self, name):
        said = self.says(name).replace("−", "-")
        found = re.findall(r"-?\d+(?:,\d{3})*\.?\d*(?:e[-+]\d+)?", said)
        return [float(each.replace(",", "")) for each in found]

    def number(self, name):
        (only,) = self.numbers(name)
        return only

    def set(self, id, value):
        assert self.send(id, "set", value) == ""

    def drag(self, id, place, item=0):
        move = {"place": list(map(float, place)), "gesture": next(self._gestures), "item": item}
        assert self.send(id, "drag", move) == ""

    def put(self, pins, **places):
        for name, place in places.items():
            self.drag(f"{pins}-{name}", place)

    def part(self, id):
        return next(each for each in walk(self.page.scene()) if getattr(each, "id", "") == id)

    def layers(self, plot, kind):
        return [each for each in self.part(plot).layers if type(each) is kind]

    def path(self, plot, colour):
        lines = self.layers(plot, Lines)
        return next(np.asarray(each.paths[0]) for each in lines if each.colour == colour)

    def follow(self, name):
        """The page that the link `view:name` opens."""
        number = [link.target for link in self.view.script.links].index(name)
        assert self.send("prose-0", "follow", number) == ""
        workspace = self.session.workspace
        opened = Remote(Session(workspace.page(self.find("address")["destination"]), workspace))
        assert complaint(opened) == ""
        return opened.page
