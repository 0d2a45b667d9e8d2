"""The score, its covariance, the scatter of fits, and KL between close distributions."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.fisher_information import (
    RADIUS_95,
    cramer_rao,
    ellipse,
    quadratic_kl,
    score,
    scores_and_fits,
    share_within,
)
from raolab.core.geometry.halfplane import geodesic, pair
from raolab.core.geometry.normal import bell_curve
from raolab.viz.runtime.fields import Integer, Number
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import Marks, Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Layer, Lines
from raolab.viz.views.learn.parts import (
    FISHER,
    Pins,
    bell,
    chart,
    fixed_plot,
    number_handle,
    shaded,
)

_NORMAL = family("normal")
_STANDARD = pair(0, 1)
_REACH, _NUDGE = 2.5, 0.1
_SAMPLE = Span("one sample", 1, swatch="dot")
_CROSS = Lines(np.array([[[-50.0, 0], [50, 0]], [[0, -50], [0, 50]]]), "faint")
_SPOTS = np.array(
    [(k * sd, sd) for sd in (0.5, 1, 1.8, 3) for k in range(-8, 9) if abs(k * sd) < 6]
)
_STEPS = _SPOTS[:, None] + ellipse(cramer_rao(_NORMAL.fisher(_SPOTS), 1), 0.25, 24)


def _score_plane(description: str, box: Box, layers: list[Layer]) -> Plot:
    return fixed_plot("scores", description, box, [_CROSS, *layers], "score for μ", "score for σ")


class Score(View):
    name, title = "learn.score", "How one observation pulls on a normal"

    value = Number(1.8, (-_REACH, _REACH))

    def quantities(self) -> dict[str, float]:
        by_mu, by_sigma = score(_STANDARD, self.value)
        return {"x": self.value, "by_mu": by_mu, "by_sigma": by_sigma}

    @figure
    def curve(self) -> Figure:
        nudged = _STANDARD + _NUDGE * score(_STANDARD, self.value)
        look: dict[str, Any] = {"id": "observation", "label": "The observation", "caption": "x"}
        layers = [
            *bell(_STANDARD, 0, filled=True),
            Lines([bell_curve(nudged)], 1, width=2),
            Lines([pair(self.value, [0, 0.47])], "muted", dash=(3, 3)),
            number_handle(self, "value", pair(self.value, 0.47), "x", itemgetter(0), 0, **look),
        ]
        description, box = "A bell and one observation", Box(-4, 4, 0, 0.62)
        plot = chart("bell", description, box, layers, "measured value", "density")
        legend = line_legend(("N(0, 1)", 0), ("nudged along the score", 1))
        return Figure(plot, "One observation", legend=legend)

    @figure
    def pull(self) -> Figure:
        tip = score(_STANDARD, self.value)
        layers: list[Layer] = [
            Lines([score(_STANDARD, np.linspace(-_REACH, _REACH, 51))], "muted", dash=(3, 3)),
            Lines([np.array([0 * tip, tip])], 1, width=2.5),
            Dots(tip[None], 1, radius=5.5, id="tip"),
        ]
        plot = _score_plane("The score of the observation", Box(-3, 3, -1.6, 5.6), layers)
        legend = line_legend(("the score of x", 1), ("the scores of other values", "muted"))
        return Figure(plot, "Its score", legend=legend)


class ScoresAndFits(View):
    name, title = "learn.information", "A cloud of scores, and the cloud of fits that goes with it"

    truth = Pins("A", [[0, 1.2]], Box(-1, 1, 0.5, 1.8))
    size = Integer(10, (1, 100), label="Sample size, n")

    @property
    def _bound(self) -> Floats:
        return cramer_rao(_NORMAL.fisher(self.truth[0]), self.size)

    def quantities(self) -> dict[str, float]:
        point = self.truth[0]
        scores, fits = scores_and_fits(point, self.size)
        names = ("mu", "sigma")
        rows = {
            "variance": scores.var(axis=0),
            "information": _NORMAL.fisher(point).diagonal(),
            "scatter": fits.std(axis=0),
            "bound": np.sqrt(self._bound.diagonal()),
        }
        found = {f"{key}_{names[at]}": row[at] for key, row in rows.items() for at in (0, 1)}
        inside = share_within(fits - point, self._bound, RADIUS_95)
        return found | {"sigma": point[1], "inside": inside}

    @figure
    def scores(self) -> Figure:
        point = self.truth[0]
        layers = [
            Dots(scores_and_fits(point, self.size)[0], 1, radius=2, alpha=0.7, id="pulls"),
            *shaded([ellipse(_NORMAL.fisher(point), RADIUS_95)], FISHER, 0.1, 2.5),
        ]
        plot = _score_plane("The scores of many samples", Box(-5.2, 5.2, -5.2, 5.2), layers)
        legend = [_SAMPLE, *line_legend(("ellipse of I", FISHER))]
        return Figure(plot, "The scores spread as the information", legend=legend)

    @figure
    def fits(self) -> Figure:
        point = self.truth[0]
        layers = [
            Dots(scores_and_fits(point, self.size)[1], 1, radius=2, alpha=0.7, id="estimates"),
            *shaded([point + ellipse(self._bound, RADIUS_95)], FISHER, 0.1, 2.5),
        ]
        plane = ScoresAndFits.truth.plane(self, "The fits of many samples", layers, aspect=1)
        legend = [_SAMPLE, *line_legend(("ellipse of I⁻¹/n", FISHER))]
        plane = replace(plane, box=Box(-1.3, 1.3, 0, 2.4))
        return Figure(plane, "The fits spread as its inverse", legend=legend)


class Nearby(View):
    name, title = "learn.nearby", "KL in both orders, beside half the squared distance"

    two = Pins("AB", [[-1, 1], [0.5, 2.2]], Box(-3, 3, 0, 4))

    def quantities(self) -> dict[str, float]:
        a, b = self.two
        distance = float(_NORMAL.distance(a, b))
        return {
            "distance": distance,
            "half_square": float(quadratic_kl(distance)),
            "kl_ab": float(_NORMAL.kl(a, b)),
            "kl_ba": float(_NORMAL.kl(b, a)),
        }

    @property
    def _way(self) -> Floats:
        return geodesic(self.two[0], self.two[1], np.linspace(0, 1, 41))

    @figure
    def plane(self) -> Figure:
        layers = [Lines(_STEPS, "muted", alpha=0.45), Lines([self._way], FISHER, width=2.5)]
        plane = Nearby.two.plane(self, "Two normals", layers, aspect=1)
        legend = line_legend(("steps of length ¼", "muted"), ("the shortest way", FISHER))
        return Figure(plane, "The Fisher metric", legend=legend)

    @figure
    def growth(self) -> Figure:
        a, way = self.two[0], self._way
        lengths = _NORMAL.distance(a, way)
        curves = {
            "KL(A ‖ ·)": Series(lengths, _NORMAL.kl(a, way), 0, 2),
            "KL(· ‖ A)": Series(lengths, _NORMAL.kl(way, a), 1, 2),
            "½ d²": Series(lengths, quadratic_kl(lengths), FISHER, 3),
        }
        marks: Marks = [*curves.values()]
        right, top = max(lengths[-1], 0.01), max(5e-5, *(each.y[-1] for each in curves.values()))
        x, y = Axis("distance from A, d"), Axis("nats")
        ranges = (0, float(right)), (0, 1.05 * float(top))
        plot = line_chart("growth", self.title, marks, x, y, x_range=ranges[0], y_range=ranges[1])
        legend = line_legend(*((name, each.colour) for name, each in curves.items()))
        return Figure(plot, "On the way from A to B", legend=legend)
