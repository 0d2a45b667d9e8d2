"""A window that is dragged over a picture, and what the classifier makes of it."""

from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.imaging.recognition import Judgement, Recogniser
from raolab.viz.figure.controls import Choice, choose
from raolab.viz.figure.layers import Drag, Handle, Label, Layer, Lines
from raolab.viz.figure.numbers import number, percent
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.figure.scene import Block, Blocks, Group, Span, Table, Text, Thumbnail
from raolab.viz.images.parts import picture_plot, square
from raolab.viz.pages.textures.state import Bench, TexturesState

_RUNNERS_UP = 3
_BANDS_FOR, _BANDS_AGAINST = 6, 2


def picture_choice(state: TexturesState, bench: Bench) -> Choice:
    pictures = [*filter(None, [state.dropped]), bench.patchwork, *bench.library.pictures[:500]]
    options = [(picture.name, picture) for picture in pictures]
    return choose(
        "subject",
        "Picture",
        options,
        state.subject or bench.patchwork,
        partial(setattr, state, "subject"),
    )


def stage(state: TexturesState, bench: Bench, recogniser: Recogniser) -> Block:
    picture, tiles = state.subject or bench.patchwork, bench.features.tiles
    extent, size = np.array(picture.rgb.shape[:2]), tiles.size
    row, column = np.clip(state.window * extent - size / 2, 0, np.maximum(extent - size, 0)).astype(
        int
    )
    try:
        judgement = recogniser.judge(picture.rgb, row, column)
    except ValueError as refusal:
        return Text(str(refusal), "alert")
    winner = int(judgement.ranking[0])

    def move(drag: Drag) -> None:
        state.window = np.array([-drag.place[1], drag.place[0]]) / extent

    outline = [square(row, column, size)]
    middle = np.array([column + size / 2, -row - size / 2])
    over: list[Layer] = [
        *(_patch_names(bench) if picture is bench.patchwork else []),
        Lines(outline, "panel", width=7),
        Lines(outline, winner, width=3.5),
        Handle("window", middle, "The window", move, colour=winner, caption=tiles.classes[winner]),
    ]
    familiar = "The classifier learnt from these very pixels. Drop another picture for a fair test."
    unfamiliar = (
        "The classifier always names one of its classes, however unlike them the window is."
    )
    plot = picture_plot(
        "subject-picture",
        picture.name,
        picture.bitmap,
        picture.rgb.shape,
        over,
        on_drag=move,
        cursor="crosshair",
    )
    seen = Bitmap.photo(picture.rgb[row : row + size, column : column + size])
    return Group(
        "stage",
        [
            Group(
                "column",
                [plot, Text(unfamiliar if picture is state.dropped else familiar, "legend")],
            ),
            Group(
                "side", _verdict(bench, judgement, recogniser.rule.scores(judgement.points), seen)
            ),
        ],
    )


def _patch_names(bench: Bench) -> list[Label]:
    side, classes = bench.patchwork.rgb.shape[0] / 2, bench.library.classes
    return [
        Label(
            side * np.array([at % 3, -(at // 3)]),
            classes[at % len(classes)],
            "ink",
            offset=(8, 14),
            align="left",
            bold=True,
        )
        for at in range(6)
    ]


def _verdict(bench: Bench, judgement: Judgement, scores: Floats, seen: Bitmap) -> Blocks:
    tiles, bands = bench.features.tiles, bench.features.bank.bands
    ranking = [int(label) for label in judgement.ranking[: 1 + _RUNNERS_UP]]
    pictures = [Thumbnail(seen, "The window", caption="the window")] + [
        Thumbnail(
            bench.tile_bitmap(int(np.argmax(tiles.labels == k))),
            tiles.classes[k],
            caption=tiles.classes[k],
        )
        for k in ranking[:2]
    ]
    posteriors: list[list[str | Span]] = [
        [
            Span(tiles.classes[k], k, swatch="dot", bold=k == ranking[0]),
            "" if k == ranking[0] else number(scores[ranking[0]] - scores[k]),
            Span(percent(judgement.posteriors[k]), k, bar=judgement.posteriors[k]),
        ]
        for k in ranking
    ]
    evidence = judgement.evidence
    order = np.argsort(-evidence, kind="stable")
    against = [band for band in order[_BANDS_FOR:][-_BANDS_AGAINST:] if evidence[band] < 0]
    rows: list[list[str | Span]] = [
        [
            bands[band].name,
            Span(
                f"{evidence[band]:+.1f}".replace("-", "−"),
                "alert" if evidence[band] < 0 else "accent",
                bar=abs(evidence[band]) / (np.abs(evidence).max() or 1),
            ),
        ]
        for band in (*order[:_BANDS_FOR], *against)
    ]
    winner, second = (tiles.classes[k] for k in ranking[:2])
    summary = f"{np.count_nonzero(evidence > 0)} of {len(bands)} bands prefer {winner} to {second}."
    return [
        Group(
            "section",
            [
                Group("trio", pictures),
                Table("verdict", ["Class", "log odds behind", "posterior"], posteriors),
            ],
        ),
        Group(
            "section wide-names",
            [
                Text("Which bands decided", "heading"),
                Text(summary, "note"),
                Table("evidence", ["Band", "share of the lead, log odds"], rows),
            ],
        ),
    ]
