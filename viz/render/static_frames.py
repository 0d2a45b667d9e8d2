"""A plot's frames as a GIF or WebP.

HoloViews would take minutes over them. It draws the axes and the legend once, and each frame's
layers go straight to matplotlib.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.path import Path as Outline
from matplotlib.text import Text
from PIL import Image

from raolab.viz.render import static_layers as marks
from raolab.viz.render.static import in_drawing_order, words_in
from raolab.viz.render.static_files import sheet
from raolab.viz.render.static_text import printable
from raolab.viz.scene.blocks import Plot, Span
from raolab.viz.scene.layers import Area, Dots, Handle, Label, Layer, Lines, Raster

_DPI = 150
#: How long the last frame stays before the film starts again.
REST_MILLISECONDS = 1000


@dataclass(frozen=True)
class Film:
    #: All with the same box. Each has a title and a caption.
    plots: Sequence[Plot]
    titles: Sequence[str]
    captions: Sequence[str]
    legend: Sequence[Span]
    frames_per_second: float
    bounce: bool = False


def film_file(film: Film, suffix: str) -> bytes:
    frames = list(_frames(film))
    options: dict[str, Any] = {"quality": 85, "method": 0}
    if suffix == "gif":
        frames, options = _with_one_palette(frames), {"optimize": False}
    if film.bounce:
        frames += frames[-2:0:-1]
    # A GIF counts in hundredths of a second. Rounding the clock keeps errors from adding up.
    durations = 10 * np.diff(np.rint(100 * np.arange(len(frames) + 1) / film.frames_per_second))
    durations[-1] += 0 if film.bounce else REST_MILLISECONDS
    file, lengths = BytesIO(), durations.astype(int).tolist()
    frames[0].save(
        file, suffix, save_all=True, append_images=frames[1:], duration=lengths, loop=0, **options
    )
    return file.getvalue()


def _with_one_palette(frames: Sequence[Image.Image]) -> list[Image.Image]:
    """A palette for each frame would flicker."""
    sample = np.vstack([np.asarray(frames[at])[::3, ::3] for at in (0, len(frames) // 2, -1)])
    palette = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE)
    shades = np.reshape(palette.getpalette() or [], (-1, 3))
    # Pillow matches colours only roughly, which would turn the paper grey.
    shades[shades.min(axis=1) >= 249] = 255
    palette.putpalette(shades.ravel().tolist())
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def _frames(film: Film) -> Iterator[Image.Image]:
    empty = replace(film.plots[0], layers=[])
    later = [*film.titles, *film.captions, *words_in(film.plots, ())]
    with sheet(empty, " ", film.legend, later) as (figure, axes):
        figure.set_dpi(_DPI)
        canvas: Any = FigureCanvasAgg(figure)
        # The top line is kept for the title and the caption, however short they are.
        line = axes.set_title("Ag", loc="left", size=10, alpha=0)
        canvas.draw()
        ground = canvas.copy_from_bbox(figure.bbox)
        style: dict[str, Any] = {"transform": line.get_transform(), "size": 10}
        title = axes.text(0, 1, "", color=marks.shade_of("ink"), **style)
        caption = axes.text(1, 1, "", color=marks.shade_of("muted"), ha="right", **style)
        for plot, heading, words in zip(film.plots, film.titles, film.captions, strict=True):
            canvas.restore_region(ground)
            for layer in in_drawing_order(plot):
                for artist in _artists(layer, axes):
                    artist.axes = axes
                    artist.set(figure=figure, clip_box=axes.bbox)
                    axes.draw_artist(artist)
            title.set_text(printable(heading))
            caption.set_text(printable(words))
            for artist in (*axes.spines.values(), title, caption):
                axes.draw_artist(artist)
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def _artists(layer: Layer, axes: Axes) -> Iterator[Artist]:
    data = axes.transData
    match layer:
        case Dots():
            yield from _dots(layer, axes, "o")
        case Lines() if layer.width > 0:
            paths = [path for path in layer.paths if len(path) > 1]
            shade, stroke = marks.shade_of(layer.colour), marks.stroke_of(layer)
            yield LineCollection(paths, color=shade, alpha=layer.alpha, transform=data, **stroke)
        case Area() if rings := marks.rings_of(layer):
            _, alpha, fill = marks.fill_of(layer)
            shapes = [
                Outline.make_compound_path(
                    *map(Outline, [np.column_stack([each["x"], each["y"]]), *each["holes"][0]])
                )
                for each in marks.with_holes(rings)
            ]
            area = PolyCollection([], transform=data, alpha=alpha, **fill)
            codes: Any = [shape.codes for shape in shapes]
            area.set_verts_and_codes([shape.vertices for shape in shapes], codes)
            yield area
            if layer.outline is not None:
                yield from _artists(Lines(rings, layer.outline, alpha=alpha), axes)
        case Raster():
            pixels, (left, bottom, right, top) = marks.pixels_of(layer)
            smoothing = "bilinear" if layer.smooth else "nearest"
            image = AxesImage(axes, interpolation=smoothing, extent=(left, right, bottom, top))
            image.set(data=pixels, transform=data)
            yield image
        case Label():
            x, y = layer.place
            text = Text(x, y, layer.text, color=marks.shade_of(layer.colour), size=9, va="center")
            text.set(ha=layer.align, **marks.lettering_of(layer, axes))
            yield text
        case Handle():
            for dots in marks.dots_of(layer):
                yield from _dots(dots, axes, "D" if layer.shape == "diamond" else "o")


def _dots(layer: Dots, axes: Axes, marker: str) -> Iterator[Artist]:
    for places, shade, rim in marks.alike(layer):
        yield Line2D(
            places[:, 0],
            places[:, 1],
            linestyle="",
            marker=marker,
            markersize=2 * layer.radius * marks.POINTS,
            markerfacecolor="none" if rim else shade,
            markeredgecolor=shade,
            markeredgewidth=rim * marks.POINTS,
            alpha=layer.alpha,
            transform=axes.transData,
        )
