"""The queue for long work, which all visitors share."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from raolab.core.errors import InputError

#: More at once would only take the interpreter from the visitors who are dragging.
MOST_RUNNING = 2
MOST_WAITING = 64
_TURN_SECONDS = 0.25


class Turns:
    """First come, first served. Work that reports gives way, so short jobs pass long ones."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        #: The first MOST_RUNNING hold a turn.
        self._queue: deque[int] = deque()
        self._mine = threading.local()

    @contextmanager
    def taken(self, unwanted: Callable[[], bool]) -> Iterator[None]:
        """Unwanted work is let through at the next `stir`, so that it can end."""
        with self._changed:
            if len(self._queue) >= MOST_RUNNING + MOST_WAITING:
                raise InputError("The server is too busy just now. Change a setting to try again.")
            self._mine.unwanted = unwanted
            self._wait()
        try:
            yield
        finally:
            with self._changed:
                self._leave()

    def stir(self) -> None:
        with self._changed:
            self._changed.notify_all()

    @property
    def has_room(self) -> bool:
        return len(self._queue) < MOST_RUNNING

    @property
    def crowding(self) -> float:
        """How many times longer work takes just now than on an idle server."""
        return max(1, len(self._queue) / MOST_RUNNING)

    def give_way(self) -> None:
        if len(self._queue) > MOST_RUNNING and monotonic() - self._mine.since > _TURN_SECONDS:
            with self._changed:
                self._leave()
                self._wait()

    def _wait(self) -> None:
        me = threading.get_ident()
        self._queue.append(me)
        self._changed.wait_for(
            lambda: self._queue.index(me) < MOST_RUNNING or self._mine.unwanted()
        )
        self._mine.since = monotonic()

    def _leave(self) -> None:
        self._queue.remove(threading.get_ident())
        self._changed.notify_all()
