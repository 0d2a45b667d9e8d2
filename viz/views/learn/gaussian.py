"""G(z̄, γ), its circles, its normaliser, and drawing from it and fitting it."""

from functools import lru_cache, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import radial
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import SQRT2, circle, distance, pair
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.normal import bell_curve, histogram_outline
from raolab.core.geometry.radial_laws import HyperbolicLaw
from raolab.viz.runtime.fields import NORMALS, Array, Integer, Number
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import Marks, Series, line_chart
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import mean_and_sd
from raolab.viz.views.common.spaces.decisions import CONTOUR_MASSES, dot_radius
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.learn.parts import bell, bells, fisher_rao, in_papers_scale
from raolab.viz.views.plane.arrangement import MAX_DRAWS, RIM_MASS, draws
from raolab.viz.views.plane.edits import Edit, visit_scene

_ORIGIN = np.array([0.0, 1.0])
_FRAME = np.array([[-3.0, 0.1], [3.0, 4.2]])
_NEAR_FRAME = np.array([[-2.0, 0.1], [2.0, 2.8]])
_BELLS = 15
_TRUE, _FITTED, _PICKED = 0, 1, 4  # colours
_FACTORY = RiemannianGaussian(_ORIGIN, in_papers_scale(0.5))
#: The law of the distance from the centre of G, in Fisher–Rao units.
_RADII = HyperbolicLaw(SQRT2)
_GAMMAS = Axis("dispersion, γ")
_FLAT = Span("flat plane", "muted", swatch="dashes")
_PLANES = (Span("half-plane", _TRUE, swatch="line"), _FLAT)
_LAWS = (Span("true", _TRUE, swatch="dot"), Span("fitted", _FITTED, swatch="dot"))
_flat = partial(Series, colour="muted", dash=(4, 4))


@lru_cache(maxsize=32)
def _cloud(mu: float, sigma: float, gamma: float) -> tuple[RiemannianGaussian, Floats]:
    law = RiemannianGaussian((mu, sigma), in_papers_scale(gamma))
    return law, draws(law, MAX_DRAWS, 0)


@lru_cache(maxsize=32)
def _fitted(gamma: float, size: int, seed: int) -> tuple[Floats, RiemannianGaussian, float]:
    """A sample about the origin, its fit, and its mean squared distance from the fit's centre."""
    sample = draws(RiemannianGaussian(_ORIGIN, in_papers_scale(gamma)), size, seed + 1)
    fit = RiemannianGaussian.fit(sample)
    return sample, fit, fisher_rao(radial.mean_square_distance(fit.gamma), 2)


def _stage(view: View, frame: Floats = _FRAME) -> Stage:
    return Stage("plane", "", "half-plane", _ORIGIN, frame, view.viewports)


def _ring_labels(stage: Stage, rings: Floats) -> list[Label]:
    """The mass of each ring that has room for it, under the next ring and the plot's top."""
    tops, box = rings[np.arange(len(rings)), rings[..., 1].argmax(axis=1)], stage.view.box
    room = np.diff(tops[:, 1].clip(max=box.top), append=box.top)
    return [
        Label(top, f"{100 * mass:.0f} %", "ink", offset=(0, -8))
        for top, mass, gap in zip(tops, CONTOUR_MASSES, room, strict=True)
        if gap * stage.view.height > 16 * (box.top - box.bottom)
    ]


class Draws(View):
    name, title = "learn.draws", "Draws from G, as points and as bells"

    gamma = Number(0.55, (0.05, 2.2), label="Dispersion, γ")
    centre = Array(_ORIGIN, NORMALS)

    def quantities(self) -> dict[str, float | str]:
        law, cloud = _cloud(*self.centre, self.gamma)
        return {
            "centre": mean_and_sd(*self.centre),
            "inside": float(np.mean(distance(cloud, self.centre) <= law.radius(RIM_MASS))),
            "wider": float(np.mean(cloud[:, 1] > self.centre[1])),
        }

    @figure
    def plane(self) -> Figure:
        law, cloud = _cloud(*self.centre, self.gamma)
        stage, rings = _stage(self), circle(law.centre, law.radius(CONTOUR_MASSES))
        layers: list[Layer] = [
            Dots(cloud, _TRUE, radius=2, alpha=0.4),
            Lines(rings, "ink", alpha=0.6),
            Dots(cloud[:_BELLS], _PICKED, radius=3.5),
            *_ring_labels(stage, rings),
            stage.handle("centre", law.centre, "The centre of G", self.setter("centre")),
        ]
        return Figure(stage.plot("plane", "Draws from G", layers), f"{MAX_DRAWS} draws from G")

    @figure
    def curves(self) -> Figure:
        cloud, middle = _cloud(*self.centre, self.gamma)[1], bell_curve(self.centre, 5)
        plot = Plot(
            "bells",
            "The bell curves of some draws, and of the centre",
            Box(middle[0, 0], middle[-1, 0], 0, 3 * middle[:, 1].max()),
            [Lines(bell_curve(cloud[:_BELLS]), _PICKED, alpha=0.6), Lines([middle], width=2.5)],
            x=Axis("measured value"),
        )
        return Figure(plot, f"The {_BELLS} large dots as bells, and the centre (bold)")


class Oddness(View):
    name, title = "learn.oddness", "How odd a new normal is under G"

    new = Array([0.7, 1.3], ((-3, 0.1), (3, 4)))

    def quantities(self) -> dict[str, float]:
        away = distance(self.new, _ORIGIN)
        beyond = float(radial.mass_beyond(away, _FACTORY.gamma))
        return {"distance": fisher_rao(away), "beyond": beyond, "sigma": self.new[1]}

    @figure
    def plane(self) -> Figure:
        stage = _stage(self, _NEAR_FRAME)
        ring = circle(_ORIGIN, distance(self.new, _ORIGIN), 128)
        move = self.setter("new")
        layers: list[Layer] = [
            Area([ring], _PICKED, alpha=0.08),
            Dots(_cloud(*_ORIGIN, 0.5)[1], _TRUE, radius=2, alpha=0.4),
            Lines([ring], _PICKED, width=1.5),
            Lines([HALF_PLANE.arcs(_ORIGIN, self.new)], _PICKED, dash=(4, 4)),
            Dots(_ORIGIN[None], radius=5),
            stage.handle("new", self.new, "New machine", move, _PICKED, shape="diamond"),
        ]
        return Figure(stage.plot("plane", self.title, layers), "Dots outside the circle are odder")

    @figure
    def curves(self) -> Figure:
        layers = [*bell(_ORIGIN, "ink"), *bell(self.new, _PICKED, filled=True)]
        plot = bells("bells", np.array([_ORIGIN, self.new]), layers)
        return Figure(plot, "The new machine (filled) and the centre")


class Normaliser(View):
    name, title = "learn.normaliser", "G's normaliser and radii, beside a flat plane's"

    gamma = Number(1.4, (0.1, 3.6), label="Dispersion, γ")

    def quantities(self) -> dict[str, float]:
        normaliser = float(np.exp(_RADII.log_normaliser(self.gamma)))
        ratio = normaliser / float(radial.flat_normaliser(self.gamma))
        return {"normaliser": normaliser, "ratio": ratio}

    @figure
    def growth(self) -> Figure:
        gammas = np.linspace(*Normaliser.gamma.bounds, 80)
        layers: Marks = [
            _flat(gammas, radial.flat_normaliser(gammas)),
            Series(gammas, np.exp(_RADII.log_normaliser(gammas)), _TRUE, 2),
            Dots(pair(self.gamma, self.quantities()["normaliser"])[None], _TRUE, radius=5),
        ]
        description = "The normaliser against the dispersion"
        chart = line_chart("normalisers", description, layers, _GAMMAS, Axis(scale="log"))
        return Figure(chart, "The normaliser Z(γ)", legend=_PLANES)

    @figure
    def radii(self) -> Figure:
        law, cloud = _cloud(*_ORIGIN, self.gamma)
        radii = np.linspace(0, float(law.radius(0.999)), 120)
        shown, density = fisher_rao(radii), fisher_rao(radial.radius_density(radii, law.gamma), -1)
        layers: Marks = [
            Area([histogram_outline(fisher_rao(distance(cloud, _ORIGIN)))], _TRUE, alpha=0.2),
            _flat(shown, radial.flat_radius_density(shown, self.gamma)),
            Series(shown, density, _TRUE, 2),
        ]
        description, x = "The law of the distance", Axis("distance from the centre, r")
        chart = line_chart("radii", description, layers, x, None, y_range=(0, 0.72 / self.gamma))
        return Figure(chart, "How far draws fall", legend=_PLANES)


class Fit(View):
    name, title = "learn.fit", "A sample of G, and the G that is fitted to it"

    truth = Number(0.7, (0.1, 2.2), label="True γ")
    size = Integer(20, (3, MAX_DRAWS), label="Draws, N")
    seed = Integer()

    def quantities(self) -> dict[str, float | str]:
        _, fit, mean_square = _fitted(self.truth, self.size, self.seed)
        return {
            "centre": mean_and_sd(*fit.centre),
            "mean_square": mean_square,
            "gamma": fisher_rao(fit.gamma),
            "flat_gamma": radial.flat_gamma_from_mean_square(mean_square),
        }

    def visit(self) -> Visit:
        """The sample as the only class of the Classify view, which fits a G to it."""
        edits: list[Edit] = [
            ["remove class", 1],
            ["add class", _ORIGIN.tolist(), in_papers_scale(self.truth), self.size, self.seed + 1],
            ["remove class", 0],
            ["rename", 0, "draws"],
        ]
        return visit_scene("An island", edits, _ORIGIN, probe=False, regions=None)

    @control
    def redraw(self) -> Button:
        return Button("redraw", "New draw", partial(self.setter("seed"), self.seed + 1))

    @figure
    def plane(self) -> Figure:
        truth = RiemannianGaussian(_ORIGIN, in_papers_scale(self.truth))
        sample, fit, _ = _fitted(self.truth, self.size, self.seed)
        layers: list[Layer] = [
            Dots(sample, "muted", radius=min(3.5, dot_radius(4 * len(sample))), alpha=0.7)
        ]
        for law, colour in ((truth, _TRUE), (fit, _FITTED)):
            layers += [
                Lines([circle(law.centre, law.radius(RIM_MASS))], colour, width=2),
                Dots(law.centre[None], colour, radius=5),
            ]
        plane = _stage(self).plot("plane", "A sample, its G and the fitted G", layers)
        return Figure(plane, "Centres and 90 % circles", legend=_LAWS)

    @figure
    def reading(self) -> Figure:
        _, fit, mean_square = _fitted(self.truth, self.size, self.seed)
        fitted = fisher_rao(fit.gamma)
        gammas = np.linspace(0.01, 1.4 * max(self.truth, fitted), 60)
        expected = _RADII.mean_square_distance(gammas)
        reading = np.array([[0, mean_square], [fitted, mean_square], [fitted, 0]])
        marks: Marks = [
            _flat(gammas, radial.flat_mean_square_distance(gammas)),
            Series(gammas, expected, "ink", 2),
            Lines([reading], _FITTED, width=1.5),
            Dots(reading[1:2], _FITTED, radius=5),
            Dots(np.array([[self.truth, 0]]), _TRUE, radius=5),
        ]
        description = "Reading the dispersion off the mean squared distance"
        chart = line_chart("reading", description, marks, _GAMMAS, Axis("mean squared distance"))
        return Figure(chart, "Reading γ off F(γ)", legend=[*_LAWS, _FLAT])
