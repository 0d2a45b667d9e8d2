"""The plots of the fitted laws: the clouds of colours, and the histograms of their distances."""

import numpy as np

from raolab.core.arrays import Floats, Pixels
from raolab.core.imaging.transfer import Palette, Transfer
from raolab.viz.scene.blocks import Axis, Camera, Plot, Span, Text
from raolab.viz.scene.chart import Marks, along, line_chart, line_legend
from raolab.viz.scene.controls import Player
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layers import Area, Dots, Layer, Lines
from raolab.viz.scene.numbers import number
from raolab.viz.scene.palette import own_colours
from raolab.viz.views.common.elliptical import box_of

_AXIS_NAMES = ("lightness, L", "green to red, a", "blue to yellow, b")
_EVERYWHERE = 400.0 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_SOURCE, _TARGET = 0, 4  # colours


def _cased(outlines: list[Floats], colour: int, alpha: float) -> list[Layer]:
    """Lines with an edge, so that they show over the grey ground and over dots of their hue."""
    return [
        Lines(outlines, "panel", width=3.2, alpha=0.6 * alpha),
        Lines(outlines, colour, width=1.5, alpha=alpha),
    ]


def clouds(now: Transfer, axes: tuple[int, int], strength: float, player: Player) -> Figure:
    on = list(axes)
    box = box_of(np.vstack([now.source.lab, now.target.lab])[:, on], 0.002)
    x, y = (Axis(_AXIS_NAMES[axis]) for axis in axes)

    def cloud(id: str, title: str, lab: Floats, rgb: Pixels, *outlines: Layer) -> Panel:
        # On mid-grey, the darkest and the lightest colours both show in either theme.
        ground = Area([_EVERYWHERE], "faint", alpha=0.7)
        layers = [ground, Dots(lab[:, on], own_colours(rgb), radius=2.4), *outlines]
        camera = Camera(id, "", aspect=0, locked=True)
        return Panel(title, Plot(id, title, box, layers, x=x, y=y, camera=camera))

    source = _cased(now.source.outlines(axes), _SOURCE, 1 - 0.35 * strength)
    target = _cased(now.target.outlines(axes), _TARGET, 1)
    kept = Lines(now.kept.outlines(axes), "ink", width=1.4, dash=(4, 3))
    flowing = "The picture's colours, flowing with the strength"
    panels = [
        cloud("flow", flowing, *now.flow(strength), *source, *target, kept),
        cloud("goal", "The reference's colours", now.target.lab, now.target.rgb, *target),
    ]
    legend = [*line_legend(("the picture's law", _SOURCE), ("the reference's law", _TARGET))]
    legend += [Span("kept", "ink", swatch="dashes")] if now.kept.codes else []
    return Tiles(
        panels,
        "The two clouds of colours, in CIE Lab",
        [Text("Picture, as recoloured", "label"), Text("Reference", "label")],
        legend=legend,
        player=player,
        style="row clouds",
    )


def distances(now: Transfer, player: Player) -> Figure:
    panels = [
        _radial("source", "Picture", now.source, _SOURCE),
        _radial("target", "Reference", now.target, _TARGET),
    ]
    law = "the fitted law" if len(now.source.betas) == 1 else "the mixture's heaviest component"
    return Tiles(
        panels,
        "Do the laws fit the colours?",
        [Text(panel.title, "heading") for panel in panels],
        note=f"How far the colours lie from the centre of {law}. The solid curve is the fit, "
        "with its shape β, and the dashed one a Gaussian of the same spread.",
        player=player,
        style="row",
    )


def _radial(id: str, name: str, palette: Palette, tint: int) -> Panel:
    bars, fitted, gaussian = palette.radial
    layers: Marks = [
        Area([bars], tint, alpha=0.25),
        along(gaussian, "muted", 1.2, (4, 3)),
        along(fitted, tint, 2),
    ]
    top = 1.08 * max(each[:, 1].max(initial=0) for each in (bars, fitted, gaussian))
    description = f"{name}: distances under the fitted law"
    x, y = Axis("distance, in sd"), Axis("density")
    chart = line_chart(f"radial-{id}", description, layers, x, y, y_range=(0, top or 1))
    held = " (its limit)" if palette.held[0] else ""
    return Panel(f"{name}, β = {number(palette.betas[0], 2)}{held}", chart)
