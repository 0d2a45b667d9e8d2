"""What the Colour page's tabs share: the two photographs, the map, and the colours to keep."""

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import numpy as np

from raolab.assets import ROOT
from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging import transfer as colour
from raolab.core.imaging.transfer.keeping import (
    MAX_KEPT,
    TOLERANCE,
    TOLERANCE_BOUNDS,
    KeptColours,
    colour_at,
)
from raolab.core.imaging.transfer.pixels import resized, split_alpha
from raolab.core.io.images import Picture
from raolab.viz.runtime.fields import Array, File, ListOf, MapOf, Number, Option
from raolab.viz.runtime.files import FileSlot, Source
from raolab.viz.runtime.state import State
from raolab.viz.runtime.tasks import Task
from raolab.viz.scene.blocks import Block, Blocks, Span
from raolab.viz.scene.controls import Button
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.elliptical import FAMILY_OPTIONS
from raolab.viz.views.common.images.parts import Shown, picture_drop

_PHOTOGRAPHERS = {
    "sunset": "Aitzol Berasategi, CC BY 4.0",
    "dandelions": "Clemens Engelhardt, CC0",
    "autumn-hills": "Aitzol Berasategi, CC BY 4.0",
    "brushes": "Trevor “Freespace”, CC BY 4.0",
    "mountain-path": "Aitzol Berasategi, CC BY 4.0",
    "stream": "Aitzol Berasategi, CC BY 4.0",
}
SAMPLES = {name: Source(name, ROOT / "photos" / f"{name}.jpg") for name in _PHOTOGRAPHERS}
ROLES = {"photo": "Picture", "reference": "Reference"}
_SMALL_PIXELS = 720 * 405


class Photo(Shown):
    def __init__(self, picture: Picture) -> None:
        picture = picture.as_photograph()
        super().__init__(picture)
        size = min(picture.rgb[..., 0].size, _SMALL_PIXELS)
        alpha = None if picture.alpha is None else resized(picture.alpha, size)
        #: A copy small enough to recolour many times a second.
        self.small = Picture(picture.name, resized(picture.rgb, size), alpha)
        self.thumbnail = Bitmap.photo(self.small.on_white(), 220)
        #: The colours at their full depth, and the alpha.
        self.levels = split_alpha(picture.levels())

    def colour_at(self, spot: Floats) -> Pixels:
        """The colour at a spot, which is given as shares of the width and the height."""
        size = np.array(self.rgb.shape[1::-1])
        return colour_at(*self.levels, *np.minimum(spot * size, size - 1).astype(int))


_sample = cache(Photo.read)


def _photo(source: Source) -> Photo:
    return _sample(source) if source in SAMPLES.values() else source.parsed(Photo.read)


def _thumbnails(sources: Sequence[Source]) -> Generator[object, None, dict[Source, Bitmap]]:
    """Only thumbnails are kept of the pictures that are not chosen, so any number can be listed."""
    found: dict[Source, Bitmap] = {}
    for source in sources:
        # A workspace may hold a damaged file, which says so when it is chosen.
        with suppress(InputError):
            found = found | {source: source.parsed(_thumbnail)}
        yield found
    return found


def _thumbnail(source: Source) -> Bitmap:
    return _photo(source).thumbnail


def credited(source: Source) -> str:
    """A picture's name and, for a sample, its photographer."""
    is_sample = source in SAMPLES.values()
    return f"{source.name} ({_PHOTOGRAPHERS[source.name]})" if is_sample else source.name


def preview(picture: Picture, recoloured: Pixels, longest: int = 1280) -> Bitmap:
    return Bitmap.photo(replace(picture, rgb=recoloured[..., :3]).on_white(), longest)


def _colours_at(photo: Photo, spots: Floats, tolerance: float) -> KeptColours:
    colours = []
    for spot in spots:
        # A link may name a transparent spot, though a click cannot.
        with suppress(InputError):
            colours.append(photo.colour_at(spot))
    return KeptColours.of(colours, tolerance)


class ColourState(State):
    own = ListOf(File())
    photo = File(SAMPLES)
    reference = File({"dandelions": SAMPLES["dandelions"], **SAMPLES})
    mode = Option[str]({name: key for key, name in colour.MODES.items()}, label="Map")
    method = Option[str](list(colour.ESTIMATORS), colour.DEFAULT_METHOD)
    family = Option[str](FAMILY_OPTIONS, label="Family")
    #: The loupe and the kept colours stand at shares of the picture's width and height.
    loupe = Array([0.7, 0.55], (0, 1), undo=False)
    kept_spots = MapOf(Array((), (0, 1), shape=(None, 2), max_length=MAX_KEPT), private=True)
    tolerance = Number(
        TOLERANCE,
        TOLERANCE_BOUNDS,
        step=1,
        label="Tolerance",
        hint="How different a colour may be from a kept one, and still be kept",
    )

    loaded_photo = Task[Photo]("Reading", _photo, "photo", keep=1, public="of_samples")
    loaded_reference = Task[Photo]("Reading", _photo, "reference", keep=1, public="of_samples")
    thumbnails = Task[dict[Source, Bitmap]]("Reading", _thumbnails, "offered", quiet=True)

    @property
    def offered(self) -> tuple[Source, ...]:
        return (*SAMPLES.values(), *self.own)

    @property
    def of_samples(self) -> bool:
        return {self.photo, self.reference} <= set(SAMPLES.values())

    @property
    def estimator(self) -> str:
        """The chosen method if this map can use it, and otherwise the default."""
        usable = self.method in colour.estimators_for(self.mode)
        return self.method if usable else colour.DEFAULT_METHOD

    @property
    def aspect(self) -> float:
        """The width over the height of the room for the picture. It stays while another is read."""
        photo = self.loaded_photo.latest
        height, width = photo.rgb.shape[:2] if photo else (9, 16)
        return float(np.clip(width / height, 0.2, 12))

    @property
    def _photo_key(self) -> str:
        """The picture's key in `kept_spots`. The user's go by number, as two may share a name."""
        return f"own {self.own.index(self.photo)}" if self.photo in self.own else self.photo.name

    @property
    def spots(self) -> Floats:
        """Where the chosen picture's kept colours were picked."""
        return self.kept_spots.get(self._photo_key, np.empty((0, 2)))

    @spots.setter
    def spots(self, spots: Floats) -> None:
        if len(spots) > MAX_KEPT:
            raise InputError(f"At most {MAX_KEPT} colours can be kept. Remove one first.")
        if len(spots):
            self.put("kept_spots", self._photo_key, spots.clip(0, 1))
        else:
            self.discard("kept_spots", self._photo_key)

    @property
    def kept_colours(self) -> KeptColours | None:
        """The colours to keep, or None while the picture is being read."""
        if (photo := self.loaded_photo.result) is None:
            return None
        if not len(self.spots):
            return KeptColours()
        return self.kept(_colours_at, photo, self.spots, self.tolerance)

    def credits(self) -> list[Span]:
        return [Span(f"{name}: {credited(self.values[role])}") for role, name in ROLES.items()]

    def swap(self) -> None:
        self.photo, self.reference = self.reference, self.photo

    def _admit(self, role: str, source: Source) -> None:
        self.own = (*self.own, source)
        setattr(self, role, source)

    def file_slots(self) -> dict[str, FileSlot]:
        def own(role: str) -> Source | None:
            return None if self.values[role] in SAMPLES.values() else self.values[role]

        def fill(role: str, source: Source) -> None:
            setattr(self, role, source)
            self.own = tuple(dict.fromkeys(filter(None, map(own, ROLES))))

        return {x.lower(): FileSlot(own(role), partial(fill, role)) for role, x in ROLES.items()}

    def actions(self) -> Blocks:
        def drop(role: str, label: str, invitation: str) -> Block:
            return picture_drop(
                f"drop-{role}", label, invitation, _photo, partial(self._admit, role)
            )

        return [
            Button("swap", "Swap", self.swap, hint="Exchange the picture and the reference"),
            drop("photo", "Open a picture", "Recolour this picture"),
            drop("reference", "Open a reference", "Take the colours of this one"),
        ]
