"""A window that is dragged over a picture, and what the classifier makes of it."""

from functools import partial

import numpy as np

from raolab.core.errors import InputError
from raolab.core.imaging.recognition import Judgement, Recogniser
from raolab.viz.scene.blocks import Blocks, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.controls import Button, Choice, choose
from raolab.viz.scene.layers import Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.layout import back_to
from raolab.viz.scene.numbers import number, probability
from raolab.viz.scene.palette import Colour
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import picture_plot, square
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.state import TexturesState

_MOST_OFFERED = 500
_RUNNERS_UP = 3
_BANDS_FOR, _BANDS_AGAINST = 6, 2
_FAMILIAR = "The classifier learnt from these very pixels. Drop another picture for a fair test."
_UNFAMILIAR = "A window that is unlike every class gets nearly equal posteriors."


def _picture_choice(state: TexturesState, bench: Bench) -> Choice:
    pictures = [
        *filter(None, [state.dropped]),
        bench.patchwork,
        *bench.library.pictures[:_MOST_OFFERED],
    ]
    options = [(picture.name, picture) for picture in pictures]
    return choose(
        "subject",
        "Picture",
        options,
        state.subject or bench.patchwork,
        partial(setattr, state, "subject"),
    )


def figure_and_side(
    state: TexturesState, bench: Bench, recogniser: Recogniser
) -> tuple[Blocks, Blocks]:
    picture, tiles = state.subject or bench.patchwork, bench.tiles
    extent, size = np.array(picture.rgb.shape[:2]), tiles.size
    plot = partial(picture_plot, "subject-picture", picture.name, picture.bitmap, picture.rgb.shape)
    note = Text(_UNFAMILIAR if picture is state.dropped else _FAMILIAR, "note")
    foot = Group("toolbar", [_picture_choice(state, bench), _back(state), note])
    try:
        row, column = recogniser.corner(picture.rgb, *(state.window * extent - size / 2))
    except InputError as refusal:
        return [plot(), foot], [Text(str(refusal), "alert")]
    colour: Colour
    window, alpha = np.s_[row : row + size, column : column + size], picture.picture.alpha
    try:
        levels = bench.levels(picture, window)
        judgement = recogniser.judge(levels, 0, 0, None if alpha is None else alpha[window])
    except InputError as refusal:
        colour, caption = "ink", ""
        side: Blocks = [Text(str(refusal), "alert", "no-verdict")]
    else:
        colour = int(judgement.ranking[0])
        caption = tiles.classes[colour]
        seen = Bitmap.photo(picture.rgb[window])
        side = _verdict(bench, judgement, seen)

    def move(drag: Drag) -> None:
        state.window = np.array([-drag.place[1], drag.place[0]]) / extent

    outline = [square(row, column, size)]
    middle = np.array([column + size / 2, -row - size / 2])
    over: list[Layer] = [
        *(_patch_names(bench) if picture is bench.patchwork else []),
        Lines(outline, "panel", width=7),
        Lines(outline, colour, width=3.5),
        Handle("window", middle, "The window", move, colour=colour, caption=caption),
    ]
    return [plot(over, on_drag=move, cursor="crosshair"), foot], side


def _back(state: TexturesState) -> Button | None:
    earlier = state.displaced
    return back_to(earlier.name, state.go_back) if earlier else None


def _patch_names(bench: Bench) -> list[Label]:
    side, classes = 2.0 * bench.tiles.size, bench.tiles.classes
    return [
        Label(
            side * np.array([column, -row]),
            classes[label],
            "ink",
            offset=(8, 14),
            align="left",
            bold=True,
        )
        for (row, column), label in np.ndenumerate(bench.patches)
    ]


def _verdict(bench: Bench, judgement: Judgement, seen: Bitmap) -> Blocks:
    tiles, bands = bench.tiles, bench.features.bank.bands
    scores = judgement.scores
    ranking = [int(label) for label in judgement.ranking[: 1 + _RUNNERS_UP]]
    pictures = [Thumbnail(seen, "The window", caption="the window")] + [
        Thumbnail(
            bench.tile_bitmap(bench.firsts[k]),
            tiles.classes[k],
            caption=tiles.classes[k],
        )
        for k in ranking[:2]
    ]
    posteriors: list[list[str | Span]] = [
        [
            Span(tiles.classes[k], k, swatch="dot", bold=k == ranking[0]),
            "" if k == ranking[0] else number(scores[ranking[0]] - scores[k]),
            Span(probability(judgement.posteriors[k]), k, bar=judgement.posteriors[k]),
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
                Table("verdict", ["Class", "score behind", "posterior"], posteriors),
            ],
        ),
        Group(
            "section wide-names",
            [
                Text("Which bands decided", "heading"),
                Text(summary, "note"),
                Table("evidence", ["Band", "share of the lead in score"], rows),
            ],
        ),
    ]
