"""Format 1 names a table's sheet and encoding only if the user chose them.

They are worked out in another way now, so the stored names of the columns must find them.
"""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from raolab.core.errors import InputError
from raolab.core.io.options import ReadOptions
from raolab.viz.runtime.files import Source


def pinned(reading: Any, columns: list[str | None] | None) -> Any:
    """A stored file with its options, set so that it has these columns."""
    if reading is None:
        return None
    source, options = reading["file"], ReadOptions(**reading["options"])
    if isinstance(source, Source) and columns:
        from raolab.core.io.tables import options_that_find

        with suppress(InputError):
            options = options_that_find(
                list(filter(None, columns)), source.path, source.name, options
            )
    return {"file": source, "options": asdict(options)}


def upgrade_numeric_table(stored: dict[str, Any], prefix: str) -> dict[str, Any]:
    """A page with its "table.…" fields as a `NumericTable` holds them, under a new prefix."""
    new = {name: value for name, value in stored.items() if not name.startswith("table.")}
    columns = stored.get("table.columns")
    if "table.file" in stored:
        new[f"{prefix}.file"] = pinned(stored["table.file"], columns)
    if columns:
        new[f"{prefix}.chosen"] = {"": {"names": columns, "axes": stored.get("table.axes", [0, 1])}}
    return new
