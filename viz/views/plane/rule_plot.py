"""The Classify view's picture of the plane, for one rule."""

from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.normal import restate
from raolab.viz.scene.blocks import Group, Plot, Popup, Span, Text, Thumbnail
from raolab.viz.scene.layers import Dots, Handle, Label, Layer, Lines
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.spaces.bells import histogram_under_bell
from raolab.viz.views.common.spaces.decisions import Decisions, dot_radius
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.plane.arrangement import MADE_UP
from raolab.viz.views.plane.comparison import BASELINE_TEXTS, TEXTS

if TYPE_CHECKING:
    from raolab.viz.views.plane.classify import Classify


class RulePlot:
    """`side` tells the ids of the two plots apart when rules stand side by side."""

    def __init__(self, state: "Classify", stage: Stage, rule: str, side: str = "") -> None:
        self.state, self.stage, self.side, self.rule_name = state, stage, side, rule
        self.now = state.now
        #: A baseline is None until its task has fitted it.
        self.rule = state.fitted(rule)
        self.colours = [kind.colour for kind in self.now.kinds]
        self.centres = self.now.centres
        self.tints = np.array(self.colours)[self.now.labels]
        self.lifts = stage.lifts(self.tints)
        self.tool = state.tool if state.editing else "move"
        # A pointer's event can outlive the population that it names.
        self.hovered, self.selected = (
            index if index is not None and index < len(self.now.points) else None
            for index in (state.hovered, state.selected)
        )

    def plot(self, rival: str | None) -> Plot:
        state, stage = self.state, self.stage
        is_ours = self.rule_name not in BASELINE_TEXTS
        decisions = Decisions(stage, self.rule, self.colours) if self.rule and is_ours else None
        rims = self._rims()
        layers = self._regions(decisions)
        if rival and (hatching := self._hatching(decisions, rival)):
            layers.append(hatching)
        if state.density and decisions:
            layers += decisions.densities()
        for overlay in state.overlays(stage, state.circles, state.curvature):
            layers += overlay.layers
        layers += stage.graticule()
        if state.contours and decisions:
            gripped = rims if self.tool == "move" else []
            layers += decisions.contours([rim.id if rim else "" for rim in gripped])
        if state.populations:
            layers += self._populations()
        if state.geodesics and len(self.centres) > 1:
            starts, ends = np.array(list(combinations(self.centres, 2))).swapaxes(0, 1)
            layers.append(Lines(stage.arcs(starts, ends), "ink", alpha=0.6))
        if state.centres:
            layers += self._centres(decisions)
        if state.probe:
            layers += self._probe()
        return stage.plot(
            f"plane{self.side}",
            f"Populations and decision regions under the rule {TEXTS[self.rule_name].name}",
            [*layers, *filter(None, rims)],
            popup=self._card() if state.hovered_side == self.side else None,
            cursor={"move": "", "add": "copy", "delete": "crosshair"}[self.tool],
            on_click=self._click,
            on_fit=state.recentre,
        )

    def _regions(self, decisions: Decisions | None) -> list[Layer]:
        state = self.state
        if decisions is None:
            return list(state.drawing.regions) if state.drawing else []
        if state.regions == "posterior":
            return decisions.posterior_regions()
        return decisions.sharp_regions() if state.regions else []

    def _hatching(self, decisions: Decisions | None, rival: str) -> Layer | None:
        if decisions and rival not in BASELINE_TEXTS:
            return decisions.disagreement(self.now.rule(rival))
        if (drawing := self.state.drawing) is None:
            return None
        ours = self.now.rule(self.rule_name if decisions else rival)
        return self.state.kept(Decisions.disagreement, drawing.decisions, ours)

    def _click(self, place: Floats) -> None:
        if self.tool == "add":
            self.state.add_population(self.stage.point(place))
        else:
            self.state.selected = None

    def _populations(self) -> list[Layer]:
        state, stage, now = self.state, self.stage, self.now
        picks = {"move": state.setter("selected"), "add": None, "delete": state.delete_population}
        layers = stage.populations(
            now.points,
            self.tints,
            state.move_population,
            radius=dot_radius(len(now.points)),
            alpha=0.75,
            hollow=now.held_out,
            id=f"dots{self.side}",
            on_hover=partial(state.hover, self.side),
            on_pick=picks[self.tool],
        )
        if self.hovered is not None:
            place = stage.place(now.points[[self.hovered]], self.lifts[self.hovered])
            layers.append(Dots(place, "ink", radius=6.5, hollow=True))
        if (index := self.selected) is not None and self.tool == "move":
            id, label = f"population{self.side}", "Selected population. Delete removes it"
            move, delete = (
                partial(state.move_population, index),
                partial(state.delete_population, index),
            )
            layers.append(
                stage.handle(
                    id,
                    now.points[index],
                    label,
                    move,
                    lift=self.lifts[index],
                    shape="ring",
                    on_delete=delete,
                )
            )
        return layers

    def _centres(self, decisions: Decisions | None) -> list[Layer]:
        state, stage = self.state, self.stage
        layers: list[Layer] = []
        for label, kind in enumerate(self.now.kinds):
            if kind.by_hand:
                leash = stage.arcs(self.now.fitted_priors[label].centre, kind.by_hand.centre)
                layers.append(Lines([leash], kind.colour, width=2, dash=(2, 4)))
                layers.append(Dots(leash[:1], "ink", radius=6, hollow=True))
            if self.rule and self.rule_name == "euclidean":
                layers.append(
                    Label(stage.place(self.rule.centres[label, 0]), "+", "ink", bold=True)
                )
            id, move = f"centre-{kind.colour}{self.side}", partial(state.move_centre, label)
            name, centre = kind.name, self.centres[label]
            # On a line, a class is held by the top of its curve.
            lift = 0.0
            if len(centre) == 1 and decisions:
                lift = float(decisions.density(label, centre))
            elif len(centre) == 1:  # A baseline has no curves, so each class gets a level.
                lift = 1 - 0.8 * (label + 1) / len(self.centres)
            layers.append(
                stage.handle(id, centre, f"Centre of {name}", move, kind.colour, name, lift)
            )
        return layers

    def _rims(self) -> list[Handle | None]:
        """Only the Riemannian rule has a γ for each class, and only a class with spread."""
        state, stage = self.state, self.stage
        if self.rule_name != "riemannian" or not state.contours:
            return []
        rims: list[Handle | None] = []
        for label, (kind, point) in enumerate(zip(self.now.kinds, state.rims(), strict=True)):
            id, move = f"rim-{kind.colour}{self.side}", partial(state.move_rim, label)
            words = f"Rim of {kind.name}: drag to change its dispersion γ"
            gamma = state.rim_values(label, stage)
            rim = stage.handle(id, point, words, move, kind.colour, shape="knob", exact=gamma)
            rims.append(None if self.now.fit.borrowed[label, 0] else rim)
        return rims

    def _probe(self) -> list[Layer]:
        stage, probe = self.stage, self.state.test_point
        id, move = f"test{self.side}", self.state.move_probe
        handle = stage.handle(id, probe, "Test population", move, caption="test", shape="diamond")
        # A baseline measures no distance to a centre.
        if self.rule is None or self.rule_name in BASELINE_TEXTS:
            return [handle]
        distances, posteriors = self.state.test_results()
        shares = posteriors[bool(self.side)]
        assert shares is not None
        winner = int(shares.argmax())
        lines: list[Layer]
        if self.rule_name == "euclidean":
            ruler = np.linspace(probe, self.rule.centres[winner, 0], 33)
            lines = [Lines([stage.place(ruler)], "ink", width=1.8)]
        else:
            ways = stage.arcs(probe, self.centres)
            away = f"d = {self.state.scale.shown(distances[winner]):.2f}"
            middle = ways[winner, ways.shape[1] // 2]
            falling = np.prod(ways[winner, -1] - ways[winner, 0]) < 0
            lines = [
                Lines(np.delete(ways, winner, axis=0), "ink", alpha=0.35, dash=(3, 4)),
                Lines([ways[winner]], "ink", width=1.8),
            ]
            # Side by side the way is too short for its label, and the table gives d.
            if not self.state.compared:
                offset = 7, -10 if falling else 10
                cramped = stage.view.width < 380  # It would lie under a caption.
                lines.append(Label(middle, away, "ink", offset=offset, align="left", roams=cramped))
        return [*lines, handle]

    def _card(self) -> Popup | None:
        index, now = self.hovered, self.now
        if index is None or not self.state.populations:
            return None
        space, quantity = self.stage.space, self.stage.quantity
        point, kind = now.points[index], now.kinds[now.labels[index]]
        notes, values, picture = ["held out"] if now.held_out[index] else [], None, None
        if now.sources[index] == MADE_UP:
            notes.append("made up")
        else:
            measured = self.state.preset.measured[now.sources[index]]
            moved = (point != self.state.preset.arrangement.points[now.sources[index]]).any()
            values = None if moved else measured.values
            if space.is_normal:
                values = restate(measured.values, point)
            notes = [measured.name, *notes, *(["moved"] if moved else [])]
            if space.is_normal and values is not None and values.ndim == 2:
                picture = Thumbnail(
                    Bitmap.exact(values.round().clip(0, 255).astype(np.uint8)), "The patch"
                )
        verdict = now.kinds[int(self.rule.decide(point[None]))] if self.rule else kind
        mistake = "" if verdict is kind else f" · taken for {verdict.name}"
        name = Span(kind.name, kind.colour, swatch="dot", bold=True)
        law = histogram_under_bell("card", point, values, kind.colour, space, quantity)
        return Popup(
            self.stage.place(point, self.lifts[index]),
            [
                Text([name, *(f" · {note}" for note in notes)]),
                Text(space.words(point) + mistake, "note"),
                Group("row", [picture, law]),
            ],
        )
