"""The picture's features, and then its labels after each stage."""

from itertools import groupby

from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Group, Text
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import percent
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import picture_plot
from raolab.viz.views.common.images.replay import UNFINISHED
from raolab.viz.views.segment.film import Subject
from raolab.viz.views.segment.state import SegmentState


class Stages(View):
    name, tab, order = "segment.stages", "Stages", 3
    title = "How do pixels become regions?"
    lead = "The features of the picture, then the labels after each stage. The pipeline is ours."

    state = Shared(SegmentState)

    @figure.of("state.subject")
    def pictures(self, subject: Subject) -> Figure:
        state, film = self.state, self.state.film
        plots = {"the picture": subject.veiled("stage-picture", None)}
        if features := state.features.result:
            for name, view in features.views().items():
                bitmap = Bitmap.photo(view)
                plots[name] = picture_plot(f"stage-{name}", name, bitmap, subject.rgb.shape)
        shots = film.shots if film else ()
        for at, (stage, group) in enumerate(groupby(shots, lambda shot: shot.frame.stage)):
            *_, shot = group
            stage += " again" * any(name.startswith(stage) for name in plots)
            stage += f", {UNFINISHED}" * (shot is shots[-1] and film is not state.finished)
            score = "" if shot.accuracy is None else f": {percent(shot.accuracy)}"
            plots[stage + score] = subject.veiled(f"stage-{at}", shot.veil(state.show))
        panels = [
            Panel(f"{at}. {name[:1].upper()}{name[1:]}", plot)
            for at, (name, plot) in enumerate(plots.items(), 1)
        ]
        title, captions = "From pixels to regions", [Text(each.title, "legend") for each in panels]
        return Tiles(
            panels, title, captions, legend=state.legend, note=state.note, style="column unboxed"
        )

    def layout(self) -> Layout:
        # As many columns as the finished run needs, so that the panels stay put while it runs.
        columns = 6 if self.state.pipeline == "full" else 4
        grid = Group("panels", [self.pictures()], "stages", columns)
        controls, actions = self.state.controls(), self.state.actions()
        return self.arrange(controls, actions, [grid], None, style="whole")
