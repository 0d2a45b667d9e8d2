"""How far a workbook's sheets reach, found without loading them.

calamine holds a sheet as a full rectangle, so one stray cell in a far corner would take gigabytes.
"""

import re
import struct
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import PurePosixPath
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

from raolab.core.errors import InputError

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*><(?:\w+:)?[vfi]')
# A sheet past both of these is all but empty.
_SMALL_AREA, _AREA_A_CELL = 2_000_000, 20


@dataclass
class Extent:
    height: int = 0
    width: int = 0
    #: How many cells hold something.
    filled: int = 0
    #: The column, first row and last row of each cell that is merged downwards, counted from 0.
    #: It is given for OpenDocument only, where calamine does not report it.
    merged: list[tuple[int, int, int]] = field(default_factory=list)

    def add(self, row: int, column: int, count: int = 1) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)
        self.filled += count

    @property
    def has_stray_cell(self) -> bool:
        return self.height * self.width > max(_SMALL_AREA, _AREA_A_CELL * self.filled)

    def check(self, sheet: str) -> None:
        if self.has_stray_cell:
            raise InputError(
                f"Sheet {sheet!r} reaches row {self.height:,} and column {self.width:,}, but "
                "nearly all of it is empty. Delete the stray cell out there: Ctrl-End goes to it."
            )


def office_open_xml(archive: ZipFile, sheet: str) -> Extent:
    """Of one sheet of an .xlsx or .xlsm workbook."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = {
        value
        for each in sheets
        for key, value in each.items()
        if each.get("name") == sheet and key.endswith("}id")
    }
    extent = Extent()
    for link in fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        if link.get("Id") in links:
            with archive.open(str(PurePosixPath("/xl", link.get("Target", "")))[1:]) as part:
                while block := part.read(1 << 22):
                    if cells := _FILLED_CELL.findall(block + part.readline(1 << 10)):
                        letters, rows = zip(*cells, strict=True)
                        extent.add(int(rows[-1]), max(map(_column, set(letters))), len(cells))
    return extent


def _column(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))


def binary_sheet(content: bytes) -> Extent:
    """Of a sheet of an .xlsb workbook. The size that it declares is often wrong."""
    part = BytesIO(content)

    def number() -> int:
        byte = (part.read(1) or b"\0")[0]
        return (byte & 127) + (number() << 7 if byte > 127 else 0)

    extent, row = Extent(), 0
    # A record is its kind, its length and its body. Past the end, both numbers are 0.
    while (record := (number(), part.read(number()))) != (0, b""):
        kind, body = record
        if kind == 0:  # BrtRowHdr
            row = struct.unpack_from("<I", body)[0] + 1
        elif 2 <= kind <= 11:  # a cell with a value or a formula
            extent.add(row, struct.unpack_from("<I", body)[0] + 1)
    return extent


def open_document(archive: ZipFile) -> dict[str, Extent]:
    """Of every sheet of an .ods workbook, by name."""
    extents, extent = {}, Extent()
    row = column = rows = 0
    with archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            kind = element.tag.removeprefix(_TABLE)
            if event == "start":
                if kind == "table":
                    extent, row = Extent(), 0
                    extents[element.get(f"{_TABLE}name", "")] = extent
                elif kind == "table-row":
                    rows, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            elif kind == "table-row":
                row += rows
                element.clear()
            elif kind in ("table-cell", "covered-table-cell"):
                if (height := int(element.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    extent.merged.append((column, row, row + height - 1))
                column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if element.get(_VALUE_TYPE):
                    extent.add(row + rows, column)
    return extents
