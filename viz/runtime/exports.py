"""The part of the Share menu that saves figures and animations."""

import re
import textwrap
from collections.abc import Callable, Mapping
from functools import partial

from raolab.core.errors import InputError
from raolab.viz.runtime.jobs import Job, QueuedJob, downloading
from raolab.viz.runtime.page import Banner, Page
from raolab.viz.runtime.recording import Recorder, Recording, as_seen
from raolab.viz.scene.blocks import Block, Blocks, Group, Progress, Span, Text, Viewport, blocks_in
from raolab.viz.scene.controls import Button, Snapshot, choose
from raolab.viz.scene.figure import Figure

_ONLY_INSTALLED = "The installed app also saves SVG files and animations."


class ExportMenu:
    def __init__(self, page: Page) -> None:
        self._page, self._chosen = page, ""
        #: The id of the figure that it offers.
        self.figure = ""
        #: Animations yet to be recorded, each with its file's suffix.
        self._orders: list[tuple[Recorder, str]] = []
        self.progress: Progress | None = None

    def offer(self, id: str) -> None:
        self._chosen = id or self._chosen

    def blocks(self, scene: Block, holds_files: bool) -> Blocks:
        self.progress = self._record(scene)
        figures = {figure.id: figure for figure in blocks_in(scene, Figure)}
        if not figures:
            self.figure = ""
            return []
        figure = figures.get(self._chosen) or max(figures.values(), key=_is_main)
        self.figure = figure.id
        some_still = not self._page.is_published and not all(map(_moves, figures.values()))
        names = [
            ("▶ " * (some_still and _moves(each)) + _name(each), id) for id, each in figures.items()
        ]
        caution = Text("An SVG or HTML file holds the values that it draws.", "note")
        menu = (
            choose("export-figure", "Figure", names, figure.id, self.offer) if names[1:] else None
        )
        if self._page.is_published:
            return [menu, self._snapshot(figure), Text(_ONLY_INSTALLED, "note")]
        return [
            menu,
            _buttons("Save the figure", ("SVG", "PNG"), partial(self._still, figure)),
            _buttons("Save the animation", ("GIF", "WebP", "HTML"), partial(self._order, figure))
            if _moves(figure)
            else None,
            caution if holds_files else None,
        ]

    def _file_name(self, id: str, suffix: str) -> str:
        return re.sub(r"\W+", "-", f"{self._page.path} {id}".lower()) + f".{suffix}"

    def _snapshot(self, figure: Figure) -> Block | None:
        """A browser's Python has no matplotlib, so the canvas makes the picture."""
        panels = [(panel.plot.id, panel.title) for panel in figure.panels]
        key = [*figure.legend, *([Span(figure.note)] if figure.note else [])]
        button = Snapshot(
            "export-png", self._file_name(figure.id, "png"), figure.title, panels, key
        )
        row = [Text("Save the figure"), Group("cluster end", [button])]
        return Group("toolbar", row) if panels else None

    def _saving(self, id: str, suffix: str, work: Callable[..., bytes], *inputs: object) -> Job:
        return downloading(self._file_name(id, suffix), work, *inputs, suffix)

    def _still(self, figure: Figure, suffix: str) -> Job:
        return self._saving(figure.id, suffix, _still_file, figure, dict(self._page.viewports))

    def _order(self, figure: Figure, suffix: str) -> None:
        self._orders.append((Recorder(figure.id), suffix))

    def _record(self, scene: Block) -> Progress | None:
        if not self._orders:
            return None
        recorder, suffix = self._orders.pop(0)
        try:
            if recording := recorder.take(self._page, scene):
                id = recording.player.id if suffix == "html" else recording.figures[0].id
                self._page.jobs.append(QueuedJob(self._saving(id, suffix, _moving_file, recording)))
            else:
                self._orders.insert(0, (recorder, suffix))
        except InputError as failure:
            self._page.banner = Banner(str(failure))
        # Also after the last frame: the job starts only when the browser asks again.
        return Progress("Recording", recorder.share)


def _moves(figure: Figure) -> bool:
    return bool(figure.player and figure.player.frames > 1 and figure.panels)


def _is_main(figure: Figure) -> bool:
    plots = [panel.plot for panel in figure.panels]
    return _moves(figure) or any(
        plot.x and plot.camera and not plot.camera.locked for plot in plots
    )


def _name(figure: Figure) -> str:
    name = figure.title or (
        figure.panels[0].plot.description if figure.panels else "Confusion matrix"
    )
    return textwrap.shorten(name, 42, placeholder="…")


def _buttons(label: str, kinds: tuple[str, ...], save: Callable[[str], object]) -> Block:
    buttons = [Button(f"export-{k.lower()}", k, partial(save, k.lower())) for k in kinds]
    return Group("toolbar", [Text(label), Group("cluster end", buttons)])


def _still_file(figure: Figure, viewports: Mapping[str, Viewport], suffix: str) -> bytes:
    # HoloViews takes seconds to load, so it loads here, off the event loop.
    from raolab.viz.render.files import still_file

    return still_file(figure.with_plots(partial(as_seen, viewports=viewports)), suffix)


def _moving_file(recording: Recording, suffix: str) -> bytes:
    if suffix == "html":
        return recording.page()
    from raolab.viz.render.files import animation_file

    return animation_file(recording.figures, recording.frames_per_second, suffix)
