"""Users' names in a saved figure: characters that a file can hold, and fonts that have them."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_USUAL_FAMILY = "DejaVu Sans"
# XML forbids most of these, and no font draws any of them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with a space for each control character, other than a line break."""
    return _UNPRINTABLE.sub(" ", text)


def letters_wide(text: str) -> int:
    """The text's width in Latin letters, of which a Chinese character takes two."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def wrapped(text: str, letters: int) -> str:
    """Lines as wide as so many Latin letters. matplotlib's own wrapping reads $ as mathematics."""
    return textwrap.fill(printable(text), letters * len(text) // (letters_wide(text) or 1) or 1)


def families_for(texts: Iterable[str]) -> list[str]:
    """matplotlib's own font, and then the installed ones that have the characters it lacks."""
    letters = frozenset(map(ord, printable("".join(texts)).replace("\n", "")))
    usual = font_manager.get_font(font_manager.findfont(_USUAL_FAMILY))
    missing = frozenset(code for code in letters if not usual.get_char_index(code))
    return [_USUAL_FAMILY, *(_installed_families(missing) if missing else ())]


@lru_cache(maxsize=64)
def _installed_families(missing: frozenset[int]) -> tuple[str, ...]:
    # matplotlib's list of fonts is written once, and lacks any that were installed later.
    fonts: list[tuple[str, str, frozenset[int]]] = []
    for path in sorted(font_manager.findSystemFonts()):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            if font.scalable and (held := frozenset(filter(font.get_char_index, missing))):
                fonts.append((font.family_name, path, held))
    chosen = []
    while useful := [font for font in fonts if font[2] & missing]:
        family, _, held = max(useful, key=lambda font: (len(font[2] & missing), "Sans" in font[0]))
        for name, path, _ in fonts:
            if name == family:
                font_manager.fontManager.addfont(path)
        chosen.append(family)
        missing -= held
    return tuple(chosen)
