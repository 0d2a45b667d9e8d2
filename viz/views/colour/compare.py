"""The chosen map's estimators side by side, and the other maps beside them in a table."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass

from raolab.core.arrays import Floats
from raolab.core.experiments.colour import run_trial
from raolab.core.imaging import transfer as colour
from raolab.core.imaging.transfer.keeping import KeptColours
from raolab.core.steps import part
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layers import Drag, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import percent
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour.spots import loupe_window, magnify, spot_at, spot_handle
from raolab.viz.views.colour.state import ColourState, Photo, preview
from raolab.viz.views.common.images.parts import picture_plot, square

#: How many of the rivals are pictured.
_PICTURED = 4
#: The maps' short names, in the order in which they follow the chosen one.
_MAPS = {
    "mixture": "Mixture",
    "mkl": "MKL",
    "single": "One law",
    "gradient": "5-D",
    "reinhard": "Reinhard",
}
_KEY = (
    "Palette is the distance from the reference's colours: lower is better. Structure is the "
    "likeness to the picture (SSIM): higher is better. Clipped colours fell outside sRGB."
)


@dataclass(frozen=True, eq=False)
class Rival:
    method: str
    transfer: colour.Transfer
    bitmap: Bitmap
    #: To fit, and to recolour the whole picture.
    seconds: float
    scores: colour.TransferScores
    clipped: float

    @property
    def name(self) -> str:
        name = _MAPS[mode := self.transfer.mode]
        return name if mode in colour.BASELINES else f"{name}, {colour.ESTIMATORS[self.method]}"


def _rivals(chosen: str) -> list[tuple[str, str]]:
    """The chosen map by each of its estimators, and then each other map by the default one."""
    methods = colour.estimators_for(chosen) or [colour.DEFAULT_METHOD]
    others = [(mode, colour.DEFAULT_METHOD) for mode in _MAPS if mode != chosen]
    return [(chosen, method) for method in methods] + others


def _try_each(
    photo: Photo, reference: Photo, chosen: str, family: str, kept: KeptColours
) -> Generator[object, None, tuple[Rival, ...]]:
    rivals = _rivals(chosen)
    image, target = photo.picture.levels(), reference.picture.levels()
    entries: tuple[Rival, ...] = ()
    for at, (mode, method) in enumerate(rivals):
        steps = run_trial(image, target, mode, method, family, kept)
        trial = yield from part(steps, at, len(rivals))
        transfer, bitmap = trial.transfer, preview(photo.picture, trial.result, 800)
        entries += (Rival(method, transfer, bitmap, trial.seconds, trial.scores, transfer.clipped),)
        yield entries
    return entries


def _magnify_each(
    photo: Photo, reference: Photo, spot: Floats, entries: tuple[Rival, ...]
) -> list[Bitmap]:
    """The loupe on the picture, on the reference and on each result."""
    originals = [magnify(each, loupe_window(each, spot)) for each in (photo, reference)]
    return originals + [magnify(photo, loupe_window(photo, spot), x.transfer) for x in entries]


def _winners(entries: tuple[Rival, ...]) -> tuple[Rival, Rival]:
    """The best by palette, and the best by structure."""
    nearest = min(entries, key=lambda entry: entry.scores.palette)
    return nearest, max(entries, key=lambda entry: entry.scores.structure)


class CompareMaps(View):
    name, tab, order = "colour.compare", "Compare", 2
    title = "Which estimator makes the best picture?"
    lead = "Drag in a picture to move the loupe in all. Click a row to open it under Transfer."

    state = Shared(ColourState)
    entries = Task[tuple[Rival, ...]](
        "Trying each",
        _try_each,
        *("state.loaded_photo", "state.loaded_reference"),
        *("state.mode", "state.family", "state.kept_colours"),
        keep=2,
        public="state.of_samples",
    )

    def _look_closer(self, row: int) -> None:
        self.state.mode, self.state.method = _rivals(self.state.mode)[row]
        self.turn_to("transfer")

    @figure
    def pictures(self) -> Figure | None:
        state = self.state
        photo, reference = state.loaded_photo.result, state.loaded_reference.result
        if not (photo and reference):
            return None

        def look(drag: Drag) -> None:
            state.loupe = spot_at(photo, drag.place)

        entries = (self.entries.partial or ())[:_PICTURED]
        rows, columns = loupe_window(photo, state.loupe)
        size = [columns.stop - columns.start, rows.stop - rows.start]
        outline = [square(0, 0, 1) * size + [columns.start, -rows.start]]
        frame: list[Layer] = [Lines(outline, "ink", width=3), Lines(outline, "panel", width=1.5)]
        lens = spot_handle(
            "loupe", "The loupe", photo, state.loupe, state.setter("loupe"), shape="lens"
        )
        plots = [photo.plot("original", "The picture", [lens], on_drag=look)]
        plots += [
            picture_plot(f"entry-{at}", x.name, x.bitmap, photo.rgb.shape, frame, on_drag=look)
            for at, x in enumerate(entries)
        ]
        plots.insert(1, reference.plot("reference", "The reference"))
        crops = self.kept(_magnify_each, photo, reference, state.loupe, entries)
        return Tiles(
            [Panel(plot.description, plot) for plot in plots],
            "One picture, recoloured in each way",
            [
                Group(
                    "column unboxed",
                    [
                        Text(plot.description, "heading"),
                        Thumbnail(crop, f"The loupe: {plot.description}", id=f"loupe-{plot.id}"),
                    ],
                )
                for plot, crop in zip(plots, crops, strict=True)
            ],
            "column proof",
            legend=state.credits(),
            style="column unboxed",
        )

    @readout
    def scores(self) -> Block:
        entries = self.entries.partial or ()
        least = min((entry.scores.palette for entry in entries), default=0)
        most = max((entry.scores.structure for entry in entries), default=0)
        rows: list[list[str | Span]] = [
            [
                entry.name,
                f"{1000 * entry.transfer.seconds:,.0f}",
                f"{1000 * entry.seconds:,.0f}",
                Span(f"{entry.scores.palette:.1f}", bold=entry.scores.palette == least),
                Span(f"{entry.scores.structure:.2f}", bold=entry.scores.structure == most),
                percent(entry.clipped),
            ]
            for entry in entries
        ]
        header = ["Map", "fit, ms", "in all, ms", "palette", "structure", "clipped"]
        table = Table("scores", header, rows, on_pick=self._look_closer)
        return Group("section wide-names", [table])

    @readout.of("entries.result")
    def verdict(self, entries: tuple[Rival, ...]) -> Block:
        nearest, truest = _winners(entries)
        other = "" if truest is nearest else f"“{truest.name}” "
        return Text(
            f"On this pair, “{nearest.name}” comes closest to the reference's palette, and "
            f"{other}keeps the structure best.",
            id="verdict",
        )

    def quantities(self) -> Mapping[str, float | str | None]:
        entries = self.entries.result
        nearest, truest = (each.name for each in _winners(entries)) if entries else (None, None)
        return {"best_palette": nearest, "best_structure": truest}

    def layout(self) -> Layout:
        state, aspect, count = self.state, self.state.aspect, len(self.state.spots)
        report = Group("column report", [self.scores(), self.verdict(), Text(_KEY, "note")])
        kept = Text(f"Each keeps the colours chosen under Transfer ({count}).", "label")
        shape = "upright" if aspect < 0.72 else "squarish" if aspect < 1.25 else "wide"
        return self.arrange(
            [state.control("mode"), state.control("family"), kept if count else None],
            state.actions(),
            [Group(f"proofs {shape}", [self.pictures(), report], aspect=aspect)],
            None,
            style="whole measured",
        )
