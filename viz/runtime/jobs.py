"""Work that one act of the user's asks for, such as opening a dropped file or making a download.

A callback that is a generator is a job. It yields each piece of slow work, and gets back its result
or its `InputError`. In between it runs as any callback does, so it may change fields, and it may
return a `Download`. If an `InputError` ends it, the page says why.

    def open_picture(self, source: Source) -> Job:
        yield Run("Reading", read_picture, source)
        self.file = source

Thus a file that cannot be read displaces nothing.
"""

from collections.abc import Callable, Generator
from pathlib import PurePath
from typing import Any, TypeAlias

from raolab.core.errors import InputError
from raolab.core.steps import Steps
from raolab.viz.runtime.files import Download
from raolab.viz.runtime.tasks import Run, Runs
from raolab.viz.scene.blocks import Block

Job: TypeAlias = Generator[Run, Any, Any]


class RefusalError(InputError):
    """Ends a job with a message and, beside it, controls that try again in another way."""

    def __init__(self, message: str, *ways_out: Block | None) -> None:
        super().__init__(message)
        self.ways_out = ways_out


class QueuedJob:
    """A job that waits for its turn, or is under way."""

    def __init__(self, job: Job) -> None:
        self._job = job
        #: Its work so far. While it is kept, a task with the same inputs takes the result over.
        self.runs: list[Run] = []
        self.ended = False
        #: Why jobs before it were refused while it waited. Its own end must not hide that.
        self.refused_before: list[str] = []

    def is_waiting(self, runs: Runs) -> bool:
        """Whether its last piece of work is still running. That starts again if it was dropped."""
        if not self.runs:
            return False
        if (last := self.runs[-1]).cancelled:
            self.runs[-1] = runs.start(Run(last.label, last.work, *last.inputs))
        return runs.want(self.runs[-1])

    def resume(self, runs: Runs) -> object:
        """Go on to its next piece of work or, if there is none, return what the job returns."""
        last = self.runs[-1] if self.runs else None
        self.ended = True
        try:
            if last and last.error:
                run = self._job.throw(last.error)
            else:
                run = self._job.send(last and last.value)
        except StopIteration as end:
            return end.value
        self.ended = False
        self.runs.append(runs.start(run))
        return None


def downloading(name: str, make: Callable[..., bytes | Steps[bytes]], *inputs: Any) -> Job:
    """Download `make(*inputs)` under a name."""
    return Download(name, (yield Run("Making the file", make, *inputs)))


def saving(
    source: str, ending: str, make: Callable[..., bytes | Steps[bytes]], *inputs: Any
) -> Job:
    """As `downloading`, under the name of the file `source` with another ending."""
    return downloading(f"{PurePath(source).stem}-{ending}", make, *inputs)
