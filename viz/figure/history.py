"""Undo and redo over immutable snapshots."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

from raolab.viz.figure.controls import Button
from raolab.viz.figure.memory import Check, Field, plain

Snapshot = TypeVar("Snapshot")

_MOST_STEPS = 200


class History(Generic[Snapshot]):
    def __init__(self, first: Snapshot, after_jump: Callable[[], None] = lambda: None) -> None:
        self._after_jump = after_jump
        self.now = first
        self._past: deque[Snapshot] = deque(maxlen=_MOST_STEPS)
        self._future: list[Snapshot] = []
        self._gesture: int | None = None

    @property
    def edited(self) -> bool:
        return bool(self._past or self._future)

    def field(
        self,
        check: Check[Snapshot],
        dump: Callable[[Snapshot], object] = plain,
        private: bool = False,
    ) -> Field:
        """The present snapshot alone is stored; undoing it leads back to the first."""

        def restore(value: object) -> None:
            if plain(dump(self.now)) != value:
                self.record(check(value))

        return Field(lambda: dump(self.now), restore, private)

    def before(self, gesture: int) -> Snapshot:
        """The snapshot from which a gesture started, so that its moves do not add up."""
        return self._past[-1] if gesture == self._gesture else self.now

    def record(self, snapshot: Snapshot, gesture: int | None = None) -> None:
        """Make a snapshot the present. All those of one gesture are one step to undo."""
        if gesture is None or gesture != self._gesture:
            self._past.append(self.now)
        self.now, self._gesture = snapshot, gesture
        self._future.clear()

    def undo(self) -> None:
        if self._past:
            self._future.append(self.now)
            self.now, self._gesture = self._past.pop(), None
            self._after_jump()

    def redo(self) -> None:
        if self._future:
            self._past.append(self.now)
            self.now, self._gesture = self._future.pop(), None
            self._after_jump()

    def buttons(self) -> list[Button]:
        return [
            Button("undo", "Undo", self.undo, enabled=bool(self._past), shortcut="z"),
            Button("redo", "Redo", self.redo, enabled=bool(self._future), shortcut="Z"),
        ]
