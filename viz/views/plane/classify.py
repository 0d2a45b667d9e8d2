"""The view in which classes of populations are fitted, dragged and told apart."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.rules import rules_on
from raolab.core.populations.rules.base import Rule
from raolab.viz.runtime.fields import Flag, Integer, MapOf, Number, Option
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import control, figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, Menu, Toggle, choose
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.figure import Figure, Panel, uncaptioned
from raolab.viz.scene.layout import Layout, aside, section
from raolab.viz.scene.numbers import count, number, percent
from raolab.viz.views.common.spaces.bells import bell_among
from raolab.viz.views.common.spaces.decisions import GENERAL_TEXTS, RULE_OPTIONS, RULE_TEXTS
from raolab.viz.views.common.spaces.space import Points, Space
from raolab.viz.views.common.spaces.space_view import SpaceView
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.plane.arrangement import MADE_UP, RIM_MASS, Arrangement
from raolab.viz.views.plane.comparison import (
    BASELINE_OPTIONS,
    BASELINE_TEXTS,
    TEXTS,
    Comparison,
    Drawing,
    described,
    sketch,
)
from raolab.viz.views.plane.edits import Edited, Edits
from raolab.viz.views.plane.presets import PRESETS, SCENES, Preset
from raolab.viz.views.plane.rule_plot import RulePlot

_DRAW_SIZE = 50
_GAMMA_RANGE = (0.01, 2.0)
_RIM_ANGLE = 0.675
_LAYERS = (
    "populations",
    "centres",
    "contours",
    "density",
    "geodesics",
    "circles",
    "curvature",
    "probe",
)


def _tested(
    now: Arrangement, rules: tuple[Rule | None, ...], point: Floats
) -> tuple[Floats, list[Floats | None]]:
    """A point's distance from each centre, and its posteriors under each rule that is fitted."""
    distances = now.space.manifold.distance(point, now.centres)
    return distances, [rule.posteriors(point[None]) if rule else None for rule in rules]


def _decided(now: Arrangement, rules: list[str]) -> list[Indices]:
    return [now.rule(rule).decide(now.points[:, None]) for rule in rules]


def _accuracies(now: Arrangement, decided: Indices) -> list[float | None]:
    """On the training and on the held-out populations."""
    right = decided == now.labels
    return [float(right[x].mean()) if x.any() else None for x in (~now.held_out, now.held_out)]


class Classify(SpaceView):
    name, tab, order = "plane.classify", "Classify", 1
    title = "Where does one class end?"
    lead = "Each dot is a population. Drag a centre, a rim or a dot."
    essentials = "plane bells classes rule"

    # Where the family has no such scene or rule, it shows its first.
    preset_name = Option([name for scenes in SCENES.values() for name in scenes], label="Scene")
    rule = Option(RULE_OPTIONS, label="Rule")
    rival = Option[str | None](
        {"Nothing": None, **RULE_OPTIONS, **BASELINE_OPTIONS}, label="Compare with"
    )

    populations = Flag(True, label="Populations")
    centres = Flag(True, label="Centres")
    contours = Flag(True, label="Contours holding 50, 90 and 99 %")
    density = Flag(False, label="Shaded density")
    geodesics = Flag(False, label="Geodesics between centres")
    circles = Flag(False, label="Fisher ellipses: circles of one radius")
    curvature = Flag(False, label="Curvature")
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

    # Each scene keeps these for itself, by its key in `PRESETS`.
    edits = Edits({})
    test_points = Points()
    carrying = MapOf(Flag(False), undo=False)
    origins = Points(undo=False)

    # A baseline is sketched during a motion, and drawn in full once the pointer rests.
    sketched = Task[Drawing]("Fitting", sketch, "comparison", quiet=True, coalesce=True)
    drawn = Task[Drawing]("Fitting", Drawing, "comparison", quiet=True, at_rest=True)
    _drawing: Drawing | None = None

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
    def _preset_name(self) -> str:
        scenes = SCENES[self.map.family]
        return self.preset_name if self.preset_name in scenes else next(iter(scenes))

    @property
    def _key(self) -> str:
        return super().space.key(self._preset_name)

    @property
    def preset(self) -> Preset:
        return PRESETS[self._key]()

    @property
    def space(self) -> Space:
        """A scene may fix a family's other parameters for itself."""
        return self.preset.arrangement.space

    @property
    def _edited(self) -> Edited:
        return self.edits.get(self._key) or Edited.replay(self._key)

    @property
    def now(self) -> Arrangement:
        return self._edited.now

    @property
    def test_point(self) -> Floats:
        return self.test_points.get(self._key, self.preset.probe)

    @property
    def _carry(self) -> bool:
        """Whether populations follow their class.

        Unless the user says so, measured ones stay, and so do those that could pile up on an edge.
        """
        stay = self.preset.measured or self.space.manifold.has_edges
        return self.carrying.get(self._key, not stay)

    @property
    def _class(self) -> int:
        return min(self.label, len(self.now.kinds) - 1)

    @property
    def _offered(self) -> dict[str, str]:
        supported = rules_on(self.space.manifold, self.space.family.example)
        return {name: rule for name, rule in RULE_OPTIONS.items() if rule in supported}

    @property
    def _rule(self) -> str:
        offered = self._offered.values()
        return self.rule if self.rule in offered else next(iter(offered))

    @property
    def _rivals(self) -> dict[str, str]:
        """A published site has no scikit-learn."""
        return self._offered | ({} if self.page.is_published else BASELINE_OPTIONS)

    @property
    def compared(self) -> str | None:
        return self.rival if self.rival in self._rivals.values() else None

    @property
    def comparison(self) -> Comparison | None:
        if (name := self.compared) not in BASELINE_TEXTS:
            return None
        now, stage = self.now, self._stage()
        subject = name, self._key, stage.geometry, [kind.colour for kind in now.kinds]
        # Only in the disk of shapes do the regions depend on the test population.
        like = self.test_point.tolist() if self.space.family.support == "vectors" else None
        framing = stage.view, stage.origin.tolist(), self.map.turn.tolist(), like
        return Comparison(name, now, self.regions, subject, framing, stage)

    @property
    def drawing(self) -> Drawing | None:
        """The newest picture of the baseline, which may lag behind a drag."""
        if self.compared not in BASELINE_TEXTS:
            return None
        whole: Drawing | None = self.drawn.result
        if whole:
            self._drawing = whole
            return whole
        asked, moving = self.comparison, self.page.moving
        known = self._drawing, self.sketched.latest if moving else None
        fitting = (x for x in known if x and asked and x.asked.subject == asked.subject)
        self._drawing = max(fitting, key=lambda each: each.begun, default=None)
        return self._drawing

    def fitted(self, name: str) -> Rule | None:
        if name not in BASELINE_TEXTS:
            return self.now.rule(name)
        return drawing.rule if (drawing := self.drawing) else None

    def test_results(self) -> tuple[Floats, list[Floats | None]]:
        """The test population's distance from each centre, and each rule's posteriors for it."""
        return self.kept(_tested, self.now, tuple(map(self.fitted, self._rules)), self.test_point)

    def _decisions(self) -> list[Indices]:
        """Each rule's class for every population. A baseline's come once it is drawn in full."""
        ours = self.kept(_decided, self.now, [x for x in self._rules if x not in BASELINE_TEXTS])
        drawing = self.drawing
        if drawing and drawing.decided is not None and drawing.asked.now is self.now:
            return [*ours, drawing.decided]
        return ours

    @property
    def _rules(self) -> list[str]:
        return [self._rule, self.compared] if self.compared else [self._rule]

    @property
    def _is_preset(self) -> bool:
        """Whether any of the scene's own classes is left."""
        first = {kind.name for kind in self.preset.arrangement.kinds}
        return any(kind.name in first for kind in self.now.kinds)

    def rims(self) -> Floats:
        """Where each class's rim is held."""
        now = self.now
        angles = [self.rim_angles.get(str(kind.colour), _RIM_ANGLE) for kind in now.kinds]
        return np.array([now.rim(label, angle) for label, angle in enumerate(angles)])

    def _stage(self) -> Stage:
        return self.stage_at(
            "plane",
            f"{self._preset_name} {self._framings}",
            self.origins.get(self._key, self.preset.arrangement.middle),
            np.vstack([self.now.points, self.test_point, self.rims()]),
            quantity=self.preset.quantity,
            rounds=True,
            like=self.test_point,
        )

    # What the user's acts do.

    def _keep(self, field: str, value: object) -> None:
        """Set a field's value for the present scene."""
        self.put(field, self._key, value)

    def _edit(self, *edit: object) -> None:
        self._keep("edits", self._edited.then(list(edit)))
        self.restored()

    def _open_preset(self) -> None:
        self.rival = self.rival or self.preset.rival
        self.reset("label", "tool")
        self.restored()

    def _reset_preset(self) -> None:
        for field in ("edits", "test_points", "origins"):
            self.discard(field, self._key)
        self._framings += 1
        self.restored()

    def recentre(self) -> None:
        self._keep("origins", self.space.rounded(self.now.middle))

    def move_centre(self, label: int, point: Floats) -> None:
        if label < len(self.now.kinds):
            self.label = label
            self._edit("centre", label, point.tolist(), self._carry)

    def move_rim(self, label: int, point: Floats) -> None:
        if label < len(self.now.kinds):
            across, up, *_ = *self.space.manifold.log(self.now.centres[label], point), 0
            angle = round(float(np.arctan2(up, across)), 4)
            self.put("rim_angles", str(self.now.kinds[label].colour), angle)
            gamma = np.clip(self._gamma_with_rim_at(label, point), *_GAMMA_RANGE)
            self._set_gamma(label, round(float(gamma), 5))

    def _gamma_with_rim_at(self, label: int, point: Floats) -> float:
        centre, manifold = self.now.centres[label], self.space.manifold
        radius = max(float(manifold.distance(centre, point)), _GAMMA_RANGE[0])
        return RiemannianGaussian.enclosing(centre, radius, RIM_MASS, manifold).gamma

    def _set_gamma(self, label: int, gamma: float) -> None:
        if label < len(self.now.kinds):
            self.label = label
            self._edit("gamma", label, gamma, self._carry)

    def rim_values(self, label: int, stage: Stage) -> ExactValues:
        """A rim is typed, and snaps, as its class's γ."""
        unit = self.scale.shown(1)  # The γ that the page shows for a stored γ of 1.
        (low, high), centre = _GAMMA_RANGE, self.now.centres[label]
        return ExactValues(
            [Quantity("γ", unit * self.now.prior(label).gamma, (unit * low, unit * high))],
            lambda typed: self._set_gamma(label, float(typed[0]) / unit),
            lambda place: [unit * self._gamma_with_rim_at(label, stage.point(place, centre))],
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
        centre = places[self.space.manifold.distance(places[:, None], taken).min(axis=1).argmax()]
        gamma = round(float(np.clip(np.median(self.now.fit.gammas), _GAMMA_RANGE[0], 0.2)), 3)
        self._edit("add class", centre.tolist(), gamma, _DRAW_SIZE, self._new_seed)
        self.label = len(self.now.kinds) - 1

    # What is shown.

    def quantities(self) -> Mapping[str, float | str | None]:
        now, point = self.now, self.test_point
        distances, (posteriors, *_) = self.test_results()
        assert posteriors is not None
        training, held_out = _accuracies(now, self._decisions()[0])
        winner = int(posteriors.argmax())
        return {
            "winner": now.kinds[winner].name,
            "posterior": float(posteriors[winner]),
            "distance": self.scale.shown(distances[winner]),
            "gamma": self.scale.shown(now.prior(winner).gamma),
            **self.space.quantities(point),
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
        controls = [self.scene(), self.rules(), self.rivals(), Menu("layers", "Layers", layers)]
        refit = Button("refit", "Fit again", partial(self._edit, "refit"))
        return Layout(
            words.title,
            words.lead,
            [*controls, *self.map_controls()],
            [
                aside(self.show("editing", style="button")),
                Button("reset", "Reset", self._reset_preset, hint="Return to this scene's start"),
            ],
            [self.plane()],
            [
                section(*(self._test_population() if self.probe else [None] * 2), self.classes()),
                None if self.compared else aside(self.explanation()),
                self.accuracy(),
                Group("cluster", [refit]) if any(k.by_hand for k in self.now.kinds) else None,
            ],
            self._editor() if self.editing else (),
            topic=self.map.control("family", self.restored),
        )

    @property
    def _scene_name(self) -> str:
        return self._preset_name if self._is_preset else "Your own"

    @control
    def scene(self) -> Block:
        shown, scenes = self._preset_name, SCENES[self.map.family]
        names = {self._scene_name if name == shown else name: name for name in scenes}
        return self.control("preset_name", self._open_preset, among=names, shown=shown)

    @control
    def rules(self) -> Block:
        return self.control("rule", among=self._offered, shown=self._rule)

    @control
    def rivals(self) -> Block:
        return self.control("rival", among={"Nothing": None, **self._rivals}, shown=self.compared)

    def show(self, name: str, **options: Any) -> Block | None:
        """A lesson that names the field gets the menu of what can be compared here."""
        return super().show("rivals" if name == "rival" else name, **options)

    def _editor(self) -> Blocks:
        classes = [(kind.name, label) for label, kind in enumerate(self.now.kinds)]
        keys = "Then Tab to it, and use the arrow keys or Delete"
        buttons = [
            Button("draw", f"Draw {_DRAW_SIZE} from G", self._draw),
            Button("add-at-test", "Add the test population", self._add_test_population),
            Button("next", "Select a population", self._select_next, hint=keys),
            Button("remove-class", "Remove class", lambda: self._edit("remove class", self._class)),
            Button("add-class", "New class", self._add_class),
        ]
        return [
            self.show("tool", style="segments"),
            choose("label", "Class", classes, self._class, self.setter("label")),
            Group("cluster", buttons),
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
        stage, names = self._stage(), [TEXTS[rule].name for rule in self._rules]
        panels = [
            Panel(
                names[0] if self.compared else "",
                RulePlot(self, stage, self._rule).plot(self.compared),
            )
        ]
        if self.compared:
            plot = RulePlot(self, stage, self.compared, "-rival").plot(self._rule)
            panels.append(Panel(names[1], plot))
        drawn = [] if self.preset.measured else ["The populations are made up."]
        has_rims = self.contours and "riemannian" in self._rules
        return Figure(
            panels,
            f"{self._scene_name} · {' and '.join(names)}",
            legend=self._legend(stage),
            note=" ".join([*drawn, *self._about_baseline(), *self._cautions()]),
            hint="Drag a square to change γ." if has_rims else "",
            hidden=("title", "note"),
        )

    def _legend(self, stage: Stage) -> list[Span]:
        # The centres' captions name the classes, where they are drawn.
        spans = [Span(k.name, k.colour, swatch="dot") for k in self.now.kinds if not self.centres]
        if self.populations and self.now.held_out.any():
            spans.append(Span("training", swatch="dot"))
            spans.append(Span(f"held out: {self.preset.held_out_are}", swatch="ring"))
        if self.compared:
            spans.append(Span("the rules disagree", "ink", swatch="hatch"))
        if self.contours:
            spans.append(Span("contours hold 50, 90 and 99 %", swatch="line"))
        if self.regions == "posterior":
            spans.append(Span("shades: posterior above 50, 75, 90 and 99 %"))
        if self.space.family.support == "vectors" and self.regions:
            spans.append(Span("regions are for the test population's size"))
        if overlays := self.overlays(stage, self.circles, self.curvature):
            spans += [each.key(self.scale) for each in overlays]
        elif self.probe and not self.compared and self._rule != "euclidean":
            spans.append(Span(self.scale.label("d: distance")))
        return spans + stage.key()

    def _about_baseline(self) -> list[str]:
        if self.rival not in BASELINE_TEXTS:
            return []
        if not self.compared:  # A link from the app has named it.
            name = TEXTS[self.rival].name
            return [f"The comparison with {name} needs scikit-learn, and so the installed app."]
        words = described(self.rival, self.space)
        return [words + " It gives no probabilities." * (self.rival == "svm")]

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
        words = [
            Span("Test population", bold=True),
            Span(f"\u2002{self.space.words(self.test_point)}"),
        ]
        return [Text(words, id="test-point"), self.bells()]

    @figure
    def bells(self) -> Figure:
        kinds = self.now.kinds
        centres = [(at, kind.colour) for at, kind in zip(self.now.centres, kinds, strict=True)]
        return uncaptioned(
            bell_among(
                "test-bell", self.test_point, "ink", centres, None, self.space, self.preset.quantity
            ),
            "The test population (filled), and each class's centre",
            legend=[Span(kind.name, kind.colour, swatch="line") for kind in kinds],
            style="section",
        )

    @readout
    def classes(self) -> Block:
        now, rules, shown = self.now, self._rules, self.scale.shown
        header = ["Class"]
        rows: list[list[str | Span]] = [[Span(k.name, k.colour, swatch="dot")] for k in now.kinds]
        if not (self.compared and self.probe):
            header.append("γ")
            for label, row in enumerate(rows):
                row.append(number(shown(now.prior(label).gamma), 2))
        if self.probe:
            header += ["d", *(TEXTS[r].short if self.compared else "posterior" for r in rules)]
            distances, posteriors = self.test_results()
            for label, (row, kind) in enumerate(zip(rows, now.kinds, strict=True)):
                row.append(f"{shown(distances[label]):.2f}")
                for rule, by in zip(rules, posteriors, strict=True):
                    if by is None:
                        row.append("…")
                    elif rule == "svm":
                        row.append(Span("wins", bold=True) if by.argmax() == label else "–")
                    else:
                        share, wins = by[label], by.argmax() == label
                        row.append(Span(percent(share), kind.colour, bar=share, bold=wins))
        unit = Text(self.scale.note(*(name for name in header if name in ("γ", "d"))), "note")
        return section(Table("classes", header, rows), unit)

    @readout
    def explanation(self) -> Block:
        text = (RULE_TEXTS if self.space.is_normal else GENERAL_TEXTS)[self._rule]
        heading, formula = Text(text.name, "heading"), Text(text.formula, "formula")
        return section(heading, formula, Text(text.explanation, "note"))

    @readout
    def accuracy(self) -> Block:
        now, decided = self.now, self._decisions()
        rows = [[TEXTS[rule].short, "…", "…"] for rule in self._rules]
        for row, each in zip(rows, decided, strict=False):
            row[1:] = ["–" if share is None else percent(share) for share in _accuracies(now, each)]
        notes = [*self._verdict(*decided)] if len(decided) > 1 else []
        labels = [Text(note, "label") for note in [*notes, *self._cautions()]]
        about = [Text(x, "note" if self.compared else "label") for x in self._about_baseline()]
        return section(
            Table("accuracy", ["Accuracy", "training", "held-out"], rows), *labels, *about
        )

    def _verdict(self, ours: Indices, theirs: Indices) -> list[str]:
        now, differing = self.now, np.count_nonzero(ours != theirs)
        notes = [f"They disagree on {differing:,} of {count(len(ours), 'population')}."]
        first, second = (np.count_nonzero((x == now.labels) & now.held_out) for x in (ours, theirs))
        if self.compared in BASELINE_TEXTS and second > first:
            total = np.count_nonzero(now.held_out)
            wins = f"{TEXTS[self.compared].name} wins here: it gets {second:,} of the {total:,}"
            notes.insert(0, f"{wins} held out right, against {first:,}.")
        return notes
