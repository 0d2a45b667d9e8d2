"""Format 1 lists the user's textures in one row, and says apart where each drop starts."""

from itertools import pairwise
from typing import Any

_RENAMED = {
    "tab": "view",
    "runs": "seed",
    "band": "method.band",
    "method": "experiment.method",
    "window": "window.middle",
}


def _collection(files: dict[str, Any], drops: dict[str, Any] | None) -> dict[str, Any]:
    own, drops = files["own"], drops or {"starts": [], "one class": []}
    cuts = sorted({0, *drops["starts"], len(own)})
    return {
        "samples": files["samples"],
        "drops": [own[start:end] for start, end in pairwise(cuts)],
        "one_class": dict(drops["one class"]),
    }


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    page = {_RENAMED.get(name, name): value for name, value in stored.items()}
    drops = page.pop("drops of textures", None)
    if "textures" in page:
        page["textures"] = _collection(page["textures"], drops)
    drops = page.pop("drops of textures put aside", None)
    if aside := page.pop("textures put aside", None):
        page["aside"] = [_collection(aside, drops)]
    if "cell" in page:
        page["cell"] = page["cell"] or []
    # 0 is the patchwork, 1 the picture that was dropped, and the rest are the textures' own.
    if (shown := page.pop("shown", None)) is not None:
        page["window.texture"] = max(shown - 1, 0)
    if picture := page.pop("picture", None):
        page["window.album.files"] = [picture]
        page["window.album.shown"] = 0 if shown == 1 else None
    return page
