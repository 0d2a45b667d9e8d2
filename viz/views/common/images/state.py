"""What the states of the pages that work on pictures have in common."""

from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from typing import Any, TypeVar

from raolab.core.io.images import read_image
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.runtime.files import Source
from raolab.viz.scene.blocks import Block, Group, Progress, Text
from raolab.viz.scene.layout import refusal
from raolab.viz.views.common.images.shown import Shown

Result = TypeVar("Result")
Kind = TypeVar("Kind", bound=Shown)


@lru_cache(maxsize=16)
def _shelf(_label: str, _key: Hashable) -> list[Any]:
    return []


class PictureJob(Job[Result]):
    """What it makes of the shipped samples is kept for the next visitor."""

    def want(
        self, key: object, work: Callable[[Run[Result]], Result], *, of_samples: bool = False
    ) -> Result | None:
        """`of_samples` promises that neither the key nor the result holds anything of a user's."""

        def once(run: Run[Result]) -> Result:
            shelf: list[Result] = _shelf(self._label, key)
            if not shelf:
                shelf.append(work(run))
            return shelf[0]

        return super().want(key, once if of_samples else work)


class PictureState(State):
    def __init__(self) -> None:
        super().__init__()
        #: Why the last file was not taken or made.
        self.refusal = ""
        self._jobs: list[Job[Any]] = []
        self._opening: Job[Shown] = self._job("Reading")
        self._dropped: list[tuple[Source, type[Shown], Callable[[Any], None]]] = []

    def _job(self, label: str) -> PictureJob[Any]:
        """Its progress and its error are shown until it is cleared."""
        job = PictureJob[Any](label)
        self._jobs.append(job)
        return job

    def _open(self, source: Source, kind: type[Kind], admit: Callable[[Kind], None]) -> None:
        """Read a file when its turn comes, and hand it to `admit` if it is a picture."""
        self._dropped.append((source, kind, admit))

    def advance(self) -> None:
        while self._dropped:
            source, kind, admit = self._dropped[0]
            shown = self._opening.want(source, partial(_read, kind, source))
            if self._opening.running:
                return
            self._dropped.pop(0)
            self.refusal = str(self._opening.error or "")
            self._opening.clear()
            if shown:
                admit(shown)

    def progress(self) -> Progress | None:
        return next(filter(None, (job.progress() for job in self._jobs)), None)

    def alert(self) -> Block | None:
        """A job's error stands until the settings change, so it cannot be dismissed."""
        if error := next((job.error for job in self._jobs if job.error), None):
            return Group("toolbar inset", [Text(str(error), "alert", "refusal")])
        return refusal(self.refusal, partial(setattr, self, "refusal", ""))


def _read(kind: type[Shown], source: Source, run: Run[Shown]) -> Shown:
    picture = read_image(source.path, source.name)
    run.report()
    return kind(picture, source)
