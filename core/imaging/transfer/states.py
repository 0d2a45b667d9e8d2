"""A fitted transfer. Its map and its table are made when first needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Pixels
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.transfer.gradients import rebuild
from raolab.core.imaging.transfer.hue import greyed
from raolab.core.imaging.transfer.maps import Map
from raolab.core.imaging.transfer.palette import SHOWN, Palette
from raolab.core.imaging.transfer.pixels import bands, filled, split_alpha, to_bytes
from raolab.core.imaging.transfer.tables import cube_file, look_up, tabulate

NO_TABLE = "The 5-D map depends on neighbouring pixels, so no look-up table can hold it."
# A picture whose a and b stay this near to 0 is grey.
_GREY = 1.0


def check_strength(strength: float) -> None:
    if not 0 <= strength <= 1:
        raise ValueError(f"The strength must lie from 0 to 1, not {strength}.")


def _blend(before: Pixels, after: Pixels, strength: float) -> Pixels:
    return to_bytes(before * np.float32((1 - strength) / 255) + after * np.float32(strength / 255))


@dataclass(frozen=True, eq=False)
class Transfer:
    source: Palette = field(repr=False)
    target: Palette = field(repr=False)
    make_map: Callable[[Palette, Palette], Map] = field(repr=False)
    #: The processor time spent so far on sampling and fitting.
    seconds: float

    @property
    def pixels_seen(self) -> int:
        """Of each picture."""
        return self.source.fit.seen

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [_on_bounds("picture", self.source), _on_bounds("reference", self.target)]
        if _is_grey(self.source):
            notes.insert(0, "The picture is grey: it can be tinted, but not colourised.")
        return tuple(filter(None, notes))

    def apply(self, image: ArrayLike, strength: float = 1.0) -> Pixels:
        """8-bit RGB, with alpha if the image has it. Strength blends with the image in sRGB."""
        check_strength(strength)
        rgb, alpha = split_alpha(image)
        if self._has_gradients:
            result = rebuild(self._map, filled(rgb, alpha))
        else:
            result = look_up(self._table, rgb)
        if strength < 1:
            for band in bands(*rgb.shape[:2]):
                result[band] = _blend(rgb[band], result[band], strength)
        return result if alpha is None else np.dstack([result, alpha])

    def cube(self, strength: float = 1.0) -> bytes:
        """The look-up table as a .cube file, for sRGB pictures."""
        check_strength(strength)
        if self._has_gradients:
            raise ValueError(NO_TABLE)
        return cube_file(self._table, strength)

    @property
    def clipped(self) -> float:
        """The share of the sampled pixels that leave sRGB by over half a level."""
        return float((np.abs(self._unclipped - 0.5) > 0.5 + 0.5 / 255).any(1).mean())

    def flow(self, strength: float) -> tuple[Floats, Pixels]:
        """The Lab and sRGB colours of the source's sample at this strength."""
        check_strength(strength)
        rgb = _blend(self.source.rgb, self._arrived, strength)
        return srgb_to_lab(rgb).astype(np.float64), rgb

    @property
    def _has_gradients(self) -> bool:
        return self.source.fit.model.dimension == 5

    @cached_property
    def _map(self) -> Map:
        carry = self.make_map(self.source, self.target)
        return greyed(carry) if _is_grey(self.target) else carry

    @cached_property
    def _table(self) -> Planes:
        return tabulate(self._map)

    @cached_property
    def _unclipped(self) -> Planes:
        """In 5-D, before the lightness is rebuilt."""
        return lab_to_srgb(self._map(self.source.sample.values)[:, :3], clip=False)

    @cached_property
    def _arrived(self) -> Pixels:
        if self._has_gradients:
            return to_bytes(self._unclipped[:SHOWN].clip(0, 1))
        return look_up(self._table, self.source.rgb[None]).reshape(-1, 3)


def _is_grey(palette: Palette) -> bool:
    return bool(np.abs(palette.sample.values[:, 1:3]).max() < _GREY)


def _on_bounds(name: str, palette: Palette) -> str:
    betas, (low, high) = np.array(palette.betas), palette.fit.model.bounds
    pinned = betas[np.isclose(betas, low) | np.isclose(betas, high)]
    if not len(pinned):
        return ""
    if len(betas) == 1:
        return f"The {name}'s β is held at its bound, {pinned[0]:g}."
    return f"β is held at a bound in {len(pinned)} of the {name}'s {len(betas)} components."
