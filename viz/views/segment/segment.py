"""The regions as they form, and the brush that corrects them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from raolab.core.imaging.segmentation import Stroke
from raolab.viz.runtime.fields import Flag, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Plot, Span, Text
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import Button, Player, Slider
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Dots, Drag, Label, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import count, percent
from raolab.viz.views.common.elliptical import box_of, run_figure
from raolab.viz.views.common.images.replay import UNFINISHED, Replay
from raolab.viz.views.segment.dendrogram import dendrogram
from raolab.viz.views.segment.film import Film, Shot, Subject
from raolab.viz.views.segment.state import MAX_REGIONS, SegmentState

#: The brush's radius, as a share of the picture's longer side.
_BRUSH_SHARE = 0.014
_DONE = "done"


class Moment(NamedTuple):
    film: Film
    player: Player
    #: The one at the player's frame.
    shot: Shot


class Segment(Replay):
    name, tab, order = "segment.segment", "Segment", 1
    title = "Which pixels belong together?"
    lead = (
        "A mixture learns the picture's textures with no labels. Replay it, or paint to correct it."
    )
    essentials = "picture cells method"

    state = Shared(SegmentState)
    painting = Flag(
        False, label="Paint", hint="Paint strokes to say what belongs together", sticky=True
    )
    brush = Option[int]({str(k + 1): k for k in range(MAX_REGIONS)}, label="Region", undo=False)

    @property
    def moment(self) -> Moment | None:
        """The run on show, and its player."""
        state = self.state
        if (film := state.film) is None:
            return None
        picture = state.album.source or (state.textures, state.layout, state.seed)
        player = self.player_of(
            (picture, state.colour, state.settings),
            "film",
            len(film.shots),
            outdated=state.loading.running or state.present_film is None,
            pace=11,
            autoplay="" if film.settings.strokes else str(id(film.shots[0])),
        )
        shot = film.shots[player.frame]
        done = film is state.finished and shot is film.shots[-1]
        stages = pairwise(each.frame.stage for each in film.shots)
        stops = [at for at, (stage, following) in enumerate(stages) if stage != following]
        caption = _DONE if done else shot.frame.stage
        return Moment(film, replace(player, caption=caption, stops=stops), shot)

    def _paint(self, drag: Drag) -> None:
        from skimage.measure import approximate_polygon

        if (subject := self.state.subject) is None or drag.trail is None:
            return
        shape, (regions, strokes) = subject.rgb.shape[:2], self.state.guidance
        radius = max(round(_BRUSH_SHARE * max(shape), 1), 0.5)
        trail = np.clip((drag.trail[:, ::-1] * [-1, 1]).round(), 0, shape)
        # Keeping only a stroke's corners keeps its link short.
        corners = approximate_polygon(trail, radius / 4)
        stroke = Stroke(self.brush, corners, radius)
        self.state.guide(regions and max(regions, self.brush + 1), (*strokes, stroke))

    @figure.of("state.subject")
    def picture(self, subject: Subject) -> Figure:
        state, view = self.state, self.viewports.get("picture")
        zoom = view.width / (view.box.right - view.box.left) if view else 1
        over: list[Layer] = []
        for stroke in state.guidance.strokes:
            # A path of one point would draw nothing.
            path = [np.vstack([stroke.trail[:1] + 0.01, stroke.trail])[:, ::-1] * [1, -1]]
            width = 2 * stroke.radius * zoom
            over += [Lines(path, "panel", width=width + 3), Lines(path, stroke.region, width=width)]
        veil = player = None
        if moment := self.moment:
            player, veil = moment.player, moment.shot.veil(state.show)
            if player.caption != _DONE:
                corner = np.zeros(2)
                over += [Label(corner, UNFINISHED, "ink", offset=(10, 16), align="left", bold=True)]
        brush = {"on_drag": self._paint, "cursor": "crosshair"} if self.painting else {}
        painted = [Span("Thick lines were painted by hand.")] * bool(state.guidance.strokes)
        plot = subject.veiled("picture", veil, over, **brush)
        return uncaptioned(plot, legend=[*state.legend, *painted], note=state.note, player=player)

    @figure.of("moment")
    def cells(self, moment: Moment) -> Figure:
        frame, cloud = moment.shot.frame, moment.shot.frame.features.cloud
        layers: list[Layer] = [Dots(cloud, frame.cloud_labels, radius=2, alpha=0.55)]
        layers += [Lines([outline], k, width=2.2) for k, outline in frame.ellipses]
        x, y = Axis("first principal axis"), Axis("second axis")
        description = "The cells' features, with each component's ellipse"
        plot = Plot("features", description, box_of(cloud), layers, x=x, y=y)
        title = f"Each dot is a cell: {count(frame.count, 'region')}"
        legend = [Span("Each region has a colour.")]
        legend += [Span("Each component has an ellipse.")] * bool(frame.ellipses)
        return run_figure(plot, title, legend, self.state.note, moment.player)

    @figure.of("state.film")
    def tree(self, film: Film) -> Figure | None:
        if not self.state.merges:
            return None
        merges = film.tree.merges if film.tree else {}
        plot = dendrogram(merges, film.regions, MAX_REGIONS, self.state.set_regions)
        legend = [Span("Each fork joins two regions, and the dashed cut leaves K of them.")]
        return run_figure(plot, "The merge tree", legend, self.state.note, None)

    @control
    def cut(self) -> Block:
        """K as a slider."""
        bounds, change = (1, MAX_REGIONS), lambda k: self.state.set_regions(round(k))
        return Slider("cut", "Cut at K", self._regions, bounds, 1, change, whole=True)

    @property
    def _regions(self) -> int:
        """K as it was given or suggested. While that is worked out, it is the last run's."""
        state = self.state
        earlier = film.regions if (film := state.film) and film.tree else 1
        return state.guidance.regions or state.suggested or earlier

    @figure.of("moment")
    def accuracy(self, moment: Moment) -> Figure | None:
        film, player, _ = moment
        if film.subject.truth is None:
            return None
        times = np.array([1000 * shot.frame.seconds for shot in film.shots])
        shares = np.array([shot.accuracy for shot in film.shots])
        past = np.s_[: player.frame + 1]
        series = [
            Series(times, 100 * shares, "faint"),
            Series(times[past], 100 * shares[past], "accent", 2, dots=True),
        ]
        x, y = Axis("processor time, ms"), Axis("accuracy, %")
        plot = line_chart("accuracy", "Accuracy against time", series, x, y)
        title = f"{percent(shares[player.frame])} of the pixels are right"
        return run_figure(plot, title, (), self.state.note, player, titled=False)

    @readout.of("moment")
    def remarks(self, moment: Moment) -> Block:
        state, frame = self.state, moment.shot.frame
        notes = [*moment.film.subject.picture.notes, *frame.notes]
        if state.show in ("errors", "uncertainty"):
            notes += [span.text for span in state.legend]
        if frame.features.clear is not None:
            notes.append("Transparent or missing pixels are in no region.")
        if state.suggested == 1 and not state.guidance.regions and not frame.features.flat:
            notes.append("The picture looks like one texture. Raise K to divide it.")
        if state.merges and state.pipeline != "full":
            notes.append("Strokes need the full pipeline, so it is used.")
        return Text(" ".join(notes), "note")

    @control
    def brushes(self) -> Block:
        offered = min(max(self._regions, self.brush) + 1, MAX_REGIONS)
        return self.control(
            "brush", among={str(k + 1): k for k in range(offered)}, style="segments"
        )

    def _drawer(self) -> Blocks:
        def clear() -> None:
            self.state.guide(self.state.guidance.regions, ())

        hint: list[str | Span] = [
            Span(f"Paint region {self.brush + 1}", self.brush, swatch="dot", bold=True),
            " over what belongs together, and other regions over the rest.",
        ]
        button = Button("clear", "Clear", clear, enabled=bool(self.state.guidance.strokes))
        return [self.brushes(), Text(hint, "hint"), Group("cluster end", [button])]

    def _score(self) -> Block | None:
        if chart := self.accuracy():
            return Group("column grows", [Text(chart.title, "heading", "score"), chart])
        if (film := self.state.film) is None or film.shots[-1].frame.notes:
            return None
        return Text(
            "The true regions of your picture are not known. If the result is not what you "
            "mean, paint a stroke in each region.",
            "hint",
        )

    def quantities(self) -> Mapping[str, float | str | None]:
        moment = self.moment if self.state.finished else None
        return {
            "accuracy": moment.shot.accuracy if moment else None,
            "regions": moment.shot.frame.count if moment else None,
        }

    def layout(self) -> Layout:
        state = self.state
        # In the full toolbar this button would start a second line, and move the picture.
        foot = Group("toolbar", [state.album.back_button()])
        tree = self.tree()
        charts = [self.cells(), self._score()]
        if tree:
            # The score of a user's picture is only a hint, which needs no column.
            pair = [Group("row grows", charts)] if state.shows_mosaic else charts
            given = state.guidance.regions is not None
            suggest = Button("suggest", "Suggest K", lambda: state.set_regions(None), enabled=given)
            charts = [tree, Group("toolbar", [self.cut(), suggest]), *pair]
        return self.arrange(
            state.controls(),
            [self.control("painting", style="button"), *state.actions()],
            [self.picture()],
            [*charts, self.remarks(), foot],
            drawer=self._drawer() if self.painting else (),
            style="broad",
        )
