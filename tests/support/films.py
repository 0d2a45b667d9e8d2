"""A tiny animation, whose every frame is known."""

import numpy as np

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.memory import attribute, whole
from raolab.viz.figure.playback import Playhead
from raolab.viz.scene.blocks import Axis, Group, Plot, Span, Table, Text
from raolab.viz.scene.controls import Button
from raolab.viz.scene.layers import Box, Dots, Handle
from raolab.viz.sharing.shared import Shared
from support.scenes import Remote

NAME = "</script><b>$x$</b> & <!--"


class Walk(Exhibit):
    """A blue dot walks to the right for two seconds, in a box that grows."""

    def __init__(self):
        super().__init__()
        self.playhead, self.colour = Playhead("walk", 2), 0

    def memory(self):
        return [{"frame": self.playhead.field, "colour": attribute(self, "colour", whole())}]

    def scene(self):
        at = self.playhead.at(7)
        layers = [
            Dots(np.array([[at, 0.0]]), self.colour, radius=12),
            Handle("goal", np.array([0, 0.7]), "The goal", print, caption=NAME),
        ]
        plot = Plot("path", "A walk", Box(-1, at + 1, -1, 1), layers, x=Axis("x"))
        rows = [[Span(NAME, 0, swatch="dot"), f"at {at}"]]
        player = self.playhead.player(7, f"step {at}", frames_per_second=3)
        blocks = [
            Text(NAME, "title"),
            Button("reset", "Reset", print),
            Group("column grows", [plot, player]),
            Table("places", [], rows, on_pick=print),
        ]
        return Group("page", blocks)


def walk():
    return Remote(Shared("walk", Walk(), Walk, hand_over=None))
