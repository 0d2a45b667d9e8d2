"""The Classify view in links and workspaces. Edits are stored as changes to a preset."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from raolab.core.errors import InputError
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.viz.figure.memory import (
    Field,
    Fields,
    array,
    attribute,
    normals,
    one_of,
    parameters,
    real,
    several,
    text,
    whole,
)
from raolab.viz.figure.palette import CLASS_COLOURS
from raolab.viz.pages.plane.classify.arrangement import MADE_UP, MOST_POPULATIONS, Arrangement, Kind
from raolab.viz.pages.plane.classify.presets import PRESETS
from raolab.viz.pages.plane.classify.state import ClassifyState

_POINTS = normals([None], MOST_POPULATIONS)


def fields(state: ClassifyState) -> list[Fields]:
    def get(name: str) -> object:
        history = state.histories.get(name)
        return _changes(history.now, PRESETS[name]().arrangement) if history else None

    def put(name: str, changes: Any) -> None:
        if changes is not None:
            state.history_of(name).record(_changed(PRESETS[name]().arrangement, changes))

    def put_rims(stored: Any) -> None:
        rims = several(array([3]), CLASS_COLOURS)(stored)
        state.rim_directions = {int(rim[0]): rim[1:] for rim in rims if np.hypot(*rim[1:]) > 1e-9}

    edits = {f"edits of {name}": Field(partial(get, name), partial(put, name)) for name in PRESETS}
    later = {
        "label": attribute(state, "label", whole(0, len(state.now.kinds) - 1)),
        "origin": attribute(state, "origin", normals([])),
        "rims": Field(
            lambda: [[colour, *way] for colour, way in state.rim_directions.items()], put_rims
        ),
    }
    return [
        {
            **parameters(state, *(name for name in state.param if name not in ("name", "label"))),
            **edits,
        },
        later,
    ]


def _changes(now: Arrangement, first: Arrangement) -> dict[str, Any] | None:
    if now is first:
        return None
    changes: dict[str, Any] = {"kinds": now.kinds, "probe": now.probe}
    if (
        np.array_equal(now.labels, first.labels)
        and np.array_equal(now.held_out, first.held_out)
        and np.array_equal(now.sources, first.sources)
    ):
        moved = np.flatnonzero((now.points != first.points).any(axis=1))
        return changes | {"moved": moved, "points": now.points[moved]}
    return changes | {
        "points": now.points,
        "labels": now.labels,
        "held_out": now.held_out,
        "sources": now.sources,
    }


def _kind(stored: Any) -> Kind:
    prior = stored["by_hand"]
    by_hand = (
        RiemannianGaussian(normals([])(prior["centre"]), real(1e-8, 20)(prior["gamma"]))
        if prior
        else None
    )
    return Kind(text(stored["name"]), whole(0, CLASS_COLOURS - 1)(stored["colour"]), by_hand)


def _changed(first: Arrangement, changes: Any) -> Arrangement:
    kinds = several(_kind, CLASS_COLOURS)(changes["kinds"])
    now = replace(first, kinds=kinds, probe=normals([])(changes["probe"]))
    if "moved" in changes:
        points = first.points.copy()
        points[list(several(whole())(changes["moved"]))] = _POINTS(changes["points"])
        now = replace(now, points=points)
    else:
        now = replace(
            now,
            points=_POINTS(changes["points"]),
            labels=np.array(several(whole(0, len(kinds) - 1))(changes["labels"]), np.intp),
            held_out=np.array(several(one_of((False, True)))(changes["held_out"]), bool),
            sources=np.array(
                several(whole(MADE_UP, int(first.sources.max())))(changes["sources"]), np.intp
            ),
        )
    lengths = {len(each) for each in (now.points, now.labels, now.held_out, now.sources)}
    fitted, colours = set(now.labels[~now.held_out]), {kind.colour for kind in kinds}
    if (
        len(lengths) > 1
        or not kinds
        or fitted != set(range(len(kinds)))
        or len(colours) < len(kinds)
    ):
        raise InputError("populations that do not match their classes")
    now.rule("riemannian")  # points that cannot be fitted are refused here, not in every scene
    return now
