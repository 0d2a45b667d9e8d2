"""sRGB and CIE Lab (D65, L from 0 to 100), in single precision."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raolab.core.errors import InputError
from raolab.core.imaging.pictures import Planes

_PRIMARIES = np.array(
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]]
)
# Dividing by the primaries' own white gives every grey a = b = 0.
_TO_XYZ = (_PRIMARIES / _PRIMARIES.sum(axis=1, keepdims=True)).T.astype(np.float32)
_FROM_XYZ = np.linalg.inv(_TO_XYZ)
_TO_LAB = np.array([[0, 500, 0], [116, -500, 200], [0, 0, -200]], np.float32)
_FROM_LAB = np.linalg.inv(_TO_LAB)
_KNEE, _TOE, _SLOPE = 6 / 29, 4 / 29, 841 / 108


def unit_levels(pixels: NDArray[Any]) -> Planes:
    """From 0 to 1, whether the pixels are uint8, uint16 or floats."""
    if pixels.dtype.kind == "b" or (pixels.dtype.kind == "u" and pixels.itemsize <= 2):
        white = 1 if pixels.dtype.kind == "b" else np.iinfo(pixels.dtype).max
        return np.asarray(np.divide(pixels, white, dtype=np.float32))
    if pixels.dtype.kind != "f":
        raise InputError(
            f"Pixels must be uint8, uint16, or floats from 0 to 1, not {pixels.dtype}."
        )
    if not np.isfinite(pixels).all():
        raise InputError("The picture holds a missing or infinite value.")
    # Sharpening and resampling overshoot white and black a little.
    if pixels.size and (pixels.min() < -0.25 or pixels.max() > 1.25):
        raise InputError("Pixels that are floats must lie from 0 to 1. Rescale the picture.")
    return np.asarray(np.clip(pixels, 0, 1), np.float32)


def _linear(levels: Planes) -> Planes:
    return np.where(levels > 0.04045, ((levels + 0.055) / 1.055) ** 2.4, levels / 12.92)


_LINEAR_BYTES = _linear(unit_levels(np.arange(256, dtype=np.uint8)))


def _triples(values: NDArray[Any]) -> NDArray[Any]:
    if values.shape[-1:] != (3,):
        raise InputError(f"Colours have a last axis of 3, but the shape is {values.shape}.")
    return values.reshape(-1, 3)


def srgb_to_lab(rgb: ArrayLike) -> Planes:
    """Colours of shape (..., 3), as uint8, uint16 or floats from 0 to 1."""
    pixels = np.asarray(rgb)
    rows = _triples(pixels)
    linear = _LINEAR_BYTES[rows] if rows.dtype == np.uint8 else _linear(unit_levels(rows))
    xyz = linear @ _TO_XYZ
    roots = np.where(xyz > _KNEE**3, np.cbrt(xyz) - _TOE, _SLOPE * xyz)
    return np.asarray(roots @ _TO_LAB, np.float32).reshape(pixels.shape)


def lab_to_srgb(lab: ArrayLike, *, clip: bool = True) -> Planes:
    """Floats from 0 to 1. Without `clip`, a colour outside the gamut leaves that range."""
    values = np.asarray(lab, np.float32)
    roots = _triples(values) @ _FROM_LAB + _TOE
    linear = np.where(roots > _KNEE, roots * roots * roots, (roots - _TOE) / _SLOPE) @ _FROM_XYZ
    curved = 1.055 * np.maximum(linear, 0.003) ** (1 / 2.4) - 0.055
    rgb = np.where(linear > 0.0031308, curved, 12.92 * linear).reshape(values.shape)
    return np.asarray(rgb.clip(0, 1) if clip else rgb, np.float32)
