"""Downloads that take long to make."""

from collections.abc import Callable

from raolab.core.errors import InputError
from raolab.viz.figure.files import Download
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.scene import Progress


class Saver:
    """Makes files one after another, off the event loop, and puts them in an exhibit's outbox."""

    def __init__(self, outbox: list[Download]) -> None:
        self._outbox = outbox
        self._orders: list[tuple[str, Callable[[], bytes]]] = []
        self._job: Job[bytes] = Job("Making the file")

    def save(self, name: str, make: Callable[[], bytes]) -> None:
        self._orders.append((name, make))

    def advance(self) -> InputError | None:
        """Returns the reason if a file could not be made."""
        error = None
        while self._orders:
            content = self._job.want(self._orders[0], lambda _: self._orders[0][1]())
            if self._job.running:
                break
            name, _ = self._orders.pop(0)
            if content is not None:
                self._outbox.append(Download(name, content))
            error = error or self._job.error
            self._job.clear()
        return error

    def progress(self) -> Progress | None:
        return self._job.progress()
