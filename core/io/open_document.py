"""The merged cells of an OpenDocument spreadsheet, which calamine does not report."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from raolab.core.errors import InputError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def is_open_document(path: Path) -> bool:
    with path.open("rb") as file:
        return b"opendocument" in file.read(100)


def merged_downwards(path: Path, sheet: str) -> Iterator[tuple[int, int, int]]:
    """Each such cell's column, first row and last row, counted from 0."""
    name, row, column = None, 0, 0
    try:
        with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
            for event, element in iterparse(content, ("start", "end")):
                kind = element.tag.removeprefix(_TABLE)
                if event == "start":
                    if kind == "table":
                        name, row = element.get(f"{_TABLE}name"), 0
                elif kind == "table-row":
                    row, column = row + int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
                    element.clear()
                elif kind in ("table-cell", "covered-table-cell"):
                    height = int(element.get(f"{_TABLE}number-rows-spanned", 1))
                    if name == sheet and height > 1:
                        yield column, row, row + height - 1
                    column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
    except (zipfile.BadZipFile, ParseError, KeyError) as error:
        raise InputError("The file cannot be read as a workbook; it may be damaged.") from error
