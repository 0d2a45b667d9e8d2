"""A view as the part of a link after the #, which a browser never sends over the network."""

import base64
import json
import re
import zlib
from collections.abc import Mapping
from typing import Any

from raolab.core.errors import InputError
from raolab.viz.figure.memory import plain

_PREFIX = "v1="
_MOST_BYTES = 5_000_000


def to_fragment(view: Mapping[str, Any]) -> str:
    packed = zlib.compress(json.dumps(plain(view), separators=(",", ":")).encode())
    return _PREFIX + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def link_to(path: str, view: Mapping[str, Any]) -> str:
    """A relative link to a page. Fields that `view` does not name keep their defaults."""
    return f"{path}#{to_fragment(view)}"


def from_fragment(fragment: str) -> dict[str, Any]:
    if not fragment.startswith(_PREFIX):
        if re.match(r"v\d+=", fragment):
            raise InputError("This link is from a newer raolab. Update raolab to open it.")
        raise InputError("This link is damaged, or is not one of raolab's.")
    text = b""
    try:
        unpacker = zlib.decompressobj()
        packed = base64.urlsafe_b64decode(fragment[len(_PREFIX) :] + "==")
        text = unpacker.decompress(packed, _MOST_BYTES + 1)
        view = json.loads(text) if unpacker.eof else None
    except (ValueError, zlib.error, RecursionError):
        view = None
    if len(text) > _MOST_BYTES:
        raise InputError(
            f"This link holds more than the limit of {_MOST_BYTES // 10**6} MB. "
            "Ask its author for a workspace."
        )
    if not isinstance(view, dict):
        raise InputError("This link is damaged; perhaps it was cut short.")
    return view
