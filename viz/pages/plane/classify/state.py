"""The Classify view's choices, and what the user's acts do to its arrangement."""

from dataclasses import replace

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import on_circle
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import distance, log_map
from raolab.viz.figure.controls import selector
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.history import History
from raolab.viz.halfplane.rules import RULE_OPTIONS
from raolab.viz.pages.plane.classify.arrangement import RIM_MASS, Arrangement
from raolab.viz.pages.plane.classify.presets import PRESETS, Preset

DRAW_SIZE = 50
_GAMMA_RANGE = (0.01, 2.0)


class ClassifyState(State):
    preset_name = selector("Scene", {name: name for name in PRESETS})
    rule = selector("Rule", RULE_OPTIONS)
    rival = selector("Compare with", {"Nothing": None, **RULE_OPTIONS})

    populations = param.Boolean(True, label="Populations")
    centres = param.Boolean(True, label="Centres")
    contours = param.Boolean(True, label="Contours holding 50, 90 and 99 %")
    density = param.Boolean(False, label="Shaded density")
    geodesics = param.Boolean(False, label="Geodesics between centres")
    circles = param.Boolean(False, label="Grid of equal circles")
    probe = param.Boolean(True, label="Test population")
    regions = selector(
        "Decision regions", {"Sharp": "sharp", "By posterior": "posterior", "None": None}
    )

    editing = param.Boolean(False, label="Edit", doc="Add and remove populations and classes")
    tool = selector(
        "What a click does",
        {"Move": "move", "Add": "add", "Delete": "delete"},
        "What a click in the figure does to populations",
    )
    label = param.Integer(0, bounds=(0, None), label="Class")
    carry = param.Boolean(
        False,
        label="Populations follow their class",
        doc="Otherwise a dragged class leaves its populations where they were measured",
    )

    def __init__(self) -> None:
        super().__init__()
        self.histories: dict[str, History[Arrangement]] = {}
        self._generator = np.random.default_rng(0)
        #: For each class's colour, the direction in which its rim was last dragged.
        self.rim_directions: dict[int, Floats] = {}
        self.hovered: int | None = None
        #: Which of two plots side by side the pointer is in.
        self.hovered_side = ""
        self.selected: int | None = None
        #: Counts the times that the camera should start afresh.
        self.framings = 0
        self._open_preset()

    @property
    def preset(self) -> Preset:
        return PRESETS[self.preset_name]()

    @property
    def history(self) -> History[Arrangement]:
        """Each scene keeps its own edits while another is shown."""
        return self.history_of(self.preset_name)

    def history_of(self, name: str) -> History[Arrangement]:
        if name not in self.histories:
            self.histories[name] = History(
                PRESETS[name]().arrangement, after_jump=self._forget_indices
            )
        return self.histories[name]

    @property
    def now(self) -> Arrangement:
        return self.history.now

    @param.depends("preset_name", watch=True)
    def _open_preset(self) -> None:
        self.param.update(
            rival=self.preset.rival, carry=not self.preset.measured, label=0, tool="move"
        )
        self._forget_indices()
        self.recentre()

    def recentre(self) -> None:
        self.origin: Floats = FrechetMean(self.now.fit.centres[:, 0]).centre_of_mass()[0][0]

    def _forget_indices(self) -> None:
        """After populations or classes come or go, their numbers mean others."""
        self.hovered = self.selected = None
        self.label = min(self.label, len(self.now.kinds) - 1)

    def _record(self, arrangement: Arrangement) -> None:
        self.history.record(arrangement)
        self._forget_indices()

    def reset(self) -> None:
        self._record(self.preset.arrangement)
        self.framings += 1
        self.recentre()

    def refit(self) -> None:
        self.history.record(self.now.refitted())

    def move_centre(self, label: int, point: Floats, gesture: int) -> None:
        gamma = self.history.before(gesture).prior(label).gamma
        self._set_prior(label, RiemannianGaussian(point, gamma), gesture)

    def rims(self) -> Floats:
        """Where each class's rim is held."""
        now = self.now
        directions = [self.rim_directions.get(kind.colour, (1.0, 0.8)) for kind in now.kinds]
        return on_circle(now.centres, now.rim_radii, np.array(directions))

    def move_rim(self, label: int, point: Floats, gesture: int) -> None:
        centre = self.history.before(gesture).prior(label).centre
        radius = float(distance(centre, point))
        if radius < _GAMMA_RANGE[0]:
            return
        self.rim_directions[self.now.kinds[label].colour] = log_map(centre, point)
        gamma = np.clip(RiemannianGaussian.enclosing(centre, radius, RIM_MASS).gamma, *_GAMMA_RANGE)
        self._set_prior(label, RiemannianGaussian(centre, gamma), gesture)

    def _set_prior(self, label: int, prior: RiemannianGaussian, gesture: int) -> None:
        self.label, self.hovered = label, None
        moved = self.history.before(gesture).with_prior(label, prior, self.carry)
        self.history.record(moved, gesture)

    def move_probe(self, point: Floats, gesture: int) -> None:
        self.hovered = None
        self.history.record(replace(self.now, probe=point), gesture)

    def move_population(self, index: int, point: Floats, gesture: int) -> None:
        if index < len(self.now.points):
            self.history.record(self.now.with_population_at(index, point), gesture)
            self.selected = index

    def hover(self, side: str, index: int | None) -> None:
        self.hovered_side = side
        self.hovered = index if index is not None and index < len(self.now.points) else None

    def select(self, index: int | None) -> None:
        self.selected = index if index is not None and index < len(self.now.points) else None

    def select_next(self) -> None:
        """Step through the chosen class, for those who use no pointer."""
        members = np.flatnonzero(self.now.labels == self.label)
        later = members[members > (-1 if self.selected is None else self.selected)]
        self.select(int(later[0] if len(later) else members[0]))
        self.hover("", self.selected)

    def add_population(self, point: Floats) -> None:
        self._record(self.now.with_populations(self.label, point[None]))

    def delete_population(self, index: int) -> None:
        if index < len(self.now.points):
            self._record(self.now.without_population(index))

    def draw_populations(self) -> None:
        draws = self.now.prior(self.label).rvs(DRAW_SIZE, self._generator)
        self._record(self.now.with_populations(self.label, draws))

    def add_class(self, candidates: Floats) -> None:
        """Start a class at whichever of the candidates has the most room."""
        taken = np.vstack([self.now.centres, self.now.probe])
        centre = candidates[distance(candidates[:, None], taken).min(axis=1).argmax()]
        gamma = min(float(np.median(self.now.fit.gammas)), 0.2)
        draws = RiemannianGaussian(centre, gamma).rvs(DRAW_SIZE, self._generator)
        self._record(self.now.with_class(draws))
        self.label = len(self.now.kinds) - 1

    def remove_class(self, label: int) -> None:
        if label < len(self.now.kinds):
            self._record(self.now.without_class(label))
