"""Runs the engine in a browser's web worker, where one thread does both scenes and tasks."""

from time import monotonic

from raolab.viz.runtime.banners import failure
from raolab.viz.runtime.failures import explained
from raolab.viz.runtime.session import Session, is_moving
from raolab.viz.runtime.store import Opened, SessionStore
from raolab.viz.runtime.tasks import Run, Scheduler
from raolab.viz.runtime.wire import Packet, read_request

#: A request that comes meanwhile waits for the rest of a slice, and for the step that ends it.
_SLICE_SECONDS = 0.004
# Work that ends within this time shows no progress bar, so quick changes do not flicker.
_PATIENCE_SECONDS = 0.03


class IdleScheduler(Scheduler):
    """Its runs go on only when the host calls `work`, or before the `deadline` as they start."""

    def __init__(self) -> None:
        super().__init__(_SLICE_SECONDS)
        self.deadline = 0.0

    def start(self, run: Run) -> None:
        while monotonic() < self.deadline and run.step():
            pass
        self._queue.appendleft(run)

    def give_time(self) -> None:
        """A request is answered first."""

    def work(self) -> bool:
        """One slice of one run's work. Returns whether there is more."""
        super().give_time()
        return bool(self._queue)


class Worker:
    """Each line, which the page numbers, is what a websocket is to the server."""

    def __init__(self, opened: Opened) -> None:
        self._scheduler = IdleScheduler()
        self._store = SessionStore(self._scheduler, opened)
        #: Each line's tab and session.
        self._lines: dict[int, tuple[str, Session]] = {}

    def answer(self, line: int, path: str, message: bytes) -> bytes:
        request = read_request(message)
        try:
            if line not in self._lines:
                hello = request["hello"]
                self._lines[line] = hello["tab"], self._store.connect(path, hello)
            patience = 0 if is_moving(request["events"]) else _PATIENCE_SECONDS
            self._scheduler.deadline = monotonic() + patience
            return self._lines[line][1].answer(request)
        except Exception as error:
            alert = Packet(failure(explained(error)))
            return alert.to_bytes(downloads=[], backups={}, serial=-1, notice="")

    def work(self) -> bool:
        """Use a moment between two requests. Returns whether another could be used."""
        return self._scheduler.work()

    def close(self, line: int) -> None:
        if line in self._lines:
            tab, session = self._lines.pop(line)
            self._store.disconnect(tab)
            # A scene that asks for nothing stops the page's tasks, which would slow the next page.
            session.page.runs.begin_scene()
            session.page.runs.end_scene()
