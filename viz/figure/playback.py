"""Where a player stands."""

from typing import Any

from raolab.viz.figure.controls import Player
from raolab.viz.figure.memory import Field, attribute, optional, whole


class Playhead:
    """At the end it stays at the end, however the number of frames changes."""

    def __init__(self, id: str, frame: int | None = None) -> None:
        self._id, self._frame = id, frame

    def at(self, frames: int) -> int:
        return frames - 1 if self._frame is None else min(self._frame, frames - 1)

    def seek(self, frame: int | None) -> None:
        self._frame = frame

    @property
    def field(self) -> Field:
        return attribute(self, "_frame", optional(whole()))

    def player(self, frames: int, caption: str, **options: Any) -> Player:
        def seek(frame: int) -> None:
            self.seek(None if frame >= frames - 1 else frame)

        return Player(self._id, frames, self.at(frames), caption, seek, **options)
