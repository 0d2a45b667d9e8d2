"""Fitted models as HoloViews objects, and the app's pages as Panel objects."""

from dataclasses import replace
from typing import Any, ClassVar

import holoviews as hv
import numpy as np
import param
from numpy.typing import ArrayLike
from panel.custom import JSComponent

from raolab.core import EllipticalEstimator, PopulationClassifier
from raolab.core.elliptical.methods import ONLINE_METHODS
from raolab.core.errors import InputError
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.render.canvas import font_faces, import_map, style_sheets, variables
from raolab.viz.render.holoviews import to_holoviews
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.wire import read_request
from raolab.viz.scene.blocks import Axis, Span, Viewport
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.layers import Dots, Layer, Lines
from raolab.viz.views.common.elliptical import box_of, cloud_plot, ellipses
from raolab.viz.views.common.spaces.decisions import CONTOUR_MASSES, Decisions, dot_radius
from raolab.viz.views.common.spaces.stage import Stage

_STOPS = 16
_MAX_DOTS = 5000


def classifier_plot(
    classifier: PopulationClassifier,
    X: ArrayLike | None = None,
    y: ArrayLike | None = None,
    *,
    band: int = 0,
) -> hv.Overlay:
    """A fitted classifier's regions and its 50, 90 and 99 % contours in one band's half-plane.

    The rows of X are drawn in the colours of `y` or, without it, of their predicted classes.
    """
    if not hasattr(classifier, "model_"):
        raise InputError("Fit the classifier before plotting it.")
    names, bands = classifier.classes_.tolist(), classifier.centres_.shape[1]
    if band not in range(bands):
        raise InputError(f"band must be from 0 to {bands - 1}, not {band!r}.")
    rule, dots = classifier.model_.band(band), list[Layer]()
    rings = [ring for k in range(len(names)) for ring in rule.contours(k, CONTOUR_MASSES)[0]]
    framed = np.concatenate([rule.centres[:, 0], *rings])
    if X is not None:
        predicted = classifier.predict(X)
        labels = np.ravel(predicted if y is None else y).tolist()
        if len(labels) != len(predicted) or not set(labels) <= set(names):
            raise InputError("y must hold one of the classifier's classes for each row of X.")
        points = classifier.points(X)[:, band]
        colours = np.array([names.index(label) for label in labels])
        dots.append(Dots(points, colours, radius=dot_radius(len(points)) / 1.3, alpha=0.8))
        framed = np.concatenate([framed, points])
    stage = Stage("plane", "", "half-plane", framed[0], framed, {})
    view = Viewport(stage.view.subject, stage.plot("plane", "", []).box, 1200, 900)
    stage = replace(stage, viewports={stage.id: view})
    decisions = Decisions(stage, rule, range(len(names)), classifier.class_prior_)
    layers = [*decisions.sharp_regions(), *decisions.contours(), *dots]
    legend = [Span(str(name), k, swatch="dot") for k, name in enumerate(names)]
    return to_holoviews(stage.plot("plane", "Decision regions", layers), legend)


def run_plot(
    estimator: EllipticalEstimator, X: ArrayLike, *, axes: tuple[int, int] = (0, 1)
) -> hv.Layout:
    """How the estimate moves as the rows of X arrive: its ellipses, and its log-likelihood.

    A copy of the estimator does the run. An online method takes each row once, in order; any
    other is fitted afresh to the rows so far. The log-likelihood is of all of X.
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
    both = hv.Layout([to_holoviews(cloud, legend), to_holoviews(chart)]).cols(1)
    return both.opts(shared_axes=False, backend="bokeh").opts(
        shared_axes=False, backend="matplotlib"
    )


class NotebookFigure(JSComponent):
    """A page, with all that the app's shell would give it. It keeps to the light palette."""

    fonts = param.String(font_faces(prose=True))

    _esm = 'export { render } from "raolab/hosts/notebook.js";'
    _importmap: ClassVar[dict[Any, Any]] = import_map()
    _stylesheets: ClassVar[list[Any]] = [
        *style_sheets(),
        variables().replace(":root", ":host"),
        ":host{contain:paint;background:var(--paper)}.figure{overflow:auto}"
        ".shared>.share-bar{position:static;order:-1;align-self:end;margin:4px var(--gutter) -8px}",
    ]

    def __init__(self, page: Page, **params: Any) -> None:
        super().__init__(**params)  # type: ignore[no-untyped-call]
        self._session = Session(page)

    def _handle_msg(self, data: Any) -> None:
        request = read_request(bytes(data["bytes"]))
        if request["holding"] < 0:  # The cell was shown again.
            self._session = Session(self._session.page)
        self._send_msg(self._session.answer(request))


def live_page(name: str = "plane", *, height: int = 680) -> NotebookFigure:
    """One of the app's pages, by the name in its address, with a state of its own."""
    page = Page.at(name, ThreadScheduler())
    return NotebookFigure(page, height=height, sizing_mode="stretch_width", margin=0)
