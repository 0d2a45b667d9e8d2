"""Lesson 5: G(z̄, γ), its circles, its normaliser, and drawing from it and fitting it."""

from functools import lru_cache, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import radial
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import circle, distance, pair
from raolab.core.geometry.normal import bell_curve, histogram_outline
from raolab.viz.course import Lesson, exhibit
from raolab.viz.runtime.fields import NORMALS, Array, Integer, Number
from raolab.viz.runtime.view import figure
from raolab.viz.scene.blocks import Axis, Block, Plot, Span
from raolab.viz.scene.chart import Marks, Series, line_chart
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import mean_and_sd, number, percent
from raolab.viz.views.common.halfplane.decisions import CONTOUR_MASSES, dot_radius
from raolab.viz.views.common.halfplane.stage import Stage
from raolab.viz.views.plane.arrangement import MAX_DRAWS, RIM_MASS, draws
from raolab.viz.views.plane.edits import link_to_scene

_ORIGIN = np.array([0.0, 1.0])
_FRAME = np.array([[-3.0, 0.1], [3.0, 4.2]])
_BELLS = 15
_TRUE, _FITTED = 0, 1  # colours
_GAMMAS = Axis("dispersion, γ")
_FLAT = Span("flat plane", "muted", swatch="dashes")
_flat = partial(Series, colour="muted", dash=(4, 4))


@lru_cache(maxsize=32)
def _cloud(mu: float, sigma: float, gamma: float) -> tuple[RiemannianGaussian, Floats]:
    law = RiemannianGaussian((mu, sigma), gamma)
    return law, draws(law, MAX_DRAWS, 0)


@lru_cache(maxsize=32)
def _fitted(gamma: float, size: int, seed: int) -> tuple[Floats, RiemannianGaussian, float]:
    """A sample about the origin, its fit, and its mean squared distance from the fit's centre."""
    sample = draws(RiemannianGaussian(_ORIGIN, gamma), size, seed + 1)
    fit = RiemannianGaussian.fit(sample)
    return sample, fit, float(radial.mean_square_distance(fit.gamma))


class GaussianLesson(Lesson):
    name = "learn.gaussian"

    gamma = Number(0.4, (0.05, 1.5), label="Dispersion, γ")
    breadth = Number(1.0, (0.1, 2.5), label="Dispersion, γ")
    truth = Number(0.5, (0.1, 1.5), label="True γ")
    size = Integer(20, (3, MAX_DRAWS), label="Draws, N")
    seed = Integer()
    centre = Array(_ORIGIN, NORMALS)

    def numbers(self) -> dict[str, str]:
        law, cloud = _cloud(*self.centre, self.gamma)
        inside = distance(cloud, self.centre) <= law.radius(RIM_MASS)
        _, fit, mean_square = _fitted(self.truth, self.size, self.seed)
        normaliser = float(np.exp(radial.log_normaliser(self.breadth)))
        return {
            "centre": mean_and_sd(*self.centre),
            "gamma": f"{self.gamma:.2f}",
            "inside": percent(float(inside.mean())),
            "wider": percent(float(np.mean(cloud[:, 1] > self.centre[1]))),
            "breadth": f"{self.breadth:.2f}",
            "normaliser": number(normaliser),
            "ratio": number(normaliser / float(radial.flat_normaliser(self.breadth))),
            "size": str(self.size),
            "fitted_centre": mean_and_sd(*fit.centre),
            "mean_square": number(mean_square),
            "fitted": number(fit.gamma),
            "truth": f"{self.truth:.2f}",
            "flat": number(radial.flat_gamma_from_mean_square(mean_square)),
        }

    def links(self) -> dict[str, str]:
        """The sample as the only class of the Classify view, which fits a G to it."""
        edits = [
            ["remove class", 1],
            ["add class", _ORIGIN.tolist(), self.truth, self.size, self.seed + 1],
            ["remove class", 0],
            ["rename", 0, "draws"],
        ]
        return {"fit": link_to_scene("An island", edits, _ORIGIN, probe=False, regions=None)}

    def _stage(self, name: str) -> Stage:
        return Stage(f"gaussian-{name}", "", "half-plane", _ORIGIN, _FRAME, self.viewports)

    @figure
    def cloud(self) -> Block:
        law, cloud = _cloud(*self.centre, self.gamma)
        stage, rings = self._stage("cloud"), circle(law.centre, law.radius(CONTOUR_MASSES))
        layers: list[Layer] = [
            Dots(cloud, _TRUE, radius=2.2, alpha=0.55),
            Lines(rings, "ink", alpha=0.6),
            *(
                Label(ring[ring[:, 1].argmax()], f"{100 * mass:.0f} %", "ink", offset=(0, -8))
                for ring, mass in zip(rings, CONTOUR_MASSES, strict=True)
            ),
            stage.handle("centre", law.centre, "The centre of G", self.setter("centre")),
        ]
        middle = bell_curve(law.centre, 5)
        bells = Plot(
            "cloud-bells",
            "The bell curves of some draws, and of the centre",
            Box(middle[0, 0], middle[-1, 0], 0, 3 * middle[:, 1].max()),
            [Lines(bell_curve(cloud[:_BELLS]), _TRUE, alpha=0.6), Lines([middle], width=2.5)],
            x=Axis("measurement"),
        )
        plots = [
            Figure(stage.plot("cloud-plane", "Draws from G", layers), f"{MAX_DRAWS} draws from G"),
            Figure(bells, f"{_BELLS} draws as bell curves, and the centre (bold)"),
        ]
        task = "drag the centre down. The cloud shrinks, but the bells look the same."
        return exhibit("cloud", plots, [self.show("gamma")], try_this=task)

    @figure
    def room(self) -> Block:
        law, cloud = _cloud(*_ORIGIN, self.breadth)
        radii = np.linspace(0, float(law.radius(0.999)), 120)
        layers: Marks = [
            Area([histogram_outline(distance(cloud, _ORIGIN))], _TRUE, alpha=0.2),
            _flat(radii, radial.flat_radius_density(radii, self.breadth)),
            Series(radii, radial.radius_density(radii, self.breadth), _TRUE, 2),
        ]
        description, x = (
            "The law of the distance from the centre",
            Axis("distance from the centre, r"),
        )
        distances = line_chart(
            "radii", description, layers, x, None, y_range=(0, 0.72 / self.breadth)
        )
        gammas = np.linspace(0.1, 2.5, 80)
        layers = [
            _flat(gammas, radial.flat_normaliser(gammas)),
            Series(gammas, np.exp(radial.log_normaliser(gammas)), _TRUE, 2),
            Dots(
                pair(self.breadth, np.exp(radial.log_normaliser(self.breadth)))[None],
                _TRUE,
                radius=5,
            ),
        ]
        description = "The normaliser against the dispersion"
        normalisers = line_chart("normalisers", description, layers, _GAMMAS, Axis(scale="log"))
        plots = [
            Figure(normalisers, "The normaliser Z(γ)"),
            Figure(distances, "How far draws fall"),
        ]
        legend = [Span("half-plane", _TRUE, swatch="line"), _FLAT]
        task = "lower γ until the two curves on the right agree."
        return exhibit(
            "room", plots, [self.show("breadth")], legend=legend, try_this=task, short=True
        )

    @figure
    def fit(self) -> Block:
        truth = RiemannianGaussian(_ORIGIN, self.truth)
        sample, fit, mean_square = _fitted(self.truth, self.size, self.seed)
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
        marks: Marks = [
            _flat(gammas, radial.flat_mean_square_distance(gammas)),
            Series(gammas, radial.mean_square_distance(gammas), "ink", 2),
            Lines([reading], _FITTED, width=1.5),
            Dots(reading[1:2], _FITTED, radius=5),
            Dots(np.array([[truth.gamma, 0]]), _TRUE, radius=5),
        ]
        description = "Reading the dispersion off the mean squared distance"
        chart = line_chart("reading", description, marks, _GAMMAS, Axis("mean squared distance"))
        plane = self._stage("fit").plot("fit-plane", "A sample, its G and the fitted G", layers)
        redraw = Button("redraw", "New draw", partial(self.setter("seed"), self.seed + 1))
        controls = [self.show("truth"), self.show("size"), redraw]
        legend = [Span("true", _TRUE, swatch="dot"), Span("fitted", _FITTED, swatch="dot"), _FLAT]
        task = "take a few new draws with N = 5, then with N = 500."
        plots = [
            Figure(plane, "Centres and 90 % circles", legend=legend[:2]),
            Figure(chart, "Reading γ off F(γ)"),
        ]
        return exhibit("fit", plots, controls, legend=legend, try_this=task)
