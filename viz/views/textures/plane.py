"""One band's half-plane, with every tile and the rule's regions."""

from collections.abc import Mapping

from raolab.core.imaging.recognition import Recogniser
from raolab.viz.figure.jobs import Job
from raolab.viz.scene.blocks import Blocks, Popup, Span, Text, Thumbnail, Viewport
from raolab.viz.scene.layers import Dots, Label, Layer
from raolab.viz.scene.palette import CLASS_COLOURS
from raolab.viz.views.common.halfplane.decisions import Decisions, dot_radius
from raolab.viz.views.common.halfplane.stage import Stage
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.state import TexturesState

# With more classes than these, contours, names and regions only clutter the plot.
_MOST_OUTLINED, _MOST_NAMED, _MOST_REGIONS = 8, 16, 60


class BandPlane:
    def __init__(self, state: TexturesState, viewports: Mapping[str, Viewport]) -> None:
        self._state, self._viewports = state, viewports
        # The regions of many classes take too long for the event loop.
        self._drawing: Job[tuple[str, list[Layer]]] = Job("Drawing", finishes_first=True)

    def _stage(self, bench: Bench) -> Stage:
        band = self._state.band
        points, subject = bench.features.points[:, band], f"{band} {id(bench)}"
        viewports = dict(self._viewports)
        return Stage("plane", subject, "half-plane", points[0], points, viewports, "the band")

    def advance(self, bench: Bench) -> None:
        state, stage = self._state, self._stage(bench)
        if state.recogniser:
            few = len(bench.tiles.classes) <= _MOST_OUTLINED
            wanted = state.recogniser, state.band, None if few else bench.tiles.labels[state.tile]
            self._drawing.want((*wanted, stage.view), lambda _: _decisions(stage, *wanted))
        else:
            self._drawing.clear()

    def blocks(self, bench: Bench) -> Blocks:
        state, stage, tiles = self._state, self._stage(bench), bench.tiles
        points, (subject, drawn) = stage.framed, self._drawing.latest or ("", [])

        def hover(tile: int | None) -> None:
            state.hovered = tile if tile is not None and tile < len(points) else None

        layers = [
            *(drawn if subject == stage.subject else []),
            Dots(
                points,
                tiles.labels,
                radius=dot_radius(len(points)),
                alpha=0.85,
                id="tiles",
                on_hover=hover,
                on_pick=state.pick_tile,
            ),
            Dots(points[[state.tile]], "ink", radius=7, hollow=True),
            *self._names(bench),
        ]
        keyed = tiles.classes if len(tiles.classes) <= CLASS_COLOURS else ()
        key = [Span(name[:24], label, swatch="dot") for label, name in enumerate(keyed)]
        note = (
            f"The regions are this band's alone; a decision weighs all "
            f"{len(bench.features.bank.bands)}. Hover over a dot to see its tile."
        )
        card = self._card(bench)
        return [
            Text("4. Each tile is a point, and each texture a prior", "heading"),
            stage.plot("plane", "Every tile in this band's half-plane", layers, popup=card),
            Text([*key, Span(note)], "legend"),
            self._drawing.progress(quiet=True),
        ]

    def _names(self, bench: Bench) -> list[Label]:
        state, classes = self._state, bench.tiles.classes
        if state.recogniser is None:
            return []
        centres, own = state.recogniser.rule.centres[:, state.band], bench.tiles.labels[state.tile]
        others = [k for k in range(len(classes)) if k != own and len(classes) <= _MOST_NAMED]
        return [
            Label(centres[k], classes[k], "ink", offset=(0, -14), bold=bool(k == own), roams=True)
            for k in (own, *others)
        ]

    def _card(self, bench: Bench) -> Popup | None:
        if (tile := self._state.hovered) is None:
            return None
        label = bench.tiles.labels[tile]
        name = Text([Span(bench.tiles.classes[label], label, swatch="dot", bold=True)])
        place = bench.features.points[tile, self._state.band]
        return Popup(place, [name, Thumbnail(bench.tile_bitmap(tile), "The tile")])


def _decisions(
    stage: Stage, recogniser: Recogniser, band: int, outlined: int | None
) -> tuple[str, list[Layer]]:
    rule = recogniser.rule.band(band)
    decisions = Decisions(stage, rule, range(len(rule.centres)))
    regions = decisions.sharp_regions() if len(rule.centres) <= _MOST_REGIONS else []
    return stage.subject, [*regions, *decisions.contours(only=outlined)]
