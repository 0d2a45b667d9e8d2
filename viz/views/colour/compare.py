"""Estimators and baselines on the same pair."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from functools import partial

from raolab.core.experiments.colour import run_trial
from raolab.core.imaging import transfer as colour
from raolab.core.steps import part
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import percent
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour.state import ColourState, Photo, preview
from raolab.viz.views.common.images.parts import picture_plot

#: Modes and methods: the default, one law by each estimator, the 5-D map and the baselines.
_RIVALS = [
    ("mixture", colour.DEFAULT_METHOD),
    *(("single", method) for method in colour.ESTIMATORS),
    *((mode, colour.DEFAULT_METHOD) for mode in ("gradient", *colour.BASELINES)),
]
_KEY = (
    "Palette is the distance from the reference's colours: lower is better. Structure is the "
    "likeness of the lightness to the picture's (SSIM): higher is better. Clipped colours fell "
    "outside what a screen can show. A better likelihood does not mean a better picture."
)


@dataclass(frozen=True, eq=False)
class Rival:
    name: str
    bitmap: Bitmap
    #: To fit, and to recolour the whole picture.
    seconds: float
    scores: colour.TransferScores
    clipped: float


def _try_each(
    photo: Photo, reference: Photo, family: str
) -> Generator[object, None, tuple[Rival, ...]]:
    image, target = photo.picture.levels(), reference.picture.levels()
    entries: tuple[Rival, ...] = ()
    for at, (mode, method) in enumerate(_RIVALS):
        trial = yield from part(run_trial(image, target, mode, method, family), at, len(_RIVALS))
        name = f"One law: {colour.ESTIMATORS[method]}" if mode == "single" else colour.MODES[mode]
        bitmap = preview(photo.picture, trial.result, 640)
        entries += (Rival(name, bitmap, trial.seconds, trial.scores, trial.transfer.clipped),)
        yield entries
    return entries


def _winners(entries: tuple[Rival, ...]) -> tuple[Rival, Rival]:
    """The best by palette, and the best by structure."""
    nearest = min(entries, key=lambda entry: entry.scores.palette)
    return nearest, max(entries, key=lambda entry: entry.scores.structure)


class CompareMaps(View):
    name, tab, order = "colour.compare", "Compare", 2
    title = "Which map makes the best picture?"
    lead = "Every estimator and both baselines, on the same pair. Click a picture to look closer."

    state = Shared(ColourState)
    entries = Task[tuple[Rival, ...]](
        "Trying each",
        _try_each,
        *("state.loaded_photo", "state.loaded_reference", "state.family"),
        public="state.of_samples",
    )

    def _look_closer(self, at: int, _place: object) -> None:
        self.state.mode, self.state.method = _RIVALS[at]
        self.root.setter("view")("transfer")

    @figure
    def pictures(self) -> Figure | None:
        photo, reference = self.state.loaded_photo.result, self.state.loaded_reference.result
        if not (photo and reference):
            return None
        plots = [reference.plot("reference", "The reference")]
        plots += [
            picture_plot(
                f"entry-{at}",
                entry.name,
                entry.bitmap,
                photo.rgb.shape,
                on_click=partial(self._look_closer, at),
                cursor="pointer",
            )
            for at, entry in enumerate(self.entries.partial or ())
        ]
        return Tiles(
            [Panel(plot.description, plot) for plot in plots],
            "One picture, recoloured by each map",
            [Text([Span(plot.description, bold=True)], "legend") for plot in plots],
            legend=self.state.credits(),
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
                f"{entry.seconds:.2f}",
                Span(f"{entry.scores.palette:.1f}", bold=entry.scores.palette == least),
                Span(f"{entry.scores.structure:.2f}", bold=entry.scores.structure == most),
                percent(entry.clipped),
            ]
            for entry in entries
        ]
        table = Table("scores", ["Map", "time, s", "palette", "structure", "clipped"], rows)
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
        # Empty cells keep the pictures in place while the others arrive.
        awaited = [Group("column", [])] * (len(_RIVALS) - len(self.entries.partial or ()))
        side = [self.scores(), self.verdict(), Text(_KEY, "note")]
        if photo := self.state.loaded_photo.result:
            was = "picture as it was"
            side += [Group("duo", [Thumbnail(photo.thumbnail, f"The {was}", caption=f"the {was}")])]
        return self.arrange(
            [self.state.control("family")],
            self.state.actions(),
            [Group("panels short", [self.pictures(), *awaited], columns=3)],
            side,
            style="wider-side",
        )
