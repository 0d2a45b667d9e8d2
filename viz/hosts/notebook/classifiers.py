"""Any fitted classifier's decisions as a HoloViews overlay."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import holoviews as hv
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from raolab.core import DistributionClassifier, PopulationClassifier, TableModel
from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.geometry.regions import ContourGrid
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.slices import (
    band_columns,
    channel_points,
    rescaled_scores,
    slice_scores,
)
from raolab.viz.hosts.notebook.plots import widened
from raolab.viz.render.holoviews import to_holoviews
from raolab.viz.scene.blocks import Axis, Plot, Span, Viewport
from raolab.viz.scene.layers import Box, Dots, Layer
from raolab.viz.views.common.elliptical import box_of
from raolab.viz.views.common.spaces.decisions import (
    CONTOUR_MASSES,
    Decisions,
    dot_radius,
    sharp_regions,
)
from raolab.viz.views.common.spaces.stage import Stage

_GRID_LINES, _COARSE_LINES = 200, 50


def classifier_plot(
    classifier: Any, X: Any = None, y: ArrayLike | None = None, *, band: int = 0
) -> hv.Overlay:
    """A fitted classifier's decision regions in one band, under the rows of X.

    Parameters
    ----------
    classifier : any fitted scikit-learn classifier or pipeline
        A `PopulationClassifier` also gets its 50, 90 and 99 % contours. Any other needs X, and is
        asked on a grid, with the other columns held at their medians. A `DistributionClassifier`
        reads more than a mean and an sd, so it is asked about a typical population of X, shifted
        and stretched to each place. A `TableModel` shows the rule that the Data page draws.
    X : what the classifier's `predict` takes
        For a `TableModel`, a further table. By default it shows its own populations.
    y : array of shape (rows,), optional
        Colours the rows. By default their predicted classes do.
    band : int
        Which (mean, sd) pair to draw. Columns with other names are paired in their order.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0.0, 1.0], [0.2, 1.1], [0.1, 3.0], [0.3, 3.4]], ["new", "new", "worn", "worn"]
    >>> plot = classifier_plot(KNeighborsClassifier(1).fit(X, y), X, y)
    """
    if isinstance(classifier, TableModel):
        return _table_plot(classifier, X, y, band)
    if not hasattr(classifier, "classes_"):
        raise InputError("Fit the classifier before plotting it.")
    names = list(np.asarray(classifier.classes_).tolist())
    title = ""
    colours = None if X is None else _colours(classifier.predict(X), y, names)
    if isinstance(classifier, PopulationClassifier):
        _check_band(band, classifier.centres_.shape[1])
        points = np.empty((0, 2)) if X is None else classifier.points(X)[:, band]
        plot = _rule_plot(classifier.model_.band(band), classifier.class_prior_, points)
    elif X is None:
        raise InputError(f"A {type(classifier).__name__} is drawn around its data, so pass X.")
    elif isinstance(classifier, DistributionClassifier):
        _check_band(band, classifier.n_features_in_)
        points = channel_points(X, band, classifier.channel_names_)
        plot = _plane(_stage(points[~np.isnan(points[:, 0])]))
        grid = _grid(plot, _COARSE_LINES, True)
        scores = rescaled_scores(classifier, X, band, grid.places)
        plot = replace(plot, layers=sharp_regions(grid, scores, range(len(names))))
        title = "For a typical population, shifted and stretched"
    else:
        plot, points = _slice_plot(classifier, X, band)
        title = "With the other columns at their medians" if np.shape(X)[1] > 2 else ""
    return _with_dots(plot, points, colours, names, title)


def _table_plot(model: TableModel, X: Any, y: ArrayLike | None, band: int) -> hv.Overlay:
    """The rule that the Data page draws, under the model's populations or another table's."""
    if y is not None:
        raise InputError("A table brings its own labels, so leave y out.")
    study = model.study
    _check_band(band, len(study.populations.bands))
    if band in study.populations.shares:
        raise InputError(f"Band {band} holds categories, which have no mean. Try another band.")
    found = model.judged(X)[0]
    points = np.where(
        found.populations.gaps[1][:, band, None], np.nan, found.populations.points[:, band]
    )
    plot = _rule_plot(study.as_seen(band), study.frequencies, points[~np.isnan(points[:, 0])])
    title = f"{study.populations.bands[band]} alone, by the {study.model.drawn_rule} rule"
    return _with_dots(plot, points, found.predicted, study.classes, title)


def _with_dots(
    plot: Plot, points: Floats, colours: Indices | None, names: Sequence[Any], title: str
) -> hv.Overlay:
    dots = list[Layer]()
    if colours is not None:
        drawn, radius = ~np.isnan(points).any(axis=1), dot_radius(len(points)) / 1.3
        dots.append(Dots(points[drawn], colours[drawn], radius=radius, alpha=0.8))
    legend = [Span(str(name), k, swatch="dot") for k, name in enumerate(names)]
    return to_holoviews(replace(plot, layers=[*plot.layers, *dots]), legend, title)


def _colours(predicted: Any, y: ArrayLike | None, names: Sequence[Any]) -> Indices:
    if np.ndim(predicted) != 1:
        raise InputError("This classifier gives several labels a row, and a plot can show one.")
    labels = np.ravel(predicted if y is None else y).tolist()
    if len(labels) != len(predicted) or not set(labels) <= set(names):
        raise InputError("y must hold one of the classifier's classes for each row of X.")
    return np.array([names.index(label) for label in labels])


def _check_band(band: int, bands: int) -> None:
    if band not in range(bands):
        raise InputError(f"band must be from 0 to {bands - 1}, not {band!r}.")


def _plane(stage: Stage, layers: Sequence[Layer] = ()) -> Plot:
    return widened(stage.plot("plane", "Decision regions", layers))


def _stage(framed: Floats) -> Stage:
    stage = Stage("plane", "", "half-plane", framed[0], framed, {})
    view = Viewport(stage.view.subject, _plane(stage).box, 1200, 900)
    return replace(stage, viewports={stage.id: view})


def _rule_plot(rule: Rule, priors: Floats, points: Floats) -> Plot:
    classes = range(len(priors))
    rings = [ring for k in classes for ring in rule.contours(k, CONTOUR_MASSES)[0]]
    stage = _stage(np.concatenate([rule.centres[:, 0], *rings, points]))
    decisions = Decisions(stage, rule, classes, priors)
    layers = [*decisions.sharp_regions(), *decisions.contours()]
    return _plane(stage, layers)


def _slice_plot(classifier: Any, X: Any, band: int) -> tuple[Plot, Floats]:
    """The half-plane if the two columns are a mean and an sd, and otherwise plain axes."""
    table = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
    bands, are_normals = band_columns(table)
    _check_band(band, len(bands))
    points = table.iloc[:, list(bands[band])].to_numpy(float, na_value=np.nan)
    known = points[~np.isnan(points).any(axis=1)]
    if are_normals:
        plot = _plane(_stage(known))
    else:
        headings = table.columns[list(bands[band])]
        x, y = (Axis(name if isinstance(name, str) else f"column {name}") for name in headings)
        edges, lowest = np.array(box_of(known, 0)), known.min(axis=0)
        # A pipeline may take the logarithm of a positive column, so its axis stays positive.
        edges[::2] = np.where(lowest > 0, np.maximum(edges[::2], lowest / 2), edges[::2])
        plot = Plot("plane", "Decision regions", Box(*edges.tolist()), [], x=x, y=y)
    grid = _grid(plot, _GRID_LINES, are_normals)
    scores = slice_scores(classifier, table, bands[band], grid.places, isinstance(X, pd.DataFrame))
    return replace(plot, layers=sharp_regions(grid, scores, range(scores.shape[-1]))), points


def _grid(plot: Plot, lines: int, are_normals: bool) -> ContourGrid:
    left, right, bottom, top = plot.box
    # No population has σ = 0.
    bottom = max(bottom, 1e-6 * top) if are_normals else bottom
    return ContourGrid(np.linspace(left, right, lines), np.linspace(bottom, top, lines))
