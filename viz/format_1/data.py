"""The Data page of format 1, which had one table with one recipe."""

from typing import Any

import numpy as np

from raolab.viz.format_1.tables import pinned
from raolab.viz.runtime.fields import IndexSet, Integer, ListOf

_MAX_POPULATIONS = 10**7
_RENAMED = {
    "tab": "view",
    "oddness": "odd.oddness",
    "table": "file.reading",
    "recipe": "file.recipe",
    "new table": "file.new.reading",
    "band": "file.selection.band",
    "selected": "file.selection.members",
    "focus": "file.selection.focus",
}


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    stored, recipe = dict(stored), stored.get("recipe") or {}
    columns = [
        name for role in ("values", "sds", "sizes", "population") for name in recipe.get(role, ())
    ]
    # A new file may lack these.
    optional = [recipe.get(role) for role in ("label", "date", "group")]
    for name, needed in (("table", columns + optional), ("new table", columns)):
        if name in stored:
            stored[name] = pinned(stored[name], needed)
    if "selected" in stored:
        indices = ListOf(Integer(0, (0, _MAX_POPULATIONS)), max_length=_MAX_POPULATIONS)
        selected = np.array(indices.load(stored["selected"]), np.intp)
        stored["selected"] = IndexSet().dump(selected)
        subset = "new" if stored.get("new table") and not len(selected) else "all"
        stored["file.selection.subset"] = "selected" if len(selected) > 1 else subset
    return {_RENAMED.get(name, name): value for name, value in stored.items()}
