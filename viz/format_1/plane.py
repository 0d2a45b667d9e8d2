"""Format 1 stored an edited scene's populations. Today a scene is a list of edits."""

import math
from typing import Any

_EDITS = "classify.edits of "


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    new = upgrade_centre(stored)
    preset = new.get("classify.preset_name", "Texture patches")
    for old, name in (("carry", "carrying"), ("origin", "origins")):
        if f"classify.{old}" in new:
            new[f"classify.{name}"] = {preset: new.pop(f"classify.{old}")}
    if "classify.rims" in new:
        new["classify.rim_angles"] = {
            str(int(colour)): math.atan2(up, across)
            for colour, across, up in new.pop("classify.rims")
        }
    for name in [name for name in new if name.startswith(_EDITS)]:
        if (changes := new.pop(name)) is not None:
            scene = name.removeprefix(_EDITS)
            new.setdefault("classify.edits", {})[scene] = _edits(changes)
            new.setdefault("classify.test_points", {})[scene] = changes["probe"]
    return new


def upgrade_centre(stored: dict[str, Any]) -> dict[str, Any]:
    """The fields of the Centre of mass view, which lesson 4 holds too."""
    new = dict(stored)
    if "centre.problem" in new:
        problem = new.pop("centre.problem")
        new["centre.start"] = problem["start"]
        new["centre.moved"] = {str(at): point for at, point in enumerate(problem["points"])}
    return new


def _edits(changes: dict[str, Any]) -> list[list[Any]]:
    if "moved" in changes:
        moves = zip(changes["moved"], changes["points"], strict=True)
        edits = [["move", index, point] for index, point in moves]
    else:
        columns = [changes[name] for name in ("points", "labels", "held_out", "sources")]
        edits = [["replace", [kind["colour"] for kind in changes["kinds"]], *columns]]
    for label, kind in enumerate(changes["kinds"]):
        edits.append(["rename", label, kind["name"]])
        if prior := kind["by_hand"]:
            edits += [[name, label, prior[name], False] for name in ("centre", "gamma")]
    return edits
