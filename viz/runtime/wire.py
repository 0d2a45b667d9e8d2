"""Messages to and from the browser: a length, a JSON header, then the arrays or files."""

import json
import zlib
from dataclasses import fields, replace
from functools import cache, lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from raolab.viz.runtime.exact import with_exact_values
from raolab.viz.scene.blocks import Block, Group, Plot
from raolab.viz.scene.exact import ExactValues
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.pictures import Bitmap

Node = TypeVar("Node")

_ALIGNMENT = 8


def read_request(message: bytes) -> dict[str, Any]:
    """An upload's event gets its chunk of the file, as the `bytes` of its value."""
    end = _ALIGNMENT + int.from_bytes(message[:_ALIGNMENT], "little")
    request: dict[str, Any] = json.loads(message[_ALIGNMENT:end])
    for event in request["events"]:
        if "chunk" in event:
            start = end + -end % _ALIGNMENT
            end = start + event["chunk"]
            event["value"]["bytes"] = message[start:end]
    return request


def deaf(node: Node) -> Node:
    """The block or layer without its callbacks."""
    kind: type = type(node)
    return replace(node, **dict.fromkeys(_callback_fields(kind)))  # type: ignore[type-var]


class Packet:
    """One encoded scene, with the callbacks that its events may name.

    Arrays are named by their content, so those in `known`, which the browser still holds from
    the scene before, are not sent again.
    """

    def __init__(self, scene: Block, known: frozenset[str] = frozenset()) -> None:
        #: By id, the blocks and layers that have callbacks.
        self.targets: dict[str, Any] = {}
        self._arrays: dict[str, bytes] = {}
        self._known = known
        # The encoder walks lists and plain values itself, several times faster than Python would.
        self._scene = json.dumps(
            scene, default=self._plain, allow_nan=False, check_circular=False, separators=(",", ":")
        )

    @property
    def array_names(self) -> frozenset[str]:
        return frozenset(self._arrays)

    def to_bytes(self, attachment: bytes = b"", **extras: Any) -> bytes:
        new = {name: data for name, data in self._arrays.items() if name not in self._known}
        new = {"attachment": attachment, **new} if attachment else new
        listing = {
            "new": [[name, len(data)] for name, data in new.items()],
            "kept": list(self._known & self.array_names),
        }
        header = f'{{"scene":{self._scene},{json.dumps(listing | extras)[1:]}'.encode()
        parts = (len(header).to_bytes(_ALIGNMENT, "little"), header, *new.values())
        return b"".join(part + bytes(-len(part) % _ALIGNMENT) for part in parts)

    def _plain(self, value: Any) -> Any:
        """What stands in JSON for a value that it has no form of."""
        if hasattr(value, "__dataclass_fields__"):
            if isinstance(value, Bitmap):
                return self._store("i", value.encoded)
            if isinstance(value, Figure):
                return self._plain_node(Group(value.style, value.children))
            if isinstance(value, ExactValues):
                return value.quantities
            return self._plain_node(with_exact_values(value) if isinstance(value, Plot) else value)
        if isinstance(value, bytes):
            self._arrays[name := _text_name(value)] = value
            return name
        if isinstance(value, np.ndarray):
            # Doubles, because a mean of 1e9 with a spread of 3 must still draw.
            return self._store("f", value.astype("<f8", copy=False).tobytes())
        return value.item() if isinstance(value, np.generic) else list(value)

    def _plain_node(self, node: Any) -> dict[str, Any]:
        plain: dict[str, Any] = {"type": type(node).__name__, **vars(node)}
        for name in _callback_fields(node.__class__):
            plain[name] = listens = plain[name] is not None
            if listens and self.targets.setdefault(node.id, node) is not node:
                raise RuntimeError(f"Two blocks that take events share the id {node.id!r}.")
        if "paths" in plain:
            paths = plain.pop("paths")
            plain["vertices"] = np.concatenate(paths) if len(paths) else np.empty((0, 2))
            plain["lengths"] = [len(path) for path in paths]
        if "place" in plain:
            plain["place"] = node.place.tolist()
        return plain

    def _store(self, kind: str, data: bytes) -> str:
        self._arrays[name := _name(kind, data)] = data
        return name


def _name(kind: str, data: bytes) -> str:
    # In a browser's Python, `hash` alone has only 32 bits.
    return f"{kind}{len(data):x}-{zlib.crc32(data):x}-{hash(data):x}"


#: A lesson's prose may hold large pictures, and is the same in every scene.
_text_name = lru_cache(maxsize=256)(partial(_name, "t"))


@cache
def _callback_fields(kind: type) -> list[str]:
    return [field.name for field in fields(kind) if field.name.startswith("on_")]
