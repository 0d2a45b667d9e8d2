"""chardet names a text file's encoding. Where it only guesses, the user is asked."""

import re
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import chardet

from raolab.core.io.options import AmbiguousError

#: What spreadsheets and editors write besides Unicode.
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
}

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = "cp1252"
_SURE = 0.3
_MOST_OFFERED = 3
_MOST_CELLS = 1000
_BLOCK = 1 << 20


def detect_encoding(path: Path, code_page: str | None = None) -> str | None:
    """None if the file is no text. Where its names are too few to tell, `code_page` or an error."""
    with path.open("rb") as file:
        head = file.read(4096)
        file.seek(0)
        sample = head if head.count(0) > len(head) / 5 else _cells_beyond_ascii(file)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        compat_names=False,
        include_encodings=(*_UNICODE, *CODE_PAGES),
    )
    best, confidence = guesses[0]["encoding"], guesses[0]["confidence"]
    if best not in CODE_PAGES or confidence >= _SURE:
        return best
    if code_page:
        return code_page
    likely = [str(guess["encoding"]) for guess in guesses if guess["encoding"] in CODE_PAGES]
    tied = sum(guess["confidence"] == confidence for guess in guesses)
    # Most such files are Western, so any lead will do for that reading.
    if len(_readings(sample, [*likely[:tied], _WESTERN])) == 1:
        return best
    raise _question(sample, _readings(sample, [*likely[:_MOST_OFFERED], _WESTERN]))


def _readings(sample: bytes, encodings: list[str]) -> list[str]:
    """Of code pages that read the text alike, the first stands for all."""
    found: dict[str, str] = {}
    for name in encodings:
        found.setdefault(sample.decode(name, "replace"), name)
    return list(found.values())


def _cells_beyond_ascii(file: BinaryIO) -> bytes:
    """Digits and repeats mislead the detector, and a table's one accent may be on its last line."""
    cells: dict[bytes, None] = {}
    while len(cells) < _MOST_CELLS and (block := file.read(_BLOCK) + file.readline(_BLOCK)):
        if not block.isascii():
            lines = islice((line for line in block.splitlines() if not line.isascii()), _MOST_CELLS)
            parts = re.split(rb"[,;\t\0]", b",".join(lines))
            cells |= dict.fromkeys(part for part in parts if not part.isascii())
    return b"".join(cell + b" " for cell in cells)


def _question(sample: bytes, encodings: list[str]) -> AmbiguousError:
    def readings(word: bytes) -> list[str]:
        return [word.decode(encoding, "replace").strip('"')[:24] for encoding in encodings]

    texts = max(map(readings, sample.split()), key=lambda each: len(set(each)))
    return AmbiguousError(
        "The file does not say how its text is encoded: it may hold "
        f"{' or '.join(map(repr, dict.fromkeys(texts)))}.",
        "encoding",
        {f"{text} ({CODE_PAGES[name]})": name for text, name in zip(texts, encodings, strict=True)},
    )
