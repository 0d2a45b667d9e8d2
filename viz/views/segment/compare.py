"""The two tabs that compare segmentations side by side: by the estimator, and by the stage."""

from collections.abc import Generator, Mapping
from itertools import groupby

from raolab.core.imaging.segmentation import segmentation_steps
from raolab.core.imaging.segmentation.clustering import BASELINES, COMPARED
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Block, Group, Span, Text
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import percent
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import picture_plot
from raolab.viz.views.common.images.replay import UNFINISHED
from raolab.viz.views.segment.film import Film, Shot, Subject
from raolab.viz.views.segment.state import SegmentState

# Within this of the best accuracy, a baseline does as well.
_TIE = 0.003
_FAIR = (
    "All seven get the same features, the same K and the same later stages. The basic pipeline, "
    "under Model, shows their differences best."
)


def _try_each(film: Film) -> Generator[object, None, dict[str, Shot]]:
    """Each one's last frame, numbered like the film's, so that a region keeps its colour."""
    main, shots = film.shots[-1], dict[str, Shot]()
    for method in COMPARED:
        settings = film.settings._replace(method=method, n_regions=film.regions)
        last = main.frame
        for frame in segmentation_steps(last.features, *settings):
            last = frame or last
            yield len(shots) / len(COMPARED)
        yield (shots := shots | {method: Shot(film.subject, last, main.labels)})
    return shots


class CompareSegmenters(View):
    name, tab, order = "segment.compare", "Compare", 2
    title = "Does the estimator matter?"
    lead = "Five estimators and two baselines, on the same features."

    state = Shared(SegmentState)
    rivals = Task[dict[str, Shot]](
        "Trying each", _try_each, "state.finished", public="state.of_samples"
    )

    @figure.of("state.subject")
    def pictures(self, subject: Subject) -> Figure:
        state, panels, captions = self.state, [], []
        for method, name in COMPARED.items():
            score, veil = "", None
            if shot := (self.rivals.partial or {}).get(method):
                score = "" if shot.accuracy is None else f" {percent(shot.accuracy)},"
                score, veil = f"{score} {1000 * shot.frame.seconds:,.0f} ms", shot.veil(state.show)
            panels.append(Panel(name + score, subject.veiled(f"rival-{method}", veil)))
            captions.append(Text([Span(name, bold=True), score], "legend", f"score-{method}"))
        title = "The regions that each estimator finds"
        return Tiles(
            panels, title, captions, legend=state.legend, note=state.note, style="column unboxed"
        )

    @readout
    def verdict(self) -> Block | None:
        if (shots := self.rivals.result) is None or not self.state.shows_mosaic:
            return None
        scores = {method: shot.accuracy or 0 for method, shot in shots.items()}
        best = max(BASELINES, key=scores.__getitem__)
        if scores[best] < max(scores.values()) - _TIE:
            return None
        words = f"Here a simpler baseline, {COMPARED[best]}, does as well as any."
        return Text(words, id="baseline")

    def quantities(self) -> Mapping[str, float | str | None]:
        shots = (self.rivals.result or {}).items()
        scores = {method: shot.accuracy for method, shot in shots if shot.accuracy is not None}
        best = max(scores, key=scores.__getitem__, default="")
        return {"winner": COMPARED.get(best), "accuracy": scores.get(best)}

    def layout(self) -> Layout:
        remarks = Group("section", [self.verdict(), Text(_FAIR, "note")])
        grid = Group("panels", [self.pictures(), remarks], columns=4)
        controls, actions = self.state.controls(estimator=False), self.state.actions()
        return self.arrange(controls, actions, [grid], None, style="whole")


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

    def quantities(self) -> Mapping[str, float | str | None]:
        film = self.state.finished
        return {"accuracy": film.shots[-1].accuracy if film else None}

    def layout(self) -> Layout:
        # As many columns as the finished run needs, so that the panels stay put while it runs.
        columns = 6 if self.state.merges else 4
        grid = Group("panels", [self.pictures()], "stages", columns)
        controls, actions = self.state.controls(), self.state.actions()
        return self.arrange(controls, actions, [grid], None, style="whole")
