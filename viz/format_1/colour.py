"""Format 1 numbers the pictures: first the samples, and then the user's own."""

from typing import Any

_SAMPLES = ("sunset", "dandelions", "autumn-hills", "brushes", "mountain-path", "stream")
_RENAMED = {"tab": "view"} | {
    name: f"transfer.{name}" for name in ("strength", "axes", "divider", "loupe", "frame")
}


def upgrade(stored: dict[str, Any]) -> dict[str, Any]:
    page = {_RENAMED.get(name, name): value for name, value in stored.items()}
    pictures = dict(enumerate([*_SAMPLES, *page.get("own", ())]))
    return page | {role: pictures.get(page[role]) for role in page.keys() & {"photo", "reference"}}
