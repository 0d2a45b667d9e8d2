"""The Estimate page of format 1."""

from typing import Any

from raolab.viz.format_1.tables import upgrade_numeric_table


def upgrade_setup(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had a field for each family's β and each rule's gain, and one for all the drags."""
    new: dict[str, Any] = {}
    for name, value in stored.items():
        kind, _, key = name.partition(" of ")
        if kind in ("beta", "gain"):
            new.setdefault(f"{kind}s", {})[key] = value
        elif name == "edits":
            new |= {part: value[part] for part in ("truth", "start", "outliers")}
        elif name == "one.points":
            new |= {f"one.{end}": value[end] for end in ("truth", "start")}
        else:
            new[name] = value
    return new


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    return upgrade_numeric_table(upgrade_setup(stored), "table.source")
