"""The second renderer: a scene's plots as HoloViews, for notebooks and for saved figures."""

import textwrap
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import holoviews as hv
import matplotlib as mpl
import numpy as np
from bokeh.models import PlainText
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Patch

from raolab.core.errors import InputError
from raolab.core.io.output import write_file
from raolab.viz.render.static_layers import elements_of, shade_of, styled
from raolab.viz.render.static_text import families_for, letters_wide, printable
from raolab.viz.scene.blocks import Plot, Span
from raolab.viz.scene.figure import Panel
from raolab.viz.scene.layers import Area, Dots, Handle, Label, Layer, Lines, caption_of

_INCHES = (4.4, 3.3)  # of one plot
_STYLE: dict[Any, Any] = {"font.size": 9, "text.parse_math": False, "svg.hashsalt": "raolab"}
_ONE_AT_A_TIME = threading.RLock()


@contextmanager
def drawing(words: Iterable[str]) -> Iterator[None]:
    """Settings for a figure with these words. All threads share them, so they take turns."""
    with _ONE_AT_A_TIME, mpl.rc_context({**_STYLE, "font.family": families_for(words)}):
        yield


def words_in(plots: Iterable[Plot], legend: Sequence[Span]) -> Iterator[str]:
    yield from (span.text for span in legend)
    for plot in plots:
        yield from (axis.label for axis in (plot.x, plot.y) if axis)
        yield from (layer.text for layer in plot.layers if isinstance(layer, Label))
        yield from (layer.caption for layer in plot.layers if isinstance(layer, Handle))


def encoded(figure: Figure, suffix: str) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=suffix, dpi=300, facecolor="white", bbox_inches="tight")
    return file.getvalue()


def draw_plot(plot: Plot, axes: Axes) -> None:
    hv.Store.renderers["matplotlib"].get_plot(to_holoviews(plot), fig=axes.figure, axis=axes)


def in_drawing_order(plot: Plot) -> list[Layer]:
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
    return [*shapes, *handles, *(_disk() if plot.disk else ()), *_apart(labels, plot)]


def _apart(labels: Sequence[Label], plot: Plot) -> Iterator[Label]:
    """Moves a label that would overprint an earlier one. Sizes are guessed, in pixels."""
    left, right, bottom, top = plot.box
    shape = abs((aspect_of(plot) or 0) * (top - bottom) / (right - left)) or 0.7
    size = np.array([1, -shape]) * min(520, 480 / shape)
    logs = [axis is not None and axis.scale == "log" for axis in (plot.x, plot.y)]
    taken: list[tuple[float, float, float]] = []
    for label in labels:
        places = np.array([(left, bottom), (right, top), label.place], float)
        places[:, logs] = np.log(np.maximum(places[:, logs], 1e-300))
        x, y = size * (places[2] - places[0]) / (places[1] - places[0]) + label.offset
        half = 3.5 * letters_wide(label.text)
        x += {"left": half, "center": 0, "right": -half}[label.align]
        for down in (0, -13, 13, -26, 26):
            if not any(abs(x - u) < half + w and abs(y + down - v) < 12 for u, v, w in taken):
                taken.append((x, y + down, half))
                offset = label.offset[0], label.offset[1] + down
                yield replace(label, text=printable(label.text), offset=offset)
                break


def to_holoviews(plot: Plot, legend: Sequence[Span] = ()) -> hv.Overlay:
    """The plot in the light palette, styled for both the Bokeh and the matplotlib back end."""
    layers = in_drawing_order(plot)
    if any(axis and axis.scale == "log" for axis in (plot.x, plot.y)):
        # matplotlib cannot set up a log axis without data, which this unseen line provides.
        layers.insert(0, Lines([np.reshape(plot.box, (2, 2)).T], alpha=0))
    elements = [element for layer in layers for element in elements_of(layer)]
    overlay = hv.Overlay([hv.Path([]), *elements, *map(_legend_entry, legend)])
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
    width, height = (round(96 * side) for side in _INCHES)
    if aspect := aspect_of(plot):
        height = round(width * abs(aspect * (top - bottom) / (right - left)))
    return styled(
        overlay,
        frame,
        {"hooks": [partial(_finish_matplotlib, plot, legend)], "show_legend": False},
        {
            "hooks": [partial(_finish_bokeh, plot)],
            "frame_width": width,
            "frame_height": height,
            "legend_position": "right",
        },
    )


def save_figure(
    panels: Sequence[Panel],
    path: Path | str,
    *,
    title: str = "",
    legend: Sequence[Span] = (),
    columns: int = 3,
) -> None:
    """A row or grid of plots over one legend, as PNG or SVG by the suffix of `path`."""
    if (suffix := Path(path).suffix.lower()) not in (".png", ".svg"):
        raise InputError(f"A figure is saved as .png or .svg, which {Path(path).name} is not.")
    if not panels:
        raise InputError("There is no plot to save.")
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    across = 2 * columns + 1
    margin = 0.3 * bool(title) + 0.22 * -(-len(legend) // across)
    size = (_INCHES[0] * columns, _INCHES[1] * rows + margin)
    titles = [title, *(panel.title for panel in panels)]
    with drawing([*titles, *words_in((panel.plot for panel in panels), legend)]):
        figure = Figure()
        for place, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            draw_plot(panel.plot, axes)
            axes.set_title(printable(panel.title), loc="left", size=10, color=shade_of("ink"))
        figure.set_size_inches(size)
        figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.06)
        if title:
            # matplotlib's own wrapping reads dollar signs as mathematics.
            lines = textwrap.fill(printable(title), 48 * columns)
            figure.suptitle(lines, size=11, weight="bold", color=shade_of("ink"))
        if legend:
            add_legend(figure, legend, loc="outside lower center", ncols=across)
        write_file(Path(path), encoded(figure, suffix[1:]))


def aspect_of(plot: Plot) -> float | None:
    return plot.camera.aspect if plot.camera else 1.0 if plot.disk else None


def _disk() -> list[Layer]:
    """Covers what lies outside the unit circle, and draws the rim."""
    angles = np.linspace(0, 2 * np.pi, 361)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return [Area([10 * circle, circle], "panel"), Lines([circle], "muted")]


def _legend_entry(span: Span) -> Any:
    """An element without data, from which Bokeh makes a line of its legend."""
    nowhere, colour = np.full((2, 2), np.nan), "ink" if span.colour is None else span.colour
    if span.swatch in ("line", "dashes"):
        dash = "dashed" if span.swatch == "dashes" else "solid"
        curve = hv.Curve(nowhere, label=span.text)
        return styled(curve, {"color": shade_of(colour)}, {}, {"line_dash": dash})
    dots = Dots(nowhere, colour, radius=4, hollow=span.swatch in ("ring", "hatch"))
    return next(elements_of(dots)).relabel(span.text)


def _swatch(span: Span) -> Artist:
    shade = shade_of("ink" if span.colour is None else span.colour)
    if span.swatch in ("line", "dashes"):
        return Line2D([], [], color=shade, linestyle="-" if span.swatch == "line" else "--")
    if span.swatch == "hatch":
        return Patch(facecolor="none", edgecolor=shade, hatch="////", linewidth=0)
    marker = {"square": "s", "": ""}.get(span.swatch, "o")
    fill = "none" if span.swatch == "ring" else shade
    return Line2D([], [], color=shade, linestyle="", marker=marker, markerfacecolor=fill)


def add_legend(owner: Axes | Figure, spans: Sequence[Span], **placing: Any) -> None:
    swatches, texts = [_swatch(span) for span in spans], [printable(span.text) for span in spans]
    for text in owner.legend(swatches, texts, frameon=False, **placing).get_texts():
        text.set(parse_math=False, color=shade_of("ink"))


def _finish_matplotlib(plot: Plot, legend: Sequence[Span], drawn: Any, _: Any) -> None:
    axes = drawn.handles["axis"]
    axes.set(aspect=aspect_of(plot) or "auto", xlim=plot.box[:2], ylim=plot.box[2:])
    if plot.disk:
        # The cover alone lets a hairline through at the frame. The rim, drawn last, stays whole.
        for artist in axes.collections[:-1]:
            artist.set_clip_path(Circle((0, 0), 1, transform=axes.transData))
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
        if axis.scale == "log":
            low, high = shown.get_view_interval()
            shown.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 50 * low else (1,)))
            shown.set_major_formatter(ticker.FuncFormatter(_power))
            shown.set_minor_formatter(ticker.NullFormatter())
        else:
            whole = axis.scale == "count"
            shown.set_major_locator(ticker.MaxNLocator(7, steps=[1, 2, 5, 10], integer=whole))
    if legend:
        add_legend(axes, legend, loc="center left", bbox_to_anchor=(1, 0.5))


def _power(value: float, _: int) -> str:
    if 0.01 <= value < 1000:
        return f"{value:g}"
    digit, power = f"{value:.0e}".split("e")
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"10{raised}" if digit == "1" else f"{digit}×10{raised}"


def _finish_bokeh(plot: Plot, drawn: Any, _: Any) -> None:
    for axis, shown in ((plot.x, drawn.state.xaxis[0]), (plot.y, drawn.state.yaxis[0])):
        if axis:
            shown.axis_label = PlainText(text=axis.label)
            if axis.scale == "count":
                shown.ticker.update(min_interval=1, num_minor_ticks=0)
