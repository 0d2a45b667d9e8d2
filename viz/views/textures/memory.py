"""The Textures page in links and workspaces."""

from dataclasses import replace
from typing import Any

from raolab.core.experiments.textures import METHODS
from raolab.viz.figure.memory import (
    Check,
    Field,
    Fields,
    array,
    attribute,
    file,
    one_of,
    optional,
    parameters,
    several,
    some_of,
    text,
    whole,
)
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES
from raolab.viz.views.textures.library import Collection
from raolab.viz.views.textures.state import TexturesState


def _collection(stored: Any) -> Collection:
    return Collection(some_of(SAMPLE_TEXTURES)(stored["samples"]), several(file)(stored["own"]))


def _collection_fields(state: TexturesState, name: str, title: str, check: Check[Any]) -> Fields:
    """The files, and then how they were dropped."""
    now: Collection | None = getattr(state, name)

    def set_drops(stored: Any) -> None:
        if stored is None or (files := getattr(state, name)) is None:
            return
        starts = sorted(set(several(whole(0, len(files.own)))(stored["starts"])))
        chosen = several(lambda pair: (text(pair[0]), one_of((False, True))(pair[1])))
        setattr(
            state, name, replace(files, starts=tuple(starts), one_class=chosen(stored["one class"]))
        )

    private = bool(now and now.own)
    return {
        title: replace(
            attribute(state, name, check, private),
            get=lambda: now and {"samples": now.samples, "own": now.own},
        ),
        f"drops of {title}": Field(
            lambda: {"starts": now.starts, "one class": now.one_class} if now and private else None,
            set_drops,
            private,
        ),
    }


def fields(state: TexturesState) -> list[Fields]:
    bench, own = state.bench, bool(state.collection.own)
    tiles, bands = bench.features.points.shape[:2] if bench else (1, 1)
    pictures = [None, state.dropped, *(bench.library.pictures if bench else ())]

    def take(stored: Any) -> None:
        if stored is not None:
            state.take(file(stored))

    def show(at: Any) -> None:
        state.subject = pictures[whole(0, len(pictures) - 1)(at)]

    def get_cell(stored: Any) -> tuple[int, ...]:
        true, given = several(whole(0, len(bench.tiles.classes) - 1 if bench else 0))(stored)
        return true, given

    first = {
        **parameters(state, "bank", "colour", "tile_size", "rule", "split", "splits"),
        **_collection_fields(state, "collection", "textures", _collection),
        **_collection_fields(state, "set_aside", "textures put aside", optional(_collection)),
        "picture": Field(lambda: state.dropped and state.dropped.source, take, bool(state.dropped)),
        "runs": attribute(state, "runs", whole()),
        "method": attribute(state, "method", one_of(METHODS)),
    }
    within = {
        "tile": attribute(state, "tile", whole(0, tiles - 1)),
        "cell": attribute(state, "cell", optional(get_cell)),
        "shown": Field(
            lambda: pictures.index(state.subject) if state.subject in pictures else 0, show
        ),
        "window": attribute(state, "window", array([2], 1e3)),
    }
    later = {
        name: replace(field, private=own or bool(state.dropped)) for name, field in within.items()
    }
    return [
        first,
        {
            **later,
            "band": attribute(state, "band", whole(0, bands - 1)),
            **parameters(state, "tab"),
        },
    ]
