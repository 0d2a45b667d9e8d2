"""The part of the Share menu that saves figures and animations."""

import html
import re
from collections.abc import Callable, Mapping
from functools import partial

from raolab.core.errors import InputError
from raolab.viz.figure.controls import Button, choose
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.saving import Saver
from raolab.viz.figure.scene import (
    Block,
    Blocks,
    Group,
    Matrix,
    Plot,
    Progress,
    Prose,
    Text,
    Viewport,
)
from raolab.viz.figure.tree import blocks_in
from raolab.viz.sharing.export_figures import Figure, as_seen, figures_in, words
from raolab.viz.sharing.export_html import standalone_page
from raolab.viz.sharing.export_recording import Recorder, Recording


class ExportMenu:
    def __init__(self, path: str, saver: Saver) -> None:
        self._path, self._saver = path, saver
        self._chosen = self._failure = ""
        #: Animations yet to be recorded, each with its file's name and maker.
        self._orders: list[tuple[Recorder, str, Callable[[Recording], bytes]]] = []

    def offer(self, id: str) -> None:
        self._chosen = id

    def blocks(self, page: Exhibit, scene: Block) -> Blocks:
        progress = self._record(page, scene)
        failure = Text(self._failure, "alert", "export-failure") if self._failure else None
        figures = {figure.block.id: figure for figure in figures_in(scene)}
        if not figures:
            return [progress, failure]
        figure = figures.get(self._chosen) or next(iter(figures.values()))
        some_still = not all(each.player for each in figures.values())
        names = [
            (f"▶ {each.name}" if some_still and each.player else each.name, id)
            for id, each in figures.items()
        ]
        still = partial(self._save_still, figure, page.viewports)
        moving = partial(self._order, figure, scene)
        return [
            choose("export-figure", "Figure", names, figure.block.id, self.offer)
            if names[1:]
            else None,
            _buttons("Save the figure", ("SVG", "PNG"), still),
            _buttons("Save the animation", ("GIF", "WebP", "HTML"), moving)
            if figure.player and isinstance(figure.block, Plot)
            else None,
            Text("An SVG or HTML file holds the values that it draws.", "note")
            if page.holds_work
            else None,
            progress,
            failure,
        ]

    def _name(self, id: str, suffix: str) -> str:
        return re.sub(r"\W+", "-", f"{self._path} {id}".lower()) + f".{suffix}"

    def _save_still(self, figure: Figure, viewports: Mapping[str, Viewport], suffix: str) -> None:
        make = partial(_still, figure, dict(viewports), suffix)
        self._saver.save(self._name(figure.block.id, suffix), make)

    def _order(self, figure: Figure, scene: Block, suffix: str) -> None:
        assert figure.player
        id, make = figure.block.id, partial(_moving, figure, suffix)
        if suffix == "html":
            id, make = figure.player.id, partial(standalone_page, _title(scene))
        self._orders.append((Recorder(figure.player.id), self._name(id, suffix), make))
        self._failure = ""

    def _record(self, page: Exhibit, scene: Block) -> Progress | None:
        if not self._orders:
            return None
        recorder, name, make = self._orders.pop(0)
        try:
            if recording := recorder.take(page, scene):
                self._saver.save(name, partial(make, recording))
            else:
                self._orders.insert(0, (recorder, name, make))
        except InputError as failure:
            self._failure = str(failure)
        # Also after the last frame: the saver starts only when the browser asks again.
        return Progress("Recording", recorder.share)


def _buttons(label: str, kinds: tuple[str, ...], save: Callable[[str], None]) -> Block:
    buttons = [Button(f"export-{k.lower()}", k, partial(save, k.lower())) for k in kinds]
    return Group("toolbar", [Text(label), Group("cluster end", buttons)])


def _title(scene: Block) -> str:
    titles = [words(text) for text in blocks_in(scene, Text) if text.role == "title"]
    for prose in blocks_in(scene, Prose):
        for heading in re.findall(r"<h1>(.*?)</h1>", prose.html):
            titles.append(html.unescape(re.sub(r"<[^>]*>", "", heading)))
    return titles[0] if titles else "raolab"


def _still(figure: Figure, viewports: Mapping[str, Viewport], suffix: str) -> bytes:
    # HoloViews takes seconds to load, so it loads here, in the job's thread.
    from raolab.viz.figure.static_files import matrix_file, plot_file

    if isinstance(figure.block, Matrix):
        return matrix_file(figure.block, figure.title, suffix)
    plot = as_seen(figure.block, viewports)
    return plot_file(plot, figure.title, figure.legend([plot]), suffix)


def _moving(figure: Figure, suffix: str, recording: Recording) -> bytes:
    from raolab.viz.figure.static_frames import Film, film_file

    id = figure.block.id
    plots = recording.moments(id)
    # A heading may hold a number that moves.
    titles = [
        next((each.title for each in figures_in(scene) if each.block.id == id), "")
        for scene in recording.scenes
    ]
    pace, bounce = recording.frames_per_second, recording.player.bounce
    film = Film(plots, titles, recording.captions, figure.legend(plots), pace, bounce)
    return film_file(film, suffix)
