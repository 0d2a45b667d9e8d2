"""Lesson 5: G(z̄, γ), its circles, its normaliser, and drawing from it and fitting it."""

from collections.abc import Sequence

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.geometry import radial
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import circle, distance, pair
from raolab.core.geometry.normal import bell_curve, histogram_outline
from raolab.core.geometry.radial import (
    flat_gamma_from_mean_square,
    flat_mean_square_distance,
    flat_normaliser,
    flat_radius_density,
)
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Button, slider
from raolab.viz.figure.layers import Area, Box, Dots, Handle, Label, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Fields, attribute, normals, parameters
from raolab.viz.figure.numbers import mean_and_sd, number, percent
from raolab.viz.figure.scene import Axis, Block, Plot, Span
from raolab.viz.halfplane.decisions import CONTOUR_MASSES, dot_radius
from raolab.viz.halfplane.stage import Stage
from raolab.viz.lessons.lesson import Lesson, Live, exhibit
from raolab.viz.pages.plane.classify.arrangement import MADE_UP, RIM_MASS, Kind
from raolab.viz.sharing.links import link_to

_ORIGIN = np.array([0.0, 1.0])
_FRAME = np.array([[-3.0, 0.1], [3.0, 4.2]])
_DRAWS, _BELLS = 500, 15
_TRUE, _FITTED = 0, 1  # colours


class GaussianLesson(Lesson):
    prose = "gaussian"

    gamma = param.Number(0.4, bounds=(0.05, 1.5), step=0.01, label="Dispersion, γ")
    breadth = param.Number(1.0, bounds=(0.1, 2.5), step=0.01, label="Dispersion, γ")
    truth = param.Number(0.5, bounds=(0.1, 1.5), step=0.01, label="True γ")
    size = param.Integer(20, bounds=(3, _DRAWS), label="Draws, N")
    seed = param.Integer(0, bounds=(0, None))

    def __init__(self) -> None:
        super().__init__()
        self.centre = _ORIGIN

    def memory(self) -> Sequence[Fields]:
        return [{**parameters(self), "centre": attribute(self, "centre", normals([]))}]

    def live(self) -> Live:
        law = RiemannianGaussian(self.centre, self.gamma)
        draws = law.rvs(_DRAWS, 0)
        inside = distance(draws, self.centre) <= law.radius(RIM_MASS)
        truth = RiemannianGaussian(_ORIGIN, self.truth)
        # The first of one long draw, so that raising N adds points and moves none.
        sample = truth.rvs(_DRAWS, self.seed + 1)[: self.size]
        fit = RiemannianGaussian.fit(sample)
        mean_square = float(radial.mean_square_distance(fit.gamma))
        normaliser = float(np.exp(radial.log_normaliser(self.breadth)))
        return Live(
            {
                "cloud": self._cloud(law, draws),
                "room": self._room(),
                "fit": self._fit(truth, sample, fit, mean_square),
            },
            {
                "centre": mean_and_sd(*self.centre),
                "gamma": f"{self.gamma:.2f}",
                "inside": percent(float(inside.mean())),
                "wider": percent(float(np.mean(draws[:, 1] > self.centre[1]))),
                "breadth": f"{self.breadth:.2f}",
                "normaliser": number(normaliser),
                "ratio": number(normaliser / float(flat_normaliser(self.breadth))),
                "size": str(self.size),
                "fitted_centre": mean_and_sd(*fit.centre),
                "mean_square": number(mean_square),
                "fitted": number(fit.gamma),
                "truth": f"{self.truth:.2f}",
                "flat": number(flat_gamma_from_mean_square(mean_square)),
            },
            {"fit": _link(sample)},
        )

    def _stage(self, name: str) -> Stage:
        return Stage(f"gaussian-{name}", "", "half-plane", _ORIGIN, _FRAME, self.viewports)

    def _move_centre(self, point: Floats, _gesture: int) -> None:
        self.centre = point

    def _redraw(self) -> None:
        self.seed += 1

    def _cloud(self, law: RiemannianGaussian, draws: Floats) -> Block:
        stage, rings = self._stage("cloud"), circle(law.centre, law.radius(CONTOUR_MASSES))
        layers: list[Layer] = [
            Dots(draws, _TRUE, radius=2.2, alpha=0.55),
            Lines(rings, "ink", alpha=0.6),
            *(
                Label(ring[ring[:, 1].argmax()], f"{100 * mass:.0f} %", "ink", offset=(0, -8))
                for ring, mass in zip(rings, CONTOUR_MASSES, strict=True)
            ),
            Handle("centre", law.centre, "The centre of G", stage.dragging(self._move_centre)),
        ]
        middle = bell_curve(law.centre, 5)
        bells = Plot(
            "cloud-bells",
            "The bell curves of some draws, and of the centre",
            Box(middle[0, 0], middle[-1, 0], 0, 3 * middle[:, 1].max()),
            [Lines(bell_curve(draws[:_BELLS]), _TRUE, alpha=0.6), Lines([middle], width=2.5)],
            x=Axis("measurement"),
        )
        plots = [
            titled(f"{_DRAWS} draws from G", stage.plot("cloud-plane", "Draws from G", layers)),
            titled(f"{_BELLS} of them as bell curves, and the centre (bold)", bells),
        ]
        task = "drag the centre down. The cloud shrinks, but the bells look the same."
        return exhibit("cloud", plots, [slider(self.param.gamma)], try_this=task)

    def _room(self) -> Block:
        law = RiemannianGaussian(_ORIGIN, self.breadth)
        radii = np.linspace(0, float(law.radius(0.999)), 120)
        drawn = histogram_outline(distance(law.rvs(_DRAWS, 0), _ORIGIN))
        distances = line_chart(
            "radii",
            "The law of the distance from the centre",
            [
                Series(radii, flat_radius_density(radii, self.breadth), "muted", dash=(4, 4)),
                Series(radii, radial.radius_density(radii, self.breadth), _TRUE, 2),
            ],
            Axis("distance from the centre, r"),
            None,
            y_range=(0, 0.72 / self.breadth),
            under=[Area([drawn], _TRUE, alpha=0.2)],
        )
        gammas = np.linspace(0.1, 2.5, 80)
        here = pair(self.breadth, np.exp(radial.log_normaliser(self.breadth)))
        normalisers = line_chart(
            "normalisers",
            "The normaliser against the dispersion",
            [
                Series(gammas, flat_normaliser(gammas), "muted", dash=(4, 4)),
                Series(gammas, np.exp(radial.log_normaliser(gammas)), _TRUE, 2),
            ],
            Axis("dispersion, γ"),
            Axis(scale="log"),
            over=[Dots(here[None], _TRUE, radius=5)],
        )
        plots = [
            titled("The normaliser Z(γ)", normalisers),
            titled("How far draws fall", distances),
        ]
        legend = [
            Span("half-plane", _TRUE, swatch="line"),
            Span("flat plane", "muted", swatch="dashes"),
        ]
        task = "lower γ until the two curves on the right agree."
        return exhibit(
            "room", plots, [slider(self.param.breadth)], legend=legend, try_this=task, short=True
        )

    def _fit(
        self, truth: RiemannianGaussian, sample: Floats, fit: RiemannianGaussian, mean_square: float
    ) -> Block:
        layers: list[Layer] = [
            Dots(sample, "muted", radius=min(3.5, dot_radius(4 * len(sample))), alpha=0.7)
        ]
        for law, colour in ((truth, _TRUE), (fit, _FITTED)):
            layers += [
                Lines([circle(law.centre, law.radius(RIM_MASS))], colour, width=2),
                Dots(law.centre[None], colour, radius=5),
            ]
        gammas = np.linspace(0.01, 1.4 * max(truth.gamma, fit.gamma), 60)
        reading = np.array([[0, mean_square], [fit.gamma, mean_square], [fit.gamma, 0]])
        chart = line_chart(
            "reading",
            "Reading the dispersion off the mean squared distance",
            [
                Series(gammas, flat_mean_square_distance(gammas), "muted", dash=(4, 4)),
                Series(gammas, radial.mean_square_distance(gammas), "ink", 2),
            ],
            Axis("dispersion, γ"),
            Axis("mean squared distance"),
            over=[
                Lines([reading], _FITTED, width=1.5),
                Dots(reading[1:2], _FITTED, radius=5),
                Dots(np.array([[truth.gamma, 0]]), _TRUE, radius=5),
            ],
        )
        plane = self._stage("fit").plot("fit-plane", "A sample, its G and the fitted G", layers)
        controls = [
            slider(self.param.truth),
            slider(self.param.size),
            Button("redraw", "New draw", self._redraw),
        ]
        legend = [
            Span("true", _TRUE, swatch="dot"),
            Span("fitted", _FITTED, swatch="dot"),
            Span("flat plane", "muted", swatch="dashes"),
        ]
        task = "take a few new draws with N = 5, then with N = 500."
        plots = [titled("Centres and 90 % circles", plane), titled("Reading γ off F(γ)", chart)]
        return exhibit("fit", plots, controls, legend=legend, try_this=task)


def _link(sample: Floats) -> str:
    """The sample as the only class of the Classify view, which fits a G to it."""
    edits = {
        "kinds": [Kind("draws", _FITTED)],
        "probe": _ORIGIN,
        "points": sample,
        "labels": [0] * len(sample),
        "held_out": [False] * len(sample),
        "sources": [MADE_UP] * len(sample),
    }
    scene = {"classify.preset_name": "An island", "classify.edits of An island": edits}
    return link_to("plane", {**scene, "classify.probe": False, "classify.regions": None})
