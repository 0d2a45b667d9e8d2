"""The Mixtures page of format 1, which kept a family, a K and a start only for the data on show."""

from typing import Any

from raolab.viz.format_1.tables import upgrade_numeric_table
from raolab.viz.views.common.tables.numeric import PENGUINS, fingerprint

_RENAMED = {
    "against": "race.against",
    "methods": "race.estimators",
    "focus": "race.focus",
    "frame": "race.frame",
}


def upgrade_setup(stored: dict[str, Any]) -> dict[str, Any]:
    new, source = upgrade_numeric_table(stored, "table"), stored.get("source", "separated")
    for old, name in (("family", "families"), ("components", "sizes")):
        if old in new:
            new[name] = {source: new.pop(old)}
    if (start := new.pop("start", None)) is None:
        return new
    if source != "table":
        return new | {"starts": {f"{source} {len(start)}": start}}
    file = stored["table.file"]["file"]
    table = fingerprint((PENGUINS if file == "sample" else file).name, *stored["table.columns"])
    return new | {"table_starts": {f"{table} {len(start)}": start}}


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    return {_RENAMED.get(name, name): value for name, value in upgrade_setup(stored).items()}
