"""One figure as the bytes of an SVG or PNG file."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from raolab.viz.render.static import add_legend, aspect_of, draw_plot, drawing, encoded, words_in
from raolab.viz.render.static_layers import shade_of
from raolab.viz.render.static_text import letters_wide, printable
from raolab.viz.scene.blocks import Matrix, Plot, Span

_WIDTH, _HEIGHT, _MOST_HEIGHT = 6.4, 3.8, 5.2  # inches
_LETTERS_ACROSS = 92
_MOST_NUMBERED = 20


@contextmanager
def sheet(
    plot: Plot, title: str, legend: Sequence[Span], later: Iterable[str] = ()
) -> Iterator[tuple[Figure, Axes]]:
    """A plot as wide as a page's text, over its legend. `later` are words to be drawn on it."""
    left, right, bottom, top = plot.box
    height = _HEIGHT
    if aspect := aspect_of(plot):
        across = _WIDTH - (0.75 if plot.y else 0.1)
        height = min(across * abs(aspect * (top - bottom) / (right - left)), _MOST_HEIGHT)
    columns = _columns([letters_wide(span.text) + 7 for span in legend])
    height += 0.55 * bool(plot.x) + 0.3 * bool(title) + 0.22 * -(-len(legend) // columns) + 0.15
    with drawing([title, *words_in([plot], legend), *later]):
        figure = Figure(facecolor="white")
        axes = figure.add_subplot()
        draw_plot(plot, axes)
        _add_title(axes, title)
        figure.set_size_inches(_WIDTH, height)
        figure.set_layout_engine("constrained", w_pad=0.08, h_pad=0.06)
        if legend:
            add_legend(figure, legend, loc="outside lower center", ncols=columns, columnspacing=1.4)
        yield figure, axes


def plot_file(plot: Plot, title: str, legend: Sequence[Span], suffix: str) -> bytes:
    with sheet(plot, title, legend) as (figure, _):
        return encoded(figure, suffix)


def matrix_file(matrix: Matrix, title: str, suffix: str) -> bytes:
    size, names = len(matrix.names), [printable(name) for name in matrix.names]
    shades = np.ones((size, size, 3))
    with drawing([title, *names]):
        figure = Figure(figsize=(min(2.5 + 0.4 * size, 8),) * 2, layout="constrained")
        axes = figure.add_subplot()
        for row, column, count, share in matrix.cells:
            full = np.array(colors.to_rgb(shade_of("accent" if row == column else "alert")))
            shades[row, column] = 1 - (0.12 + 0.88 * share) * (1 - full)
            if size <= _MOST_NUMBERED:
                ink = shade_of("panel" if share > 0.55 else "ink")
                axes.text(column, row, f"{count:,}", color=ink, size=7, ha="center", va="center")
        edges = np.arange(size + 1) - 0.5
        axes.pcolormesh(edges, edges, shades, edgecolor=shade_of("rule"), linewidth=0.3)
        axes.set(aspect=1, ylim=edges[[-1, 0]], xlabel="taken for", ylabel="true class")
        axes.set_xticks(range(size), names, rotation=90)
        axes.set_yticks(range(size), names)
        axes.tick_params(length=0, labelsize=8.5 if size <= 30 else 6)
        axes.spines[:].set_visible(False)
        _add_title(axes, title)
        return encoded(figure, suffix)


def _columns(widths: Sequence[int]) -> int:
    """The most that fit across. matplotlib fills a legend column by column."""
    for count in range(len(widths), 1, -1):
        if sum(part.max() for part in np.array_split(widths, count)) <= _LETTERS_ACROSS:
            return count
    return 1


def _add_title(axes: Axes, title: str) -> None:
    axes.set_title(textwrap.fill(printable(title), 76), loc="left", size=10, color=shade_of("ink"))
