"""The Segment page in links and workspaces."""

from typing import Any

from raolab.core.imaging.segmentation import Stroke
from raolab.viz.figure.memory import (
    Field,
    Fields,
    array,
    attribute,
    file,
    one_of,
    parameters,
    real,
    several,
    some_of,
    whole,
)
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES
from raolab.viz.views.segment.state import MOST_REGIONS, SegmentState


def _stroke(stored: Any) -> Stroke:
    region = whole(0, MOST_REGIONS - 1)(stored["region"])
    return Stroke(region, array([None, 2], 1e6)(stored["trail"]), real(0.1, 1e4)(stored["radius"]))


def fields(state: SegmentState) -> list[Fields]:
    own, strokes = state.own is not None, several(_stroke, 1000)
    first = {
        **parameters(
            state, "layout", "method", "pipeline", "family", "colour", "show", "painting", "brush"
        ),
        "textures": attribute(state, "textures", some_of(SAMPLE_TEXTURES)),
        "seed": attribute(state, "seed", whole()),
    }

    def take(stored: Any) -> None:
        if stored is not None:
            state.take(file(stored))

    picture = Field(lambda: state.own and state.own.source, take, own)
    shown = Field(
        lambda: state.shows_own, lambda stored: state.show_own(one_of({False, own})(stored)), own
    )
    return [
        first,
        {"strokes": state.all_strokes[False].field(strokes), "picture": picture},
        {
            "shows picture": shown,
            "strokes on picture": state.all_strokes[True].field(strokes, private=own),
        },
        {**parameters(state, "regions", "tab"), "frame": state.playhead.field},
    ]
