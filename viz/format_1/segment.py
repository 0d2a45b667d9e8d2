"""Format 1 holds one picture of the user's, and only the K of whichever picture is on show."""

from typing import Any

_RENAMED = {"tab": "view"} | {name: f"segment.{name}" for name in ("painting", "brush", "frame")}
_TEXTURES, _LAYOUT, _REGIONS = ("ballast", "lawn", "sandstone", "soil"), "wavy", 4


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    page = {_RENAMED.get(name, name): value for name, value in stored.items()}
    if "strokes" in page:
        mosaic = " ".join([page.get("layout", _LAYOUT), *page.get("textures", _TEXTURES)])
        page["strokes"] = {mosaic: page["strokes"]} if page["strokes"] else {}
    shown, strokes = page.pop("shows picture", False), page.pop("strokes on picture", [])
    if picture := page.pop("picture", None):
        regions = page.pop("regions", _REGIONS) if shown else _REGIONS
        page["album.files"], page["album.shown"] = [picture], 0 if shown else None
        page["own"] = {"0": {"regions": regions, "strokes": strokes}}
    return page
