"""Layers that show the metric itself: Fisher's ellipses, and the curvature."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import hyperbolic, round_below
from raolab.core.geometry.halfplane import circle
from raolab.core.geometry.hyperbolic import Hyperbolic
from raolab.core.geometry.regions import ContourGrid
from raolab.viz.scene.blocks import Span
from raolab.viz.scene.layers import Area, Label, Layer, Lines
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.common.spaces.units import Scale

_SPACING_PIXELS = 64
_CURVATURES = (-0.1, -0.2, -0.3, -0.4, -0.45, -0.48, -0.49, -0.498, -0.4995, -0.9)


class Overlay(NamedTuple):
    layers: list[Layer]
    #: The legend's entry, in a unit.
    key: Callable[[Scale], Span]


def fisher_ellipses(stage: Stage) -> Overlay:
    """Circles of one radius all over the view, which a chart may show as ellipses."""
    manifold, is_true = stage.space.manifold, stage.is_disk or stage.geometry == "half-plane"
    if isinstance(manifold, Hyperbolic) and is_true:
        rings, radius = _touching(stage, manifold)
    else:
        rings, radius = _on_a_grid(stage)

    def key(scale: Scale) -> Span:
        if not radius:
            return Span("Zoom in to see Fisher ellipses.", aside=True)
        return Span(scale.label(f"grey ellipses: radius d = {scale.shown(radius):.3g}"))

    return Overlay([Lines(rings, "muted", alpha=0.35)], key)


def _touching(stage: Stage, plane: Hyperbolic) -> tuple[Floats, float]:
    left, right, bottom, top = stage.view.box
    origin = plane.to_normals(stage.origin)
    if stage.is_disk:
        radius = 0.25
        centres = hyperbolic.lattice_rings(
            radius, 3.6 if stage.geometry == "poincare" else 2.6, origin
        )
    else:
        radius = round_below(min(0.1, (top - bottom) / top / 8))
        smallest = hyperbolic.sigma_for_size(radius, 3 * (top - bottom) / stage.view.height)
        sigmas = (max(bottom, smallest), max(top * (1 + radius), 2 * smallest))
        corners = stage.points_at(ContourGrid(np.array([left, right]), np.array(sigmas)).places)
        means = plane.to_normals(corners)[..., 0]
        centres = hyperbolic.lattice_rows(radius, (means.min(), means.max()), sigmas, origin)
    return stage.place(plane.from_normals(circle(centres, radius, 14))), radius * plane.radius


def _on_a_grid(stage: Stage) -> tuple[Floats, float]:
    (left, right, bottom, top), manifold = stage.view.box, stage.space.manifold
    step = _SPACING_PIXELS * np.array([right - left, top - bottom])
    step /= [stage.view.width, stage.view.height]
    is_line = manifold.dimension(stage.origin) == 1
    rows = np.zeros(1) if is_line else np.arange(bottom + step[1] / 2, top, step[1])
    places = ContourGrid(np.arange(left + step[0] / 2, right, step[0]), rows).places.reshape(-1, 2)
    points = stage.points_at(places)
    inside = (np.abs(stage.place(points) - places) < 1e-6 * step).all(axis=1)
    points, places = points[inside], places[inside]
    if not len(points):
        return np.empty((0, 2, 2)), 0.0
    beside = stage.points_at(places + np.diag(step / 8)[: 2 - is_line, None])
    room = 8 * manifold.distance(points, beside).min(axis=0)
    radius = round_below(max(0.6 * float(np.quantile(room, 0.25)), 1e-9))
    rings = stage.place(manifold.circle(points, np.full(len(points), radius), 16))
    if is_line:
        rings[..., 1] = 0.04 * np.sin(np.linspace(0, 2 * np.pi, rings.shape[1]))
    return rings, radius


def curvature(stage: Stage) -> Overlay:
    """Grey veils, the more the more negative it is, and its contours where it varies."""
    grid = stage.grid()
    grid = ContourGrid(*(np.linspace(each[0], each[-1], 60) for each in (grid.x, grid.y)))
    values = stage.space.manifold.curvature(stage.points_at(grid.places))
    layers, (left, right, bottom, top) = list[Layer](), stage.view.box
    for level in _CURVATURES:
        rings = grid.rings_above(-values, -level)
        layers.append(Area(rings, "ink", alpha=0.009))
        if rings and values.max() > level:
            places = np.concatenate(rings)
            shares = (places - [left, bottom]) / [right - left, top - bottom]
            if len(seen := np.flatnonzero((np.abs(shares - 0.5) < 0.46).all(axis=1))):
                layers.append(Lines(rings, "muted", alpha=0.6, dash=(2, 3)))
                at = places[seen[shares[seen].sum(axis=1).argmin()]]
                layers.append(Label(at, f"K = {level:g}".replace("-", "−"), align="left"))

    def key(scale: Scale) -> Span:
        low, high = (number(scale.shown(each, -2)) for each in (values.min(), values.max()))
        amount = f"is {low} everywhere" if low == high else f"runs from {low} to {high} here"
        return Span(scale.label(f"the curvature K {amount}"))

    return Overlay(layers, key)
