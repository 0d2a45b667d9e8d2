"""The second renderer: a scene's plots as HoloViews, for notebooks and for saved figures."""

import pickle
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import holoviews as hv
import holoviews.plotting.bokeh
import holoviews.plotting.mpl
import numpy as np
from bokeh.models import PlainText
from matplotlib import colors, patheffects, ticker, transforms
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch
from matplotlib.path import Path as Outline
from PIL import Image

from raolab.core.arrays import Floats
from raolab.viz.render.fonts import letters_wide, printable
from raolab.viz.scene.blocks import Plot, Span
from raolab.viz.scene.layers import Area, Dots, Handle, Label, Layer, Lines, Raster, caption_of
from raolab.viz.scene.palette import CLASS_COLOURS, Colour, theme_css

#: The light theme's colours by name. They come first in the style sheet.
LIGHT = dict(reversed(re.findall(r"--([\w-]+):(#\w+)", theme_css())))
_POINTS = 0.75  # in a CSS pixel
_FRAME = (422, 317)  # pixels, in a notebook
# More dots than this go into an SVG as a picture, or no editor could open it.
_MAX_VECTOR_DOTS = 10_000
# Strokes wider than this are a brush's, with round ends, as on the live canvas.
_BRUSH = 8
# matplotlib stamps dots of one colour many times faster. A picture's own colours are hundreds.
_MAX_STAMPS = 24


class _Disc(Outline):
    def get_extents(self, transform: Any = None, **_: Any) -> transforms.Bbox:
        """Those of its control points. Solving for its curves' takes longer than drawing it."""
        return Outline(self.vertices).get_extents(transform)


_MARKERS = {
    "circle": _Disc(Outline.unit_circle().vertices * np.array(0.5), Outline.unit_circle().codes),
    "diamond": Outline(0.7 * np.array([(0, 1), (1, 0), (0, -1), (-1, 0), (0, 1)]), closed=True),
}
_CIRCLE = np.column_stack([wave(np.radians(np.arange(361))) for wave in (np.cos, np.sin)])
_RIM = Lines([_CIRCLE], "muted")


class _Mark(NamedTuple):
    """A HoloViews element, with the properties of its matplotlib artist and its Bokeh options."""

    #: Makes the element, which is slow.
    element: partial[Any]
    matplotlib: dict[str, Any]
    bokeh: dict[str, Any]


def to_holoviews(plot: Plot, legend: Sequence[Span] = (), title: str = "") -> hv.Overlay:
    """The plot in the light palette, styled for both the Bokeh and the matplotlib back end."""
    width, height = _FRAME[0], round(_FRAME[0] * shape_of(plot)) or _FRAME[1]
    ordered = _in_drawing_order(plot, np.array([width, height]))
    # matplotlib cannot set up a log axis without data, which an unseen line provides.
    layers = [Lines([np.reshape(plot.box, (2, 2)).T], alpha=0), *ordered]
    elements = [
        mark.element()
        .opts(backend="bokeh", **mark.bokeh)
        .opts(backend="matplotlib", hooks=[partial(_style_drawn, plot, layer, mark)])
        for layer in layers
        for mark in _marks(layer)
    ]
    left, right, bottom, top = map(float, plot.box)
    frame: dict[str, Any] = {
        "xlim": (min(left, right), max(left, right)),
        "ylim": (min(bottom, top), max(bottom, top)),
        "invert_xaxis": left > right,
        "invert_yaxis": bottom > top,
        "title": "",
    }
    for name, axis in (("x", plot.x), ("y", plot.y)):
        frame |= {f"log{name}": axis.scale == "log"} if axis else {f"{name}axis": None}

    def finish_matplotlib(drawn: Any, _: Any) -> None:
        set_up_axes(plot, axes := drawn.handles["axis"])
        axes.set_title(title, parse_math=False)
        if legend:
            add_legend(axes, legend, loc="center left", bbox_to_anchor=(1, 0.5))

    def finish_bokeh(drawn: Any, _: Any) -> None:
        # HoloViews' own option would take a title for a template, and Bokeh for mathematics.
        drawn.state.title.text = PlainText(text=title) if title else ""
        for axis, shown in ((plot.x, drawn.state.xaxis[0]), (plot.y, drawn.state.yaxis[0])):
            if axis:
                shown.axis_label = PlainText(text=axis.label)
                if axis.scale == "count":
                    shown.ticker.update(min_interval=1, num_minor_ticks=0)
                if axis.marks:
                    shown.ticker = [place for place, _ in axis.marks]
                    shown.major_label_overrides = {x: PlainText(text=t) for x, t in axis.marks}

    size = {"frame_width": width, "frame_height": height}
    return (
        hv.Overlay([*elements, *map(_legend_entry, legend)])
        .opts(backend="matplotlib", hooks=[finish_matplotlib], show_legend=False, **frame)
        .opts(backend="bokeh", hooks=[finish_bokeh], legend_position="right", **size, **frame)
    )


class LayerArtists:
    """Draws one plot after another on the same matplotlib axes, which have been laid out.

    Setting up an overlay takes HoloViews a third of a second, which is too long for each frame of
    an animation. So one HoloViews plot draws all the elements of its type, a layer that has not
    changed keeps its artists, and the artists of dots and lines are used again for others.
    """

    def __init__(self, axes: Axes) -> None:
        self._axes = axes
        self._plotters: dict[object, Any] = {}
        self._drawn: dict[bytes, list[tuple[object, Artist]]] = {}
        self._spare: dict[object, list[Artist]] = {hv.Points: [], hv.Curve: []}

    def draw(self, plot: Plot) -> list[Artist]:
        """Replace the last plot's layers by this one's, and return the artists, lowest first."""
        size, layers = 96 * np.array(self._axes.bbox.size) / self._axes.figure.dpi, {}
        for at, layer in enumerate(_in_drawing_order(plot, size)):
            drawn = (part for name, part in vars(layer).items() if name != "exact")
            layers[pickle.dumps([at, *(part for part in drawn if not callable(part))])] = layer
        for key in self._drawn.keys() - layers.keys():
            for kind, artist in self._drawn[key]:
                if kind in self._spare:
                    self._spare[kind].append(artist)
                else:
                    artist.remove()
        self._drawn = {
            key: self._drawn.get(key)
            or [(mark.element.func, self._artist(plot, layer, mark)) for mark in _marks(layer)]
            for key, layer in layers.items()
        }
        return [artist for artists in self._drawn.values() for _, artist in artists]

    def _artist(self, plot: Plot, layer: Layer, mark: _Mark) -> Any:
        if spare := self._spare.get(kind := mark.element.func):
            return _style(plot, layer, mark, spare.pop())
        axes, element = self._axes, mark.element()
        if kind not in self._plotters:
            plot_class = hv.Store.registry["matplotlib"][kind]
            self._plotters[kind] = plot_class(element, fig=axes.figure, axis=axes)
        plotter = self._plotters[kind]
        if kind is hv.Text:
            return _style(plot, layer, mark, *plotter.draw_annotation(axes, element.data, {}))
        # Artists of one z-order are drawn in the order of their making.
        handles = plotter.render_artists(element, {}, {"zorder": 1}, axes)[0]
        return _style(plot, layer, mark, handles["artist"])


def _style_drawn(plot: Plot, layer: Layer, mark: _Mark, drawn: Any, _: Any) -> None:
    handles = drawn.handles
    _style(plot, layer, mark, *handles.get("annotations") or [handles["artist"]])


def _style(plot: Plot, layer: Layer, mark: _Mark, artist: Any) -> Any:
    axes = artist.axes
    if isinstance(layer, Label):
        right, down = layer.offset
        shift = transforms.ScaledTranslation(right / 96, -down / 96, axes.figure.dpi_scale_trans)
        artist.set(transform=axes.transData + shift, in_layout=False, zorder=1e6, clip_on=True)
    elif plot.disk:
        # The cover alone lets a hairline through at the frame.
        artist.set_clip_path(None if layer is _RIM else Circle((0, 0), 1, transform=axes.transData))
    artist.set(**mark.matplotlib)
    return artist


def shade_of(colour: Colour) -> str:
    if not isinstance(colour, str) and colour < 0:
        return colors.to_hex(f"#{-colour - 1:03x}")
    return str(LIGHT[colour if isinstance(colour, str) else f"class-{colour % CLASS_COLOURS}"])


def shape_of(plot: Plot) -> float:
    """The plot's height over its width, or 0 if it may take any shape."""
    left, right, bottom, top = plot.box
    aspect = plot.camera.aspect if plot.camera else float(plot.disk)
    return float(abs(aspect * (top - bottom) / (right - left)))


def _in_drawing_order(plot: Plot, size: Floats) -> list[Layer]:
    """As on the live canvas, handles lie over all shapes, and words over those."""
    left, right, bottom, top = plot.box
    handles = [
        layer
        for layer in plot.layers
        if isinstance(layer, Handle)
        and (layer.place[0] - left) * (right - layer.place[0]) >= 0
        and (layer.place[1] - bottom) * (top - layer.place[1]) >= 0
    ]
    shapes = [layer for layer in plot.layers if not isinstance(layer, Label | Handle)]
    labels = [layer for layer in plot.layers if isinstance(layer, Label)]
    labels += [caption_of(handle) for handle in handles if handle.caption]
    cover: list[Layer] = [Area([10 * _CIRCLE, _CIRCLE], "panel"), _RIM] if plot.disk else []
    return [*shapes, *handles, *cover, *_apart(labels, plot, size)]


def _apart(labels: Sequence[Label], plot: Plot, size: Floats) -> Iterator[Label]:
    """Moves a label that would overprint an earlier one. `size` is the plot's, in CSS pixels."""
    left, right, bottom, top = plot.box
    logs = [axis is not None and axis.scale == "log" for axis in (plot.x, plot.y)]
    taken: list[tuple[float, float, float]] = []
    for label in labels:
        places = np.array([(left, bottom), (right, top), label.place], float)
        places[:, logs] = np.log(np.maximum(places[:, logs], 1e-300))
        x, y = size * (1, -1) * (places[2] - places[0]) / (places[1] - places[0]) + label.offset
        half = 3.5 * letters_wide(label.text)
        x += {"left": half, "center": 0, "right": -half}[label.align]
        for down in (0, -13, 13, -26, 26):
            if not any(abs(x - u) < half + w and abs(y + down - v) < 12 for u, v, w in taken):
                taken.append((x, y + down, half))
                offset = label.offset[0], label.offset[1] + down
                yield replace(label, text=printable(label.text), offset=offset)
                break


def _dots(layer: Dots, marker: str = "circle") -> Iterator[_Mark]:
    places = np.reshape(layer.places, (-1, 2))
    hollows = np.broadcast_to(layer.hollow, len(places))
    distinct, each = np.unique(layer.colour, return_inverse=True)
    shades = np.array([shade_of(colour) for colour in distinct.tolist()])
    kinds = 2 * each.ravel() * (len(shades) <= _MAX_STAMPS) + hollows
    for kind in np.unique(kinds).tolist():
        chosen, hollow = kinds == kind, kind % 2
        own, rim = places[chosen], min(layer.radius / 2.4, 1.5) * hollow
        data: Any = (own,)
        shade = paint = shades[kind // 2].item()
        if len(shades) > _MAX_STAMPS:
            data = (*own.T, shades[each[chosen]]), None, "shade"
            shade, paint = "shade", colors.to_rgba_array(shades.tolist())[each[chosen]]
        matplotlib = {"offsets": own, "facecolor": "none" if hollow else paint, "edgecolor": paint}
        matplotlib |= {"sizes": [(2 * layer.radius * _POINTS) ** 2], "linewidth": rim * _POINTS}
        matplotlib |= {"alpha": layer.alpha, "rasterized": len(places) > _MAX_VECTOR_DOTS}
        bokeh = {"color": shade, "marker": marker, "size": 2 * layer.radius, "line_width": rim}
        bokeh |= {"alpha": layer.alpha, "fill_alpha": 0 if hollow else layer.alpha}
        yield _Mark(partial(hv.Points, *data), matplotlib | {"paths": [_MARKERS[marker]]}, bokeh)


def _lines(layer: Lines) -> Iterator[_Mark]:
    # One curve with gaps is drawn many times faster than a HoloViews Path.
    parts = [part for path in layer.paths if len(path) > 1 for part in (path, [[np.nan] * 2])]
    if not parts or layer.width <= 0:
        return
    path = np.concatenate(parts[:-1], dtype=float)
    both = {"color": shade_of(layer.colour), "alpha": layer.alpha}
    cap = "round" if layer.width > _BRUSH else "butt"
    # matplotlib measures dashes in line widths.
    dashes = [length / layer.width for length in layer.dash * 2]
    pattern = " ".join(str(round(length)) for length in layer.dash) or "solid"
    stroke = {"linewidth": layer.width * _POINTS, "dashes": dashes, "solid_capstyle": cap}
    bokeh = {**both, "line_width": layer.width, "line_dash": pattern, "line_cap": cap}
    yield _Mark(partial(hv.Curve, path), {"data": path.T, **both, **stroke}, bokeh)


def _area(layer: Area) -> Iterator[_Mark]:
    if not (rings := [np.vstack([ring, ring[:1]]) for ring in layer.paths if len(ring) > 2]):
        return
    shade, alpha = shade_of(layer.colour), layer.alpha
    if layer.opaque:
        shade, alpha = colors.to_hex(tuple(1 - alpha * (1 - np.array(colors.to_rgb(shade))))), 1.0
    matplotlib: dict[str, Any] = {"facecolor": shade}
    glyph: dict[str, Any] = {"fill_color": shade}
    if layer.hatched and not layer.opaque:
        matplotlib = {"facecolor": "none", "hatchcolor": shade, "hatch": "////"}
        glyph = {"fill_color": None, "hatch_pattern": "/", "hatch_color": shade}
    yield _Mark(
        partial(hv.Polygons, _with_holes(rings)),
        {"alpha": alpha, "linewidth": 0, **matplotlib},
        {"alpha": alpha, **_on_glyph(line_color=None, **glyph)},
    )
    if layer.outline is not None:
        yield from _lines(Lines(rings, layer.outline, alpha=alpha))


def _on_glyph(**properties: Any) -> dict[str, Any]:
    """Sets what HoloViews has no Bokeh option for, or would override with its colour cycle."""
    return {"hooks": [lambda drawn, _: drawn.handles["glyph"].update(**properties)]}


def _with_holes(rings: Sequence[Floats]) -> list[dict[str, Any]]:
    """The even-odd rule for rings that do not cross: one inside an odd number is a hole."""
    outlines = [Outline(ring) for ring in rings]
    around = []
    for inner, ring in enumerate(rings):
        # A vote, because a hole may touch the ring around it.
        probes = ((ring[1:] + ring[:-1]) / 2)[:: 1 + len(ring) // 16]
        shares = [outline.contains_points(probes).mean() for outline in outlines]
        around.append({k for k, share in enumerate(shares) if k != inner and share > 0.5})
    polygons = []
    for k, ring in enumerate(rings):
        if len(around[k]) % 2 == 0:
            holes = [
                hole for hole, out in zip(rings, around, strict=True) if out == around[k] | {k}
            ]
            # matplotlib fills by winding number, so a hole must run the other way.
            holes = [
                hole[::-1] if _turns_left(hole) == _turns_left(ring) else hole for hole in holes
            ]
            polygons.append({"x": ring[:, 0], "y": ring[:, 1], "holes": [holes]})
    return polygons


def _turns_left(ring: Floats) -> bool:
    x, y = (ring - ring[0]).T
    return bool(x[:-1] @ y[1:] > x[1:] @ y[:-1])


def _raster(layer: Raster) -> Iterator[_Mark]:
    image = Image.open(BytesIO(layer.bitmap.encoded)).convert("RGBA")
    pixels = np.array(image)
    left, right, bottom, top = map(float, layer.box)
    opacity = np.full(pixels.shape[:2], layer.alpha, float)
    if clip := layer.clip:
        x = left + (np.arange(image.width) + 0.5) * (right - left) / image.width
        y = top + (np.arange(image.height) + 0.5) * (bottom - top) / image.height
        opacity *= np.outer(
            (y - clip.bottom) * (clip.top - y) > 0, (x - clip.left) * (clip.right - x) > 0
        )
    pixels[..., 3] = np.rint(pixels[..., 3] * opacity)
    # HoloViews wants bounds that rise.
    pixels = pixels[:: 1 if bottom < top else -1, :: 1 if left < right else -1]
    bounds = min(left, right), min(bottom, top), max(left, right), max(bottom, top)
    smoothing = {"interpolation": "antialiased" if layer.smooth else "nearest"}
    yield _Mark(partial(hv.RGB, pixels, bounds=bounds), smoothing, {})


def _handle(layer: Handle) -> Iterator[_Mark]:
    radius, hollow = 4 if layer.shape == "knob" else 5.5, layer.shape in ("ring", "knob", "lens")
    marker = "diamond" if layer.shape == "diamond" else "circle"
    yield from _dots(Dots(layer.place, "panel", radius=radius + 1.5, hollow=hollow), marker)
    yield from _dots(Dots(layer.place, layer.colour, radius=radius, hollow=hollow), marker)


def _label(layer: Label) -> Iterator[_Mark]:
    shade, weight = shade_of(layer.colour), "bold" if layer.bold else "normal"
    halo, (right, down) = patheffects.withStroke(linewidth=2, foreground="white"), layer.offset
    yield _Mark(
        partial(hv.Text, *map(float, layer.place), layer.text, fontsize=9, halign=layer.align),
        {"color": shade, "weight": weight, "parse_math": False, "path_effects": [halo]},
        {"color": shade, "text_font_style": weight, **_on_glyph(x_offset=right, y_offset=down)},
    )


def _marks(layer: Layer) -> Iterator[_Mark]:
    makers: Any = {Dots: _dots, Lines: _lines, Area: _area, Raster: _raster, Label: _label}
    yield from _handle(layer) if isinstance(layer, Handle) else makers[type(layer)](layer)


def _legend_entry(span: Span) -> Any:
    """An element without data, from which Bokeh makes a line of its legend."""
    nowhere, colour = np.full((2, 2), np.nan), "ink" if span.colour is None else span.colour
    if span.swatch in ("line", "dashes"):
        dash = "dashed" if span.swatch == "dashes" else "solid"
        element, options = hv.Curve(nowhere), {"color": shade_of(colour), "line_dash": dash}
    else:
        dots = Dots(nowhere, colour, radius=4, hollow=span.swatch in ("ring", "hatch"))
        make, _, options = next(_dots(dots))
        element = make()
    return element.relabel(span.text).opts(backend="bokeh", **options)


def _swatch(span: Span) -> Artist:
    shade = shade_of("ink" if span.colour is None else span.colour)
    if span.swatch in ("line", "dashes"):
        return Line2D([], [], color=shade, linestyle="-" if span.swatch == "line" else "--")
    if span.swatch == "hatch":
        return Patch(facecolor="none", edgecolor=shade, hatch="////", linewidth=0)
    marker = {"square": "s", "": ""}.get(span.swatch, "o")
    fill = "none" if span.swatch == "ring" else shade
    return Line2D([], [], color=shade, linestyle="", marker=marker, markerfacecolor=fill)


def add_legend(owner: Any, spans: Sequence[Span], **placing: Any) -> Any:
    """Give matplotlib's axes or figure a legend, and return it. Hints are left out."""
    spans = [span for span in spans if not span.aside]
    swatches, texts = [_swatch(span) for span in spans], [printable(span.text) for span in spans]
    legend = owner.legend(swatches, texts, frameon=False, **placing)
    for text in legend.get_texts():
        text.set(parse_math=False, color=shade_of("ink"))
    return legend


def set_up_axes(plot: Plot, axes: Axes) -> None:
    """Give matplotlib's axes the plot's scales, limits, shape, ticks and labels."""
    axes.set_aspect((plot.camera.aspect if plot.camera else float(plot.disk)) or "auto")
    for name, axis in (("xscale", plot.x), ("yscale", plot.y)):
        axes.set(**{name: "log" if axis and axis.scale == "log" else "linear"})
    axes.set(xlim=plot.box[:2], ylim=plot.box[2:])
    axes.tick_params(
        which="both", color=shade_of("faint"), labelcolor=shade_of("muted"), labelsize=8.5
    )
    axes.spines[:].set(visible=False, color=shade_of("faint"))
    for axis, shown, side in ((plot.x, axes.xaxis, "bottom"), (plot.y, axes.yaxis, "left")):
        shown.set_visible(axis is not None)
        if axis is None:
            continue
        axes.spines[side].set_visible(True)
        shown.set_label_text(
            printable(axis.label), parse_math=False, color=shade_of("ink"), size=9.5
        )
        if axis.marks:
            texts = [printable(text) for _, text in axis.marks]
            shown.set_ticks([place for place, _ in axis.marks], texts, parse_math=False)
        elif axis.scale == "log":
            low, high = shown.get_view_interval()
            shown.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 50 * low else (1,)))
            shown.set_major_formatter(ticker.FuncFormatter(_power))
            shown.set_minor_formatter(ticker.NullFormatter())
        elif axis.scale == "decades":
            low, high = 10 ** np.array(shown.get_view_interval())
            subs = (1, 2, 5) if high < 3000 * low else (1,)
            rule = ticker.LogLocator(subs=subs) if high > 6 * low else ticker.MaxNLocator(6)
            values = [each for each in rule.tick_values(low, high) if low <= each <= high]
            shown.set_ticks(np.log10(values), [_power(each, 0) for each in values])
        else:
            whole = axis.scale == "count"
            shown.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole))


def _power(value: float, _: int) -> str:
    if 0.01 <= value < 1000:
        return f"{value:g}"
    digit, power = f"{value:.3e}".split("e")
    digit = digit.rstrip("0").rstrip(".")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"10{raised}" if digit == "1" else f"{digit}×10{raised}"
