"""One tile on its way from its picture, through the filters, to a point of the half-plane."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.imaging.banks import grey_levels
from raolab.core.imaging.recognition import Recogniser
from raolab.viz.runtime.fields import Integer
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import control, figure
from raolab.viz.scene.blocks import (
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
from raolab.viz.scene.controls import Choice, choose
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Dots, Label, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import mean_and_sd
from raolab.viz.scene.palette import CLASS_COLOURS
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import square
from raolab.viz.views.common.spaces.bells import histogram_under_bell
from raolab.viz.views.common.spaces.decisions import RULE_TEXTS, Decisions, dot_radius
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.textures.bench import SAMPLE_FILES, Bench
from raolab.viz.views.textures.state import TexturesView

# With more classes than these, contours, names and regions only clutter the plot.
_MAX_OUTLINED, _MAX_NAMED, _MAX_REGIONS = 8, 16, 60
# Of the samples, one with a grain shows best what the orientations are for.
_GRAINY = "parquet"
_CUT = Text("1. Cut a texture into tiles", "heading")


class Responses:
    """One tile's filter outputs, kept while the user looks at them."""

    def __init__(self, bench: Bench, tile: int) -> None:
        self.bench, self.tile, self.label = bench, tile, int(bench.tiles.labels[tile])
        self.bands = bands = bench.features.bank.bands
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


def _stage(bench: Bench, band: int, viewports: Mapping[str, Viewport]) -> Stage:
    points, subject = bench.features.points[:, band], f"{band} {id(bench)}"
    return Stage("plane", subject, "half-plane", points[0], points, viewports, "the band")


def _decisions(
    bench: Bench, recogniser: Recogniser, band: int, outlined: int | None, view: Viewport
) -> tuple[str, list[Layer]]:
    stage, rule = _stage(bench, band, {"plane": view}), recogniser.rule.band(band)
    decisions = Decisions(stage, rule, range(len(rule.centres)))
    regions = decisions.sharp_regions() if len(rule.centres) <= _MAX_REGIONS else []
    return stage.subject, [*regions, *decisions.contours(only=outlined)]


class Method(TexturesView):
    name, tab, order = "textures.method", "The method", 1
    title = "How does a texture become points?"
    lead = "Follow one tile through the method of Said, Bombrun and Berthoumieu (2014)."

    band = Integer(undo=False)
    # The regions of many classes take too long for the event loop.
    _drawn = Task[tuple[str, list[Layer]]](
        "Drawing",
        _decisions,
        *("state.bench", "state.recogniser", "_band", "_outlined?", "_view"),
        quiet=True,
        coalesce=True,
    )
    _hovered: int | None = None

    @property
    def _followed(self) -> Responses | None:
        if (bench := self.state.bench) is None:
            return None
        tile, classes = self.state.tile, bench.tiles.classes
        if tile is None or tile >= len(bench.tiles.labels):
            grainy = bench.of_samples and _GRAINY in classes
            tile = bench.firsts[classes.index(_GRAINY) if grainy else 0]
        return self.kept(Responses, bench, tile)

    @property
    def _band(self) -> int:
        return self.band if self._followed and self.band < len(self._followed.bands) else 0

    @property
    def _outlined(self) -> int | None:
        """The one class whose contours are drawn, if there are too many to draw them all."""
        now = self._followed
        return now.label if now and len(now.bench.tiles.classes) > _MAX_OUTLINED else None

    @property
    def _view(self) -> Viewport | None:
        bench = self.state.bench
        return _stage(bench, self._band, self.viewports).view if bench else None

    @control.of("_followed")
    def texture(self, now: Responses) -> Block:
        firsts, pick = now.bench.firsts, self.state.setter("tile")
        options = zip(now.bench.tiles.classes, firsts, strict=True)
        return choose("texture", "Texture", options, firsts[now.label], pick)

    def _picture_choice(self, now: Responses) -> Block | None:
        """Among the pictures of the followed tile's class, if it has several."""
        tiles = now.bench.tiles
        own = np.flatnonzero(tiles.labels == now.label)
        pictures, firsts = np.unique(tiles.pictures[own], return_index=True)
        if len(pictures) < 2:
            return None
        names = [PurePosixPath(now.bench.library.pictures[at].name).name for at in pictures]
        chosen, pick = pictures.tolist().index(tiles.pictures[now.tile]), self.state.setter("tile")
        return Choice(
            "class-picture", "Picture", names, chosen, lambda at: pick(int(own[firsts[at]]))
        )

    @figure.of("_followed")
    def picture(self, now: Responses) -> Figure:
        tiles = now.bench.tiles
        picture = now.bench.library.pictures[tiles.pictures[now.tile]]
        siblings = np.flatnonzero(tiles.pictures == tiles.pictures[now.tile])

        def pick_nearest(place: Floats) -> None:
            gaps = tiles.corners[siblings] + tiles.size / 2 - [-place[1], place[0]]
            self.state.tile = int(siblings[np.abs(gaps).max(axis=1).argmin()])

        outlines = [square(row, column, tiles.size) for row, column in tiles.corners[siblings]]
        chosen = [outlines[int(np.argmax(siblings == now.tile))]]
        over = [
            Lines(outlines, "panel", alpha=0.6),
            Lines(chosen, "panel", width=5),
            Lines(chosen, "ink", width=2),
        ]
        plot = picture.plot(
            "picture", "The texture and its tiles", over, on_click=pick_nearest, cursor="pointer"
        )
        title = f"{tiles.classes[now.label]}, in tiles of {tiles.size} px"
        legend = [Span("the chosen tile", "ink", swatch="line")]
        return uncaptioned(plot, title, legend=legend)

    def _filters(self, now: Responses) -> Blocks:
        bands, band = now.bands, self._band
        rows = [row for row in now.rows if bands[row[0]].channel == bands[band].channel]
        width, cells, above = max(map(len, rows)), list[Block | None](), None
        for row in rows:
            blanks = [Text("", "label")] * (width - len(row))
            if (names := [bands[b].column for b in row]) != above and any(names):
                cells += [*(Text(name, "label") for name in ("", *names)), *blanks]
            above = names
            thumbnails = [
                Thumbnail(
                    bitmap,
                    bands[b].name,
                    id=f"band-{b}",
                    marked=b == band,
                    on_press=partial(setattr, self, "band", b),
                )
                for b, bitmap in zip(row, now.bitmaps(row), strict=True)
            ]
            cells += [Text(bands[row[0]].row, "label"), *thumbnails, *blanks]
        firsts: dict[str, int] = {}
        for b, each in enumerate(bands):
            firsts.setdefault(each.channel, b)
        first, pick = firsts[bands[band].channel], self.setter("band")
        channel = choose("channel", "Channel", firsts.items(), first, pick, "segments")
        heading = Text(f"2. Filter it into {len(bands)} bands", "heading")
        more = ", or scroll for more" * (len(rows) > 5)
        return [
            Group("toolbar", [heading, channel if len(firsts) > 1 else None]),
            Group("bank", cells, columns=width),
            Text(f"Scales run down and orientations across. Click a band{more}.", "hint"),
        ]

    @figure.of("_followed")
    def histogram(self, now: Responses) -> Figure:
        band = self._band
        point, values = now.bench.features.points[now.tile, band], now.values[band].astype(float)
        plot = histogram_under_bell("histogram", point, values, now.label)
        return uncaptioned(
            replace(plot, x=Axis("the filter's response at a pixel")),
            f"{now.bands[band].name}: {mean_and_sd(*point)}",
            legend=[
                Span(f"a tile of {now.bench.tiles.classes[now.label]}", now.label, swatch="square"),
                Span("the fitted normal", "ink", swatch="line"),
            ],
        )

    @figure.of("_followed")
    def plane(self, now: Responses) -> Figure:
        stage, tiles = _stage(now.bench, self._band, self.viewports), now.bench.tiles
        points, (subject, drawn) = stage.framed, self._drawn.latest or ("", [])
        layers = [
            *(drawn if subject == stage.subject else []),
            Dots(
                points,
                tiles.labels,
                radius=dot_radius(len(points)),
                alpha=0.85,
                id="tiles",
                on_hover=self.setter("_hovered"),
                on_pick=self.state.setter("tile"),
            ),
            Dots(points[[now.tile]], "ink", radius=7, hollow=True),
            *self._names(now),
        ]
        card = None
        if (tile := self._hovered) is not None and tile < len(points):
            label = tiles.labels[tile]
            name = Text([Span(tiles.classes[label], label, swatch="dot", bold=True)])
            card = Popup(points[tile], [name, Thumbnail(now.bench.tile_bitmap(tile), "The tile")])
        keyed = tiles.classes if len(tiles.classes) <= CLASS_COLOURS else ()
        key = [Span(name[:24], label, swatch="dot") for label, name in enumerate(keyed)]
        caveat = f"The regions are this band's alone; a decision weighs all {len(now.bands)}."
        return Figure(
            stage.plot("plane", "Every tile in this band's half-plane", layers, popup=card),
            f"Every tile in the band {now.bands[self._band].name}: "
            + RULE_TEXTS[self.state.rule].name,
            legend=[*key, Span(caveat)],
            hint="Hover over a dot to see its tile.",
            hidden=("title",),
        )

    def _names(self, now: Responses) -> list[Label]:
        if (recogniser := self.state.recogniser) is None:
            return []
        centres, classes = recogniser.rule.centres[:, self._band], now.bench.tiles.classes
        others = [k for k in range(len(classes)) if k != now.label and len(classes) <= _MAX_NAMED]
        return [
            Label(centres[k], classes[k], "ink", offset=(0, -14), bold=k == now.label, roams=True)
            for k in (now.label, *others)
        ]

    def quantities(self) -> Mapping[str, float | str | None]:
        if (now := self._followed) is None:
            return dict.fromkeys(("texture", "mu", "sigma"))
        mu, sigma = now.bench.features.points[now.tile, self._band].tolist()
        return {"texture": now.bench.tiles.classes[now.label], "mu": mu, "sigma": sigma}

    def _first_look(self) -> list[Blocks]:
        """The sample that the tab opens on, while the tiles are being filtered."""
        state, textures = self.state, self.state.textures
        picture = state.pictures.get(SAMPLE_FILES[_GRAINY])
        is_due = _GRAINY in textures.samples and textures.can_be_learnt and state.tile is None
        if not (picture and is_due) or textures.classes or state.awaits_files:
            return []
        shown = Group("square", [uncaptioned(picture.plot("picture", "The texture"), _GRAINY)])
        return [[_CUT, Text(_GRAINY, "label"), shown], [state.placeholder()]]

    def layout(self) -> Layout:
        steps = [] if self._followed else self._first_look()
        if (now := self._followed) and (histogram := self.histogram()):
            tile = Thumbnail(now.bench.tile_bitmap(now.tile), "The chosen tile", id="tile")
            cut = [
                _CUT,
                self.texture(),
                self._picture_choice(now),
                Group("square", [self.picture()]),
                Text(f"Click a tile ({now.bench.tiles.size} px).", "hint"),
                Group("square", [tile]),
            ]
            fit = [
                Text("3. Fit a normal to each band", "heading"),
                Text(histogram.title, "label", "band-point"),
                histogram,
            ]
            heading = Text("4. Each tile is a point, and each texture a prior", "heading")
            steps = [cut, [*self._filters(now), *fit], [heading, self.plane()]]
        columns = [Group("column", step) for step in steps]
        rule, run = self.state.control("rule"), self.state.run_button(starts=False)
        return self._layout([rule], [run], columns, None, "steps")
