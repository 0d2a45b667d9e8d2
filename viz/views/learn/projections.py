"""The m- and e-projections on the triangle: Pythagoras, several feet, and maximum entropy."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from raolab.core import family
from raolab.core.arrays import Floats, Mask
from raolab.core.geometry.charts.simplex import Stereographic, Triangle
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.information_projection import (
    FACES,
    UNIFORM,
    contours,
    corner_mark,
    entropy,
    gene_share,
    hardy_weinberg,
    local_minima,
    maximum_entropy,
    ring,
    section,
)
from raolab.viz.runtime.fields import Flag, Number, Option
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.views.learn.parts import (
    EXPONENTIAL,
    MIXTURE,
    chart,
    leg_bars,
    named_dot,
    number_handle,
    printed_sum,
    rectangles,
)
from raolab.viz.views.learn.ternary import (
    field_handle,
    shares_field,
    triangle,
    whole,
)

_FLOWERS = ("red", "white", "pink")
_DIE = Triangle(("1", "3", "2"))
_STEPS = np.linspace(0, 1, 41)
_CURVE = hardy_weinberg(np.sin(np.linspace(0, np.pi / 2, 61)) ** 2)
_CATEGORICAL = family("categorical")
_kl = _CATEGORICAL.kl


def _segment(start: Floats, end: Floats) -> Floats:
    return np.linspace(start, end, 25)


@cache
def _perpendiculars(chart: Triangle) -> list[Floats]:
    """Lines of one mean count of white genes."""
    means = np.linspace(1.2, 2.8, 9)
    return [chart.project(_segment(*section(FACES - mean))) for mean in means]


@lru_cache(maxsize=16)
def _loss_ring(p: tuple[float, ...], level: float) -> Floats:
    return contours(partial(_kl, np.array(p)), np.array(p), [level])


class Perpendicular(View):
    name, title = "learn.perpendicular", "The best model is the foot of a perpendicular"

    data = shares_field([0.6, 0.3])
    model = Number(0.65, (0.05, 0.95))
    true_angles = Flag(False, label="Show true angles")

    def _corners(self) -> tuple[Floats, Floats, Floats]:
        p = whole(self.data)
        return p, hardy_weinberg(gene_share(p)), hardy_weinberg(self.model)

    def quantities(self) -> dict[str, float]:
        p, q, r = self._corners()
        sides = printed_sum(float(_kl(p, q)), float(_kl(p, r)))
        return {
            **dict(zip(("first", "second", "direct"), sides, strict=True)),
            **dict(zip(_FLOWERS, p.tolist(), strict=True)),
            "best": gene_share(p),
            "t": self.model,
        }

    @figure
    def plane(self) -> Figure:
        p, q, r = self._corners()
        chart = (Stereographic if self.true_angles else Triangle)(_FLOWERS)
        place, level = chart.project, _loss_ring(tuple(p), float(_kl(p, r)))
        leg = hardy_weinberg(np.linspace(gene_share(p), self.model, 25))
        look: dict[str, Any] = {"label": "R: t", "caption": "R", "colour": EXPONENTIAL}
        layers = [
            Lines(_perpendiculars(chart), MIXTURE, alpha=0.25),
            Area(place(level), 0, alpha=0.1),
            Lines([place(_CURVE)], EXPONENTIAL, width=1.5),
            Lines([place(_segment(p, r))], "muted", width=1.5, dash=(4, 4)),
            Lines([place(corner_mark(q, p, r))], "ink"),
            Lines([place(_segment(p, q))], MIXTURE, width=4),
            Lines([place(leg)], EXPONENTIAL, width=4),
            *named_dot(place(q), "Q", "ink", id="foot"),
            field_handle(self, "data", chart, "P", 0),
            number_handle(
                self, "model", place(r), "t", lambda at: gene_share(chart.unproject(at)), **look
            ),
        ]
        legend = [
            *line_legend(("the model", EXPONENTIAL), ("m-geodesics", MIXTURE)),
            Span("fits P better than R does", 0, swatch="dot"),
        ]
        plot = triangle(chart, "Data, a model and the perpendicular between them", layers)
        return Figure(plot, "The data P, a model R and the best model Q", legend=legend)

    @figure
    def bars(self) -> Figure:
        first, second, direct, *_ = self.quantities().values()
        plot = leg_bars(first, second, direct, direct, 1)
        return Figure(plot, "The two legs add up to the direct way")


class _Model(NamedTuple):
    member: Callable[[Floats], Floats]
    grid: Floats
    axis: str
    end: float


_MODELS = {
    "genes": _Model(hardy_weinberg, np.linspace(0.001, 0.999, 999), "share of white genes, t", 1),
    "ring": _Model(ring, np.arange(-1.0, 361), "place on the ring, in degrees", 360),
}
_KINDS = {"m": (MIXTURE, "m: KL(P ‖ model)"), "e": (EXPONENTIAL, "e: KL(model ‖ P)")}


class _Dips(NamedTuple):
    """A loss along a model, and its local minima from the lowest up."""

    curve: Floats
    places: Floats
    losses: Floats
    paths: list[Floats]


@lru_cache(maxsize=16)
def _dips(model: str, kind: str, shares: tuple[float, ...]) -> _Dips:
    (member, grid, *_), p = _MODELS[model], np.array(shares)

    def loss(at: Floats) -> Floats:
        return _kl(p, member(at)) if kind == "m" else _kl(member(at), p)

    losses = loss(grid)
    places = local_minima(grid, losses)
    places = places[np.argsort(loss(places).round(9), kind="stable")]
    alpha = -1 if kind == "m" else 1
    paths = [_CATEGORICAL.geodesic(p, foot, _STEPS, alpha=alpha) for foot in member(places)]
    return _Dips(pair(grid, losses)[:: len(grid) // 120], places, loss(places), paths)


class Feet(View):
    name, title = "learn.feet", "Both projections, and when there is more than one"
    essentials = "plane losses"

    data = shares_field([0.42, 0.3])
    model = Option({"Independent genes": "genes", "A ring": "ring"}, label="Model")
    reverse = Flag(True, label="Show the e-projection")

    def _found(self, kind: str) -> _Dips:
        return _dips(self.model, kind, tuple(whole(self.data)))

    def _shown(self) -> list[tuple[str, int, _Dips]]:
        return [(kind, _KINDS[kind][0], self._found(kind)) for kind in "me"[: 1 + self.reverse]]

    def quantities(self) -> dict[str, float]:
        found: dict[str, float] = {"pink": whole(self.data)[2]}
        for kind in _KINDS:
            places = self._found(kind).places
            found |= {f"{kind}_best": places[0], f"{kind}_dips": len(places)}
        return found

    @figure
    def plane(self) -> Figure:
        is_genes = self.model == "genes"
        chart = Triangle(_FLOWERS) if is_genes else _DIE
        curve = _CURVE if is_genes else ring(np.linspace(0, 360, 73))
        layers: list[Layer] = [Lines([chart.project(curve)], "ink", width=1.5)]
        for kind, colour, dips in self._shown():
            paths, is_worse = chart.project(np.array(dips.paths)), _is_worse(dips)
            layers += [
                Lines(paths[is_worse], colour, width=1.5, dash=(4, 4)),
                Lines(paths[~is_worse], colour, width=3),
                Dots(paths[:, -1], colour, radius=5, hollow=is_worse, id=f"{kind}-feet"),
            ]
        layers.append(field_handle(self, "data", chart, "P", 0))
        feet = [(_KINDS[kind][1], colour) for kind, colour, _ in self._shown()]
        plot = triangle(chart, "Perpendiculars from the data to a model", layers)
        return Figure(plot, "Perpendiculars from P", legend=line_legend(("model", "ink"), *feet))

    @figure
    def losses(self) -> Figure:
        layers: list[Layer] = []
        for _, colour, dips in self._shown():
            marks = Dots(pair(dips.places, dips.losses), colour, radius=5, hollow=_is_worse(dips))
            layers += [Lines([dips.curve], colour, width=2), marks]
        model, highest = _MODELS[self.model], max(x.losses[-1] for *_, x in self._shown())
        box = Box(0, model.end, 0, max(0.35, 1.6 * highest))
        plot = chart(
            "losses", "The divergence along the model", box, layers, model.axis, "KL, in nats"
        )
        legend = line_legend(*((_KINDS[kind][1], colour) for kind, colour, _ in self._shown()))
        return Figure(plot, "The loss of each member of the model", legend=legend)


def _is_worse(dips: _Dips) -> Mask:
    return np.asarray(dips.losses > dips.losses[0] + 1e-9)


def _entropy_rings(levels: Floats) -> Floats:
    """Where the entropy falls short of its maximum by these amounts."""
    return _DIE.project(contours(lambda r: _kl(r, UNIFORM), UNIFORM, levels))


@cache
def _entropy_map() -> list[Layer]:
    rings = _entropy_rings(np.array([0.02, 0.08, 0.18, 0.32, 0.5]))
    return [
        *(Area([each], 0, alpha=0.06) for each in rings),
        Lines([_DIE.project(maximum_entropy(np.linspace(1.001, 2.999, 81)))], EXPONENTIAL),
    ]


def _mean_at(place: Floats) -> float:
    return float(_DIE.unproject(place * [1, 0]) @ FACES)


class MaximumEntropy(View):
    name, title = "learn.maxent", "The die with the most entropy for its mean"

    mean = Number(2.4, (1.2, 2.8))
    #: How far up the line of that mean the rival is.
    rival = Number(0.12, (0, 1))

    def _line(self) -> Floats:
        """Its lower end, and its upper."""
        ends = section(FACES - self.mean)
        return ends[ends[:, 2].argsort()]

    def _dice(self) -> tuple[Floats, Floats]:
        return maximum_entropy(self.mean), np.array([1 - self.rival, self.rival]) @ self._line()

    def quantities(self) -> dict[str, float]:
        q, r = self._dice()
        terms = printed_sum(entropy(r), entropy(q))
        return {
            "mean": self.mean,
            **dict(zip(("rival", "gap", "entropy"), terms, strict=True)),
            **dict(zip(("one", "three", "two"), q.tolist(), strict=True)),
            "ratio": q[2] / q[0],
        }

    @figure
    def plane(self) -> Figure:
        (q, r), (low, high) = self._dice(), _DIE.project(self._line())
        knob, centre = np.array([low[0], -0.12]), _DIE.project(UNIFORM)
        leg = maximum_entropy(np.linspace(2, self.mean, 25))
        rival, height = _DIE.project(r), "height on the line"
        look: dict[str, Any] = {"label": f"R: {height}", "caption": "R", "colour": MIXTURE}
        layers = [
            *_entropy_map(),
            Lines(_entropy_rings(_kl(q, UNIFORM)[None]), 0),
            Lines([pair([-0.4, 0.4], knob[1]), np.array([knob, low])], "faint", grips="mean"),
            Lines([np.array([low, high])], MIXTURE, width=3, grips="mean"),
            Lines([_DIE.project(leg)], EXPONENTIAL, width=4),
            Label(knob, f"mean {self.mean:.2f}", MIXTURE, offset=(0, 18), bold=True),
            *named_dot(centre, "U", 0, id="uniform"),
            *named_dot(_DIE.project(q), "Q", EXPONENTIAL, id="foot"),
            number_handle(self, "mean", knob, "mean", _mean_at, colour=MIXTURE, shape="knob"),
            number_handle(self, "rival", rival, height, lambda at: at[1] / high[1], **look),
        ]
        legend = [
            *line_legend(("dice with this mean", MIXTURE), ("e-geodesic", EXPONENTIAL)),
            Span("more entropy", 0, swatch="dot"),
        ]
        plot = triangle(
            _DIE,
            "A constraint across rings of equal entropy",
            layers,
            Box(-0.61, 0.61, -0.26, 0.97),
        )
        return Figure(plot, "All three-sided dice", legend=legend)

    @figure
    def chances(self) -> Figure:
        layers: list[Layer] = []
        for die, colour, shift in zip(self._dice(), (EXPONENTIAL, MIXTURE), (-0.3, 0), strict=True):
            lefts = FACES + shift
            layers.append(Area(rectangles(lefts, lefts + 0.3, 0, die), colour, alpha=0.8))
        x, y = Axis("face", "count"), Axis("chance")
        plot = Plot("chances", "The chances of two dice", Box(0.5, 3.5, 0, 1), layers, x=x, y=y)
        values = self.quantities()
        legend = [
            Span(f"Q, entropy {values['entropy']:.3f}", EXPONENTIAL, swatch="dot"),
            Span(f"R, entropy {values['rival']:.3f}", MIXTURE, swatch="dot"),
        ]
        return Figure(plot, "Two dice with the same mean", legend=legend)
