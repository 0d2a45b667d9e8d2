"""What every decoder gives, the limits that it keeps, and how its failures are explained."""

import errno
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.errors import InputError
from raolab.core.imaging.levels import Range, Values, rescaled

MAX_PIXELS = 80_000_000
#: Decoders spend memory and time on each row, however short it is.
MAX_SIDE = 200_000
MAX_BANDS = 1_000
MAX_DECODED_BYTES = 1_000_000_000

DAMAGED = "damaged or cut short"
# The libraries have no common types for these failures, so their words have to tell.
_NO_MEMORY = re.compile(r"out of memory|memory allocation|insufficient memory|new thread", re.I)
_NO_SUPPORT = re.compile(r"unsupported|not (yet )?(supported|implemented)|cannot handle", re.I)


class UnreadableError(InputError):
    """One file cannot be used. `reason` completes both "it is …" and "they are …"."""

    def __init__(self, name: str, reason: str, advice: str = "") -> None:
        super().__init__(f"{name} is {reason}. {advice}".strip())
        self.reason = reason


@dataclass(frozen=True, eq=False)
class Decoded:
    #: Grey, RGB or CMYK, unless they are `channels`. They are not multiplied by alpha.
    values: Values
    #: (height, width), of an unsigned type whose largest value is opaque.
    alpha: NDArray[Any] | None = None
    #: Whether the values are separate measurements, and not the parts of a colour.
    channels: bool = False
    #: Bands that come with the colours, such as infrared.
    extra: Values | None = None
    #: As in EXIF and TIFF, from 1 to 8.
    orientation: object = 1
    profile: bytes | None = None


@dataclass(frozen=True)
class Header:
    """What is known of a picture before it is decoded."""

    height: int
    width: int
    bands: int
    #: The bytes of one value.
    itemsize: int
    decode: Callable[[], Decoded]
    #: The times or depths that a stack holds, of which the first is decoded.
    frames: int = 1

    @property
    def pixels(self) -> int:
        return self.height * self.width

    @property
    def nbytes(self) -> int:
        return self.pixels * self.bands * self.itemsize

    def check(self, name: str) -> None:
        if min(self.height, self.width, self.bands) < 1:
            raise UnreadableError(name, DAMAGED)
        if self.pixels > MAX_PIXELS:
            raise too_many_pixels(name)
        if max(self.height, self.width) > MAX_SIDE:
            raise _past(name, f"{MAX_SIDE:,} pixels on a side")
        if self.bands > MAX_BANDS:
            raise _past(name, f"{MAX_BANDS:,} bands")
        check_unpacked(self.nbytes, name)


def check_unpacked(nbytes: int, name: str) -> None:
    if nbytes > MAX_DECODED_BYTES:
        raise _past(name, f"{MAX_DECODED_BYTES // 10**6:,} MB once unpacked")


def too_many_pixels(name: str) -> InputError:
    return _past(name, f"{MAX_PIXELS // 10**6} megapixels")


def _past(name: str, limit: str) -> InputError:
    return InputError(f"{name} has more than the limit of {limit}. Save a smaller copy.")


def unsupported(name: str, variant: str) -> UnreadableError:
    return UnreadableError(
        name,
        "of a variant that cannot be read",
        f"The cause: {variant.rstrip('. ')}. Save it again as a PNG or a plain TIFF.",
    )


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """For calls to a library alone, so that a fault in our own code never passes for damage."""
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            # They warn of damaged metadata, which a viewer ignores.
            warnings.filterwarnings("ignore", module="PIL|tifffile")
            yield
    except (InputError, MemoryError, ImportError):
        raise
    # Decoders report damage with exceptions of many kinds.
    except Exception as error:
        # A damaged offset makes a seek invalid. Any other number comes from the system.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        words = " ".join(filter(str.isprintable, str(error).split()))[:160]
        if "Security limit" in words:  # libheif files this under a lack of memory.
            raise UnreadableError(name, "past a limit of the decoder", f"{words}.") from error
        if _NO_MEMORY.search(words):
            raise MemoryError from error
        if isinstance(error, NotImplementedError) or _NO_SUPPORT.search(words):
            raise unsupported(name, words) from error
        raise UnreadableError(name, DAMAGED) from error


def full_scale(values: Values, white: int) -> Values:
    """Levels up to `white`, such as 15 or 4095, on the scale of 8 or 16 bits. None merge."""
    return rescaled(values, Range(0, white), np.uint8 if white < 256 else np.uint16)


def unassociated(values: Values, opacity: NDArray[Any]) -> Values:
    """Undo the multiplication of colours by an opacity from 0 to 1."""
    with np.errstate(over="ignore", invalid="ignore"):  # What is not finite is masked later.
        plain = values / np.where(opacity > 0, opacity, 1).astype(np.float32)[..., None]
    if values.dtype.kind != "u":
        return np.asarray(plain)
    return full_scale(plain, np.iinfo(values.dtype).max)
