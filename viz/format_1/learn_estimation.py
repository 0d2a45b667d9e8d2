"""Lessons 7 and 8 of format 1, which stored some of the fields of the pages that they show."""

from typing import Any

from raolab.viz.format_1 import colour, estimate, mixtures


def upgrade(lesson: str, fields: dict[str, Any]) -> dict[str, Any]:
    new: dict[str, Any] = {}
    for figure in {name.partition(".")[0] for name in fields if "." in name}:
        own = {n.partition(".")[2]: x for n, x in fields.items() if n.startswith(f"{figure}.")}
        if lesson == "gradient":
            # A view's own fields, such as "race.frame", had its tab's name.
            own = {name.rpartition(".")[2]: x for name, x in estimate.upgrade_setup(own).items()}
        elif figure == "plane":
            own = mixtures.upgrade_setup(own)
        elif figure == "colour":
            own = {name.removeprefix("transfer."): x for name, x in colour.upgrade(own).items()}
        new |= {f"{lesson}.{figure}.{name}": value for name, value in own.items()}
    return new | {f"{lesson}.{name}": value for name, value in fields.items() if "." not in name}
