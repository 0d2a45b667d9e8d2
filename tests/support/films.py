"""Tiny animations, whose every frame is known, and ways to read what is saved of them."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageSequence

from raolab.viz.runtime.fields import Integer, Maybe
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Group, Plot, Span, Table, Text, Thumbnail
from raolab.viz.scene.controls import Button, Toggle
from raolab.viz.scene.figure import Figure, Panel
from raolab.viz.scene.layers import Area, Box, Dots, Handle
from raolab.viz.scene.pictures import Bitmap

NAME = "</script><b>$x$</b> & <!--"
NOTE = "Two dots are made up or moved."
SENTENCE = "Press 4 has more drag at each click."


class Walk(View):
    """A blue dot walks to the right for two seconds, in a box that grows."""

    name, tab, title, lead = "films.walk", "Walk", NAME, "Watch the dot."

    frame = Maybe(Integer())
    colour = Integer(0, (0, 9))

    @property
    def at(self):
        return self.frame_at("frame", 7)

    def plot(self, id, colour, *under):
        layers = [
            *under,
            Dots(np.array([[self.at, 0.0]]), colour, radius=12),
            Handle(f"{id}-goal", np.array([0, 0.7]), "The goal", print, caption=NAME),
        ]
        return Plot(id, "A walk", Box(-1, self.at + 1, -1, 1), layers, x=Axis("x"))

    def walker(self):
        return self.player("frame", "walk", 7, f"step {self.at}", frames_per_second=3)

    @control
    def restart(self):
        return Button("reset", "Reset", print)

    @figure
    def path(self):
        legend = [Span("the walker", 0, swatch="dot")]
        plot = self.plot("path", self.colour)
        return Figure(plot, legend=legend, hint="Move the goal.", player=self.walker())

    @readout
    def places(self):
        rows = [[Span(NAME, 0, swatch="dot"), f"at {self.at}"]]
        return Table("places", [], rows, on_pick=print)


class Race(Walk):
    """Two walks side by side, one on pale green, with pictures on offer and a small multiple."""

    name, tab = "films.race", "Race"
    note = NOTE

    @figure
    def path(self):
        lawn = Area(
            [np.array([(-1, -1), (7, -1), (7, 0.5), (-1, 0.5)])], 2, alpha=0.02, opaque=True
        )
        panels = [Panel("Hare", self.plot("hare", 0, lawn)), Panel("Hound", self.plot("hound", 4))]
        legend, player = [Span("a runner", "ink", swatch="dot")], self.walker()
        return Figure(
            panels, "A race", legend=legend, note=self.note, hint="Move the goal.", player=player
        )

    @readout
    def extras(self):
        offered, shown = (Bitmap.exact(np.full((4, 4, 3), grey, np.uint8)) for grey in (9, 99))
        small = Figure(self.plot("small", 1), "The tortoise's walk", hidden=("title",))
        blocks = [
            Text(SENTENCE),
            Text("Choose a picture.", "hint"),
            Group("choices", [Thumbnail(offered, "Another", id="other", on_press=print)]),
            Thumbnail(shown, "This one"),
            Group("multiple", [Toggle("show", "Tortoise", False, print, "button"), small]),
        ]
        return Group("column", blocks)


def frames_of(content):
    """The frames of a GIF or WebP as RGB arrays, and how many milliseconds each lasts."""
    frames = ImageSequence.all_frames(
        Image.open(BytesIO(content)), lambda each: each.convert("RGB")
    )
    durations = [each.info["duration"] for each in frames]
    return [np.asarray(each, np.int16) for each in frames], durations
