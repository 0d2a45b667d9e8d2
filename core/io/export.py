"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
# Other threads wait while pandas writes a chunk.
_CELLS_A_CALL = 20_000


def to_csv(frame: "pd.DataFrame") -> bytes:
    """UTF-8 with a BOM, without the index. Text that could run gets an apostrophe in front."""
    from pandas.api.types import is_numeric_dtype

    safe = frame.reset_index(drop=True).set_axis(range(frame.shape[1]), axis=1)
    for place in safe:
        if not is_numeric_dtype(safe[place]):
            safe[place] = safe[place].astype(object).map(_defused, na_action="ignore")
    # All text is quoted, so that no separator inside a name can start a cell of its own.
    text = safe.to_csv(
        index=False,
        header=[_defused(str(name)) for name in frame.columns],
        quoting=csv.QUOTE_NONNUMERIC,
        lineterminator="\r\n",
        chunksize=max(_CELLS_A_CALL // frame.shape[1], 1),
    )
    return text.encode("utf-8-sig")


def rows_to_csv(header: Sequence[str], rows: Iterable[Sequence[str | int]]) -> bytes:
    """As `to_csv`, for a few rows, and where pandas is not at hand."""
    writer = csv.writer(text := StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(
        [_defused(x) if isinstance(x, str) else x for x in row] for row in (header, *rows)
    )
    return text.getvalue().encode("utf-8-sig")


def _defused(text: str) -> str:
    if not isinstance(text, str):
        return text
    # Where the list separator is ";", Excel splits a line there whatever the quotes.
    text = re.sub(r"(?<=[;\t\r\n])(?=[ \"]*[=+\-@])", "'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
