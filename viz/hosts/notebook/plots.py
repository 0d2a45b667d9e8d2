"""A scene's figures, and an estimator's run, as HoloViews objects."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from textwrap import fill

import holoviews as hv
import numpy as np
from numpy.typing import ArrayLike

from raolab.core import EllipticalEstimator
from raolab.core.elliptical.methods import ONLINE_METHODS
from raolab.core.errors import InputError
from raolab.viz.render.holoviews import shape_of, to_holoviews
from raolab.viz.runtime.recording import as_seen
from raolab.viz.scene.blocks import Axis, Block, Matrix, Plot, Span, Viewport, blocks_in
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Lines
from raolab.viz.views.common.elliptical import box_of, cloud_plot, ellipses

_STOPS = 16
_MAX_DOTS = 5000
_TITLE_LETTERS = 60


def scene_plot(scene: Block, viewports: Mapping[str, Viewport]) -> hv.Overlay | hv.Layout:
    """Every plot of a scene, as its camera shows it. A figure's last plot has its legend."""
    plots = []
    for figure in blocks_in(scene, Figure):
        if isinstance(figure.content, Matrix):
            plots.append(_heat_map(figure.content))
        # Words with no swatch would get a dot in a legend, so they join the title.
        legend = [span for span in figure.legend if span.swatch]
        notes = [span.text for span in figure.legend if not span.swatch] + [figure.note]
        for number, panel in enumerate(figure.panels, 1):
            is_last = number == len(figure.panels)
            lines = filter(None, [panel.title or figure.title, *(notes if is_last else ())])
            title = "\n".join(fill(line, _TITLE_LETTERS) for line in lines)
            plot = as_seen(widened(panel.plot), viewports)
            plots.append(to_holoviews(plot, legend if is_last else (), title))
    if not plots:
        raise InputError("There is no figure on show.")
    return _layout(plots, 2) if plots[1:] else plots[0]


def widened(plot: Plot) -> Plot:
    """A half-plane that is taller than wide is made square, since it would be a long strip."""
    if plot.x is None or plot.x.scale != "linear" or (shape := shape_of(plot)) <= 1:
        return plot
    left, right, bottom, top = plot.box
    more = (shape - 1) * (right - left) / 2
    return replace(plot, box=Box(left - more, right + more, bottom, top))


def _heat_map(matrix: Matrix) -> hv.Overlay:
    counts = {(row, column): count for row, column, count, _ in matrix.cells}
    names = list(enumerate(matrix.names))
    cells = [(given, true, counts.get((i, j), 0)) for i, true in names for j, given in names]
    heat = hv.HeatMap(cells, ["given class", "true class"], "populations")
    for backend in ("bokeh", "matplotlib"):
        heat = heat.opts(cmap="Blues", colorbar=True, invert_yaxis=True, backend=backend)
    return hv.Overlay([heat])


def _layout(plots: Sequence[hv.Overlay], columns: int) -> hv.Layout:
    layout = hv.Layout(plots).cols(columns).opts(shared_axes=False, backend="bokeh")
    return layout.opts(shared_axes=False, backend="matplotlib")


def run_plot(
    estimator: EllipticalEstimator, X: ArrayLike, *, axes: tuple[int, int] = (0, 1)
) -> hv.Layout:
    """Plot how an estimate moves as rows arrive: its ellipses, and its log-likelihood on all of X.

    Parameters
    ----------
    estimator : EllipticalEstimator
        A copy does the run. An online method takes each row once, in order. Any other is fitted
        afresh to the rows so far, 16 times.
    X : array of shape (rows, columns)
    axes : pair of int
        The two columns to draw.

    Examples
    --------
    >>> from raolab.core import EllipticalEstimator
    >>> plot = run_plot(EllipticalEstimator(), np.random.default_rng(0).normal(size=(200, 2)))
    """
    rows = np.asarray(X, float)
    if rows.ndim != 2 or len(set(axes) & set(range(rows.shape[1]))) != 2:
        raise InputError("X must be a table, and axes the numbers of two of its columns.")
    first = 25 * rows.shape[1]
    if len(rows) < 2 * first:
        raise InputError(f"A run needs at least {2 * first} rows, but X has {len(rows)}.")
    runner = type(estimator)(**estimator.get_params())
    stops = np.unique(np.rint(np.geomspace(first, len(rows), _STOPS)).astype(int))
    laws, scores = [], []
    for start, stop in zip([0, *stops], stops, strict=False):
        if runner.method in ONLINE_METHODS:
            runner.partial_fit(rows[start:stop])
        else:
            runner.fit(rows[:stop])
        laws.append(runner.distribution_)
        scores.append(runner.score(rows))
    shown = rows[:_MAX_DOTS, list(axes)]
    layers = [
        Dots(shown, "faint", radius=1.6, alpha=0.6),
        Lines([law.ellipse(0.5, axes) for law in laws[:-1]], 1, alpha=0.6),
        *ellipses(laws[-1], axes, 0),
    ]
    names = [str(X.columns[k]) if hasattr(X, "columns") else f"column {k}" for k in axes]
    cloud = cloud_plot("cloud", "The estimates", box_of(shown), layers, names, "", False)
    legend = [Span("earlier: 50 %", 1, swatch="line"), Span("last: 50, 90 %", 0, swatch="line")]
    series = Series(stops.astype(float), np.array(scores), 0, dots=True)
    x, y = Axis("rows seen, n", "log"), Axis("mean log-likelihood")
    chart = line_chart("scores", "The log-likelihood", [series], x, y)
    return _layout([to_holoviews(cloud, legend), to_holoviews(chart)], 1)
