"""TIFF, through tifffile and imagecodecs."""

import logging
import re
from dataclasses import replace
from itertools import accumulate
from math import prod
from operator import mul
from typing import Any, BinaryIO

import numpy as np
import tifffile
from numpy.typing import NDArray
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from raolab.core.arrays import Mask
from raolab.core.errors import InputError
from raolab.core.imaging.colour import lab_to_srgb
from raolab.core.imaging.levels import Range, Values, rescaled
from raolab.core.imaging.pictures import strips
from raolab.core.io.decoders.base import (
    DAMAGED,
    Decoded,
    Header,
    UnreadableError,
    check_unpacked,
    decoding,
    full_scale,
    unassociated,
    unsupported,
)

#: tifffile makes a list of all the planes that OME metadata declare.
MAX_PLANES = 1_000_000
#: How many samples of a pixel make its colour.
_COLOURS = {
    PHOTOMETRIC.MINISWHITE: 1,
    PHOTOMETRIC.MINISBLACK: 1,
    PHOTOMETRIC.PALETTE: 1,
    PHOTOMETRIC.RGB: 3,
    PHOTOMETRIC.YCBCR: 3,
    PHOTOMETRIC.CIELAB: 3,
    PHOTOMETRIC.SEPARATED: 4,
}
_JPEG = (6, 7, 33007, 34892)
_BAND_AXES = "CSE"  # tifffile's letters for channels, samples and wavelengths

# It logs the damage that `decoding` then puts in the user's terms.
logging.getLogger("tifffile").setLevel(logging.CRITICAL)


class _Tags:
    """What the values mean. Damage can give a tag any type, so each is converted as it is read."""

    def __init__(self, page: tifffile.TiffPage) -> None:
        self.photometric, self.samples = int(page.photometric), int(page.samplesperpixel)
        if "PhotometricInterpretation" not in page.tags:
            self.photometric = PHOTOMETRIC.RGB if self.samples == 3 else PHOTOMETRIC.MINISBLACK
        # tifffile scales samples of unequal depths, such as 5, 6 and 5 bits, to 8.
        self.bits = 8 if isinstance(page.bitspersample, tuple) else int(page.bitspersample)
        self.extras = tuple(map(int, page.extrasamples))
        palette = self.photometric == PHOTOMETRIC.PALETTE
        self.colormap = np.array(page.colormap, np.uint16).reshape(3, -1).T if palette else None
        no_data = page.tags.valueof("GDAL_NODATA")
        self.no_data = float(no_data.replace(",", ".")) if no_data else None
        self.orientation = page.tags.valueof("Orientation")
        self.profile = page.iccprofile if isinstance(page.iccprofile, bytes) else None


def read_header(file: BinaryIO, name: str) -> Header:
    """The main picture with all its channels, at the first time and depth."""
    with decoding(name):
        # Metadata must not lead the reader to other files.
        tiff = tifffile.TiffFile(file, _multifile=False)
        _check_planes(tiff.ome_metadata or "", name)
        series, mask = _main_series(tiff)
        page, shape = series.keyframe, tuple(map(int, series.shape))
        tags, chunk = _Tags(page), int(prod(page.chunks))
        page_size, axes = int(prod(page.shaped)), series.axes
        # Some writers give a wrong count for plain data, which tifffile then does not use.
        longest = 0 if page.is_contiguous else int(max(page.databytecounts))
    _check_variant(page, tags, name)
    longest = max(longest, series.nbytes if series.is_truncated else 0)
    if longest > tiff.filehandle.size:
        raise UnreadableError(name, DAMAGED)
    # tifffile saves an array of (height, width, a few bands) as a page for each of its rows.
    if axes == "QYX" and shape[2] <= 16 < min(shape[:2]):
        axes = "YXC"
    height, width, bands = (
        prod(size for axis, size in zip(axes, shape, strict=True) if axis in letters)
        for letters in ("Y", "X", _BAND_AXES)
    )

    def decode() -> Decoded:
        # tifffile converts YCbCr only where the JPEG decoder does that for it.
        jpeg = page.compression in _JPEG and page.shaped[0] == 1 and not tags.extras
        if tags.photometric == PHOTOMETRIC.YCBCR and not jpeg:
            file.seek(0)
            values = _from_ycbcr(file.read(), page.index, tags, name)
        else:
            values = _first_frame(series, axes, name)
        decoded = _interpreted(values, tags, name)
        if mask is None:
            return decoded
        with decoding(name):
            valid = mask.asarray().reshape(height, width) > 0
        return replace(decoded, alpha=_masked(decoded.alpha, valid))

    header = Header(height, width, bands, series.dtype.itemsize, decode)
    header.check(name)
    # A tile may be far larger than its picture, and one page may hold a whole volume.
    check_unpacked(max(chunk, page_size) * header.itemsize, name)
    return replace(header, frames=prod(shape) // (header.pixels * bands))


def _check_planes(xml: str, name: str) -> None:
    images = re.findall(r"<(?:\w+:)?Pixels\s[^>]*", xml)
    sizes = (re.findall(r"Size[ZCT]\s*=\s*[\"'](\d+)", image) for image in images)
    if sum(prod(map(int, each)) for each in sizes) > MAX_PLANES:
        raise InputError(f"{name} has more than the limit of {MAX_PLANES:,} planes.")


def _main_series(tiff: tifffile.TiffFile) -> tuple[Any, Any]:
    """The first picture that is no thumbnail or overview of another, and its mask if any."""
    areas = [
        (level, level.keyframe.imagelength * level.keyframe.imagewidth)
        for series in tiff.series
        for level in series.levels
    ]
    pictures = [(level, area) for level, area in areas if not level.keyframe.is_mask]
    largest = max(area for _, area in pictures)
    main, size = next((level, area) for level, area in pictures if 2 * area > largest)
    masks = (level.keyframe for level, _ in areas if level.keyframe.is_mask)
    return main, next((mask for mask in masks if mask.size == size), None)


def _check_variant(page: tifffile.TiffPage, tags: _Tags, name: str) -> None:
    if tags.photometric not in _COLOURS:
        model = getattr(page.photometric, "name", tags.photometric)
        raise unsupported(name, f"its colour model is {model}")
    if page.dtype is None:
        raise unsupported(name, f"its samples are of an unknown type with {tags.bits} bits")
    if page.dtype.kind == "c":
        raise unsupported(name, "its values are complex numbers")
    if not isinstance(page.compression, int):
        raise UnreadableError(name, DAMAGED)
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        scheme = getattr(page.compression, "name", page.compression)
        raise unsupported(name, f"its compression is {scheme}")


def _first_frame(series: Any, axes: str, name: str) -> Values:
    """Only the pages that hold it are decoded."""
    shape = series.shape
    first = tuple(slice(None) if axis in f"YX{_BAND_AXES}" else 0 for axis in axes)
    counts = list(accumulate(shape, mul, initial=1))
    pages = prod(shape) // series.keyframe.size
    # The leading axes run over pages. A truncated series has one page, and is not compressed.
    lead = counts.index(pages) if pages in counts and not series.is_truncated else 0
    kept = [axis for axis, at in zip(axes, first, strict=True) if at != 0]
    if lead:
        numbers = np.ix_(
            *(range(n if at != 0 else 1) for n, at in zip(shape[:lead], first, strict=False))
        )
        wanted = np.ravel_multi_index(numbers, shape[:lead])
        with decoding(name):
            found = [series[int(number)] for number in wanted.flat]
            if any(page is None for page in found):
                raise unsupported(name, "some of its channels are kept in other files")
            if any(page.keyframe.shaped != series.keyframe.shaped for page in found):
                raise UnreadableError(name, DAMAGED)
            values = np.reshape([page.asarray() for page in found], wanted.shape + shape[lead:])
    else:
        check_unpacked(series.nbytes, name)
        with decoding(name):
            values = series.asarray().reshape(shape)
    values = values[first]
    # tifffile drops an axis of length 1 from some series.
    for axis in {"Y", "X"} - set(kept):
        values, kept = values[None], [axis, *kept]
    values = np.moveaxis(values, (kept.index("Y"), kept.index("X")), (0, 1))
    return np.asarray(values.reshape(*values.shape[:2], -1))


def _from_ycbcr(content: bytes, index: int, tags: _Tags, name: str) -> Values:
    """RGB from imagecodecs' libtiff, with the mirroring undone that it does for an orientation."""
    import imagecodecs

    if tags.bits != 8 or tags.samples != 3:
        raise unsupported(name, f"it is YCbCr with {tags.samples} samples of {tags.bits} bits")
    with decoding(name):
        rgba = imagecodecs.tiff_decode(content, index, asrgb=True)
    down = -1 if tags.orientation in (3, 4, 7, 8) else 1
    across = -1 if tags.orientation in (2, 3, 6, 7) else 1
    return rgba[::down, ::across, :3]


def _interpreted(values: Values, tags: _Tags, name: str) -> Decoded:
    count = _COLOURS[PHOTOMETRIC(tags.photometric)]
    if values.shape[2] < count:
        raise UnreadableError(name, DAMAGED)
    if values.dtype.kind == "b":
        values = values.astype(np.uint8)
    kinds = dict(enumerate(tags.extras, count)) if values.shape[2] == tags.samples else {}
    alphas = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
    at = next((at for at, kind in kinds.items() if kind in alphas and at < tags.samples), None)
    opacity = None
    if at is not None:
        values, opacity = np.delete(values, at, axis=2), _opacity(values[..., at], tags.bits)
    valid = _has_data(values, tags.no_data)
    if tags.colormap is not None and values.shape[2] == 1:
        # Some writers store 8-bit colours, where TIFF asks for 16.
        colours = tags.colormap >> 8 if tags.colormap.max(initial=0) > 255 else tags.colormap
        if values.dtype.kind != "u" or values.max() >= len(colours):
            raise UnreadableError(name, DAMAGED)
        values, count = colours.astype(np.uint8)[values[..., 0]], 3
    elif values.dtype.kind == "u" and tags.bits < 16 and tags.bits != 8:
        values = full_scale(values, 2**tags.bits - 1)
    channels = count == 1 and values.shape[2] > 1
    values, extra = (values, values[..., :0]) if channels else np.split(values, [count], axis=2)
    alpha = None
    if at is not None and opacity is not None:
        alpha = np.ceil(opacity * 65535).astype(np.uint16)
        if kinds[at] == EXTRASAMPLE.ASSOCALPHA:
            values = unassociated(values, opacity)
    return Decoded(
        _grey_or_rgb(values, tags, name),
        alpha if valid is None else _masked(alpha, valid),
        channels,
        # A band of one value is only padding.
        extra if (extra != extra[:1, :1]).any() else None,
        tags.orientation,
        tags.profile,
    )


def _opacity(alpha: NDArray[Any], bits: int) -> NDArray[np.float32]:
    """From 0 to 1. GDAL marks opaque pixels with 255 in every type of picture."""
    alpha = np.nan_to_num(alpha.clip(0, None), posinf=0)
    top = float(alpha.max())
    opaque = 1 if alpha.dtype.kind == "f" else 2**bits - 1
    if top > opaque or (bits > 8 and alpha.dtype.kind != "f" and 0 < top < opaque / 16):
        opaque = top
    return np.asarray(alpha / opaque, np.float32)


def _has_data(values: Values, no_data: float | None) -> Mask | None:
    if no_data is None:
        return None
    with np.errstate(over="ignore"):
        tagged = values == no_data
    # One colour of a real pixel can well be 0 or 255, but no band of it can be −9999.
    ordinary = no_data == 0 or values.itemsize == 1
    return np.asarray(~(tagged.all(axis=2) if ordinary else tagged.any(axis=2)))


def _masked(alpha: NDArray[Any] | None, valid: Mask) -> NDArray[Any]:
    return np.asarray(valid * (np.uint8(255) if alpha is None else alpha))


def _grey_or_rgb(values: Values, tags: _Tags, name: str) -> Values:
    """CMYK stays as it is, for its profile to convert."""
    model, whole = tags.photometric, values.dtype.kind != "f"
    if model == PHOTOMETRIC.MINISWHITE:
        return ~values if whole else 1 - values
    if model not in (PHOTOMETRIC.CIELAB, PHOTOMETRIC.SEPARATED):
        return values
    if values.dtype not in (np.uint8, np.uint16):
        raise unsupported(name, f"it is {PHOTOMETRIC(model).name} in {values.dtype}")
    if model == PHOTOMETRIC.SEPARATED:
        return values
    rgb, white = np.empty(values.shape, np.uint16), np.iinfo(values.dtype).max
    for rows in strips(*values.shape[:2]):
        lab = values[rows].astype(f"i{values.itemsize}") * (256 / (white + 1))
        lab[..., 0] = values[rows, :, 0] * (100 / white)
        rgb[rows] = rescaled(lab_to_srgb(lab), Range(0, 1))
    return rgb
