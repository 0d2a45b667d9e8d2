"""A plot's layers as HoloViews elements, styled for Bokeh and for matplotlib."""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import holoviews.plotting.mpl
import numpy as np
from matplotlib import colors, patheffects, transforms
from matplotlib.path import Path as Outline
from PIL import Image

from raolab.core.arrays import Floats, Pixels
from raolab.viz.scene.layers import Area, Dots, Handle, Label, Layer, Lines, Raster
from raolab.viz.scene.palette import CLASS_COLOURS, Colour, theme_css

POINTS = 0.75  # in a CSS pixel
# More dots than this go into an SVG as a picture, or no editor could open it.
_MOST_VECTOR_DOTS = 10_000
# Strokes wider than this are a brush's, with round ends, as on the live canvas.
_BRUSH = 8
# The light theme comes first in the style sheet.
_LIGHT = dict(reversed(re.findall(r"--([\w-]+):(#\w+)", theme_css())))


def elements_of(layer: Layer) -> Iterator[Any]:
    yield from _ELEMENTS[type(layer)](layer)


def shade_of(colour: Colour) -> str:
    if not isinstance(colour, str) and colour < 0:
        return colors.to_hex(f"#{-colour - 1:03x}")
    return str(_LIGHT[colour if isinstance(colour, str) else f"class-{colour % CLASS_COLOURS}"])


def styled(
    element: Any, both: dict[str, Any], matplotlib: dict[str, Any], bokeh: dict[str, Any]
) -> Any:
    element = element.opts(backend="matplotlib", **both, **matplotlib)
    return element.opts(backend="bokeh", **both, **bokeh)


def alike(layer: Dots) -> Iterator[tuple[Floats, str, float]]:
    """The places of the dots that look the same, with their shade and, if hollow, their rim."""
    places = np.reshape(layer.places, (-1, 2))
    colours = np.broadcast_to(layer.colour, len(places))
    hollows = np.broadcast_to(layer.hollow, len(places))
    if colours.dtype.kind != "U":
        colours = np.where(colours < 0, colours, colours % CLASS_COLOURS).astype(int)
    for hollow in (False, True):
        for colour in np.unique(colours[hollows == hollow]).tolist():
            rim = min(layer.radius / 2.4, 1.5) * hollow
            yield places[(colours == colour) & (hollows == hollow)], shade_of(colour), rim


def _dots(layer: Dots, marker: tuple[str, str] = ("o", "circle")) -> Iterator[Any]:
    many = np.size(layer.places) > 2 * _MOST_VECTOR_DOTS

    def rasterise(drawn: Any, _: Any) -> None:
        drawn.handles["artist"].set_rasterized(many)

    groups = list(alike(layer))
    for rim in sorted({rim for _, _, rim in groups}):
        places, shades = zip(*(group[:2] for group in groups if group[2] == rim), strict=True)
        points, shade = hv.Points(places[0]), shades[0]
        if len(shades) > 1:
            # One element for all: a picture's own colours are hundreds.
            each = np.repeat(shades, [len(part) for part in places])
            points, shade = hv.Points((*np.concatenate(places).T, each), vdims="shade"), "shade"
        yield styled(
            points,
            {"alpha": layer.alpha},
            {
                "s": (2 * layer.radius * POINTS) ** 2,
                "marker": marker[0],
                "facecolors": "none" if rim else shade,
                "edgecolors": shade,
                "linewidth": rim * POINTS,
                "hooks": [rasterise],
            },
            {
                "size": 2 * layer.radius,
                "marker": marker[1],
                "color": shade,
                "fill_alpha": 0 if rim else layer.alpha,
                "line_width": rim,
            },
        )


def stroke_of(layer: Lines) -> dict[str, Any]:
    """For matplotlib, which measures dashes in line widths."""
    dashes = (0, tuple(length / layer.width for length in layer.dash * 2))
    return {
        "linewidth": layer.width * POINTS,
        "linestyle": dashes if layer.dash else "solid",
        "capstyle": "round" if layer.width > _BRUSH else "butt",
    }


def _lines(layer: Lines) -> Iterator[Any]:
    paths = [np.asarray(path, float) for path in layer.paths if len(path) > 1]
    if not paths or layer.width <= 0:
        return
    pattern = " ".join(str(round(length)) for length in layer.dash)
    stroke = stroke_of(layer)
    cap = stroke.pop("capstyle")
    yield styled(
        hv.Path(paths),
        {"color": shade_of(layer.colour), "alpha": layer.alpha},
        {**stroke, "hooks": [lambda drawn, _: drawn.handles["artist"].set_capstyle(cap)]},
        {"line_width": layer.width, "line_dash": pattern or "solid", "line_cap": cap},
    )


def rings_of(layer: Area) -> list[Floats]:
    return [np.vstack([ring, ring[:1]]) for ring in layer.paths if len(ring) > 2]


def fill_of(layer: Area) -> tuple[str, float, dict[str, Any]]:
    """The shade, its alpha, and matplotlib's properties."""
    shade, alpha = shade_of(layer.colour), layer.alpha
    if layer.opaque:
        mixed = 1 - alpha * (1 - np.array(colors.to_rgb(shade)))
        shade, alpha = colors.to_hex(tuple(mixed)), 1.0
    hatching = {"facecolor": "none", "hatchcolor": shade, "hatch": "////"}
    fill = hatching if layer.hatched and not layer.opaque else {"facecolor": shade}
    return shade, alpha, {"linewidth": 0, **fill}


def _area(layer: Area) -> Iterator[Any]:
    if not (rings := rings_of(layer)):
        return
    shade, alpha, fill = fill_of(layer)

    def fill_matplotlib(drawn: Any, _: Any) -> None:
        # HoloViews' own colour cycle would win over an option.
        drawn.handles["artist"].set(**fill)

    def fill_bokeh(drawn: Any, _: Any) -> None:
        hatching = {"fill_color": None, "hatch_pattern": "/", "hatch_color": shade}
        paint = hatching if "hatch" in fill else {"fill_color": shade}
        drawn.handles["glyph"].update(line_color=None, **paint)

    polygons = hv.Polygons(with_holes(rings))
    yield styled(polygons, {"alpha": alpha}, {"hooks": [fill_matplotlib]}, {"hooks": [fill_bokeh]})
    if layer.outline is not None:
        yield from _lines(Lines(rings, layer.outline, alpha=alpha))


def with_holes(rings: Sequence[Floats]) -> list[dict[str, Any]]:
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


def pixels_of(layer: Raster) -> tuple[Pixels, tuple[float, float, float, float]]:
    """RGBA, with the alpha and the clip worked in, and the left, bottom, right and top."""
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
    return pixels, (min(left, right), min(bottom, top), max(left, right), max(bottom, top))


def _raster(layer: Raster) -> Iterator[Any]:
    pixels, bounds = pixels_of(layer)
    smoothing = {"interpolation": "antialiased" if layer.smooth else "nearest"}
    yield styled(hv.RGB(pixels, bounds=bounds), {}, smoothing, {})


def dots_of(layer: Handle) -> tuple[Dots, Dots]:
    radius, hollow = 4 if layer.shape == "knob" else 5.5, layer.shape in ("ring", "knob", "lens")
    return (
        Dots(layer.place, "panel", radius=radius + 1.5, hollow=hollow),
        Dots(layer.place, layer.colour, radius=radius, hollow=hollow),
    )


def _handle(layer: Handle) -> Iterator[Any]:
    for dots in dots_of(layer):
        yield from _dots(dots, ("D", "diamond") if layer.shape == "diamond" else ("o", "circle"))


def lettering_of(layer: Label, axes: Any) -> dict[str, Any]:
    """matplotlib's properties for a label."""
    right, down = layer.offset
    shift = transforms.ScaledTranslation(right / 96, -down / 96, axes.figure.dpi_scale_trans)
    return {
        "transform": axes.transData + shift,
        "parse_math": False,
        "path_effects": [patheffects.withStroke(linewidth=2, foreground="white")],
        "weight": "bold" if layer.bold else "normal",
    }


def _label(layer: Label) -> Iterator[Any]:
    right, down = layer.offset

    def shift_matplotlib(drawn: Any, _: Any) -> None:
        lettering = lettering_of(layer, drawn.handles["axis"])
        drawn.handles["annotations"][0].set(in_layout=False, zorder=1e6, clip_on=True, **lettering)

    def shift_bokeh(drawn: Any, _: Any) -> None:
        drawn.handles["glyph"].update(x_offset=right, y_offset=down)

    x, y = map(float, layer.place)
    yield styled(
        hv.Text(x, y, layer.text, fontsize=9, halign=layer.align),
        {"color": shade_of(layer.colour)},
        {"hooks": [shift_matplotlib]},
        {"hooks": [shift_bokeh], "text_font_style": "bold" if layer.bold else "normal"},
    )


_ELEMENTS: dict[type, Any] = {
    Dots: _dots,
    Lines: _lines,
    Area: _area,
    Raster: _raster,
    Label: _label,
    Handle: _handle,
}
