"""The view in which classes of populations are fitted, dragged and told apart."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.charts import on_circle
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import distance, log_map, pair
from raolab.viz.runtime.fields import NORMALS, Array, Flag, Integer, MapOf, Number, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, Menu, Toggle, choose
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.figure import Figure, Panel, uncaptioned
from raolab.viz.scene.layout import Layout, aside, section
from raolab.viz.scene.numbers import count, mean_and_sd, number, percent
from raolab.viz.views.common.halfplane.bells import bell_among
from raolab.viz.views.common.halfplane.decisions import RULE_OPTIONS, RULE_TEXTS
from raolab.viz.views.common.halfplane.stage import Map, Stage, rounded
from raolab.viz.views.common.halfplane.units import Units
from raolab.viz.views.plane.arrangement import MADE_UP, RIM_MASS, Arrangement
from raolab.viz.views.plane.edits import Edited, Edits
from raolab.viz.views.plane.presets import PRESETS, Preset
from raolab.viz.views.plane.rule_plot import RulePlot

_DRAW_SIZE = 50
_GAMMA_RANGE = (0.01, 2.0)
_RIM_ANGLE = 0.675
_LAYERS = ("populations", "centres", "contours", "density", "geodesics", "circles", "probe")


def _tested(now: Arrangement, rules: list[str], point: Floats) -> tuple[Floats, list[Floats]]:
    """A point's distance from each centre, and its posteriors under each rule."""
    return distance(point, now.centres), [now.rule(rule).posteriors(point[None]) for rule in rules]


def _scored(now: Arrangement, rules: list[str]) -> tuple[list[Indices], list[list[float | None]]]:
    """Each rule's decisions, and its accuracy on the training and on the held-out populations."""
    decided = [now.rule(rule).decide(now.points[:, None]) for rule in rules]
    parts = ~now.held_out, now.held_out
    return decided, [
        [float(right[part].mean()) if part.any() else None for part in parts]
        for right in np.equal(decided, now.labels)
    ]


class Classify(View):
    name, tab, order = "plane.classify", "Classify", 1
    title = "Where does one class end?"
    lead = "Each dot is a normal population. Drag a centre, a rim or a dot."
    essentials = "plane bells classes rule"

    map = Shared(Map)
    units = Shared(Units)
    preset_name = Option(list(PRESETS), label="Scene")
    rule = Option(RULE_OPTIONS, label="Rule")
    rival = Option[str | None]({"Nothing": None, **RULE_OPTIONS}, label="Compare with")

    populations = Flag(True, label="Populations")
    centres = Flag(True, label="Centres")
    contours = Flag(True, label="Contours holding 50, 90 and 99 %")
    density = Flag(False, label="Shaded density")
    geodesics = Flag(False, label="Geodesics between centres")
    circles = Flag(False, label="Grid of equal circles")
    probe = Flag(True, label="Test population")
    regions = Option[str | None](
        {"Sharp": "sharp", "By posterior": "posterior", "None": None}, label="Decision regions"
    )

    editing = Flag(False, label="Edit", hint="Add and remove populations and classes", sticky=True)
    tool = Option(
        {"Move": "move", "Add": "add", "Delete": "delete"},
        label="What a click does",
        hint="What a click in the figure does to populations",
        undo=False,
    )
    #: The class that the editor's buttons act on.
    label = Integer(undo=False)
    #: For each class's colour, the direction in which its rim was last dragged.
    rim_angles = MapOf(Number(), undo=False)

    # Each scene keeps these for itself, by its name.
    edits = Edits({})
    test_points = MapOf(Array([0, 1], NORMALS))
    carrying = MapOf(Flag(False), undo=False)
    origins = MapOf(Array([0, 1], NORMALS), undo=False)

    # Populations under the pointer and in focus, and the plot that the pointer is in.
    hovered: int | None = None
    selected: int | None = None
    hovered_side = ""
    #: Counts the times that the camera should start afresh.
    _framings = 0

    def restored(self) -> None:
        """After populations come or go, their numbers mean others."""
        self.hovered = self.selected = None

    @property
    def preset(self) -> Preset:
        return PRESETS[self.preset_name]()

    @property
    def _edited(self) -> Edited:
        return self.edits.get(self.preset_name) or Edited.replay(self.preset_name)

    @property
    def now(self) -> Arrangement:
        return self._edited.now

    @property
    def test_point(self) -> Floats:
        return self.test_points.get(self.preset_name, self.preset.probe)

    @property
    def _carry(self) -> bool:
        """Whether populations follow their class. Unless the user says so, measured ones stay."""
        return self.carrying.get(self.preset_name, not self.preset.measured)

    @property
    def _class(self) -> int:
        return min(self.label, len(self.now.kinds) - 1)

    @property
    def _rules(self) -> list[str]:
        return [self.rule, self.rival] if self.rival else [self.rule]

    @property
    def _is_preset(self) -> bool:
        """Whether any of the scene's own classes is left."""
        first = {kind.name for kind in self.preset.arrangement.kinds}
        return any(kind.name in first for kind in self.now.kinds)

    def rims(self) -> Floats:
        """Where each class's rim is held."""
        now = self.now
        angles = [self.rim_angles.get(str(kind.colour), _RIM_ANGLE) for kind in now.kinds]
        return on_circle(now.centres, now.rim_radii, pair(np.cos(angles), np.sin(angles)))

    def _stage(self) -> Stage:
        return Stage(
            "plane",
            f"{self.preset_name} {self._framings}",
            self.map.geometry,
            self.origins.get(self.preset_name, self.preset.arrangement.middle),
            np.vstack([self.now.points, self.test_point, self.rims()]),
            self.viewports,
            self.preset.quantity,
            rounds=True,
        )

    # What the user's acts do.

    def _keep(self, field: str, value: object) -> None:
        """Set a field's value for the present scene."""
        self.put(field, self.preset_name, value)

    def _edit(self, *edit: object) -> None:
        self._keep("edits", self._edited.then(list(edit)))
        self.restored()

    def _open_preset(self) -> None:
        self.rival = self.rival or self.preset.rival
        self.reset("label", "tool")
        self.restored()

    def _reset_preset(self) -> None:
        for field in ("edits", "test_points", "origins"):
            self.discard(field, self.preset_name)
        self._framings += 1
        self.restored()

    def recentre(self) -> None:
        self._keep("origins", rounded(self.now.middle))

    def move_centre(self, label: int, point: Floats) -> None:
        if label < len(self.now.kinds):
            self.label = label
            self._edit("centre", label, point.tolist(), self._carry)

    def move_rim(self, label: int, point: Floats) -> None:
        if label < len(self.now.kinds):
            across, up = log_map(self.now.centres[label], point)
            angle = round(float(np.arctan2(up, across)), 4)
            self.put("rim_angles", str(self.now.kinds[label].colour), angle)
            gamma = np.clip(self._gamma_with_rim_at(label, point), *_GAMMA_RANGE)
            self._set_gamma(label, round(float(gamma), 5))

    def _gamma_with_rim_at(self, label: int, point: Floats) -> float:
        centre = self.now.centres[label]
        radius = max(float(distance(centre, point)), _GAMMA_RANGE[0])
        return RiemannianGaussian.enclosing(centre, radius, RIM_MASS).gamma

    def _set_gamma(self, label: int, gamma: float) -> None:
        if label < len(self.now.kinds):
            self.label = label
            self._edit("gamma", label, gamma, self._carry)

    def rim_values(self, label: int, stage: Stage) -> ExactValues:
        """A rim is typed, and snaps, as its class's γ."""
        unit = self.units.shown(1)  # The γ that the page shows for a stored γ of 1.
        low, high = _GAMMA_RANGE
        return ExactValues(
            [Quantity("γ", unit * self.now.prior(label).gamma, (unit * low, unit * high))],
            lambda typed: self._set_gamma(label, float(typed[0]) / unit),
            lambda place: [unit * self._gamma_with_rim_at(label, stage.point(place))],
        )

    def move_probe(self, point: Floats) -> None:
        self.hovered = None
        self._keep("test_points", point)

    def move_population(self, index: int, point: Floats) -> None:
        if index < len(self.now.points):
            hovered = self.hovered
            self._edit("move", index, point.tolist())
            self.hovered, self.selected = hovered, index

    def add_population(self, point: Floats) -> None:
        self._edit("add", self._class, point.tolist())

    def delete_population(self, index: int) -> None:
        if index < len(self.now.points):
            self._edit("delete", index)

    def hover(self, side: str, index: int | None) -> None:
        self.hovered_side, self.hovered = side, index

    def _select_next(self) -> None:
        """Step through the chosen class, for those who use no pointer."""
        members = np.flatnonzero(self.now.labels == self._class)
        later = members[members > (-1 if self.selected is None else self.selected)]
        self.selected = int(later[0] if len(later) else members[0])
        self.hover("", self.selected)

    @property
    def _new_seed(self) -> int:
        return len(self._edited.edits) + 1

    def _draw(self) -> None:
        self._edit("draw", self._class, _DRAW_SIZE, self._new_seed)

    def _add_test_population(self) -> None:
        self.add_population(self.test_point)

    def _add_class(self) -> None:
        """Start a class where the view has the most room."""
        taken, places = np.vstack([self.now.centres, self.test_point]), self._stage().inner_points()
        centre = places[distance(places[:, None], taken).min(axis=1).argmax()]
        gamma = round(float(np.clip(np.median(self.now.fit.gammas), _GAMMA_RANGE[0], 0.2)), 3)
        self._edit("add class", rounded(centre).tolist(), gamma, _DRAW_SIZE, self._new_seed)
        self.label = len(self.now.kinds) - 1

    # What is shown.

    def quantities(self) -> Mapping[str, float | str | None]:
        now, point = self.now, self.test_point
        distances, (posteriors, *_) = self.kept(_tested, now, self._rules, point)
        training, held_out = self.kept(_scored, now, self._rules)[1][0]
        winner = int(posteriors.argmax())
        return {
            "winner": now.kinds[winner].name,
            "posterior": float(posteriors[winner]),
            "distance": self.units.shown(distances[winner]),
            "gamma": self.units.shown(now.prior(winner).gamma),
            "mu": float(point[0]),
            "sigma": float(point[1]),
            "training_accuracy": training,
            "held_out_accuracy": held_out,
        }

    def layout(self) -> Layout:
        words = self.preset if self._is_preset else self
        layers = [
            *map(self.show, _LAYERS),
            Text("Decision regions", "note"),
            self.show("regions", style="segments"),
        ]
        controls = [self.scene(), self.show("rule"), self.show("rival")]
        controls += [Menu("layers", "Layers", layers), self.map.control("geometry")]
        refit = Button("refit", "Fit again", partial(self._edit, "refit"))
        return Layout(
            words.title,
            words.lead,
            [*controls, self.units.control("scale")],
            [
                aside(self.show("editing", style="button")),
                Button("reset", "Reset", self._reset_preset, hint="Return to this scene's start"),
            ],
            [self.plane()],
            [
                section(*(self._test_population() if self.probe else [None] * 2), self.classes()),
                None if self.rival else aside(self.explanation()),
                self.accuracy(),
                Group("cluster", [refit]) if any(k.by_hand for k in self.now.kinds) else None,
            ],
            self._editor() if self.editing else (),
        )

    @property
    def _scene_name(self) -> str:
        return self.preset_name if self._is_preset else "Your own"

    @control
    def scene(self) -> Block:
        names = {self._scene_name if name == self.preset_name else name: name for name in PRESETS}
        return self.control("preset_name", self._open_preset, among=names)

    def _editor(self) -> Blocks:
        classes = [(kind.name, label) for label, kind in enumerate(self.now.kinds)]
        keys = "Then Tab to it, and use the arrow keys or Delete"
        buttons = [
            Button("draw", f"Draw {_DRAW_SIZE} from G", self._draw),
            Button("add-at-test", "Add the test population", self._add_test_population),
            Button("next", "Select a population", self._select_next, hint=keys),
            Button("remove-class", "Remove class", lambda: self._edit("remove class", self._class)),
        ]
        return [
            self.show("tool", style="segments"),
            choose("label", "Class", classes, self._class, self.setter("label")),
            Group("cluster", buttons),
            Button("add-class", "New class", self._add_class),
            Toggle(
                "carry",
                "Populations follow their class",
                self._carry,
                partial(self._keep, "carrying"),
                hint="Otherwise a dragged class leaves its populations where they were measured",
            ),
        ]

    @figure
    def plane(self) -> Figure:
        stage, names = self._stage(), [RULE_TEXTS[rule].name for rule in self._rules]
        panels = [
            Panel(names[0] if self.rival else "", RulePlot(self, stage, self.rule).plot(self.rival))
        ]
        if self.rival:
            plot = RulePlot(self, stage, self.rival, "-rival").plot(self.rule)
            panels.append(Panel(names[1], plot))
        drawn = [] if self.preset.measured else ["The populations are made up."]
        has_rims = self.contours and "riemannian" in self._rules
        return Figure(
            panels,
            f"{self._scene_name} · {' and '.join(names)}",
            legend=self._legend(stage),
            note=" ".join([*drawn, *self._cautions()]),
            hint="Drag a square to change γ." if has_rims else "",
            hidden=("title", "note"),
        )

    def _legend(self, stage: Stage) -> list[Span]:
        # The centres' captions name the classes, where they are drawn.
        spans = [Span(k.name, k.colour, swatch="dot") for k in self.now.kinds if not self.centres]
        if self.populations and self.now.held_out.any():
            spans.append(Span("training", swatch="dot"))
            spans.append(Span(f"held out: {self.preset.held_out_are}", swatch="ring"))
        if self.rival:
            spans.append(Span("the rules disagree", "ink", swatch="hatch"))
        if self.contours:
            spans.append(Span("contours hold 50, 90 and 99 %", swatch="line"))
        if self.regions == "posterior":
            spans.append(Span("shades: posterior above 50, 75, 90 and 99 %"))
        if self.circles:
            radius = self.units.shown(stage.equal_circles()[1])
            spans.append(Span(self.units.label(f"grey circles: radius d = {radius:.3g}")))
        elif self.probe and not self.rival and self.rule != "euclidean":
            spans.append(Span(self.units.label("d: distance")))
        return spans

    def _cautions(self) -> list[str]:
        """Real data that has been edited must not pass for real, nor a choice for a fit."""
        now, first = self.now, self.preset.arrangement
        classes = {
            "Set by hand, not fitted": [kind.name for kind in now.kinds if kind.by_hand],
            "No spread of its own, so γ is borrowed": [
                now.kinds[label].name for label in np.flatnonzero(now.fit.borrowed[:, 0])
            ],
        }
        notes = [f"{what}: {', '.join(names)}." for what, names in classes.items() if names]
        if self.preset.measured and now.points is not first.points:
            moved = (now.points != first.points[now.sources]).any(axis=1)
            if altered := int(np.count_nonzero(moved | (now.sources == MADE_UP))):
                populations = count(altered, "population")
                notes.append(f"This counts {populations} that you made up or moved.")
        return notes

    def _test_population(self) -> Blocks:
        words = [Span("Test population", bold=True), Span(f"\u2002{mean_and_sd(*self.test_point)}")]
        return [Text(words, id="test-point"), self.bells()]

    @figure
    def bells(self) -> Figure:
        kinds = self.now.kinds
        centres = [(at, kind.colour) for at, kind in zip(self.now.centres, kinds, strict=True)]
        return uncaptioned(
            bell_among("test-bell", self.test_point, "ink", centres),
            "The test population (filled), and each class's centre",
            legend=[Span(kind.name, kind.colour, swatch="line") for kind in kinds],
            style="section",
        )

    @readout
    def classes(self) -> Block:
        now, rules, shown = self.now, self._rules, self.units.shown
        header = ["Class"]
        rows: list[list[str | Span]] = [[Span(k.name, k.colour, swatch="dot")] for k in now.kinds]
        if not (self.rival and self.probe):
            header.append("γ")
            for label, row in enumerate(rows):
                row.append(number(shown(now.prior(label).gamma), 2))
        if self.probe:
            header += ["d", *(RULE_TEXTS[r].short if self.rival else "posterior" for r in rules)]
            distances, posteriors = self.kept(_tested, now, rules, self.test_point)
            for label, (row, kind) in enumerate(zip(rows, now.kinds, strict=True)):
                row.append(f"{shown(distances[label]):.2f}")
                row += [
                    Span(percent(by[label]), kind.colour, bar=by[label], bold=by.argmax() == label)
                    for by in posteriors
                ]
        unit = Text(self.units.note(*(name for name in header if name in ("γ", "d"))), "note")
        return section(Table("classes", header, rows), unit)

    @readout
    def explanation(self) -> Block:
        text = RULE_TEXTS[self.rule]
        heading, formula = Text(text.name, "heading"), Text(text.formula, "formula")
        return section(heading, formula, Text(text.explanation, "note"))

    @readout
    def accuracy(self) -> Block:
        now, notes = self.now, self._cautions()
        decided, accuracies = self.kept(_scored, now, self._rules)
        rows = [
            [RULE_TEXTS[rule].short, *("–" if each is None else percent(each) for each in shares)]
            for rule, shares in zip(self._rules, accuracies, strict=True)
        ]
        if self.rival:
            differing, total = np.count_nonzero(decided[0] != decided[1]), len(now.points)
            notes.insert(0, f"They disagree on {differing:,} of {count(total, 'population')}.")
        table = Table("accuracy", ["Accuracy", "training", "held-out"], rows)
        return section(table, *(Text(note, "label") for note in notes))
