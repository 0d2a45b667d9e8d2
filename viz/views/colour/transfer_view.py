"""The picture before and after, with a loupe, the colour clouds and the radial histograms."""

from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Pixels
from raolab.core.imaging import transfer as colour
from raolab.core.imaging.transfer.states import GREY_NOTE, blend
from raolab.core.io.images import Picture
from raolab.viz.scene.blocks import Axis, Block, Blocks, Camera, Group, Plot, Span, Text, Thumbnail
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import choice
from raolab.viz.scene.layers import Area, Dots, Drag, Handle, Label, Layer, Lines, Raster
from raolab.viz.scene.layout import Content, titled
from raolab.viz.scene.numbers import number
from raolab.viz.scene.palette import own_colours
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour.photos import samples
from raolab.viz.views.colour.state import ColourState
from raolab.viz.views.common.elliptical.parts import box_of
from raolab.viz.views.common.images.parts import picture_box, picture_plot

_LOUPE_PIXELS = 128
_AXIS_NAMES = ("lightness, L", "green to red, a", "blue to yellow, b")
_EVERYWHERE = 400.0 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_SOURCE, _TARGET = 0, 4  # colours


def content(state: ColourState) -> Content:
    result = state.result
    frames = len(result.states) if result else 1
    at = state.playhead.at(frames)
    player, grey, side = None, None, list[Block | None]()
    if result:
        now = result.states[at]
        if frames > 1:
            autoplay = str(id(result.states[0])) if frames > 3 else ""
            player = state.playhead.player(
                frames, f"{now.pixels_seen:,} pixels", frames_per_second=8, autoplay=autoplay
            )
        if now.source.is_grey:
            grey = Text(GREY_NOTE, "legend", "grey")
        lower = [
            _radial("source", "Picture", now.source, _SOURCE),
            _radial("target", "Reference", now.target, _TARGET),
            _loupe(state),
        ]
        side = [
            *_clouds(state, now),
            Group("row short", lower),
            Text(_radial_note(now.source), "note"),
        ]
    picture = _picture(state, result.previews[at] if result else None)
    return Content(
        "Can one picture wear another's colours?",
        "Fit a law to each cloud of colours, and carry one onto the other. Drag the divider "
        "and the loupe.",
        (),
        (),
        [picture, grey, player, _gallery(state)],
        side,
        layout="broad",
    )


def _radial_note(palette: colour.Palette) -> str:
    law = "the fitted law" if len(palette.betas) == 1 else "the mixture's heaviest component"
    return (
        f"How far the colours lie from the centre of {law}. The solid curve is the fit, with its "
        "shape β, and the dashed one a Gaussian of the same spread."
    )


def _picture(state: ColourState, preview: Bitmap | None) -> Plot:
    photo = state.chosen["photo"]
    box = picture_box(photo.rgb.shape)
    extent, cut = np.array([box.right, box.bottom], float), state.divider * box.right

    def divide(drag: Drag) -> None:
        state.divider = float(np.clip(drag.place[0] / box.right, 0, 1))

    def look(drag: Drag) -> None:
        state.loupe = np.clip(drag.place / extent, 0, 1)

    over: list[Layer] = (
        [Raster(preview, box, alpha=state.strength, clip=box._replace(left=cut))] if preview else []
    )
    over += [
        Lines([np.array([[cut, 0], [cut, box.bottom]])], "panel", width=2),
        Label(np.array([cut, 0]), "before", "ink", offset=(-10, 16), align="right", bold=True),
        Label(np.array([cut, 0]), "after", "ink", offset=(10, 16), align="left", bold=True),
        Handle(
            "divider",
            np.array([cut, box.bottom / 2]),
            "The divider between before and after",
            divide,
            colour="accent",
        ),
        Handle("loupe", state.loupe * extent, "The loupe", look, shape="lens"),
    ]
    return picture_plot(
        "picture",
        "The picture before and after",
        photo.bitmap,
        photo.rgb.shape,
        over,
        on_drag=divide,
    )


def _gallery(state: ColourState) -> Block:
    photos = [*samples(), *state.own]
    cells: list[Block] = []
    for role, name in (("photo", "Picture"), ("reference", "Reference")):
        cells.append(Text(name, "note"))
        cells += [
            Thumbnail(
                photo.thumbnail,
                f"{name}: {photo.name}" + (f" ({photo.credit})" if photo.credit else ""),
                id=f"{role}-{at}",
                marked=photo is state.chosen[role],
                on_press=partial(state.chosen.__setitem__, role, photo),
            )
            for at, photo in enumerate(photos)
        ]
    return Group("choices", cells, columns=len(photos))


def _loupe(state: ColourState) -> Block:
    finished, heading = state.finished, Text("Loupe, at full resolution", "heading")
    if finished is None or finished.full is None:
        return Group("column loupe", [heading])
    picture = finished.recipe.photo.picture
    extent = np.array(picture.rgb.shape[:2])
    top, left = np.clip(
        state.loupe[::-1] * extent - _LOUPE_PIXELS / 2, 0, np.maximum(extent - _LOUPE_PIXELS, 0)
    ).astype(int)
    part = np.s_[top : top + _LOUPE_PIXELS, left : left + _LOUPE_PIXELS]
    before, alpha = picture.rgb[part], None if picture.alpha is None else picture.alpha[part]
    crops = {"before": before, "after": blend(before, finished.full[part], state.strength)}
    thumbnails = [
        Thumbnail(
            Bitmap.exact(Picture(name, crop, alpha).on_white()),
            f"The loupe, {name}",
            id=f"loupe-{name}",
            caption=name,
        )
        for name, crop in crops.items()
    ]
    return Group("column loupe", [heading, Group("duo", thumbnails)])


def _clouds(state: ColourState, now: colour.Transfer) -> Blocks:
    axes = list(state.axes)
    box = box_of(np.vstack([now.source.lab, now.target.lab])[:, axes], 0.0005)

    def cloud(id: str, title: str, lab: Floats, rgb: Pixels, outlines: list[Layer]) -> Block:
        # On mid-grey, the darkest and the lightest colours both show in either theme.
        ground = Area([_EVERYWHERE], "faint", alpha=0.7)
        layers: list[Layer] = [ground, Dots(lab[:, axes], own_colours(rgb), radius=2.2), *outlines]
        x, y = (Axis(_AXIS_NAMES[axis]) for axis in axes)
        return Group(
            "column",
            [
                Text(title, "note"),
                Plot(id, title, box, layers, x=x, y=y, camera=Camera(id, "", locked=True)),
            ],
        )

    target = Lines(now.target.outlines(state.axes), _TARGET, width=1.1, alpha=0.75)
    source = Lines(
        now.source.outlines(state.axes), _SOURCE, width=1.1, alpha=0.9 - 0.65 * state.strength
    )
    heading: list[str | Span] = [
        Span("the picture's law", _SOURCE, swatch="line"),
        Span("the reference's law", _TARGET, swatch="line"),
    ]
    lab, rgb = now.flow(state.strength)
    clouds = [
        cloud(
            "flow", "The picture's colours, flowing with the strength", lab, rgb, [source, target]
        ),
        cloud("goal", "The reference's colours", now.target.lab, now.target.rgb, [target]),
    ]
    return [
        Group(
            "toolbar",
            [Text(heading, "legend"), Group("cluster end", [choice(state.param.axes, "segments")])],
        ),
        Group("row", clouds),
    ]


def _radial(id: str, name: str, palette: colour.Palette, tint: int) -> Block:
    bars, fitted, gaussian = palette.radial
    series = [
        Series(gaussian[:, 0], gaussian[:, 1], "muted", 1.2, (4, 3)),
        Series(fitted[:, 0], fitted[:, 1], tint, 2),
    ]
    top = 1.08 * max(each[:, 1].max(initial=0) for each in (bars, fitted, gaussian))
    chart = line_chart(
        f"radial-{id}",
        f"{name}: distances under the fitted law",
        series,
        Axis("distance, in sd"),
        Axis("density"),
        y_range=(0, top or 1),
        under=[Area([bars], tint, alpha=0.25)],
    )
    held = " (its limit)" if palette.held[0] else ""
    return titled(f"{name}, β = {number(palette.betas[0], 2)}{held}", chart)
