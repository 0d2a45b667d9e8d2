"""Long work, kept off the event loop."""

import logging
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, Generic, TypeVar

from raolab.core.errors import InputError
from raolab.viz.figure.scene import Progress
from raolab.viz.figure.turns import Turns

Result = TypeVar("Result")

logger = logging.getLogger(__name__)

INTERNAL_ERROR = "That went wrong inside raolab. The details are in the terminal that started it."

_TURNS = Turns()
# A browser asks for news at least once a second, so after this long its tab has closed.
ABANDONED_SECONDS = 5.0
# Work that ends within this time shows no progress bar, so quick changes do not flicker.
_PATIENCE_SECONDS = 0.03


class _StoppedError(Exception):
    pass


@dataclass
class Run(Generic[Result]):
    """One try at a job. The work gets it as its argument, to report through."""

    key: object
    share: float | None = None
    result: Result | None = None
    error: InputError | None = None
    stopped: bool = False
    abandoned: bool = False
    wanted_at: float = field(default_factory=monotonic)
    ended: threading.Event = field(default_factory=threading.Event)

    def report(self, share: float | None = None, so_far: Result | None = None) -> None:
        """Note the share done, and any result worth showing. Ends the work if it is unwanted."""
        self._end_if_unwanted()
        self.share = share
        if so_far is not None:
            self.result = so_far
        _TURNS.give_way()
        self._end_if_unwanted()

    def unwanted(self) -> bool:
        return self.stopped or monotonic() - self.wanted_at > ABANDONED_SECONDS

    def _end_if_unwanted(self) -> None:
        if self.unwanted():
            self.abandoned = not self.stopped
            raise _StoppedError

    def follow(
        self, results: Iterable[Result], share: Callable[[Result], float | None] = lambda _: None
    ) -> Result:
        """Report each of a growing series of results, and return the last."""
        for so_far in results:
            self.report(share(so_far), so_far)
        assert self.result is not None
        return self.result


class Job(Generic[Result]):
    """The newest wanted piece of some work. Wanting another stops the one before.

    Its attributes change only in `want`, so that one scene sees one state of the work.
    """

    def __init__(self, label: str, *, finishes_first: bool = False) -> None:
        """Short work that a drag keeps changing `finishes_first`, or none of it would ever show."""
        self._label, self._finishes_first = label, finishes_first
        self._run: Run[Result] | None = None
        #: The newest result, which may belong to an earlier key.
        self.latest: Result | None = None
        self.error: InputError | None = None
        self.running = False

    def want(self, key: object, work: Callable[[Run[Result]], Result]) -> Result | None:
        """Start `work` unless it was started for an equal key, and return its result so far."""
        if self._run:
            self._run.wanted_at = monotonic()
        if self._run is None or self._run.abandoned or self._run.key != key:
            if self._run and self._run.result is not None:
                self.latest = self._run.result
            if self._finishes_first and self._run and not self._run.ended.is_set():
                self.running = True
                return None
            self.stop()
            self._run = Run(key)
            # Every visitor waits meanwhile, and work that must queue will not end so soon.
            patience = _PATIENCE_SECONDS if _TURNS.has_room else 0
            threading.Thread(target=_carry_out, args=(self._run, work), daemon=True).start()
            self._run.ended.wait(patience)
        self.running = not (self._run.ended.is_set() or self._run.stopped)
        result, self.error = self._run.result, self._run.error
        if result is not None:
            self.latest = result
        return result

    def stop(self) -> None:
        """End the work at its next report. What it has reported stays."""
        self.running = False
        if self._run and not self._run.stopped:
            self._run.stopped = True
            _TURNS.stir()

    def restore(self, key: object, result: Result) -> None:
        """Go back to a result from before, without working it out again."""
        self.clear()
        self._run = Run(key, result=result)
        self._run.ended.set()

    def clear(self) -> None:
        self.stop()
        self._run = self.latest = self.error = None

    def progress(self, quiet: bool = False) -> Progress | None:
        """A scene must show this: while it is up, the browser keeps asking for news."""
        if self._run is None or not self.running:
            return None
        if self._run.unwanted():
            return None  # the page has moved on, and no `want` will come to see it end
        # A whole class that asked at full pace would leave no time for the work itself.
        pause = min(Progress.pause * _TURNS.crowding, 1)
        return Progress(self._label, self._run.share, quiet, pause)


def _carry_out(run: Run[Any], work: Callable[[Run[Any]], Any]) -> None:
    try:
        with _TURNS.taken(run.unwanted):
            run.report()
            result = work(run)
        if not run.stopped:
            run.result = result
    except _StoppedError:
        pass
    except InputError as refusal:
        # Its traceback would keep the work's arrays alive.
        run.error = refusal.with_traceback(None)
    except Exception:
        logger.exception("A job failed")
        run.error = InputError(INTERNAL_ERROR)
    finally:
        run.ended.set()
