"""Parquet files."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from raolab.core.errors import InputError
from raolab.core.io.cells import EXAMPLES, CellGrid, Cells
from raolab.core.io.options import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, check_limit
from raolab.core.populations.population_set import LeftOut

# A column past both of these holds prose or pictures, and a small file can swell to gigabytes.
_BYTES_A_NAME, _BYTES_A_COLUMN = 64, 20_000_000
_TOO_LONG, _NO_TEXT = "its cells are long texts", "it holds neither numbers, dates nor text"


def read_parquet(content: bytes) -> CellGrid:
    try:
        return _read(pa.BufferReader(content))
    except (InputError, MemoryError):
        raise
    except pa.ArrowNotImplementedError as error:
        raise InputError("The file uses a feature of Parquet that is not read.") from error
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError("The file cannot be read as Parquet; it may be damaged.") from error


def _read(source: pa.NativeFile) -> CellGrid:
    metadata = pyarrow.parquet.read_metadata(source)
    check_limit(metadata.num_columns, MAX_COLUMNS, "columns")
    check_limit(metadata.num_columns * metadata.num_rows, MAX_CELLS, "cells")
    places = {metadata.schema.column(at).path: at for at in range(metadata.num_columns)}
    # As a dictionary, a text that repeats is held once, and can be measured before it is spelt out.
    file = pyarrow.parquet.ParquetFile(
        source, metadata=metadata, read_dictionary=[*places.values()]
    )
    groups = [metadata.row_group(at) for at in range(metadata.num_row_groups)]
    longest = max(_BYTES_A_COLUMN, _BYTES_A_NAME * metadata.num_rows)
    kept, text_bytes = {}, 0
    skipped: dict[str, list[str]] = {_TOO_LONG: [], _NO_TEXT: []}
    for name in dict.fromkeys(file.schema_arrow.names):
        if name not in places:  # It is nested.
            skipped[_NO_TEXT].append(name)
            continue
        size = sum(group.column(places[name]).total_uncompressed_size for group in groups)
        if size <= longest:
            cells = file.read([name])[0]
            size = _text_bytes(cells)
        if size <= longest:
            kept[name], text_bytes = cells, text_bytes + size
        else:
            skipped[_TOO_LONG].append(name)
    check_limit(text_bytes, MAX_BYTES, "bytes of text once unpacked", "Save fewer columns.")
    columns = {}
    for name, cells in kept.items():
        try:
            columns[name] = _converted(cells)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            skipped[_NO_TEXT].append(name)
    left_out = [
        LeftOut("column", len(names), reason, tuple(names[:EXAMPLES]))
        for reason, names in skipped.items()
        if names
    ]
    index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", ())
    return CellGrid(
        list(columns),
        list(columns.values()),
        first_line=1,
        decimal_point=True,
        index=tuple(name for name in index if isinstance(name, str)),
        left_out=tuple(left_out),
    )


def _text_bytes(cells: Cells) -> int:
    cells.validate(full=True)
    if not pa.types.is_dictionary(cells.type):
        return 0
    lengths = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(each).as_py() or 0 for each in lengths)


def _converted(cells: Cells) -> Cells:
    if isinstance(cells.type, pa.UuidType):
        cells = pa.array([str(cell or "") for cell in cells.to_pylist()])
    elif pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_timestamp(cells.type):
        cells[:0].to_pandas()  # refuses an unknown time zone now
        return cells
    if pa.types.is_integer(cells.type):
        return cells
    return pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")
