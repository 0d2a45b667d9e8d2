"""A fitted transfer, and how it recolours a picture.

Its look-up table is the result, so every program that reads the .cube file agrees on the colours.
The 5-D mode has none: it maps colours and gradients, and rebuilds the lightness from both.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import fft
from scipy.ndimage import distance_transform_edt, map_coordinates, zoom

from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.levels import Levels, Range, rescaled, to_8_bits
from raolab.core.imaging.pictures import Planes, strips
from raolab.core.imaging.transfer.keeping import KeptColours
from raolab.core.imaging.transfer.maps import Map, guarded_map, image_map, linear_map
from raolab.core.imaging.transfer.palette import SHOWN, Palette
from raolab.core.imaging.transfer.pixels import split_alpha, to_bytes
from raolab.core.steps import Steps, finish

NO_TABLE = "The 5-D map depends on neighbouring pixels, so no look-up table can hold it."
GREY_NOTE = "The picture is grey: it can be tinted, but not colourised."
SIDE = 33
_FILE_SIDE = 2 * SIDE - 1

#: λ, the weight of the mapped lightness against the mapped gradients.
FIDELITY = 0.1
# A pixel's influence falls as exp(−√λ d), so strips with this margin join without a seam.
_MARGIN = 32
_STRIP, _IN_CACHE = 1 << 22, 1 << 14
_NOTHING_KEPT = KeptColours()


def check_strength(strength: float) -> None:
    if not 0 <= strength <= 1:
        raise InputError(f"The strength must lie from 0 to 1, not {strength}.")


def blend(before: Pixels, after: Pixels, strength: float) -> Pixels:
    """Strength mixes the picture and the full result in sRGB."""
    return to_bytes(before * np.float32((1 - strength) / 255) + after * np.float32(strength / 255))


@dataclass(frozen=True, eq=False)
class FittedMap:
    """The map between two palettes. It is built once, whichever colours are then kept."""

    source: Palette
    target: Palette
    mode: str

    @cached_property
    def carry(self) -> Map:
        source, target = self.source, self.target
        if self.mode == "mixture":
            ours, theirs = (each.sample.rows[: each.fit.seen] for each in (source, target))
            carry = guarded_map(source.mixture, target.mixture, ours, theirs)
        else:
            between = image_map if self.mode in ("single", "gradient") else linear_map
            carry = between(source.mixture.components[0], target.mixture.components[0])

        def greyed(lab: NDArray[Any]) -> NDArray[Any]:
            """A grey reference's only colour is the noise that let it be fitted."""
            moved = carry(lab)
            moved[:, 1:3] = 0
            return moved

        return greyed if target.is_grey else carry

    @cached_property
    def on_grid(self) -> Planes:
        """Where it takes the colours of the look-up table's grid, in Lab."""
        return self.carry(_grid_in_lab())


@dataclass(frozen=True, eq=False)
class Transfer:
    fitted: FittedMap = field(repr=False)
    #: The processor time spent so far on sampling and fitting.
    seconds: float
    kept: KeptColours = _NOTHING_KEPT

    @property
    def source(self) -> Palette:
        return self.fitted.source

    @property
    def target(self) -> Palette:
        return self.fitted.target

    @property
    def mode(self) -> str:
        return self.fitted.mode

    def keeping(self, kept: KeptColours) -> "Transfer":
        """The same fit, with these colours left as they are."""
        return self if kept == self.kept else replace(self, kept=kept)

    @property
    def pixels_seen(self) -> int:
        """How many pixels of each picture have been read."""
        return self.source.fit.seen

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [_on_bounds("picture", self.source), _on_bounds("reference", self.target)]
        if self.source.is_grey:
            notes.insert(0, GREY_NOTE)
        return tuple(filter(None, notes))

    def apply(self, image: ArrayLike, strength: float = 1.0) -> Pixels:
        """8-bit RGB, with alpha if the image has it. Strength blends with the image in sRGB."""
        return finish(self.apply_in_steps(image, strength))

    def apply_in_steps(self, image: ArrayLike, strength: float = 1.0) -> Steps[Pixels]:
        """As `apply`, with progress."""
        check_strength(strength)
        rgb, alpha = split_alpha(image)
        result = yield from self._recolour(rgb, alpha)
        if strength < 1:
            for rows in strips(*rgb.shape[:2]):
                result[rows] = blend(to_8_bits(rgb[rows]), result[rows], strength)
        return result if alpha is None else np.dstack([result, alpha])

    def detail(self, rgb: Levels, alpha: Pixels | None, window: tuple[slice, slice]) -> Pixels:
        """Some rows and columns of the full result, without the cost of the rest."""
        wider = tuple(slice(max(x.start - _MARGIN, 0), x.stop + _MARGIN) for x in window)
        result = finish(self._recolour(rgb[wider], None if alpha is None else alpha[wider]))
        pairs = zip(window, wider, strict=True)
        return result[tuple(slice(x.start - out.start, x.stop - out.start) for x, out in pairs)]

    def _recolour(self, rgb: Levels, alpha: Pixels | None) -> Steps[Pixels]:
        if self.mode == "gradient":
            return rebuild(self.fitted.carry, rgb, alpha, kept=self.kept)
        return look_up(self._table, rgb)

    def cube(self, strength: float = 1.0) -> bytes:
        """The look-up table as a .cube file, for sRGB pictures."""
        check_strength(strength)
        if self.mode == "gradient":
            raise InputError(NO_TABLE)
        table = ((1 - strength) * _identity() + strength * self._table).reshape(SIDE, SIDE, SIDE, 3)
        # On a grid twice as fine, tetrahedral readers stray less from the same function.
        fine = zoom(table, [*3 * [_FILE_SIDE / SIDE], 1], order=1).reshape(-1, 3)
        file = BytesIO()
        np.savetxt(file, fine, "%.5f", header=f"LUT_3D_SIZE {_FILE_SIDE}", comments="")
        return file.getvalue()

    @property
    def clipped(self) -> float:
        """The share of the sampled pixels that leave sRGB by over half a level."""
        return float((np.abs(self._unclipped - 0.5) > 0.5 + 0.5 / 255).any(1).mean())

    def flow(self, strength: float) -> tuple[Floats, Pixels]:
        """The Lab and sRGB colours of the source's sample at this strength."""
        check_strength(strength)
        rgb = blend(self.source.rgb, self._arrived, strength)
        return srgb_to_lab(rgb).astype(np.float64), rgb

    @cached_property
    def _table(self) -> Planes:
        """Where the map takes the grid's colours, clipped to sRGB."""
        return lab_to_srgb(self.kept.restrain(_grid_in_lab(), self.fitted.on_grid))

    @cached_property
    def _unclipped(self) -> Planes:
        """In 5-D, before the lightness is rebuilt."""
        values = self.source.sample.values
        moved = self.kept.restrain(values[:, :3], self.fitted.carry(values)[:, :3])
        return lab_to_srgb(moved, clip=False)

    @cached_property
    def _arrived(self) -> Pixels:
        if self.mode == "gradient":
            return to_bytes(self._unclipped[:SHOWN].clip(0, 1))
        return finish(look_up(self._table, self.source.rgb[None])).reshape(-1, 3)


def _on_bounds(name: str, palette: Palette) -> str:
    held, count = sum(palette.held), len(palette.betas)
    if not held:
        return ""
    if count == 1:
        return f"The {name}'s β is held at its bound, {palette.betas[0]:g}."
    return f"β is held at a bound in {held} of the {name}'s {count} components."


@cache
def _identity() -> Planes:
    """The grid's sRGB colours, red varying fastest."""
    return np.asarray(np.indices(3 * (SIDE,)).reshape(3, -1)[::-1].T / (SIDE - 1), np.float32)


@cache
def _grid_in_lab() -> Planes:
    lab = srgb_to_lab(_identity())
    lab.flags.writeable = False
    return lab


def look_up(table: Planes, rgb: Levels) -> Steps[Pixels]:
    """The picture under the table, by trilinear interpolation."""
    from PIL import Image, ImageFilter

    if rgb.dtype == np.uint16:
        table, rgb = _for_8_bits(table, rgb)
    lookup, result = ImageFilter.Color3DLUT(SIDE, table), np.empty(rgb.shape, np.uint8)
    for rows in strips(*rgb.shape[:2]):
        yield rows.start / len(rgb)
        result[rows] = np.asarray(Image.fromarray(rgb[rows]).filter(lookup))
    return result


def _for_8_bits(table: Planes, rgb: Levels) -> tuple[Planes, Levels]:
    """A 16-bit picture in the 8 bits that Pillow looks up, and the table for the range it uses.

    A dark or pale picture then shows no bands when the table stretches it.
    """
    used = Range(float(rgb.min()), float(rgb.max()))
    places = (used.black + _identity() * (used.white - used.black)) * ((SIDE - 1) / 65535)
    cubes = table.T.reshape(3, SIDE, SIDE, SIDE)
    part = [map_coordinates(cube, places.T[::-1], order=1, mode="nearest") for cube in cubes]
    return np.column_stack(part), rescaled(rgb, used, np.uint8)


def screened_poisson(lightness: Planes, across: Planes, down: Planes) -> Planes:
    """The u that minimises λ‖u − L‖² + ‖∇u − g‖², where ∇ takes forward differences."""
    right = FIDELITY * lightness
    right[:, :-1] -= across[:, :-1]
    right[:, 1:] += across[:, :-1]
    right[:-1] -= down[:-1]
    right[1:] += down[:-1]
    rows, columns = (
        2 - 2 * np.cos(np.pi * np.arange(n, dtype=right.dtype) / n) for n in right.shape
    )
    spectrum = fft.dctn(right, norm="ortho", overwrite_x=True)
    spectrum /= FIDELITY + rows[:, None] + columns
    return np.asarray(fft.idctn(spectrum, norm="ortho", overwrite_x=True))


def _filled(rgb: Levels, alpha: Pixels) -> Levels:
    """Clear pixels take the nearest visible colour, so that hidden ones make no gradients."""
    if alpha.all() or not alpha.any():
        return rgb
    y, x = np.asarray(
        distance_transform_edt(alpha == 0, return_distances=False, return_indices=True)
    )
    return np.asarray(rgb[y, x])


def rebuilder(carry: Map, rgb: Levels) -> Callable[[KeptColours], Pixels]:
    """One strip under a 5-D map, as a function of the kept colours, which come in only last."""
    height, width = rgb.shape[:2]
    planes = np.zeros((5, height, width), np.float32)
    pieces = list(strips(height, width, pixels=_IN_CACHE))
    before = [srgb_to_lab(rgb[rows]) for rows in pieces]
    for rows, lab in zip(pieces, before, strict=True):
        planes[:3, rows] = np.moveaxis(lab, -1, 0)
    planes[3, :, :-1], planes[4, :-1] = np.diff(planes[0], axis=1), np.diff(planes[0], axis=0)
    for rows in pieces:
        planes[:, rows] = carry(planes[:, rows].reshape(5, -1).T).T.reshape(5, -1, width)
    planes[0] = screened_poisson(planes[0], planes[3], planes[4])

    def keeping(kept: KeptColours) -> Pixels:
        result = np.empty(rgb.shape, np.uint8)
        for rows, lab in zip(pieces, before, strict=True):
            after = kept.restrain(lab, np.moveaxis(planes[:3, rows], 0, -1))
            result[rows] = to_bytes(lab_to_srgb(after))
        return result

    return keeping


def rebuild(
    carry: Map,
    rgb: Levels,
    alpha: Pixels | None = None,
    strip: int = _STRIP,
    kept: KeptColours = _NOTHING_KEPT,
) -> Steps[Pixels]:
    """The picture under a 5-D map, made in strips of about this many pixels."""
    result = np.empty(rgb.shape, np.uint8)
    for rows in strips(*rgb.shape[:2], pixels=strip):
        yield rows.start / len(rgb)
        top = max(0, rows.start - _MARGIN)
        span = slice(top, rows.stop + _MARGIN)
        visible = rgb[span] if alpha is None else _filled(rgb[span], alpha[span])
        wider = rebuilder(carry, visible)(kept)
        result[rows] = wider[rows.start - top : rows.stop - top]
    return result
