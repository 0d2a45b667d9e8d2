"""The picture before and after, with a loupe and the colours that the user keeps."""

from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging import transfer as colour
from raolab.core.imaging.transfer.keeping import KeptColours
from raolab.core.imaging.transfer.states import GREY_NOTE, NO_TABLE, rebuilder
from raolab.viz.runtime.fields import Flag, Number, Option
from raolab.viz.runtime.jobs import Job, saving
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import control, figure, readout
from raolab.viz.scene.blocks import Block, Blocks, Group, Text, Thumbnail
from raolab.viz.scene.controls import Button, Menu, Player, Toggle, choose
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Drag, Handle, Label, Layer, Lines, Raster
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour import laws
from raolab.viz.views.colour.spots import loupe_window, magnify, spot_at, spot_handle
from raolab.viz.views.colour.state import ROLES, ColourState, Photo, credited, preview
from raolab.viz.views.common.images.files import picture_file
from raolab.viz.views.common.images.parts import picture_box
from raolab.viz.views.common.images.replay import UNFINISHED, Replay

_UNREAD = Bitmap.exact(np.full((9, 16), 160, np.uint8))


@dataclass(frozen=True, eq=False)
class Result:
    """The map at each step of its fit so far, with a preview of each. No colours are kept yet."""

    photo: Photo
    states: tuple[colour.Transfer, ...] = ()
    previews: tuple[Bitmap, ...] = ()


class Finished(NamedTuple):
    """The last map's picture at full size and strength, with the kept colours."""

    photo: Photo
    full: Pixels
    preview: Bitmap


class Recolouring(NamedTuple):
    result: Result
    player: Player
    #: The map at the player's frame, with the kept colours.
    state: colour.Transfer


def _small_preview(photo: Photo, state: colour.Transfer) -> Bitmap:
    return preview(photo.small, state.apply(photo.small.rgb))


def _rebuilt_preview(
    photo: Photo, rebuilt: Callable[[KeptColours], Pixels], kept: KeptColours
) -> Bitmap:
    return preview(photo.small, rebuilt(kept))


def _recolour(
    photo: Photo, reference: Photo, mode: str, method: str, family: str
) -> Generator[object, None, Result]:
    image, target, result = photo.picture.levels(), reference.picture.levels(), Result(photo)
    for state in colour.fit_transfer(image, target, mode=mode, method=method, family=family):
        shown = _small_preview(photo, state)
        yield (result := Result(photo, (*result.states, state), (*result.previews, shown)))
    return result


def _finish(result: Result, kept: KeptColours) -> Generator[object, None, Finished]:
    picture, last = result.photo.picture, _last_keeping(result, kept)
    full = (yield from last.apply_in_steps(picture.levels()))[..., :3]
    return Finished(result.photo, full, preview(picture, full))


def _last_keeping(result: Result, kept: KeptColours) -> colour.Transfer:
    return result.states[-1].keeping(kept)


def _score(finished: Finished, reference: Photo) -> colour.TransferScores:
    return colour.score(finished.photo.picture.rgb, reference.picture.rgb, finished.full)


def _file(result: Result, kept: KeptColours, strength: float, suffix: str) -> bytes:
    picture, last = result.photo.picture, _last_keeping(result, kept)
    if suffix == ".cube":
        return last.cube(strength)
    rgb = last.apply(picture.levels(), strength)[..., :3]
    return picture_file(replace(picture, rgb=rgb), suffix)


class TransferView(Replay):
    name, tab, order = "colour.transfer", "Transfer", 1
    title = "Can one picture wear another's colours?"
    lead = (
        "Fit a law to each cloud of colours, and carry one onto the other. Drag the divider "
        "and the loupe."
    )
    essentials = "picture clouds magnified mode strength"

    state = Shared(ColourState)
    strength = Number(1.0, (0, 1), label="Strength")
    axes = Option[tuple[int, int]](
        {"a, b": (1, 2), "b, L": (2, 0), "a, L": (1, 0)},
        label="Axes",
        hint="Two of the three axes of CIE Lab",
        undo=False,
    )
    shows_distances = Flag(
        False, label="Distances", hint="See how well the laws fit the colours", undo=False
    )
    keeping = Flag(
        False,
        label="Keep colours",
        hint="Click colours that must not change, such as skin or a white wall",
        sticky=True,
    )
    #: As a share of the picture's width.
    divider = Number(0.35, (0, 1), undo=False)
    recolouring = Task[Result](
        "Recolouring",
        _recolour,
        *("state.loaded_photo", "state.loaded_reference"),
        *("state.mode", "state.estimator", "state.family"),
        public="state.of_samples",
    )
    finished = Task[Finished](
        "Recolouring",
        _finish,
        *("recolouring", "state.kept_colours"),
        at_rest=True,
        public="state.of_samples",
    )
    _scores = Task[colour.TransferScores](
        "Scoring",
        _score,
        "finished",
        "state.loaded_reference",
        quiet=True,
        public="state.of_samples",
    )

    @property
    def _moment(self) -> Recolouring | None:
        """The newest result for the chosen picture, and its player."""
        state, result = self.state, self.recolouring.latest
        if result is None or result.photo is not state.loaded_photo.result:
            return None
        player = self.player_of(
            (state.photo, state.reference, state.mode, state.estimator, state.family),
            "settling",
            len(result.states),
            outdated=result is not self.recolouring.partial,
            pace=8,
            autoplay=str(id(result.states[0])),
        )
        now = self.kept(colour.Transfer.keeping, result.states[player.frame], state.kept_colours)
        return Recolouring(result, replace(player, caption=f"{now.pixels_seen:,} pixels"), now)

    def _after(self, moment: Recolouring) -> tuple[Bitmap, bool]:
        """The recoloured picture at the player's frame, and whether it is final."""
        result, player, now = moment
        is_last = result is self.recolouring.result and player.frame == player.frames - 1
        if (finished := self.finished.result) and is_last:
            return finished.preview, True
        shown = result.previews[player.frame]
        if now.kept.codes and now.mode == "gradient":
            rebuilt = self.kept(rebuilder, now.fitted.carry, result.photo.small.rgb)
            shown = self.kept(_rebuilt_preview, result.photo, rebuilt, now.kept)
        elif now.kept.codes:
            shown = self.kept(_small_preview, result.photo, now)
        # The 5-D map depends on the pixels' size, so only the full picture shows it truly.
        return shown, is_last and now.mode != "gradient"

    def _keep(self, photo: Photo, at: int, spot: Floats) -> None:
        """Move a kept colour's spot or, with an index past the end, add one."""
        photo.colour_at(spot.clip(0, 1))  # This refuses a transparent spot.
        spots = self.state.spots
        self.state.spots = np.vstack([spots[:at], spot, spots[at + 1 :]])

    def _release(self, at: int) -> None:
        self.state.spots = np.delete(self.state.spots, at, axis=0)

    @figure.of("state.loaded_photo.result")
    def picture(self, photo: Photo) -> Figure:
        box = picture_box(photo.rgb.shape)
        state, cut = self.state, self.divider * box.right

        def divide(drag: Drag) -> None:
            self.divider = round(drag.place[0] / box.right, 5)

        def keep(place: Floats) -> None:
            if ((spot := spot_at(photo, place)) == spot.clip(0, 1)).all():
                self._keep(photo, len(state.spots), spot)

        across = ExactValues(
            [Quantity("across, %", 100 * self.divider, (0, 100))],
            lambda typed: self.setter("divider")(typed[0] / 100),
            lambda place: 100 * place[:1] / box.right,
        )
        over: list[Layer] = []
        player, note, final = None, "", False
        if moment := self._moment:
            player, (shown, final) = moment.player, self._after(moment)
            over.append(Raster(shown, box, alpha=self.strength, clip=box._replace(left=cut)))
            note = GREY_NOTE * moment.state.source.is_grey
        top, after = np.array([cut, 0]), "after" if final else f"after, {UNFINISHED}"
        middle = np.array([cut, box.bottom / 2])
        over += [
            Lines([np.array([top, [cut, box.bottom]])], "panel", width=2),
            Label(top, "before", "ink", offset=(-10, 16), align="right", bold=True),
            Label(top, after, "ink", offset=(10, 16), align="left", bold=True),
            Handle(
                "divider",
                middle,
                "The divider between before and after",
                divide,
                colour="accent",
                exact=across,
            ),
            spot_handle(
                "loupe", "The loupe", photo, state.loupe, state.setter("loupe"), shape="lens"
            ),
        ]
        over += [
            spot_handle(
                f"kept-{at}",
                "A colour to keep. Delete removes it",
                photo,
                spot,
                partial(self._keep, photo, at),
                shape="ring",
                colour="accent",
                caption=str(at + 1),
                on_delete=partial(self._release, at),
            )
            for at, spot in enumerate(state.spots if self.keeping else ())
        ]
        title = "The picture before and after"
        acts = {"on_click": keep, "cursor": "crosshair"} if self.keeping else {"on_drag": divide}
        return Figure(
            photo.plot("picture", title, over, **acts),
            f"{title}: {colour.MODES[self.state.mode]}, at strength {self.strength:g}",
            legend=self.state.credits(),
            note=note,
            player=player if player and player.frames > 1 else None,
            hidden=("title", "legend"),
        )

    @figure.of("_moment")
    def clouds(self, moment: Recolouring) -> Figure:
        return laws.clouds(moment.state, self.axes, self.strength, moment.player)

    @figure.of("_moment")
    def distances(self, moment: Recolouring) -> Figure:
        return laws.distances(moment.state, moment.player)

    @readout
    def magnified(self) -> Block:
        heading, crops = Text("Loupe, at full resolution", "heading"), []
        if (result := self.recolouring.result) and (kept := self.state.kept_colours):
            window = loupe_window(result.photo, self.state.loupe)
            last = self.kept(_last_keeping, result, kept)
            for name, transfer in (("before", None), ("after", last)):
                bitmap = magnify(result.photo, window, transfer, self.strength)
                crops += [Thumbnail(bitmap, f"The loupe, {name}", id=f"loupe-{name}", caption=name)]
        return Group("column loupe", [heading, Group("duo", crops)])

    @control.of("state.loaded_photo.result")
    def swatches(self, photo: Photo) -> Block:
        """The kept colours, and the ways to add and remove them without a pointer."""
        state, chips = self.state, []
        for at, spot in enumerate(state.spots):
            with suppress(InputError):
                kept = KeptColours.of(photo.colour_at(spot))
                bitmap, name = Bitmap.exact(kept.rgb[None]), f"Stop keeping {kept.codes[0]}"
                release = partial(self._release, at)
                chips += [
                    Thumbnail(
                        bitmap, name, id=f"swatch-{at}", caption=f"{at + 1} ×", on_press=release
                    )
                ]
        add = partial(self._keep, photo, len(state.spots), state.loupe)
        clear = partial(setattr, state, "spots", state.spots[:0])
        return Group(
            "cluster swatches",
            [
                *chips,
                Button("keep-loupe", "Keep the loupe's colour", add),
                Button("keep-none", "Keep none", clear, enabled=bool(len(state.spots))),
            ],
        )

    @control
    def gallery(self) -> Block:
        state, thumbnails = self.state, self.state.thumbnails.latest or {}
        # The user's newest picture comes first, so that it is in sight however many there are.
        numbered = list(enumerate(state.offered))
        samples = len(numbered) - len(state.own)
        photos = [*reversed(numbered[samples:]), *numbered[:samples]]
        cells: list[Block] = []
        for role, name in ROLES.items():
            cells.append(Text(name, "label"))
            cells += [
                Thumbnail(
                    thumbnails.get(source, _UNREAD),
                    f"{name}: {credited(source)}",
                    id=f"{role}-{at}",
                    marked=source is state.values[role],
                    on_press=partial(setattr, state, role, source),
                )
                for at, source in photos
            ]
        return Group("choices", cells, columns=len(photos))

    @control
    def fitting(self) -> Block | None:
        state, names = self.state, colour.ESTIMATORS
        if not (methods := [(names[key], key) for key in colour.estimators_for(state.mode)]):
            return None
        estimator = choose("method", "Estimator", methods, state.estimator, state.setter("method"))
        label = f"Fit by {names[state.estimator]}"
        return Menu("fitting", label, [estimator, state.control("family")])

    def _save(self, suffix: str) -> Job | None:
        if (result := self.recolouring.result) is None:
            return None
        inputs = result, self.state.kept_colours, self.strength, suffix
        return saving(result.photo.name, f"recoloured{suffix}", _file, *inputs)

    def _downloads(self) -> Block:
        ready, has_table = self.recolouring.result is not None, self.state.mode != "gradient"
        table = "The look-up table, as .cube"
        saves = [
            Button("jpeg", "The picture, as JPEG", partial(self._save, ".jpg"), enabled=ready),
            Button("png", "The picture, as PNG", partial(self._save, ".png"), enabled=ready),
            Button("cube", table, partial(self._save, ".cube"), enabled=ready and has_table),
            Text(
                "Both have the present strength and the kept colours." if has_table else NO_TABLE,
                "note",
            ),
        ]
        return Menu("download", "Download", saves)

    def quantities(self) -> Mapping[str, float | str | None]:
        """The scores are those of the finished map, at full strength."""
        scores = self._scores.result
        return {
            "palette": scores.palette if scores else None,
            "structure": scores.structure if scores else None,
        }

    def _laws(self) -> Blocks:
        """The clouds or the histograms, with their switches and their key."""
        if not (shown := self.distances() if self.shows_distances else self.clouds()):
            return []
        to_clouds = partial(setattr, self, "shows_distances", False)
        switches = [
            self.control("axes", to_clouds, style="segments"),
            self.control("shows_distances", style="button"),
        ]
        key = Text(shown.note, "note") if shown.note else Text(shown.legend, "legend")
        return [Group("cluster", switches), shown, key]

    def layout(self) -> Layout:
        state, picture, aspect = self.state, self.picture(), self.state.aspect
        shape = "upright" if aspect < 1.15 else "wide" if aspect < 2.6 else "panorama"
        note = Text(picture.note, "note") if picture and picture.note else None
        choices = Group("column grows", [note, picture and picture.player, self.gallery()])
        parts = [
            picture and replace(picture, hidden=(*picture.hidden, "note", "player")),
            Group("row shelf", [choices, self.magnified()]),
            Group("column laws", self._laws()),
        ]
        count = len(state.spots)
        keeping = self.control("keeping", style="button")
        assert isinstance(keeping, Toggle)
        invitation = Text("Click the picture on each colour that must not change.", "hint")
        return self.arrange(
            [
                state.control("mode"),
                self.fitting(),
                self.control("strength"),
                replace(keeping, label=f"{keeping.label} ({count})") if count else keeping,
            ],
            [*state.actions(), self._downloads()],
            [Group(f"studio {shape}", parts, aspect=aspect)],
            None,
            drawer=[invitation, state.control("tolerance"), self.swatches()]
            if self.keeping
            else (),
            style="whole measured",
        )
