"""A scene as one buffer for the browser: a length, a JSON header, then the new arrays."""

import json
from collections.abc import Sequence
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from raolab.viz.figure.pictures import Bitmap
from raolab.viz.figure.scene import Block

_ALIGNMENT = 8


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
        self._tree = self._encode(scene)

    @property
    def array_names(self) -> frozenset[str]:
        return frozenset(self._arrays)

    def to_bytes(self, attachment: bytes = b"", **extras: Any) -> bytes:
        new = {name: data for name, data in self._arrays.items() if name not in self._known}
        new = {"attachment": attachment, **new} if attachment else new
        header = json.dumps(
            {
                "scene": self._tree,
                "new": [[name, len(data)] for name, data in new.items()],
                "kept": list(self._known & self.array_names),
                **extras,
            },
            allow_nan=False,
        ).encode()
        parts = (len(header).to_bytes(_ALIGNMENT, "little"), header, *new.values())
        return b"".join(part + bytes(-len(part) % _ALIGNMENT) for part in parts)

    def _encode(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, np.ndarray):
            # Doubles, because a mean of 1e9 with a spread of 3 must still draw.
            return self._store("f", value.astype("<f8", copy=False).tobytes())
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Bitmap):
            return self._store("i", value.encoded)
        if is_dataclass(value):
            return self._encode_node(value)
        return [self._encode(item) for item in value]

    def _encode_node(self, node: Any) -> dict[str, Any]:
        encoded: dict[str, Any] = {"type": type(node).__name__}
        for name, value in vars(node).items():
            if name.startswith("on_"):
                encoded[name] = value is not None
                if value is not None and self.targets.setdefault(node.id, node) is not node:
                    raise RuntimeError(f"Two blocks that take events share the id {node.id!r}.")
            elif name == "paths":
                encoded |= self._encode_paths(value)
            elif name == "place":
                encoded[name] = value.tolist()
            else:
                encoded[name] = self._encode(value)
        return encoded

    def _encode_paths(self, paths: Sequence[Any]) -> dict[str, Any]:
        vertices = np.concatenate(paths) if len(paths) else np.empty((0, 2))
        return {"vertices": self._encode(vertices), "lengths": [len(path) for path in paths]}

    def _store(self, kind: str, data: bytes) -> str:
        name = f"{kind}{hash(data):x}"
        self._arrays[name] = data
        return name
