"""The figure in which small populations make a class look wider than it is."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.halfplane.gaussian import RiemannianGaussian
from raolab.core.halfplane.geometry import circle
from raolab.core.halfplane.rules.riemannian import RiemannianRule
from raolab.core.halfplane.sampling_noise import observe
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Slider
from raolab.viz.figure.layers import Dots, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.scene import Axis, Block, Span, Text, Viewport
from raolab.viz.halfplane.stage import Stage
from raolab.viz.lessons.lesson import exhibit
from raolab.viz.pages.plane.classify.arrangement import RIM_MASS

TRUTH = RiemannianGaussian((0, 1), 0.2)
SIZES = (4, 5, 7, 10, 15, 25, 50, 100)
_POPULATIONS = 600
_FRAME = np.array([[-1.6, 0.1], [1.6, 2.3]])
_SHORTCUT, _EXACT = 1, 0  # colours


@dataclass(frozen=True, eq=False)
class Trial:
    points: Floats
    shortcut: RiemannianGaussian
    exact: RiemannianGaussian


@lru_cache(maxsize=128)
def trial(size: int) -> Trial:
    """The same true normals whatever the size, each seen through `size` measurements."""
    generator = np.random.default_rng(0)
    drawn = TRUTH.rvs(_POPULATIONS, generator)
    # With their own fit exactly the truth, any error that is left comes from measuring them.
    points = observe(RiemannianGaussian.fit(drawn).carry_to(TRUTH, drawn), size, generator)
    labels, sizes = np.zeros(_POPULATIONS, np.intp), np.full((_POPULATIONS, 1), float(size))
    rule = RiemannianRule.fit(points[:, None], labels, 0, sizes)
    exact = RiemannianGaussian(rule.centres[0, 0], rule.gammas[0, 0])
    return Trial(points, RiemannianGaussian.fit(points), exact)


@cache
def _curves() -> list[Series]:
    sizes = np.array(SIZES, np.float64)
    return [
        Series(sizes, np.full(len(sizes), TRUTH.gamma), "ink", dash=(4, 4)),
        Series(sizes, np.array([trial(n).shortcut.gamma for n in SIZES]), _SHORTCUT, 2),
        Series(sizes, np.array([trial(n).exact.gamma for n in SIZES]), _EXACT, 2),
    ]


def small_populations(size: int, control: Slider, viewports: Mapping[str, Viewport]) -> Block:
    now = trial(size)
    stage = Stage("deciding-small", "", "half-plane", TRUTH.centre, _FRAME, viewports)
    layers: list[Layer] = [Dots(now.points, "muted", radius=2, alpha=0.5)]
    marks: list[Layer] = []
    for law, colour in ((now.shortcut, _SHORTCUT), (now.exact, _EXACT)):
        layers.append(Lines([circle(law.centre, law.radius(RIM_MASS))], colour, width=2))
        marks.append(Dots(np.array([[size, law.gamma]]), colour, radius=5))
    layers.append(Lines([circle(TRUTH.centre, TRUTH.radius(RIM_MASS))], width=1.5, dash=(4, 4)))
    chart = line_chart(
        "bias",
        "The fitted dispersion against the populations' size",
        _curves(),
        Axis("measurements in each population, n", "log"),
        Axis("γ"),
        x_range=(3.5, 115),
        y_range=(0, 0.6),
        over=marks,
    )
    plane = stage.plot("small-plane", "Measured points, and the G fitted to them", layers)
    caption: list[str | Span] = [
        Span("truth", "ink", swatch="dashes"),
        Span("shortcut", _SHORTCUT, swatch="line"),
        Span("exact", _EXACT, swatch="line"),
        "Try this: raise n until the three circles agree.",
    ]
    plots = [titled("Measured points and 90 % circles", plane), titled("Fitted dispersion", chart)]
    return exhibit("small", plots, [control], Text(caption, "legend"))
