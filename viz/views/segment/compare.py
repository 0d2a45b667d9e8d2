"""Five estimators and two baselines on one picture."""

from collections.abc import Generator

from raolab.core.imaging.segmentation import run_segmentation
from raolab.core.imaging.segmentation.clustering import BASELINES, COMPARED
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Block, Group, Span, Text
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import percent
from raolab.viz.views.segment.film import Film, Shot, Subject
from raolab.viz.views.segment.state import SegmentState

# Within this of the best accuracy, a baseline does as well.
_TIE = 0.003
_FAIR = (
    "All seven get the same features and the same later stages. The basic pipeline, under Model, "
    "shows their differences best."
)


def _try_each(film: Film) -> Generator[object, None, dict[str, Shot]]:
    """Each one's last frame, numbered like the film's, so that a region keeps its colour."""
    main, shots = film.shots[-1], dict[str, Shot]()
    for method in COMPARED:
        settings = film.settings._replace(method=method)
        for frame in run_segmentation(main.frame.features, **settings._asdict()):
            last = frame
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

    def layout(self) -> Layout:
        remarks = Group("section", [self.verdict(), Text(_FAIR, "note")])
        grid = Group("panels", [self.pictures(), remarks], columns=4)
        controls, actions = self.state.controls(estimator=False), self.state.actions()
        return self.arrange(controls, actions, [grid], None, style="whole")
