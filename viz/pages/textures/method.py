"""One tile on its way through the method."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.halfplane.rules.base import Rule
from raolab.core.imaging.banks import grey_levels
from raolab.viz.figure.controls import choose
from raolab.viz.figure.layers import Dots, Label, Layer, Lines
from raolab.viz.figure.numbers import mean_and_sd
from raolab.viz.figure.palette import CLASS_COLOURS
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.figure.scene import (
    Axis,
    Block,
    Blocks,
    Group,
    Popup,
    Span,
    Text,
    Thumbnail,
    Viewport,
)
from raolab.viz.halfplane.bells import histogram_under_bell
from raolab.viz.halfplane.decisions import Decisions, dot_radius
from raolab.viz.halfplane.stage import Stage
from raolab.viz.images.parts import picture_plot, square
from raolab.viz.pages.textures.bench import Bench
from raolab.viz.pages.textures.state import TexturesState

_MOST_OUTLINED = 8
_MOST_NAMED = 16
_MOST_REGIONS = 60


class Responses:
    """One tile's filter outputs, kept while the user looks at them."""

    def __init__(self, bench: Bench, tile: int) -> None:
        self.of = (bench, tile)
        bands = bench.features.bank.bands
        self.values = bench.features.bank.responses(bench.tiles.pixels[tile])
        self.rows = [
            list(row)
            for _, row in groupby(range(len(bands)), lambda b: (bands[b].channel, bands[b].row))
        ]
        self._bitmaps: dict[int, list[Bitmap]] = {}

    def bitmaps(self, row: list[int]) -> list[Bitmap]:
        """A row shares one grey scale, so that its orientations can be compared."""
        if row[0] not in self._bitmaps:
            self._bitmaps[row[0]] = [Bitmap.photo(grey) for grey in grey_levels(self.values[row])]
        return self._bitmaps[row[0]]


class Method:
    def __init__(self, state: TexturesState, bench: Bench, responses: Responses) -> None:
        self.state, self.bench, self.responses = state, bench, responses
        self.tiles, self.bands = bench.tiles, bench.features.bank.bands
        self.label = int(self.tiles.labels[state.tile])
        self.points = bench.features.points[:, state.band]

    def columns(self, rule: Rule | None, viewports: Mapping[str, Viewport]) -> Blocks:
        columns = [self._picture(), self._filters(), self._plane(rule, viewports)]
        return [Group("column", blocks) for blocks in columns]

    def _pick(self, tile: int) -> None:
        if tile < len(self.points):
            self.state.tile = tile

    def _picture(self) -> Blocks:
        tiles, tile = self.tiles, self.state.tile
        picture = self.bench.library.pictures[tiles.pictures[tile]]
        siblings = np.flatnonzero(tiles.pictures == tiles.pictures[tile])

        def pick_nearest(place: Floats) -> None:
            gaps = tiles.corners[siblings] + tiles.size / 2 - [-place[1], place[0]]
            self._pick(int(siblings[np.abs(gaps).max(axis=1).argmin()]))

        outlines = [square(row, column, tiles.size) for row, column in tiles.corners[siblings]]
        chosen = [outlines[int(np.argmax(siblings == tile))]]
        over = [
            Lines(outlines, "panel", alpha=0.6),
            Lines(chosen, "panel", width=5),
            Lines(chosen, "ink", width=2),
        ]
        firsts = self.bench.firsts
        plot = picture_plot(
            "picture",
            "The texture and its tiles",
            picture.bitmap,
            picture.rgb.shape,
            over,
            on_click=pick_nearest,
            cursor="pointer",
        )
        return [
            Text("1. Cut a texture into tiles", "heading"),
            choose(
                "texture",
                "Texture",
                zip(tiles.classes, firsts, strict=True),
                firsts[self.label],
                self._pick,
            ),
            Group("square", [plot]),
            Text(f"Click a tile ({tiles.size} px).", "note"),
            Group(
                "square", [Thumbnail(self.bench.tile_bitmap(tile), "The chosen tile", id="tile")]
            ),
        ]

    def _filters(self) -> Blocks:
        state, bands = self.state, self.bands
        band = bands[state.band]
        rows = [row for row in self.responses.rows if bands[row[0]].channel == band.channel]
        width, cells, above = max(map(len, rows)), list[Block | None](), None
        for row in rows:
            blanks = [Text("", "note")] * (width - len(row))
            if (names := [bands[b].column for b in row]) != above and any(names):
                cells += [*(Text(name, "note") for name in ("", *names)), *blanks]
            above = names
            thumbnails = [
                Thumbnail(
                    bitmap,
                    bands[b].name,
                    id=f"band-{b}",
                    marked=b == state.band,
                    on_press=partial(setattr, state, "band", b),
                )
                for b, bitmap in zip(row, self.responses.bitmaps(row), strict=True)
            ]
            cells += [Text(bands[row[0]].row, "note"), *thumbnails, *blanks]
        firsts = {bands[b].channel: b for b in reversed(range(len(bands)))}
        channel = choose(
            "channel",
            "Channel",
            sorted(firsts.items(), key=lambda item: item[1]),
            firsts[band.channel],
            partial(setattr, state, "band"),
            "segments",
        )
        point, values = self.points[state.tile], self.responses.values[state.band].astype(float)
        histogram = histogram_under_bell("histogram", point, values, self.label)
        return [
            Group(
                "toolbar",
                [
                    Text(f"2. Filter it into {len(bands)} bands", "heading"),
                    channel if len(firsts) > 1 else None,
                ],
            ),
            Group("bank", cells, columns=width),
            Text(
                "Scales run down and orientations across. Click a "
                f"band{', or scroll for more' if len(rows) > 5 else ''}.",
                "note",
            ),
            Text("3. Fit a normal to each band", "heading"),
            Text(f"{band.name}: {mean_and_sd(*point)}", "note", "band-point"),
            replace(histogram, x=Axis("the filter's response at a pixel")),
        ]

    def _plane(self, rule: Rule | None, viewports: Mapping[str, Viewport]) -> Blocks:
        state, points, classes = self.state, self.points, self.tiles.classes
        subject = f"{state.band} {id(self.bench)}"
        stage = Stage("plane", subject, "half-plane", points[0], points, viewports, "the band")
        layers: list[Layer] = []
        names: list[Layer] = []
        if rule:
            decisions = Decisions(stage, rule.band(state.band), range(len(classes)))
            layers += decisions.sharp_regions() if len(classes) <= _MOST_REGIONS else []
            layers += decisions.contours(
                only=None if len(classes) <= _MOST_OUTLINED else self.label
            )
            named = dict.fromkeys(
                [self.label, *(range(len(classes)) if len(classes) <= _MOST_NAMED else ())]
            )
            names = [
                Label(
                    rule.centres[k, state.band],
                    classes[k],
                    "ink",
                    offset=(0, -14),
                    bold=k == self.label,
                )
                for k in named
            ]
        layers += [
            Dots(
                points,
                self.tiles.labels,
                radius=dot_radius(len(points)),
                alpha=0.85,
                id="tiles",
                on_hover=self._hover,
                on_pick=self._pick,
            ),
            Dots(points[[state.tile]], "ink", radius=7, hollow=True),
            *names,
        ]
        keyed = classes if len(classes) <= CLASS_COLOURS else ()
        key = [Span(name[:24], label, swatch="dot") for label, name in enumerate(keyed)]
        note = (
            f"The regions are this band's alone; a decision weighs all {len(self.bands)}. "
            "Hover over a dot to see its tile."
        )
        return [
            Text("4. Each tile is a point, and each texture a prior", "heading"),
            stage.plot("plane", "Every tile in this band's half-plane", layers, popup=self._card()),
            Text([*key, Span(note)], "legend"),
        ]

    def _hover(self, tile: int | None) -> None:
        self.state.hovered = tile if tile is not None and tile < len(self.points) else None

    def _card(self) -> Popup | None:
        if (tile := self.state.hovered) is None:
            return None
        label = self.tiles.labels[tile]
        name = Text([Span(self.tiles.classes[label], label, swatch="dot", bold=True)])
        return Popup(self.points[tile], [name, Thumbnail(self.bench.tile_bitmap(tile), "The tile")])
