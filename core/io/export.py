"""Results as CSV that is safe to open in a spreadsheet."""

import csv
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO, StringIO
from typing import TYPE_CHECKING

import numpy as np

from raolab.core.arrays import Mask
from raolab.core.steps import Steps

if TYPE_CHECKING:
    import pandas as pd

    from raolab.core.io.cells import Cells
    from raolab.core.io.tables import Table

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# A number with a sign is no formula, whichever marks it is written with.
_NUMBER = re.compile("[-+][.,]?[0-9][0-9.,\xa0\u202f]*([eE][-+]?[0-9]+)?( ?%)?")
# `_defused` changes no text that lacks all of these.
_SUSPECT = r"^[\s\pZ\pC]*[=+\-@＝＋－＠]|[;\t\r\n]"
# Other threads wait while pandas writes a chunk.
_CELLS_A_CALL = 20_000
_CELLS_A_STEP = 100_000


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


def rows_to_csv(header: Sequence[str], rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """As `to_csv`, for a few rows, and where pandas is not at hand."""
    writer = csv.writer(text := StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(
        [_defused(x) if isinstance(x, str) else x for x in row] for row in (header, *rows)
    )
    return text.getvalue().encode("utf-8-sig")


def table_to_csv(table: "Table", kept: Mask, results: Mapping[str, np.ndarray]) -> Steps[bytes]:
    """As `to_csv`: every row of a user's table as it was written, and further columns after it.

    `results` have a value for each row that is `kept`. The other rows get blanks, as does NaN.
    Where names clash, the user's column keeps its own, and ours gets a number.
    """
    import pyarrow as pa
    import pyarrow.csv

    from raolab.core.io.layout import unique_names

    own = table.as_written()
    header = list(map(_defused, unique_names([*own, *results])))
    file, done = BytesIO(), 0
    file.write(BOM_UTF8)
    size = max(_CELLS_A_STEP // len(header), 200)
    for start in range(0, len(table), size):
        scored = kept[start : start + size]
        places, some = pa.array(scored.cumsum() - 1, mask=~scored), slice(done, done + scored.sum())
        columns = [_defused_cells(cells[start : start + size]) for cells in own.values()]
        columns += [pa.array(x[some], from_pandas=True).take(places) for x in results.values()]
        options = pyarrow.csv.WriteOptions(include_header=start == 0)
        pyarrow.csv.write_csv(pa.table(columns, header), file, options)
        done = some.stop
        yield start / len(table)
    return file.getvalue()


def _defused_cells(cells: "Cells") -> "Cells":
    """Arrow picks out the few cells that may need it, since Python would be slow on them all."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from raolab.core.io.cells import as_text, chunks, matches

    text = pa.concat_arrays(chunks(as_text(cells)))
    suspect = matches(text, _SUSPECT) & ~matches(text, f"^(?:{_NUMBER.pattern})$")
    safe = pa.array(map(_defused, text.filter(suspect).to_pylist()), pa.string())
    return pc.replace_with_mask(text, suspect, safe)


def _defused(text: str) -> str:
    if not isinstance(text, str):
        return text
    # Where the list separator is ";", Excel splits a line there whatever the quotes.
    text = re.sub(r"(?<=[;\t\r\n])(?=[ \"]*[=+\-@])", "'", text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
