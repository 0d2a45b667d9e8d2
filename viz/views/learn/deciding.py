"""Giving a population to a class, on cut-down scenes of the Classify view."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from typing import Any, ClassVar

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import circle, distance
from raolab.core.geometry.regions import ContourGrid, stacked_regions
from raolab.core.geometry.voronoi import klein_cells
from raolab.core.simulations.classifier_contest import ClassifierContest
from raolab.core.simulations.small_populations import TRUTH, MeasuredClass, trial
from raolab.viz.runtime.fields import NORMALS, Array, Integer, Number, Option
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, Visit, figure, readout
from raolab.viz.scene.blocks import Axis, Plot, Span, Table
from raolab.viz.scene.chart import Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Area, Box, Dots, Layer, Lines
from raolab.viz.scene.numbers import percent, probability
from raolab.viz.views.common.spaces.decisions import Decisions
from raolab.viz.views.common.spaces.stage import Stage, row_setter
from raolab.viz.views.learn.parts import fisher_rao, in_papers_scale
from raolab.viz.views.plane.arrangement import RIM_MASS, Arrangement, Kind
from raolab.viz.views.plane.edits import Edit, visit_scene
from raolab.viz.views.plane.presets import PRESETS

_ORIGIN = np.array([0.0, 2.0])

_SIZES = (4, 5, 7, 10, 15, 25, 50, 100)
_SMALL_FRAME = np.array([[-1.6, 0.1], [1.6, 2.3]])
_SHORTCUT, _EXACT = 1, 0  # colours
_FITS = (
    Span("truth", "ink", swatch="dashes"),
    *line_legend(("shortcut", _SHORTCUT), ("integral", _EXACT)),
)

_CLASSIFIERS = {
    "nearest": "Nearest centre",
    "riemannian": "Riemannian prior",
    "conjugate": "Conjugate prior",
    "linear": "Linear discriminant",
    "quadratic": "Quadratic discriminant",
    "neighbours": "Five neighbours",
    "svm": "Support vector machine",
    "forest": "Random forest",
}
_TRAINING = 192
_WINDOWS = {"drawn": Box(-4, 4, 0, 4), "textures": Box(30, 170, 0, 50)}


def _fields(preset: str) -> tuple[Array, Array]:
    scene = PRESETS[preset]()
    return Array(scene.arrangement.centres, NORMALS), Array(scene.probe, NORMALS)


class Board(View):
    preset: ClassVar[str]
    #: What the lesson calls the classes.
    names: ClassVar[Sequence[str]]
    framed: ClassVar[Floats]
    centres = probe = Array()

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._first = PRESETS[self.preset]().arrangement
        self._grounds: dict[str, tuple[object, Sequence[Layer]]] = {}

    @property
    def gammas(self) -> Floats:
        return self._first.fit.gammas[:, 0]

    @property
    def classes(self) -> Arrangement:
        """The preset, with each class set by hand. It is kept, with its rules, until one moves."""
        return self.kept(self._by_hand, self.centres, self.gammas)

    def _by_hand(self, centres: Floats, gammas: Floats) -> Arrangement:
        priors = map(RiemannianGaussian, centres, gammas)
        return replace(self._first, kinds=tuple(map(Kind, self.names, count(), priors)))

    def _visit(self, **fields: object) -> Visit:
        edits: list[Edit] = []
        for label, name in enumerate(self.names):
            edits += [
                ["rename", label, name],
                ["centre", label, self.centres[label].tolist(), False],
                ["gamma", label, float(self.gammas[label]), False],
            ]
        return visit_scene(self.preset, edits, self.probe, populations=False, **fields)

    def plot(
        self,
        id: str,
        rule: str,
        extras: Callable[[Decisions], Sequence[Layer]] = lambda _: (),
        probe: bool = True,
    ) -> Plot:
        """A rule's regions, with `extras` over them. Those may depend on the classes alone."""
        classes = self.classes
        stage = Stage(id, "", "half-plane", _ORIGIN, self.framed, self.viewports)
        # The regions are the costly part, and a drag of the new population leaves them alone.
        key = (classes, rule, stage.view)
        if id not in self._grounds or self._grounds[id][0] != key:
            decisions = Decisions(stage, classes.rule(rule), [k.colour for k in classes.kinds])
            self._grounds[id] = key, [*decisions.sharp_regions(), *extras(decisions)]
        return self._with_handles(stage, self._grounds[id][1], probe)

    def _with_handles(self, stage: Stage, ground: Sequence[Layer], probe: bool = True) -> Plot:
        id, layers = stage.id, list(ground)
        for k, (name, centre) in enumerate(zip(self.names, self.centres, strict=True)):
            move = row_setter(self, "centres", k)
            layers.append(stage.handle(f"{id}-{k}", centre, f"Centre of {name}", move, k, name))
        if probe:
            label, move = "New population", self.setter("probe")
            layers.append(stage.handle(f"{id}-probe", self.probe, label, move, shape="diamond"))
        return stage.plot(id, "The region that each class wins", layers)


class Voronoi(Board):
    name, title = "learn.voronoi", "The cells of the nearest centre"
    preset, names = "Equal γ: Voronoi", "ABCDE"
    framed = np.array([[-6.5, 0.1], [6.5, 5]])
    centres, probe = _fields(preset)

    def quantities(self) -> dict[str, float | str]:
        away = distance(self.probe, self.centres)
        return {"nearest": self.names[away.argmin()], "distance": fisher_rao(away.min())}

    def visit(self) -> Visit:
        return self._visit(rule="nearest", contours=False)

    @figure
    def cells(self) -> Figure:
        return Figure(self.plot("plane", "nearest"), "The half-plane")

    @figure
    def disk(self) -> Figure:
        stage = Stage("disk", "", "klein", _ORIGIN, self.framed, self.viewports)
        cells = [
            Area([ring], k, alpha=0.13, opaque=True, outline="faint")
            for k, ring in enumerate(klein_cells(stage.place(self.centres)))
            if len(ring)
        ]
        return Figure(self._with_handles(stage, cells), "The same cells in the Klein disk")


class Island(Board):
    name, title = "learn.island", "Two classes, of which one can be made tight"
    preset, names = "An island", ("first", "second")
    framed = np.array([[-3.2, 0.1], [4.2, 3.6]])
    centres, probe = _fields(preset)

    gamma = Number(float(fisher_rao(0.45)), (0.05, 1.2), label="γ of the second class")

    @property
    def gammas(self) -> Floats:
        return np.array([super().gammas[0], in_papers_scale(self.gamma)])

    def quantities(self) -> dict[str, float | str]:
        first, second = fisher_rao(distance(self.probe, self.centres))
        chances = self.classes.rule("riemannian").posteriors(self.probe[None])
        winner = {"winner": self.names[chances.argmax()], "chance": probability(chances.max())}
        return {"to_first": first, "to_second": second, "second_chance": chances[1], **winner}

    def visit(self) -> Visit:
        return self._visit()

    @figure
    def plane(self) -> Figure:
        return uncaptioned(self.plot("plane", "riemannian", Decisions.contours))


class Priors(Board):
    name, title = "learn.priors", "Two priors for the same classes"
    preset, names = "Euclid gets it wrong", "ABC"
    framed = np.array([[-2.4, 0.1], [2.4, 3]])
    centres, probe = _fields(preset)

    gamma = Number(0.7, (0.1, 1.5), label="γ of every class")

    @property
    def gammas(self) -> Floats:
        return np.full(len(self.names), in_papers_scale(self.gamma))

    def quantities(self) -> dict[str, int]:
        classes = self.classes
        fresh, labels = classes.followed[classes.held_out, None], classes.labels[classes.held_out]
        ours, theirs = (classes.rule(name).decide(fresh) for name in ("riemannian", "conjugate"))
        return {
            "fresh": len(labels),
            "differ": int(np.count_nonzero(ours != theirs)),
            "riemannian": int(np.count_nonzero(ours == labels)),
            "conjugate": int(np.count_nonzero(theirs == labels)),
        }

    def visit(self) -> Visit:
        return self._visit(rival="conjugate")

    def _rings_and_dots(self, decisions: Decisions) -> list[Layer]:
        dots = Dots(self.classes.followed, self.classes.labels, radius=1.8, alpha=0.6)
        return [*decisions.contours(), dots]

    @figure
    def rivals(self) -> Figure:
        plot = self.plot("riemannian", "riemannian", self._rings_and_dots, probe=False)
        note = "The populations are made up: they were drawn from G."
        return Figure(plot, "Riemannian prior", note=note)

    @figure
    def conjugate(self) -> Figure:
        def layers(decisions: Decisions) -> list[Layer]:
            hatching = decisions.disagreement(self.classes.rule("riemannian"))
            return [hatching, *self._rings_and_dots(decisions)]

        plot = self.plot("conjugate", "conjugate", layers, probe=False)
        return Figure(plot, "Conjugate prior, hatched where it differs")


@cache
def _contest(data: str) -> tuple[ClassifierContest, Sequence[str]]:
    """The populations, and the names of their classes."""
    if data == "textures":
        real = PRESETS["Texture patches"]().arrangement
        return ClassifierContest(real.points, real.labels, real.held_out), [
            x.name for x in real.kinds
        ]
    classes = (((-0.7, 0.6), 0.45), ((0.7, 0.7), 0.3), ((0, 1.6), 0.65))
    laws = [RiemannianGaussian(centre, in_papers_scale(gamma)) for centre, gamma in classes]
    return ClassifierContest.drawn(laws, _TRAINING, 500), "ABC"


@cache
def _accuracy(data: str, size: int, classifier: str) -> float:
    return _contest(data)[0].accuracy(classifier, size)


def _accuracies(data: str, size: int) -> Generator[None, None, dict[str, float]]:
    found = {}
    for key in _CLASSIFIERS:
        found[key] = _accuracy(data, size, key)
        yield
    return found


@cache
def _regions(data: str, size: int, classifier: str) -> list[Layer]:
    """What a classifier makes of the first training set, with that set over it."""
    contest, box = _contest(data)[0], _WINDOWS[data]
    rows = contest.training_sets(size)[0]
    grid = ContourGrid(np.linspace(box.left, box.right, 81), np.linspace(0.002, 1, 61) * box.top)
    scores = contest.scores(classifier, rows, grid.places.reshape(-1, 2))
    stack = stacked_regions(grid, scores.reshape(len(grid.y), len(grid.x), -1))
    areas = [Area(x, k, alpha=0.16, opaque=True, outline="faint") for k, x in enumerate(stack)]
    radius = 1.6 if size == _TRAINING else 3
    return [*areas, Dots(contest.points[rows], contest.labels[rows], radius=radius, alpha=0.8)]


class Baselines(View):
    name, title = "learn.baselines", "The geometric rules beside ordinary classifiers"

    data = Option({"Drawn from G": "drawn", "Photographs": "textures"}, label="Populations")
    size = Option((5, 15, _TRAINING), _TRAINING, label="Examples a class")
    rival = Option(
        {name: key for key, name in _CLASSIFIERS.items() if key != "riemannian"},
        "quadratic",
        label="Rival",
    )

    scored = Task[dict[str, float]]("Fitting", _accuracies, "data", "size", quiet=True)
    mapped = Task[list[Layer]]("Fitting", _regions, "data", "size", "rival", quiet=True)

    def quantities(self) -> dict[str, float | None]:
        return {key: (self.scored.result or {}).get(key) for key in _CLASSIFIERS}

    def _map(self, id: str, classifier: str, layers: Sequence[Layer]) -> Figure:
        x, y = Axis("mean, μ"), Axis("standard deviation, σ")
        plot = Plot(id, "The region that each class wins", _WINDOWS[self.data], layers, x=x, y=y)
        legend = [Span(name, k, swatch="dot") for k, name in enumerate(_contest(self.data)[1])]
        note = "The populations are made up." if self.data == "drawn" else ""
        return Figure(plot, _CLASSIFIERS[classifier], legend=legend, note=note)

    @figure
    def prior_map(self) -> Figure:
        return self._map("prior-map", "riemannian", _regions(self.data, self.size, "riemannian"))

    @figure
    def rival_map(self) -> Figure:
        return self._map("rival-map", self.rival, self.mapped.result or [])

    @readout
    def scores(self) -> Table:
        found = self.scored.result or {}
        rows = [[x, percent(found[key]) if found else "…"] for key, x in _CLASSIFIERS.items()]
        best = [at for at, share in enumerate(found.values()) if share == max(found.values())]
        return Table("scores", ["Classifier", "Right"], rows, marked=best)


def _trials() -> Generator[None, None, list[MeasuredClass]]:
    trials = []
    for size in _SIZES:
        trials.append(trial(size))
        yield
    return trials


class SmallPopulations(View):
    name, title = "learn.small", "The Laplace shortcut and the exact fit, on small populations"

    size = Integer(5, (_SIZES[0], _SIZES[-1]), label="Measurements, n")
    fitted = Task[MeasuredClass]("Fitting", trial, "size", quiet=True, coalesce=True)
    charted = Task[list[MeasuredClass]]("Fitting", _trials, quiet=True)

    def quantities(self) -> dict[str, float | None]:
        now = self.fitted.latest
        return {
            "size": now.size if now else None,
            "truth": fisher_rao(TRUTH.gamma),
            "shortcut": fisher_rao(now.shortcut.gamma) if now else None,
            "exact": fisher_rao(now.exact.gamma) if now else None,
        }

    @figure
    def plane(self) -> Figure:
        layers: list[Layer] = []
        if now := self.fitted.latest:
            layers.append(Dots(now.points, "muted", radius=2, alpha=0.5))
            for law, colour in ((now.shortcut, _SHORTCUT), (now.exact, _EXACT)):
                layers.append(Lines([circle(law.centre, law.radius(RIM_MASS))], colour, width=2))
        layers.append(Lines([circle(TRUTH.centre, TRUTH.radius(RIM_MASS))], width=1.5, dash=(4, 4)))
        stage = Stage("plane", "", "half-plane", TRUTH.centre, _SMALL_FRAME, self.viewports)
        plane = stage.plot("plane", "Measured points, and the G fitted to them", layers)
        title, note = "Measured points and 90 % circles", "The points are simulated."
        return Figure(plane, title, legend=_FITS, note=note)

    @figure
    def bias(self) -> Figure:
        trials, now = self.charted.result or [], self.fitted.latest
        sizes = np.array([each.size for each in trials], np.float64)
        layers: list[Series | Layer] = [
            Series(sizes, np.full(len(sizes), fisher_rao(TRUTH.gamma)), "ink", dash=(4, 4))
        ]
        for name, colour in (("shortcut", _SHORTCUT), ("exact", _EXACT)):
            gammas = fisher_rao([getattr(each, name).gamma for each in trials])
            layers.append(Series(sizes, gammas, colour, 2))
            if now:
                place = [[now.size, fisher_rao(getattr(now, name).gamma)]]
                layers.append(Dots(np.array(place), colour, radius=5))
        description = "The fitted dispersion against the populations' size"
        x, y = Axis("measurements in each population, n", "log"), Axis("γ")
        chart = line_chart("bias", description, layers, x, y, x_range=(3.5, 115), y_range=(0, 0.85))
        return Figure(chart, "Fitted dispersion", legend=_FITS)
