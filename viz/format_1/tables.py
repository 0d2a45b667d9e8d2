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
    from raolab.core.io.revisions import options_that_find

    if reading is None:
        return None
    source, options = reading["file"], ReadOptions(**reading["options"])
    if isinstance(source, Source) and columns:
        with suppress(InputError):
            options = options_that_find(
                list(filter(None, columns)), source.path, source.name, options
            )
    return {"file": source, "options": asdict(options)}
