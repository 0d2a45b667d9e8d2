"""Records, at build time, the views of a course that a browser cannot run."""

import gzip
import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

from raolab.core.errors import InputError
from raolab.viz.course.exhibit import single_settings
from raolab.viz.course.page import CoursePage
from raolab.viz.course.script import Course, Embed, Script, Setting
from raolab.viz.runtime.recording import frozen_plot
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.wire import deaf
from raolab.viz.scene.blocks import Block, Group, Matrix, Plot, Table, Text, Thumbnail, blocks_in
from raolab.viz.scene.controls import Button, Choice, Player, Toggle
from raolab.viz.scene.figure import Figure, Tiles
from raolab.viz.scene.layers import Raster
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.site.recorded import RECORDED, RecordedFrame, RecordedMenu, Reel
from raolab.viz.views.plane.comparison import BASELINE_OPTIONS

#: Puts a file into the site, and returns its name there.
Store = Callable[[bytes], str]

_WHOLE = "(Each choice was recorded when this site was built.)"
_PICTURE_TOPICS = ("textures", "segment", "colour")
_MAX_CHOICES, _MAX_FRAMES = 16, 10
# A map of a classifier's regions is far smaller than a picture, and has only one frame.
_MAX_CLASSIFIER_CHOICES = 48


def _needs_scikit_learn(embed: Embed) -> bool:
    """Whether it starts on an ordinary classifier, or lists one among the options of its menu."""
    if embed.view != "plane.classify":
        return embed.view == "learn.baselines"
    menus = (embed.show[name].value for name in ("rival", "rivals") if name in embed.show)
    named = [option for menu in menus if isinstance(menu, list) for option in menu]
    named += [embed.set["rival"].value] if "rival" in embed.set else []
    baselines = {word.lower() for option in BASELINE_OPTIONS.items() for word in option}
    return any(str(each).lower() in baselines for each in named)


def needs_recording(embed: Embed) -> bool:
    """Of the Data views only Time is among them, since the others run on a reduced table."""
    topic = embed.view.partition(".")[0]
    source = embed.set["source"].value if "source" in embed.set else None
    fits_rows = "table" in embed.files or source in ("table", "Penguins, or yours")
    return (
        topic in _PICTURE_TOPICS
        or embed.view in ("estimate.table", "data.time")
        or (topic == "mixtures" and fits_rows)
        or _needs_scikit_learn(embed)
    )


@lru_cache(maxsize=16)
def _compact(bitmap: Bitmap) -> Bitmap:
    """The app takes JPEG for its speed. A site has the time for WebP, which is half the size."""
    with Image.open(BytesIO(bitmap.encoded)) as image:
        if image.format != "JPEG":
            return bitmap
        image.save(file := BytesIO(), "WEBP", quality=72)
    return Bitmap(file.getvalue())


class LessonRecorder:
    """One view, run as its lesson runs it. `embeds` are all the blocks that show it."""

    def __init__(self, lesson: str, embeds: Sequence[Embed]) -> None:
        course = Course("", {lesson: Script("", "", embeds)})
        self._page = CoursePage(Scheduler(seconds=0.2), lambda: course)
        self._session, self._embeds = Session(self._page), embeds
        self.view = self._page.view_at(lesson).exhibits[embeds[0].name].view
        self._roles = self.view.roles()
        self._named = {name for embed in embeds for name in self._shown_by(embed)}

    def _shown_by(self, embed: Embed) -> dict[str, Setting]:
        return dict(embed.show or dict.fromkeys(self.view.usual_parts(), Setting(None, embed.line)))

    def settle(self) -> None:
        while True:
            if failure := self._session.settle():
                raise InputError(f"{self._embeds[0].view} could not be recorded. {failure}")
            # Its quantities may wait for work that no figure asks for.
            self.view.quantities()
            if not self._page.runs.progress():
                return
            # A scene would cancel that work, so none is made until it has ended.
            while self._page.runs.progress():
                self._page.runs.scheduler.give_time()
                self._page.runs.begin_scene()
                self.view.quantities()

    def _menus(self) -> dict[str, tuple[Choice, list[int]]]:
        """The menus that are recorded, each with the places of the options on offer."""
        found, choices = {}, 1
        is_light = any(map(_needs_scikit_learn, self._embeds))
        limit = _MAX_CLASSIFIER_CHOICES if is_light else _MAX_CHOICES
        for embed in self._embeds:
            for name, (how, _) in self._shown_by(embed).items():
                menu = self.view.show(name) if self._roles[name] == "control" else None
                if isinstance(menu, Choice) and name not in found:
                    labels = map(str, how) if isinstance(how, list) else menu.options
                    places = list(dict.fromkeys([*map(menu.options.index, labels), menu.chosen]))
                    if choices * len(places) <= limit:
                        found[name], choices = (menu, places), choices * len(places)
        return found

    def _described(self, name: str, menu: Choice, places: Sequence[int]) -> RecordedMenu:
        field = self.view.named_fields().get(name, (None, None))[1]
        stored = getattr(field, "options", {})
        if not set(menu.options) <= set(stored):
            name, stored = f"{name}_choice", {label: label for label in menu.options}
        options = {menu.options[at]: stored[menu.options[at]] for at in places}
        return RecordedMenu(name, menu.label, options, stored[menu.options[menu.chosen]])

    def _player(self) -> Player | None:
        parts = (self.view.show(name) for name in self._named if self._roles[name] == "figure")
        players = (figure.player for part in parts for figure in blocks_in(part, Figure))
        return next(filter(None, players), None)

    def _shot(self, names: Sequence[str]) -> RecordedFrame:
        self.settle()
        view, player = self.view, self._player()
        numbers = {**single_settings(view), **view.quantities()}
        # Names of columns, sheets and files may be among the settings that are words.
        plain = {name: x for name, x in numbers.items() if "." not in name}
        blocks = {name: self._frozen(view.show(name)) for name in names}
        return RecordedFrame(blocks, plain, player.caption if player else "")

    def _frozen(self, block: Block | None) -> Block | None:
        """The block without its callbacks and its controls."""
        match block:
            case Figure():
                figure = block.with_plots(self._frozen_plot)
                if isinstance(figure, Tiles):
                    figure = replace(figure, captions=list(map(self._frozen, figure.captions)))
                if isinstance(figure.content, Matrix):
                    figure = replace(figure, content=deaf(figure.content))
                # The recording's one player goes to the figure that had the view's.
                hidden = figure.hidden if figure.player else (*figure.hidden, "player")
                return replace(figure, hint="", player=None, hidden=hidden)
            case Group():
                return replace(block, children=list(map(self._frozen, block.children)))
            case Plot():
                return self._frozen_plot(block)
            case Toggle() | Button():  # the title of a small multiple
                return Text(block.label, "note")
            case Text() if block.role != "hint":
                return block
            case Table() | Matrix() | Thumbnail():
                return deaf(block)
        return None

    def _frozen_plot(self, plot: Plot) -> Plot:
        zoom = self._page.framings.get(plot.camera.id) if plot.camera else None
        layers = [
            replace(each, bitmap=_compact(each.bitmap)) if isinstance(each, Raster) else each
            for each in plot.layers
        ]
        return frozen_plot(replace(plot, box=zoom or plot.box, layers=layers))

    def reel(self, store: Store, read: Sequence[str] = ()) -> Reel:
        """`read` names the values that the prose reads, which may be hidden readouts."""
        self.settle()
        view, menus, files, pace = self.view, self._menus(), {}, 1.0
        described = {name: self._described(name, *menu) for name, menu in menus.items()}
        wanted = {*self._named, *(name for name in read if name in view.offers("readout"))}
        roles = {x: role for x, role in self._roles.items() if x in wanted and role != "control"}
        for places in product(*(places for _, places in menus.values())):
            chosen: list[Any] = []
            for (name, (menu, _)), at in zip(menus.items(), places, strict=True):
                menu.on_choose(at)
                chosen.append(described[name].options[menu.options[at]])
            self.settle()
            shots = []
            if (player := self._player()) and player.frames > 1:
                count = min(player.frames, _MAX_FRAMES)
                pace = player.frames_per_second * count / player.frames
                for frame in np.linspace(0, player.frames - 1, count)[:-1]:
                    player.on_seek(round(frame))
                    shots.append(self._shot(list(roles)))
                player.on_seek(None)
            shots.append(self._shot(list(roles)))
            files[tuple(chosen)] = store(gzip.compress(pickle.dumps(shots, 5), 6, mtime=0))
        return Reel(view.name, view.tab, view.title, roles, described, files, pace)

    def embeds_of(self, name: str, reel: Reel) -> list[Embed]:
        """The blocks that show the recording, which is registered under `name`."""
        played = []
        # A task can still be done if the recorded menus are all that the view has.
        is_whole = self.view.named_fields().keys() <= {x.field for x in reel.menus.values()}
        for embed in self._embeds:
            show = {
                part: Setting(None, how.line) if isinstance(how.value, list) else how
                for part, how in self._shown_by(embed).items()
                if part in reel.roles or part in reel.menus
            }
            if show:
                played.append(
                    Embed(
                        name,
                        embed.name,
                        embed.line,
                        show,
                        {},
                        {},
                        {},
                        task=f"{embed.task} {_WHOLE}" if is_whole and embed.task else "",
                        size=embed.size,
                        notice=RECORDED,
                    )
                )
        return played
