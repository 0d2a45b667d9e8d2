"""One tile on its way from its picture, through the filters, to a normal distribution."""

from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.imaging.banks import grey_levels
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Text, Thumbnail
from raolab.viz.scene.controls import choose
from raolab.viz.scene.layers import Lines
from raolab.viz.scene.numbers import mean_and_sd
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.halfplane.bells import histogram_under_bell
from raolab.viz.views.common.images.parts import picture_plot, square
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.state import TexturesState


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

    def picture(self) -> Blocks:
        tiles, tile = self.tiles, self.state.tile
        picture = self.bench.library.pictures[tiles.pictures[tile]]
        siblings = np.flatnonzero(tiles.pictures == tiles.pictures[tile])

        def pick_nearest(place: Floats) -> None:
            gaps = tiles.corners[siblings] + tiles.size / 2 - [-place[1], place[0]]
            self.state.pick_tile(int(siblings[np.abs(gaps).max(axis=1).argmin()]))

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
                self.state.pick_tile,
            ),
            Group("square", [plot]),
            Text(f"Click a tile ({tiles.size} px).", "note"),
            Group(
                "square", [Thumbnail(self.bench.tile_bitmap(tile), "The chosen tile", id="tile")]
            ),
        ]

    def filters(self) -> Blocks:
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
        point = self.bench.features.points[state.tile, state.band]
        values = self.responses.values[state.band].astype(float)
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
