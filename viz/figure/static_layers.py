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

from raolab.core.arrays import Floats
from raolab.viz.figure.layers import Area, Dots, Handle, Label, Layer, Lines, Raster
from raolab.viz.figure.palette import CLASS_COLOURS, Colour, theme_css

_POINTS = 0.75  # in a CSS pixel
# The light theme comes first in the style sheet.
_LIGHT = dict(reversed(re.findall(r"--([\w-]+):(#\w+)", theme_css())))


def elements_of(layer: Layer) -> Iterator[Any]:
    yield from _ELEMENTS[type(layer)](layer)


def shade_of(colour: Colour) -> str:
    return str(_LIGHT[colour if isinstance(colour, str) else f"class-{colour % CLASS_COLOURS}"])


def styled(
    element: Any, both: dict[str, Any], matplotlib: dict[str, Any], bokeh: dict[str, Any]
) -> Any:
    element = element.opts(backend="matplotlib", **both, **matplotlib)
    return element.opts(backend="bokeh", **both, **bokeh)


def _dots(layer: Dots, marker: tuple[str, str] = ("o", "circle")) -> Iterator[Any]:
    places = np.reshape(layer.places, (-1, 2))
    colours = np.broadcast_to(layer.colour, len(places))
    if colours.dtype.kind != "U":
        colours = colours % CLASS_COLOURS
    hollows = np.broadcast_to(layer.hollow, len(places))
    for colour, hollow in sorted(set(zip(colours.tolist(), hollows.tolist(), strict=True))):
        shade, rim = shade_of(colour), min(layer.radius / 2.4, 1.5) * hollow
        yield styled(
            hv.Points(places[(colours == colour) & (hollows == hollow)]),
            {"alpha": layer.alpha},
            {
                "s": (2 * layer.radius * _POINTS) ** 2,
                "marker": marker[0],
                "facecolors": "none" if hollow else shade,
                "edgecolors": shade,
                "linewidth": rim * _POINTS,
            },
            {
                "size": 2 * layer.radius,
                "marker": marker[1],
                "color": shade,
                "fill_alpha": 0 if hollow else layer.alpha,
                "line_width": rim,
            },
        )


def _lines(layer: Lines) -> Iterator[Any]:
    paths = [np.asarray(path, float) for path in layer.paths if len(path) > 1]
    if not paths or layer.width <= 0:
        return
    pattern = " ".join(str(round(length)) for length in layer.dash)
    # matplotlib measures dashes in line widths.
    dashes = (0, tuple(length / layer.width for length in layer.dash * 2))
    yield styled(
        hv.Path(paths),
        {"color": shade_of(layer.colour), "alpha": layer.alpha},
        {"linewidth": layer.width * _POINTS, "linestyle": dashes if layer.dash else "solid"},
        {"line_width": layer.width, "line_dash": pattern or "solid"},
    )


def _area(layer: Area) -> Iterator[Any]:
    rings = [np.vstack([ring, ring[:1]]) for ring in layer.paths if len(ring) > 2]
    if not rings:
        return
    shade, alpha = shade_of(layer.colour), layer.alpha
    if layer.opaque:
        mixed = 1 - alpha * (1 - np.array(colors.to_rgb(shade)))
        shade, alpha = colors.to_hex(tuple(mixed)), 1.0
    hatched = layer.hatched and not layer.opaque

    def fill_matplotlib(drawn: Any, _: Any) -> None:
        # HoloViews' own colour cycle would win over an option.
        hatching = {"facecolor": "none", "hatchcolor": shade, "hatch": "////"}
        drawn.handles["artist"].set(linewidth=0, **(hatching if hatched else {"facecolor": shade}))

    def fill_bokeh(drawn: Any, _: Any) -> None:
        hatching = {"fill_color": None, "hatch_pattern": "/", "hatch_color": shade}
        fill = hatching if hatched else {"fill_color": shade}
        drawn.handles["glyph"].update(line_color=None, **fill)

    polygons = hv.Polygons(_with_holes(rings))
    yield styled(polygons, {"alpha": alpha}, {"hooks": [fill_matplotlib]}, {"hooks": [fill_bokeh]})
    if layer.outline is not None:
        yield from _lines(Lines(rings, layer.outline, alpha=alpha))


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


def _raster(layer: Raster) -> Iterator[Any]:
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
    bounds = (min(left, right), min(bottom, top), max(left, right), max(bottom, top))
    smoothing = {"interpolation": "antialiased" if layer.smooth else "nearest"}
    yield styled(hv.RGB(pixels, bounds=bounds), {}, smoothing, {})


def _handle(layer: Handle) -> Iterator[Any]:
    marker = ("D", "diamond") if layer.shape == "diamond" else ("o", "circle")
    radius, hollow = 4 if layer.shape == "knob" else 5.5, layer.shape in ("ring", "knob")
    yield from _dots(Dots(layer.place, "panel", radius=radius + 1.5), marker)
    yield from _dots(Dots(layer.place, layer.colour, radius=radius, hollow=hollow), marker)
    if layer.caption:
        yield from _label(
            Label(layer.place, layer.caption, layer.colour, offset=(0, -16), bold=True)
        )


def _label(layer: Label) -> Iterator[Any]:
    right, down = layer.offset

    def shift_matplotlib(drawn: Any, _: Any) -> None:
        axes, text = drawn.handles["axis"], drawn.handles["annotations"][0]
        shift = transforms.ScaledTranslation(right / 96, -down / 96, axes.figure.dpi_scale_trans)
        halo = patheffects.withStroke(linewidth=2, foreground="white")
        text.set(transform=axes.transData + shift, parse_math=False, path_effects=[halo])
        text.set(in_layout=False, zorder=1e6, weight="bold" if layer.bold else "normal")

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
