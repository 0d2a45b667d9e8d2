"""The Segment page's three figures."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from raolab.core.imaging.segmentation import SEGMENTERS, Features
from raolab.viz.elliptical.parts import box_of
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.layers import Dots, Layer, Lines, Raster
from raolab.viz.figure.layout import titled
from raolab.viz.figure.numbers import count, percent
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.figure.scene import Axis, Block, Blocks, Group, Plot, Span, Text, Viewport
from raolab.viz.images.parts import picture_box, picture_plot
from raolab.viz.pages.segment.film import Film, Shot
from raolab.viz.pages.segment.state import SegmentState
from raolab.viz.pages.segment.subject import Subject

_BASELINES = ("kmeans", "gaussian")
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


def live(state: SegmentState, subject: Subject, viewports: Mapping[str, Viewport]) -> Block:
    film = state.film
    at = state.playhead.at(len(film.shots)) if film else 0
    veil = film.veil(film.shots[at], state.show) if film else None
    view = viewports.get("picture")
    zoom = view.width / (view.box.right - view.box.left) if view else 1
    strokes: list[Layer] = []
    for stroke in state.strokes.now:
        path, width = (
            [np.vstack([stroke.trail[:1] + 0.01, stroke.trail])[:, ::-1] * [1, -1]],
            2 * stroke.radius * zoom,
        )
        strokes += [Lines(path, "panel", width=width + 3), Lines(path, stroke.region, width=width)]
    picture = _veiled(
        "picture",
        subject,
        veil,
        strokes,
        on_drag=state.paint if state.painting else None,
        cursor="crosshair" if state.painting else "",
    )
    if film is None:
        return Group("stage broad", [Group("column", [picture]), Group("column", [])])
    frame = film.shots[at].frame
    last = at == len(film.shots) - 1 and not state.busy
    notes = [*frame.notes, *_KEYS.get(state.show, ())]
    if state.pipeline == "full":
        notes.append("It starts with more components than regions, and then merges them.")
    # The estimator outruns the eye, so a fresh run plays at a pace that can be followed.
    fresh = len(film.shots) > 3 and not state.strokes.now
    autoplay = str(id(film.shots[0])) if fresh else ""
    player = state.playhead.player(
        len(film.shots), "done" if last else frame.stage, frames_per_second=11, autoplay=autoplay
    )
    side = [
        _cloud(frame.features, film.shots[at]),
        _accuracy(film, at),
        Text(" ".join(notes), "note"),
    ]
    return Group("stage broad", [Group("column", [picture, player]), Group("column", side)])


def _cloud(features: Features, shot: Shot) -> Block:
    frame = shot.frame
    layers: list[Layer] = [
        Dots(
            features.cloud,
            frame.cloud_labels,
            radius=2,
            alpha=0.55,
        )
    ]
    layers += [
        Lines([outline], k, width=2.2)
        for outline, k in zip(frame.ellipses, frame.ellipse_labels, strict=False)
    ]
    x, y = Axis("first principal axis"), Axis("second axis")
    plot = Plot(
        "features",
        "The cells' features, with each component's ellipse",
        box_of(features.cloud),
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
    seconds = np.array([1000 * shot.frame.seconds for shot in film.shots])
    shares = np.array([100 * (shot.accuracy or 0) for shot in film.shots])
    series = [
        Series(seconds, shares, "faint"),
        Series(seconds[: at + 1], shares[: at + 1], "accent", 2, dots=True),
    ]
    chart = line_chart(
        "accuracy", "Accuracy against time", series, Axis("time, ms"), Axis("accuracy, %")
    )
    return Group(
        "column grows",
        [Text(f"{percent(accuracy)} of the pixels are right", "heading", "score"), chart],
    )


def compare(state: SegmentState, subject: Subject) -> Block:
    panels: list[Block] = []
    for method, name in SEGMENTERS.items():
        film = state.rivals.get(method)
        caption: list[str | Span] = [Span(name, bold=True)]
        if film:
            shot = film.shots[0]
            score = "" if shot.accuracy is None else f" {percent(shot.accuracy)},"
            caption.append(f"{score} {1000 * shot.frame.seconds:,.0f} ms")
        plot = _veiled(
            f"rival-{method}", subject, film.veil(film.shots[0], state.show) if film else None
        )
        panels.append(Group("column", [Text(caption, "legend", f"score-{method}"), plot]))
    return Group("panels", [*panels, Group("section", _verdict(state))], columns=4)


def _verdict(state: SegmentState) -> Blocks:
    scores = {method: film.shots[0].accuracy for method, film in state.rivals.items()}
    notes = [
        Text(
            "All seven get the same features and the same later stages. The basic pipeline "
            "shows their differences best.",
            "note",
        )
    ]
    if len(scores) == len(SEGMENTERS) and None not in scores.values():
        baseline = max(_BASELINES, key=lambda method: scores[method] or 0)
        if (scores[baseline] or 0) >= max(score or 0 for score in scores.values()) - 0.003:
            notes.insert(
                0,
                Text(
                    f"Here a simpler baseline, {SEGMENTERS[baseline]}, does as well as any.",
                    id="baseline",
                ),
            )
    return notes


@lru_cache(maxsize=2)
def _feature_views(features: Features) -> dict[str, Bitmap]:
    return {name: Bitmap.photo(pixels) for name, pixels in features.views().items()}


def stages(state: SegmentState, subject: Subject) -> Block:
    shape = subject.rgb.shape
    plots = {"the picture": _veiled("stage-picture", subject, None)}
    if state.features:
        for name, bitmap in _feature_views(state.features).items():
            plots[name] = picture_plot(f"stage-{name}", name, bitmap, shape)
    if film := state.film:
        for at, (stage, shots) in enumerate(groupby(film.shots, lambda shot: shot.frame.stage)):
            *_, shot = shots
            stage += " again" * any(name.startswith(stage) for name in plots)
            score = "" if shot.accuracy is None else f": {percent(shot.accuracy)}"
            plots[f"{stage}{score}"] = _veiled(f"stage-{at}", subject, film.veil(shot, state.show))
    panels = [
        Group("column", [Text(f"{at + 1}. {name[:1].upper()}{name[1:]}", "legend"), plot])
        for at, (name, plot) in enumerate(plots.items())
    ]
    return Group("panels", panels, "stages", columns=max(4, -(-len(panels) // 2)))
