"""A lesson as its reader meets it: live numbers, handles, drawn paths and links."""

import re
from itertools import count

import numpy as np

from raolab.viz.figure.scene import Group, Plot
from support.monkey import run_monkey
from support.scenes import Remote
from support.shared import complaint, shared


class Reader(Remote):
    _gestures = count(1)

    def says(self, name):
        return dict(self.all("Prose")[0]["numbers"])[name]

    def numbers(self, name):
        return [float(n) for n in re.findall(r"-?\d+\.?\d*", self.says(name).replace("−", "-"))]

    def number(self, name):
        (only,) = self.numbers(name)
        return only

    def set(self, id, value):
        assert self.send(id, "set", value) == ""

    def drag(self, id, place, item=0):
        move = {"place": list(map(float, place)), "gesture": next(self._gestures), "item": item}
        assert self.send(id, "drag", move) == ""

    def layers(self, plot, kind):
        def plots(block):
            if isinstance(block, Plot) and block.id == plot:
                yield block
            for child in block.children if isinstance(block, Group) else ():
                yield from plots(child)

        return [each for each in next(plots(self.exhibit.scene())).layers if type(each) is kind]

    def follow(self, link):
        """The page that a link opens."""
        opened = shared(*dict(self.all("Prose")[0]["links"])[link].split("#"))
        assert complaint(opened) == ""
        return opened.exhibit.page

    def survives_a_monkey(self, moves=60):
        return np.all([notice == "" for _, notice in run_monkey(self, 0, moves)])
