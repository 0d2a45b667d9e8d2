"""The Segment page's three figures."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from raolab.core.imaging.segmentation.clustering import BASELINES, COMPARED
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Plot, Span, Text, Viewport
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.layers import Dots, Layer, Lines, Raster
from raolab.viz.scene.layout import Content, titled
from raolab.viz.scene.numbers import count, percent
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.elliptical.parts import box_of
from raolab.viz.views.common.images.parts import picture_box, picture_plot
from raolab.viz.views.segment.film import Film, Shot
from raolab.viz.views.segment.state import SegmentState
from raolab.viz.views.segment.subject import Subject

# Within this of the best accuracy, a baseline does as well.
_TIE = 0.003
_KEYS = {
    "errors": ["Red pixels are wrong."],
    "uncertainty": ["The yellower, the closer the runner-up."],
}


def _veiled(
    id: str, subject: Subject, veil: Bitmap | None, over: Sequence[Layer] = (), **options: object
) -> Plot:
    layers = [Raster(veil, picture_box(subject.rgb.shape))] if veil else []
    return picture_plot(
        id,
        "The picture and its regions",
        subject.bitmap,
        subject.rgb.shape,
        [*layers, *over],
        **options,
    )


def _paintable(
    state: SegmentState, subject: Subject, veil: Bitmap | None, viewports: Mapping[str, Viewport]
) -> Plot:
    view = viewports.get("picture")
    zoom = view.width / (view.box.right - view.box.left) if view else 1
    strokes: list[Layer] = []
    for stroke in state.strokes.now:
        # A path of one point would draw nothing.
        path = [np.vstack([stroke.trail[:1] + 0.01, stroke.trail])[:, ::-1] * [1, -1]]
        width = 2 * stroke.radius * zoom
        strokes += [Lines(path, "panel", width=width + 3), Lines(path, stroke.region, width=width)]
    return _veiled(
        "picture",
        subject,
        veil,
        strokes,
        on_drag=state.paint if state.painting else None,
        cursor="crosshair" if state.painting else "",
    )


def forming(
    state: SegmentState, subject: Subject | None, viewports: Mapping[str, Viewport]
) -> Content:
    content = partial(
        Content,
        "Which pixels belong together?",
        "A mixture learns the picture's textures with no labels. Replay it, or paint to "
        "correct it.",
        (),
        (),
        layout="broad",
    )
    if subject is None or (film := state.film) is None:
        return content([_paintable(state, subject, None, viewports) if subject else None], [])
    at = state.playhead.at(len(film.shots))
    picture = _paintable(state, subject, film.veil(film.shots[at], state.show), viewports)
    frame = film.shots[at].frame
    last = at == len(film.shots) - 1 and not state.busy
    notes = [*subject.picture.notes, *frame.notes, *_KEYS.get(state.show, ())]
    if frame.features.clear is not None:
        notes.append("Transparent or missing pixels are in no region.")
    if state.pipeline == "full":
        notes.append("The mixture starts with more components than regions, and then merges them.")
    # The estimator outruns the eye, so a fresh run plays at a pace that can be followed.
    fresh = len(film.shots) > 3 and not state.strokes.now
    autoplay = str(id(film.shots[0])) if fresh else ""
    player = state.playhead.player(
        len(film.shots), "done" if last else frame.stage, frames_per_second=11, autoplay=autoplay
    )
    side = [
        _cloud(film.shots[at]),
        _accuracy(film, at),
        Text(" ".join(notes), "note"),
    ]
    return content([picture, player], side)


def _cloud(shot: Shot) -> Block:
    frame, cloud = shot.frame, shot.frame.features.cloud
    layers: list[Layer] = [Dots(cloud, frame.cloud_labels, radius=2, alpha=0.55)]
    layers += [
        Lines([outline], k, width=2.2)
        for outline, k in zip(frame.ellipses, frame.ellipse_labels, strict=False)
    ]
    x, y = Axis("first principal axis of the texture features"), Axis("second axis")
    plot = Plot(
        "features",
        "The cells' features, with each component's ellipse",
        box_of(cloud),
        layers,
        x=x,
        y=y,
    )
    return titled(f"Each dot is a cell of the picture: {count(frame.count, 'region')}", plot)


def _accuracy(film: Film, at: int) -> Block | None:
    if film.subject.truth is None and film.shots[at].frame.notes:
        return None
    if (accuracy := film.shots[at].accuracy) is None:
        return Text(
            "The true regions of your picture are not known. If the result is not what you "
            "mean, paint a stroke in each region."
        )
    times = np.array([1000 * shot.frame.seconds for shot in film.shots])
    shares = np.array([100 * (shot.accuracy or 0) for shot in film.shots])
    series = [
        Series(times, shares, "faint"),
        Series(times[: at + 1], shares[: at + 1], "accent", 2, dots=True),
    ]
    chart = line_chart(
        "accuracy", "Accuracy against time", series, Axis("processor time, ms"), Axis("accuracy, %")
    )
    return Group(
        "column grows",
        [Text(f"{percent(accuracy)} of the pixels are right", "heading", "score"), chart],
    )


def compare(state: SegmentState, subject: Subject | None) -> Content:
    panels: list[Block] = []
    for method, name in COMPARED.items():
        film = state.rivals.get(method)
        caption: list[str | Span] = [Span(name, bold=True)]
        if film:
            shot = film.shots[0]
            score = "" if shot.accuracy is None else f" {percent(shot.accuracy)},"
            caption.append(f"{score} {1000 * shot.frame.seconds:,.0f} ms")
        veil = film.veil(film.shots[0], state.show) if film else None
        plot = _veiled(f"rival-{method}", subject, veil) if subject else None
        panels.append(Group("column", [Text(caption, "legend", f"score-{method}"), plot]))
    grid = Group("panels", [*panels, Group("section", _verdict(state))], columns=4)
    lead = "Five estimators and two baselines, on the same features."
    return Content("Does the estimator matter?", lead, (), (), [grid], None, layout="whole")


def _verdict(state: SegmentState) -> Blocks:
    scores = {method: film.shots[0].accuracy for method, film in state.rivals.items()}
    notes = [
        Text(
            "All seven get the same features and the same later stages. The basic pipeline, "
            "under Model, shows their differences best.",
            "note",
        )
    ]
    if len(scores) == len(COMPARED) and None not in scores.values():
        baseline = max(BASELINES, key=lambda method: scores[method] or 0)
        if (scores[baseline] or 0) >= max(score or 0 for score in scores.values()) - _TIE:
            notes.insert(
                0,
                Text(
                    f"Here a simpler baseline, {COMPARED[baseline]}, does as well as any.",
                    id="baseline",
                ),
            )
    return notes


def _stage_plots(state: SegmentState, subject: Subject) -> dict[str, Plot]:
    plots = {"the picture": _veiled("stage-picture", subject, None)}
    if state.features:
        for name, view in state.features.views().items():
            plots[name] = picture_plot(f"stage-{name}", name, Bitmap.photo(view), subject.rgb.shape)
    if film := state.film:
        for at, (stage, shots) in enumerate(groupby(film.shots, lambda shot: shot.frame.stage)):
            *_, shot = shots
            stage += " again" * any(name.startswith(stage) for name in plots)
            score = "" if shot.accuracy is None else f": {percent(shot.accuracy)}"
            plots[f"{stage}{score}"] = _veiled(f"stage-{at}", subject, film.veil(shot, state.show))
    return plots


def stages(state: SegmentState, subject: Subject | None) -> Content:
    plots = _stage_plots(state, subject) if subject else {}
    panels = [
        Group("column", [Text(f"{at + 1}. {name[:1].upper()}{name[1:]}", "legend"), plot])
        for at, (name, plot) in enumerate(plots.items())
    ]
    # As many columns as the finished run needs, so that the panels stay put while it runs.
    grid = Group("panels", panels, "stages", columns=6 if state.pipeline == "full" else 4)
    lead = "The features of the picture, then the labels after each stage. The pipeline is ours."
    return Content("How do pixels become regions?", lead, (), (), [grid], None, layout="whole")
