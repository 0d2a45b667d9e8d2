"""Bringing what an earlier release stored up to today's format."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from raolab.core.errors import InputError
from raolab.viz.figure.files import Source


def from_format_1(view: dict[str, Any]) -> dict[str, Any]:
    """Format 1 names a table's sheet and encoding only if the user chose them.

    They are worked out in another way now, so the stored names of the columns must find them.
    """
    with suppress(InputError, TypeError, KeyError, AttributeError):
        if recipe := view.get("recipe"):
            names: Any = [*recipe["values"], *recipe["population"], recipe["label"], recipe["date"]]
            _pin_reading(view["table"], names)
        elif names := view.get("table.columns"):
            _pin_reading(view["table.file"], names)
    return view


def _pin_reading(reading: dict[str, Any], columns: list[str]) -> None:
    from raolab.core.io.options import ReadOptions
    from raolab.core.io.tables import options_that_find

    if isinstance(source := reading["file"], Source):
        options = ReadOptions(**reading["options"])
        found = options_that_find(list(filter(None, columns)), source.path, source.name, options)
        reading["options"] = asdict(found)
