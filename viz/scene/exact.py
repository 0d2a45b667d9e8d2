"""Numbers that the user can type, or snap a drag to."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.prose import shortened

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.ASCII | re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+", re.ASCII)
_SPELLINGS = str.maketrans(",−–", ".--")


def in_full(value: float) -> str:
    """A number with all the digits that it was given, and a true minus sign."""
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.12g}").replace("-", "−")


@dataclass(frozen=True)
class Quantity:
    """A named number, and what may be typed in its place."""

    name: str
    value: float
    bounds: tuple[float, float] = (-1e12, 1e12)
    _: KW_ONLY
    whole: bool = False
    #: A drag snaps to its multiples. By default the step suits the zoom.
    step: float = 0

    def read(self, text: str) -> float:
        """The number in a text, which may have a decimal comma, a true minus or an exponent."""
        plain, (low, high) = text.strip().translate(_SPELLINGS), self.bounds
        if self.whole and "," in text and _THOUSANDS.fullmatch(plain):
            plain = plain.replace(".", "")
        kind = "a whole number" if self.whole else "a number"
        rule = f"{self.name} must be {kind} from {in_full(low)} to {in_full(high)}."
        quoted = f"“{shortened(text.strip(), 24)}”"
        if not _NUMBER.fullmatch(plain):
            raise InputError(f"{quoted} is not a number. {rule}" if plain else rule)
        value = float(plain) + 0.0  # This turns −0 into 0.
        # A bound that was worked out must itself be accepted, as the message shows it.
        if not min(low, float(f"{low:.12g}")) <= value <= max(high, float(f"{high:.12g}")):
            raise InputError(f"{quoted} is out of range. {rule}")
        if self.whole and not value.is_integer():
            raise InputError(rule)
        return min(max(value, low), high)

    def round_step(self, longest: float) -> float:
        """The largest of …, 0.1, 0.5, 1, 5, … up to `longest`. Each is a multiple of the last."""
        if self.step:
            return self.step
        unit = 10.0 ** math.floor(math.log10(longest))
        return max(5 * unit if 5 * unit <= longest else unit, float(self.whole))

    def snapped(self, value: float, step: float) -> float:
        """The nearest multiple of `step` within the bounds or, if there is none, of any number."""
        low, high = self.bounds
        first, last = math.ceil(low / step - 1e-12), math.floor(high / step + 1e-12)
        if low > 0:
            first = max(first, 1)
        if first <= last:
            value = float(f"{min(max(round(value / step), first), last) * step:.15g}")
        return min(max(value, low), high)


@dataclass(frozen=True)
class ExactValues:
    """The numbers that say where a handle is."""

    quantities: Sequence[Quantity]
    #: Puts the handle at some values, which it must not round.
    move: Callable[[Floats], None]
    #: The values at a place in the plot. By default they are the place's coordinates.
    at: Callable[[Floats], ArrayLike] = lambda place: place


@dataclass(frozen=True)
class PlayerAxis:
    """The number by which a player's position is typed."""

    name: str = "frame"
    #: Its value at the first frame.
    first: int = 1
    #: How many frames it takes to grow by 1.
    frames: int = 1
