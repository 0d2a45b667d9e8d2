"""Figures as files: a titled grid of plots over a legend and a note, still or animated.

It calls HoloViews' matplotlib plot classes directly, because an overlay for each frame is ten times
slower. They are private, so HoloViews' version has a bound, and tests/viz/render checks the pixels.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Sheet
from PIL import Image

from raolab.core.errors import InputError
from raolab.core.io.output import write_file
from raolab.viz.render.fonts import families_for, letters_wide, printable, wrapped
from raolab.viz.render.holoviews import LIGHT, LayerArtists, add_legend, set_up_axes, shape_of
from raolab.viz.scene.blocks import Matrix, Span
from raolab.viz.scene.figure import Figure, Panel

# In inches: a plot's width, usual height and greatest height, when alone and when one of several.
_ALONE, _IN_GRID = (6.4, 3.8, 5.2), (4.4, 2.5, 4.0)
_MARGIN = 0.08  # inches
_LETTERS_AN_INCH = 12
# An animation of many panels gets a lower resolution, since all its frames are held in memory.
_FRAME_DPI, _MAX_FRAME_PIXELS = 150, 1_200_000
# How long the last frame stays before an animation starts again.
_REST_MILLISECONDS = 1000
_STYLE: dict[Any, Any] = {"font.size": 9, "text.parse_math": False, "svg.hashsalt": "raolab"}
_ONE_AT_A_TIME = threading.RLock()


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
    write_file(Path(path), still_file(Figure(panels, title, legend=legend), suffix[1:], columns))


def still_file(figure: Figure, suffix: str, columns: int = 3) -> bytes:
    """The figure as "svg" or "png"."""
    with _settings([figure]):
        sheet, file = _sheet(figure, columns), BytesIO()
        for panel, axes in zip(figure.panels, sheet.axes, strict=False):
            LayerArtists(axes).draw(panel.plot)
            # A picture gives its axes square pixels.
            set_up_axes(panel.plot, axes)
        sheet.savefig(file, format=suffix, dpi=300, facecolor="white", bbox_inches="tight")
    return file.getvalue()


def animation_file(figures: Sequence[Figure], frames_per_second: float, suffix: str) -> bytes:
    """A figure's frames as "gif" or "webp". Each plot must have the same box in all of them."""
    with _settings(figures):
        frames = list(_frames(figures))
    options: dict[str, Any] = {"quality": 85, "method": 0}
    if suffix == "gif":
        frames, options = _with_one_palette(frames), {"optimize": False}
    if bounce := any(figure.player.bounce for figure in figures if figure.player):
        frames += frames[-2:0:-1]
    # A GIF counts in hundredths of a second. Rounding the clock keeps errors from adding up.
    durations = 10 * np.diff(np.rint(100 * np.arange(len(frames) + 1) / frames_per_second))
    durations[-1] += 0 if bounce else _REST_MILLISECONDS
    options |= {"append_images": frames[1:], "duration": durations.astype(int).tolist()}
    frames[0].save(file := BytesIO(), suffix, save_all=True, loop=0, **options)
    return file.getvalue()


@contextmanager
def _settings(figures: Sequence[Figure]) -> Iterator[None]:
    """Fonts for all the figures' words. Threads share matplotlib's settings, so they take turns."""
    words: list[str] = []
    for figure in figures:
        words += [figure.title, figure.note, _caption(figure), *(s.text for s in figure.legend)]
        words += figure.content.names if isinstance(figure.content, Matrix) else []
        for panel in figure.panels:
            words.append(panel.title)
            for axis in filter(None, (panel.plot.x, panel.plot.y)):
                words += [axis.label, *(text for _, text in axis.marks)]
            layers = map(vars, panel.plot.layers)
            words += [layer.get("text") or layer.get("caption", "") for layer in layers]
    with _ONE_AT_A_TIME, mpl.rc_context({**_STYLE, "font.family": families_for(words)}):
        yield


def _sheet(figure: Figure, columns: int, caption: str = "") -> Any:
    """All of a figure but its plots' layers. The first two texts are the title and the caption."""
    sheet: Any = Sheet(facecolor="white")
    FigureCanvasAgg(sheet)
    width, height = _add_axes(sheet, figure, columns)
    title = wrapped(figure.title, _title_letters(width, caption))
    letters, inches = int(_LETTERS_AN_INCH * width), sheet.dpi_scale_trans

    def depth(artist: Any) -> float:
        return float(artist.get_window_extent().height / sheet.dpi + _MARGIN)

    write = partial(sheet.text, y=_MARGIN, color=LIGHT["ink"], va="top", transform=inches)
    heads = [
        write(_MARGIN, s=title, size=10.5),
        write(width - _MARGIN, s=caption, size=10, color=LIGHT["muted"], ha="right"),
    ]
    above, below = max(map(depth, heads)) + _MARGIN if title or caption else 0, 0.0
    if figure.note:
        below = depth(write(width / 2, s=wrapped(figure.note, letters), ha="center", va="bottom"))
    if spans := [replace(span, text=wrapped(span.text, letters - 7)) for span in figure.legend]:
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (width / 2, below)}
        place |= {"bbox_transform": inches, "columnspacing": 1.4}
        below += depth(add_legend(sheet, spans, ncols=_legend_columns(spans, letters), **place))
    whole = below + height + above
    sheet.set_size_inches(width, whole)
    for text in heads:
        text.set_y(whole - _MARGIN)
    middle = (0, below / whole, 1, height / whole)
    sheet.set_layout_engine("constrained", w_pad=_MARGIN, h_pad=0.06, rect=middle)
    sheet.draw_without_rendering()
    sheet.set_layout_engine("none")
    return sheet


def _legend_columns(spans: Sequence[Span], letters: int) -> int:
    """The most that fit across. matplotlib fills a legend column by column."""
    # A swatch and its gaps take as much room as seven letters.
    widths = [letters_wide(span.text) + 7 for span in spans]
    for count in range(len(spans), 1, -1):
        if sum(part.max() for part in np.array_split(widths, count)) <= 1.12 * letters:
            return count
    return 1


def _add_axes(sheet: Sheet, figure: Figure, columns: int) -> tuple[float, float]:
    """Returns the inches that the grid needs, across and down."""
    if isinstance(figure.content, Matrix):
        _draw_matrix(figure.content, sheet.add_subplot())
        size = len(figure.content.names)
        side = max(min(2.5 + 0.4 * size, 8), 2 + 0.17 * size)
        return side, side
    panels = figure.panels
    rows = -(-len(panels) // columns)
    columns = -(-len(panels) // rows)
    width, usual, greatest = _IN_GRID if panels[1:] else _ALONE
    heights = []
    for place, panel in enumerate(panels, 1):
        axes, plot, title = sheet.add_subplot(rows, columns, place), panel.plot, _heading(panel)
        set_up_axes(plot, axes)
        axes.set_title(title, x=0, ha="left", size=10, color=LIGHT["ink"])
        height = min((width - (0.75 if plot.y else 0.1)) * shape_of(plot), greatest) or usual
        heights.append(height + 0.55 * bool(plot.x) + 0.22 * len(title.splitlines()) + 0.15)
    return width * columns, max(heights) * rows


def _draw_matrix(matrix: Matrix, axes: Axes) -> None:
    size, places = len(matrix.names), np.argsort(matrix.order)
    names = [printable(matrix.names[k]) for k in matrix.order]
    shades = np.ones((size, size, 3))
    for true, given, count, share in matrix.cells:
        row, column = places[true], places[given]
        full = np.array(colors.to_rgb(LIGHT["accent" if row == column else "alert"]))
        shades[row, column] = 1 - (0.12 + 0.88 * share) * (1 - full)
        if not matrix.dense or (row != column and share >= 0.005):
            text = str(int(100 * share + 0.5)) if matrix.dense else f"{count:,}"
            ink = LIGHT["panel" if share > 0.55 else "ink"]
            axes.text(column, row, text, color=ink, size=7, ha="center", va="center")
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(edges, edges, shades, edgecolor=LIGHT["rule"], linewidth=0.3)
    axes.set(aspect=1, ylim=edges[[-1, 0]], xlabel="taken for", ylabel="true class")
    axes.set_xticks(range(size), names, rotation=90)
    axes.set_yticks(range(size), names)
    axes.tick_params(length=0, labelsize=8.5)
    axes.spines[:].set_visible(False)


def _title_letters(width: float, caption: str) -> int:
    """The room for a title beside a caption."""
    return max(int(_LETTERS_AN_INCH * (width - 0.3)) - letters_wide(caption), 20)


def _heading(panel: Panel) -> str:
    return wrapped(panel.title, int(_LETTERS_AN_INCH * (_IN_GRID[0] - 0.5)))


def _caption(figure: Figure) -> str:
    return printable(figure.player.caption) if figure.player else ""


def _frames(figures: Sequence[Figure]) -> Iterator[Image.Image]:
    """What does not change is drawn once, with room for the longest of each text."""
    panels = {panel.plot.id: panel for figure in figures for panel in figure.panels}
    caption = max(map(_caption, figures), key=letters_wide)
    fullest = Figure(
        list(panels.values()),
        max((figure.title for figure in figures), key=letters_wide),
        legend=max((figure.legend for figure in reversed(figures)), key=len),
        note=max((figure.note for figure in figures), key=len),
    )
    sheet = _sheet(fullest, 3, caption)
    width, height = sheet.get_size_inches()
    sheet.set_dpi(min(_FRAME_DPI, int(np.sqrt(_MAX_FRAME_PIXELS / (width * height)))))
    texts = [*sheet.texts[:2], *(axes.title for axes in sheet.axes)]
    shown = [{panel.plot.id: panel for panel in figure.panels} for figure in figures]
    script = [
        [wrapped(figure.title, _title_letters(width, caption)), _caption(figure)]
        + [_heading(now.get(id, panels[id])) for id in panels]
        for figure, now in zip(figures, shown, strict=True)
    ]
    changing = {}
    for text, words in zip(texts, zip(*script, strict=True), strict=True):
        if len(set(words)) > 1:
            changing[text] = words
        text.set_text("" if text in changing else words[0])
    sheet.canvas.draw()
    ground = sheet.canvas.copy_from_bbox(sheet.bbox)
    layers = [LayerArtists(axes) for axes in sheet.axes]
    for at, now in enumerate(shown):
        sheet.canvas.restore_region(ground)
        for id, axes, artists in zip(panels, sheet.axes, layers, strict=True):
            for artist in (*artists.draw(now[id].plot), *axes.spines.values()) if id in now else ():
                sheet.draw_artist(artist)
        for text, words in changing.items():
            text.set_text(words[at])
            sheet.draw_artist(text)
        pixels = sheet.canvas.buffer_rgba()
        yield Image.frombytes("RGB", pixels.shape[1::-1], pixels, "raw", "RGBX")


def _with_one_palette(frames: Sequence[Image.Image]) -> list[Image.Image]:
    """A palette for each frame would flicker. Theme colours and large flat areas stay exact."""
    some = [*frames[:: 1 + len(frames) // 8], frames[-1]]
    sample = Image.fromarray(np.vstack([np.asarray(frame)[::5, ::5] for frame in some]))
    count = sample.width * sample.height
    commonest = sorted(sample.getcolors(count) or [], reverse=True)[:48]
    theme = [tuple(bytes.fromhex(shade[1:])) for shade in LIGHT.values()]
    flat = np.unique([*theme, *(rgb for times, rgb in commonest if times > count / 2000)], axis=0)
    palette = sample.quantize(255 - len(flat), Image.Quantize.MAXCOVERAGE)
    palette.putpalette([*flat.ravel().tolist(), *(palette.getpalette() or [])])
    # Pillow matches colours only roughly, and would tint the paper. So it fills a table of all
    # colours, in which the flat ones are then set right.
    every = Image.frombytes("RGB", (4096, 4096), np.arange(2**24, dtype="<u4").data, "raw", "RGBX")
    table = np.array(every.quantize(palette=palette, dither=Image.Dither.NONE)).ravel()
    table[flat @ [1, 2**8, 2**16]] = range(len(flat))
    indexed = []
    for frame in frames:
        codes = np.frombuffer(frame.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF
        indexed.append(Image.frombytes("P", frame.size, table.take(codes).data))
        indexed[-1].putpalette(palette.getpalette() or [])
    return indexed
