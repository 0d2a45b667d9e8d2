"""Drives tasks on threads, in a queue that all visitors share."""

import threading
from collections import deque
from time import monotonic

from raolab.core.errors import InputError
from raolab.viz.runtime.tasks import Run, Scheduler

#: More at once would only take the interpreter from the visitors who are dragging.
MAX_RUNNING = 2
MAX_WAITING = 64
_TURN_SECONDS = 0.25
# Work that ends within this time shows no progress bar, so quick changes do not flicker.
# A drag that starts longer work at every move waits this long each time, within its 33 ms a frame.
_PATIENCE_SECONDS = 0.015


class ThreadScheduler(Scheduler):
    """First come, first served. After its turn a run goes to the back, so short ones pass it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        #: The first MAX_RUNNING hold a turn.
        self._queue = deque[Run]()

    @property
    def crowding(self) -> float:  # type: ignore[override]
        return max(1, len(self._queue) / MAX_RUNNING)

    def give_time(self) -> None:
        """Let the threads of cancelled runs end, so that they take no places in the queue."""
        with self._changed:
            self._changed.notify_all()

    def start(self, run: Run) -> None:
        with self._changed:
            ahead = sum(each.running for each in self._queue)
            if ahead >= MAX_RUNNING + MAX_WAITING:
                run.refuse(
                    InputError("The server is too busy just now. Change a setting to try again.")
                )
                return
            self._queue.append(run)
        # A run keeps to one thread, so that NumPy's settings and its clock stay its own.
        thread = threading.Thread(target=self._drive, args=(run,), daemon=True)
        thread.start()
        if ahead < MAX_RUNNING:  # Every visitor waits meanwhile.
            thread.join(_PATIENCE_SECONDS)

    def _drive(self, run: Run) -> None:
        more = True
        while more:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._queue.index(run) < MAX_RUNNING or not run.running
                )
            deadline = monotonic() + _TURN_SECONDS
            while (more := run.step()) and monotonic() < deadline:
                pass
            with self._changed:
                self._queue.remove(run)
                self._queue.extend([run] * more)
                self._changed.notify_all()
