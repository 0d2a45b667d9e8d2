"""Plays back a view that needs more than a browser has: pictures, tables or scikit-learn."""

import gzip
import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

from raolab.viz.runtime.fields import Integer, Maybe, Option
from raolab.viz.runtime.view import View, Visit
from raolab.viz.scene.blocks import Block, Group
from raolab.viz.scene.controls import Player
from raolab.viz.scene.figure import Figure

RECORDED = (
    "Recorded when this site was built. The installed raolab app works it out live, also for "
    "your own files."
)


class RecordedFrame(NamedTuple):
    """One frame of a view. Its blocks take no events."""

    blocks: Mapping[str, Block | None]
    quantities: Mapping[str, float | str | None]
    caption: str


class RecordedMenu(NamedTuple):
    #: The view's own field if the menu has one, so that a link from the app finds its choice.
    field: str
    label: str
    options: Mapping[str, Any]
    first: Any


@dataclass(frozen=True)
class Reel:
    #: The view that was recorded, with its tab and title.
    view: str
    tab: str
    title: str
    #: The role of each figure and readout.
    roles: Mapping[str, str]
    #: By the names of their controls.
    menus: Mapping[str, RecordedMenu]
    #: For each choice of the menus' values, the file that holds its shots.
    files: Mapping[tuple[Any, ...], str]
    frames_per_second: float


def recorded_view(name: str, reel: Reel, fetch: Callable[[str], bytes]) -> type[View]:
    """Registers a view that offers the reel's parts under their own names."""

    @cache
    def shots_in(file: str) -> Sequence[RecordedFrame]:
        shots: Sequence[RecordedFrame] = pickle.loads(gzip.decompress(fetch(file)))
        return shots

    class Recorded(View):
        tab, title, lead = reel.tab, reel.title, RECORDED
        frame = Maybe(Integer(), undo=False)

        @property
        def shots(self) -> Sequence[RecordedFrame]:
            return shots_in(reel.files[tuple(self.values[x.field] for x in reel.menus.values())])

        @property
        def shot(self) -> RecordedFrame:
            return self.shots[self.frame_at("frame", len(self.shots))]

        def quantities(self) -> Mapping[str, float | str | None]:
            return self.shot.quantities

        def visit(self) -> Visit:
            """This names no page of the site, whose own Mixtures would show other data."""
            return Visit(reel.view)

        @classmethod
        def offers(cls, role: str) -> list[str]:  # type: ignore[override]
            roles = {**reel.roles, **dict.fromkeys(reel.menus, "control")}
            return [part for part in roles if roles[part] == role]

        def show(self, name: str, **options: Any) -> Block | None:
            if name in reel.menus:
                menu = self.control(reel.menus[name].field, then=lambda: self.reset("frame"))
                return replace(menu, id=self.scope + name)  # type: ignore[type-var]
            player = None
            if len(self.shots) > 1:
                id, pace = f"{self.scope}replay", reel.frames_per_second
                caption = self.shot.caption
                player = self.player("frame", id, len(self.shots), caption, frames_per_second=pace)
            return _playing(self.shot.blocks[name], player)

    fields = {x.field: Option(x.options, x.first, label=x.label) for x in reel.menus.values()}
    return type("Recorded", (Recorded,), {"name": name, **fields})


def _playing(block: Block | None, player: Player | None) -> Block | None:
    if isinstance(block, Group):
        return replace(block, children=[_playing(each, player) for each in block.children])
    return replace(block, player=player) if isinstance(block, Figure) else block
