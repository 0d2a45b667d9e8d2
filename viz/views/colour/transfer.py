"""The picture before and after, with a loupe, the colour clouds and the radial histograms."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats, Pixels
from raolab.core.imaging import transfer as colour
from raolab.core.imaging.transfer.states import GREY_NOTE, NO_TABLE, blend
from raolab.core.io.images import Picture
from raolab.viz.runtime.fields import Array, Number, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Job, Task, saving
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Camera, Group, Plot, Text, Thumbnail
from raolab.viz.scene.chart import Marks, along, line_chart, line_legend
from raolab.viz.scene.controls import Button, Menu, Player, choose
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layers import Area, Dots, Drag, Handle, Label, Layer, Lines, Raster
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import number
from raolab.viz.scene.palette import own_colours
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour.state import ROLES, ColourState, Photo, credited, preview
from raolab.viz.views.common.elliptical import box_of
from raolab.viz.views.common.images.files import picture_file
from raolab.viz.views.common.images.parts import picture_box
from raolab.viz.views.common.images.replay import UNFINISHED, Replay

_LOUPE_PIXELS = 128
_AXIS_NAMES = ("lightness, L", "green to red, a", "blue to yellow, b")
_EVERYWHERE = 400.0 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_SOURCE, _TARGET = 0, 4  # colours
_LAWS = line_legend(("the picture's law", _SOURCE), ("the reference's law", _TARGET))
_UNREAD = Bitmap.exact(np.full((9, 16), 160, np.uint8))


@dataclass(frozen=True, eq=False)
class Result:
    """The map at each step of its fit so far, with a preview of each."""

    photo: Photo
    states: tuple[colour.Transfer, ...] = ()
    previews: tuple[Bitmap, ...] = ()
    #: The last state's picture at full size and strength, once it is made.
    full: Pixels | None = None


class Recolouring(NamedTuple):
    result: Result
    player: Player
    #: The map at the player's frame.
    state: colour.Transfer


def _recolour(
    photo: Photo, reference: Photo, mode: str, method: str, family: str
) -> Generator[object, None, Result]:
    image, small, result = photo.picture.levels(), photo.small, Result(photo)
    target = reference.picture.levels()
    for state in colour.fit_transfer(image, target, mode=mode, method=method, family=family):
        shown = preview(small, state.apply(small.rgb))
        yield (result := Result(photo, (*result.states, state), (*result.previews, shown)))
    # The 5-D map depends on the pixels' size, so only the full picture shows it truly.
    full = (yield from result.states[-1].apply_in_steps(image))[..., :3]
    previews = (*result.previews[:-1], preview(photo.picture, full))
    return replace(result, previews=previews, full=full)


def _score(result: Result, reference: Photo) -> colour.TransferScores:
    assert result.full is not None
    return colour.score(result.photo.picture.rgb, reference.picture.rgb, result.full)


def _file(result: Result, strength: float, suffix: str) -> bytes:
    picture, last = result.photo.picture, result.states[-1]
    if suffix == ".cube":
        return last.cube(strength)
    rgb = last.apply(picture.levels(), strength)[..., :3]
    return picture_file(replace(picture, rgb=rgb), suffix)


class TransferView(View, Replay):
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
    #: As shares of the picture's width, and of its width and height.
    divider = Number(0.35, (0, 1), undo=False)
    loupe = Array([0.7, 0.55], (0, 1), undo=False)
    recolouring = Task[Result](
        "Recolouring",
        _recolour,
        *("state.loaded_photo", "state.loaded_reference"),
        *("state.mode", "state.estimator", "state.family"),
        public="state.of_samples",
    )
    _scores = Task[colour.TransferScores](
        "Scoring",
        _score,
        "recolouring",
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
        now = result.states[player.frame]
        return Recolouring(result, replace(player, caption=f"{now.pixels_seen:,} pixels"), now)

    @figure.of("state.loaded_photo.result")
    def picture(self, photo: Photo) -> Figure:
        box = picture_box(photo.rgb.shape)
        extent, cut = np.array([box.right, box.bottom], float), self.divider * box.right

        def divide(drag: Drag) -> None:
            self.divider = round(drag.place[0] / box.right, 5)

        def look(drag: Drag) -> None:
            self.loupe = (drag.place / extent).round(5)

        across = ExactValues(
            [Quantity("across, %", 100 * self.divider, (0, 100))],
            lambda typed: self.setter("divider")(typed[0] / 100),
            lambda place: 100 * place[:1] / box.right,
        )
        shares = zip(("across, %", "down, %"), 100 * self.loupe, strict=True)
        spot = ExactValues(
            [Quantity(name, share, (0, 100)) for name, share in shares],
            lambda typed: self.setter("loupe")(typed / 100),
            lambda place: 100 * place / extent,
        )
        over: list[Layer] = []
        player, note, final = None, "", False
        if moment := self._moment:
            result, player, now = moment
            shown = result.previews[player.frame]
            over.append(Raster(shown, box, alpha=self.strength, clip=box._replace(left=cut)))
            note = GREY_NOTE * now.source.is_grey
            final = result is self.recolouring.result and player.frame == player.frames - 1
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
            Handle("loupe", self.loupe * extent, "The loupe", look, shape="lens", exact=spot),
        ]
        title = "The picture before and after"
        return Figure(
            photo.plot("picture", title, over, on_drag=divide),
            f"{title}: {colour.MODES[self.state.mode]}, at strength {self.strength:g}",
            legend=self.state.credits(),
            note=note,
            player=player if player and player.frames > 1 else None,
            hidden=("title", "legend"),
        )

    @figure.of("_moment")
    def clouds(self, moment: Recolouring) -> Figure:
        now, axes = moment.state, list(self.axes)
        box = box_of(np.vstack([now.source.lab, now.target.lab])[:, axes], 0.0005)
        x, y = (Axis(_AXIS_NAMES[axis]) for axis in axes)

        def cloud(id: str, title: str, lab: Floats, rgb: Pixels, *outlines: Layer) -> Panel:
            # On mid-grey, the darkest and the lightest colours both show in either theme.
            ground = Area([_EVERYWHERE], "faint", alpha=0.7)
            layers = [ground, Dots(lab[:, axes], own_colours(rgb), radius=2.2), *outlines]
            camera = Camera(id, "", locked=True)
            return Panel(title, Plot(id, title, box, layers, x=x, y=y, camera=camera))

        fading = 0.9 - 0.65 * self.strength
        source = Lines(now.source.outlines(self.axes), _SOURCE, width=1.1, alpha=fading)
        target = Lines(now.target.outlines(self.axes), _TARGET, width=1.1, alpha=0.75)
        lab, rgb = now.flow(self.strength)
        flowing = "The picture's colours, flowing with the strength"
        panels = [
            cloud("flow", flowing, lab, rgb, source, target),
            cloud("goal", "The reference's colours", now.target.lab, now.target.rgb, target),
        ]
        return Tiles(
            panels,
            "The two clouds of colours, in CIE Lab",
            [Text(panel.title, "label") for panel in panels],
            legend=_LAWS,
            player=moment.player,
            style="row",
        )

    @figure.of("_moment")
    def distances(self, moment: Recolouring) -> Figure:
        now = moment.state
        panels = [
            _radial("source", "Picture", now.source, _SOURCE),
            _radial("target", "Reference", now.target, _TARGET),
        ]
        law = "the fitted law" if len(now.source.betas) == 1 else "the mixture's heaviest component"
        return Tiles(
            panels,
            "Do the laws fit the colours?",
            [Text(panel.title, "heading") for panel in panels],
            "column grows",
            note=f"How far the colours lie from the centre of {law}. The solid curve is the fit, "
            "with its shape β, and the dashed one a Gaussian of the same spread.",
            player=moment.player,
            style="column unboxed",
        )

    @readout
    def magnified(self) -> Block:
        result, heading = self.recolouring.result, Text("Loupe, at full resolution", "heading")
        if result is None or result.full is None:
            return Group("column loupe", [heading])
        picture = result.photo.picture
        extent = np.array(picture.rgb.shape[:2])
        top, left = np.clip(
            self.loupe[::-1] * extent - _LOUPE_PIXELS / 2, 0, np.maximum(extent - _LOUPE_PIXELS, 0)
        ).astype(int)
        part = np.s_[top : top + _LOUPE_PIXELS, left : left + _LOUPE_PIXELS]
        before, alpha = picture.rgb[part], None if picture.alpha is None else picture.alpha[part]
        crops = {"before": before, "after": blend(before, result.full[part], self.strength)}
        thumbnails = []
        for name, crop in crops.items():
            bitmap = Bitmap.exact(Picture(name, crop, alpha).on_white())
            thumbnails.append(
                Thumbnail(bitmap, f"The loupe, {name}", id=f"loupe-{name}", caption=name)
            )
        return Group("column loupe", [heading, Group("duo", thumbnails)])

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
        return saving(
            result.photo.name, f"recoloured{suffix}", _file, result, self.strength, suffix
        )

    def _downloads(self) -> Block:
        ready, has_table = self.recolouring.result is not None, self.state.mode != "gradient"
        table = "The look-up table, as .cube"
        saves = [
            Button("jpeg", "The picture, as JPEG", partial(self._save, ".jpg"), enabled=ready),
            Button("png", "The picture, as PNG", partial(self._save, ".png"), enabled=ready),
            Button("cube", table, partial(self._save, ".cube"), enabled=ready and has_table),
            Text("Full size, at the present strength." if has_table else NO_TABLE, "note"),
        ]
        return Menu("download", "Download", saves)

    def quantities(self) -> Mapping[str, float | str | None]:
        """The scores are those of the finished map, at full strength."""
        scores = self._scores.result
        return {
            "palette": scores.palette if scores else None,
            "structure": scores.structure if scores else None,
        }

    def layout(self) -> Layout:
        side: Blocks = []
        if distances := self.distances():
            axes = Group("cluster end", [self.control("axes", style="segments")])
            side = [
                Group("toolbar", [Text(_LAWS, "legend"), axes]),
                self.clouds(),
                Group("row short", [distances, self.magnified()]),
                Text(distances.note, "note"),
            ]
        return self.arrange(
            [self.state.control("mode"), self.fitting(), self.control("strength")],
            [*self.state.actions(), self._downloads()],
            [self.picture() or Group("column grows", []), self.gallery()],
            side,
            style="broad",
        )


def _radial(id: str, name: str, palette: colour.Palette, tint: int) -> Panel:
    bars, fitted, gaussian = palette.radial
    layers: Marks = [
        Area([bars], tint, alpha=0.25),
        along(gaussian, "muted", 1.2, (4, 3)),
        along(fitted, tint, 2),
    ]
    top = 1.08 * max(each[:, 1].max(initial=0) for each in (bars, fitted, gaussian))
    description = f"{name}: distances under the fitted law"
    x, y = Axis("distance, in sd"), Axis("density")
    chart = line_chart(f"radial-{id}", description, layers, x, y, y_range=(0, top or 1))
    held = " (its limit)" if palette.held[0] else ""
    return Panel(f"{name}, β = {number(palette.betas[0], 2)}{held}", chart)
