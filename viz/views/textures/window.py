"""What the classifier makes of a whole picture, and of a window that is dragged over it."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.errors import InputError
from raolab.core.imaging.recognition import NO_CLASS, Judgement, Recogniser, Verdict
from raolab.core.prose import listed
from raolab.core.steps import Steps
from raolab.viz.runtime.fields import Array, Flag, Integer
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import Part
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import control, figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.controls import Choice
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import count, number, probability
from raolab.viz.scene.palette import Colour
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import Album, Shown, picture_drop, square
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.state import TexturesView

_MAX_OFFERED = 500
_RUNNERS_UP = 3
_BANDS_FOR, _BANDS_AGAINST = 6, 2
_FAMILIAR = "The classifier learnt from these very pixels."
_CAUTION = "A similar texture can pass for a class, above all in grey."
_TOO_SMALL = "Open a larger picture, or choose a smaller tile size."
_MAX_KEYED = 6


def _judge(
    bench: Bench, recogniser: Recogniser, picture: Shown, window: tuple[slice, slice]
) -> Judgement:
    levels, alpha = bench.levels(picture, window), picture.picture.alpha
    return recogniser.judge(levels, 0, 0, None if alpha is None else alpha[window])


def _judge_picture(bench: Bench, recogniser: Recogniser, picture: Shown) -> Steps[Verdict]:
    return recogniser.judge_picture(picture.picture, partial(bench.levels, picture))


class Window(TexturesView):
    name, tab, order = "textures.window", "Try a picture", 3
    title = "Which texture is this?"
    lead = "Drop a picture, at the same scale as the textures. Drag the window to look closer."

    album = Part(Album)
    #: While none of the album is shown: 0 for the patchwork, and then the textures' own pictures.
    texture = Integer(private=True)
    #: The window's middle, as shares of the picture's height and width.
    middle = Array([0.25, 1 / 6], (-1e3, 1e3), undo=False, private=True)
    _opened = Task[Shown]("Reading", Shown.read, "album.source", keep=1)
    votes = Flag(True, label="Show the tiles' votes", undo=False)
    _whole = Task[Verdict]("Judging", _judge_picture, "state.bench", "state.recogniser", "_picture")

    @property
    def _picture(self) -> Shown | None:
        if (bench := self.state.bench) is None:
            return None
        pictures, place = self._textures(bench)
        return self._opened.result if self.album.source else pictures[place]

    def _admit(self, source: Source) -> None:
        self.album.add(source)
        self.middle = np.array([0.5, 0.5])

    def _textures(self, bench: Bench) -> tuple[list[Shown], int]:
        """The pictures on offer besides the album's, and the place of the chosen one."""
        pictures = [bench.patchwork, *bench.library.pictures[:_MAX_OFFERED]]
        return pictures, self.texture if self.texture < len(pictures) else 0

    @control.of("state.bench")
    def subject(self, bench: Bench) -> Block:
        album, place = self.album, self._textures(bench)[1]
        own = len(album.files)

        def pick(at: int) -> None:
            album.show(at if at < own else None)
            self.texture = max(at - own, 0)

        titles = [bench.patchwork.name, *bench.titles[:_MAX_OFFERED]]
        names = [*(file.name for file in album.files), *titles]
        chosen = album.files.index(album.source) if album.source else own + place
        return Choice("subject", "Picture", names, chosen, pick)

    def _judged(self) -> tuple[Figure | None, Blocks, Judgement | None]:
        """The picture with its window, and the verdict on that window: as blocks, and as it is."""
        bench, recogniser, picture = self.state.bench, self.state.recogniser, self._picture
        if not (bench and recogniser and picture):
            return None, [], None
        extent, size = np.array(picture.rgb.shape[:2]), bench.tiles.size
        plot = partial(picture.plot, "subject-picture", picture.name)
        note = "" if self.album.source else _FAMILIAR
        try:
            row, column = recogniser.corner(picture.rgb, *(self.middle * extent - size / 2))
        except InputError:  # The verdict on the whole picture gives its size.
            return uncaptioned(plot(), note=note), [Text(_TOO_SMALL, "alert")], None
        colour: Colour
        window = np.s_[row : row + size, column : column + size]
        try:
            found = self.kept(_judge, bench, recogniser, picture, window)
        except InputError as refusal:
            colour, caption, judgement = "ink", "", None
            side: Blocks = [Text(str(refusal), "alert", "no-verdict")]
        else:
            colour, judgement = int(found.ranking[0]), found
            caption = bench.tiles.classes[colour]
            if found.is_unlike:
                colour, caption = "ink", "none of the classes"
            side = _verdict(bench, found, Bitmap.photo(picture.rgb[window]))

        def move(drag: Drag) -> None:
            self.middle = (np.array([-drag.place[1], drag.place[0]]) / extent).round(5)

        corner = ExactValues(
            [
                Quantity("left, px", column, (0, extent[1] - size), whole=True),
                Quantity("top, px", row, (0, extent[0] - size), whole=True),
            ],
            lambda typed: self.setter("middle")((typed[::-1] + size / 2) / extent),
            lambda place: place * [1, -1] - size / 2,
        )
        outline = [square(row, column, size)]
        middle = np.array([column + size / 2, -row - size / 2])
        whole = self._whole.result if self.votes else None
        over: list[Layer] = [
            *(_vote_layers(whole, size) if whole else []),
            *(_patch_names(bench) if picture is bench.patchwork else []),
            Lines(outline, "panel", width=7),
            Lines(outline, colour, width=3.5),
            Handle(
                "window", middle, "The window", move, colour=colour, caption=caption, exact=corner
            ),
        ]
        key = Span("the window" + f", taken for {caption}" * bool(caption), colour, swatch="line")
        shown = plot(over, on_drag=move, cursor="crosshair")
        return (
            uncaptioned(shown, legend=[key, *(_tally(bench, whole) if whole else [])], note=note),
            side,
            judgement,
        )

    @figure
    def picture(self) -> Figure | None:
        return self._judged()[0]

    @readout
    def verdict(self) -> Block:
        return Group("side", self._judged()[1])

    @readout.of("state.bench")
    def whole(self, bench: Bench) -> Block:
        """The verdict on the whole picture. It keeps its two lines while that is worked out."""
        outcome = self._whole
        if verdict := outcome.result:
            words, key = _in_words(bench, verdict), _tally(bench, verdict)
        else:
            words = "There is no verdict on this picture." if outcome.error else "Judging…"
            key = [Span(str(outcome.error or "Each of its tiles has a vote."))]
        lines = [Text(words, "heading", "whole-verdict"), Text(key, "legend", "tally")]
        return Group("section verdict", lines)

    def quantities(self) -> Mapping[str, float | str | None]:
        bench, judgement, verdict = self.state.bench, self._judged()[2], self._whole.result
        if not (bench and judgement):
            return dict.fromkeys(("winner", "posterior", "verdict"))
        best = int(judgement.ranking[0])
        return {
            "winner": bench.tiles.classes[best],
            "posterior": float(judgement.posteriors[best]),
            "verdict": verdict and _in_words(bench, verdict),
        }

    def layout(self) -> Layout:
        picture, verdict, _ = self._judged()
        fair = Text(f"{_FAMILIAR} Drop another for a fair test.", "hint")
        note = Text(_CAUTION, "note") if self.album.source else fair
        tools = [self.subject(), self.album.back_button(), self.control("votes"), note]
        drop = picture_drop(
            "subject-drop", "Open a picture", "Classify this picture", Shown.read, self._admit
        )
        actions = [self.state.run_button(starts=False), drop]
        stage = [self.whole(), picture or Group("column grows", []), Group("toolbar", tools)]
        rule = self.state.control("rule")
        return self._layout([rule], actions, stage if self.state.bench else [], verdict, "")


def _in_words(bench: Bench, verdict: Verdict) -> str:
    classes = bench.tiles.classes
    if verdict.label == NO_CLASS:
        nearest = classes[verdict.closest]
        return f"This picture looks like none of the classes. The nearest is {nearest}."
    if verdict.label is not None:
        return f"This picture looks like {classes[verdict.label]}."
    names = ["something else" if k == NO_CLASS else classes[k] for k, _ in verdict.tally]
    return f"No one class fits this picture. Its tiles look like {listed(names, 3)}."


def _tally(bench: Bench, verdict: Verdict) -> list[Span]:
    key = [
        Span(f"none of the classes: {votes}", "ink", swatch="dashes")
        if k == NO_CLASS
        else Span(f"{bench.tiles.classes[k]}: {votes}", k, swatch="dot")
        for k, votes in verdict.tally[:_MAX_KEYED]
    ]
    rest = sum(votes for _, votes in verdict.tally[_MAX_KEYED:])
    total = Span(f"Of {count(len(verdict.votes), 'tile')}")
    return [total, *key, *[Span(f"others: {rest}")] * bool(rest)]


def _vote_layers(verdict: Verdict, size: int) -> list[Layer]:
    """A frame in each tile, in the colour of its vote. It is dashed for a vote for none."""
    layers: list[Layer] = []
    for k, _ in verdict.tally:
        corners = verdict.corners[verdict.votes == k] + 0.04 * size
        frames = [square(row, column, 0.92 * size) for row, column in corners]
        if k == NO_CLASS:
            layers.append(Lines(frames, "panel", width=1.5, dash=(5, 5)))
        else:
            layers += [Lines(frames, "panel", width=3.5, alpha=0.7), Lines(frames, k, width=2)]
    return layers


def _patch_names(bench: Bench) -> list[Label]:
    side, classes = 2.0 * bench.tiles.size, bench.tiles.classes
    label = partial(Label, colour="ink", offset=(8, 14), align="left", bold=True)
    return [
        label(side * np.array([column, -row]), classes[k])
        for (row, column), k in np.ndenumerate(bench.patches)
    ]


def _verdict(bench: Bench, judgement: Judgement, seen: Bitmap) -> Blocks:
    tiles, bands = bench.tiles, bench.features.bank.bands
    scores = judgement.scores
    ranking = [int(label) for label in judgement.ranking[: 1 + _RUNNERS_UP]]
    pictures = [Thumbnail(seen, "The window", caption="the window")] + [
        Thumbnail(bench.tile_bitmap(bench.firsts[k]), tiles.classes[k], caption=tiles.classes[k])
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
    classes = Table("verdict", ["Class", "score behind", "posterior"], posteriors)
    decided = [
        Text("Which bands decided", "heading"),
        Text(summary, "note"),
        Table("evidence", ["Band", "share of the lead in score"], rows),
    ]
    heading = Text("Under the window", "heading")
    doubt = Text("These are the nearest, but none fits.", "alert", "unlike")
    window = section(
        heading, Group("trio", pictures), classes, doubt if judgement.is_unlike else None
    )
    return [window, Group("section wide-names", decided)]
