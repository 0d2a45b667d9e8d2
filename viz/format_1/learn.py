"""Format 1 stored the open lesson alone. Today each field's name starts with its lesson's."""

from importlib import import_module
from typing import Any

from raolab.viz.format_1.plane import upgrade_centre

_CAMERAS = {"averaging-descent": "averaging-centre-centre"}


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    lesson = stored.get("lesson", "points")
    new = {name: value for name, value in stored.items() if name.startswith("$")}
    fields = {name: stored[name] for name in stored if name not in (*new, "lesson")}
    if isinstance(cameras := new.get("$cameras"), dict):
        new["$cameras"] = {_CAMERAS.get(id, id): box for id, box in cameras.items()}
    if "lesson" in stored:
        new["view"] = lesson
    if lesson in ("gradient", "mixtures"):
        estimation = import_module("raolab.viz.format_1.learn_estimation")
        return new | dict(estimation.upgrade(lesson, fields))
    # Lessons 1 to 3 had the prefix on their points already.
    prefix = f"{lesson}."
    return new | {
        prefix + name.removeprefix(prefix): x for name, x in upgrade_centre(fields).items()
    }
