"""Work that is too long for one scene, as generators that the host drives.

The work may yield a share of itself that is done (a float, or None), or a result so far (anything
else). It can be stopped wherever it yields. Its result is what it returns, or else the last one
that it yielded. A plain function will do for work that cannot be divided.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from inspect import isgenerator
from time import monotonic
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload
from weakref import WeakSet

from raolab.core.errors import InputError
from raolab.viz.runtime.failures import explained
from raolab.viz.runtime.state import State, same
from raolab.viz.scene.blocks import Progress

if TYPE_CHECKING:
    from raolab.viz.runtime.page import Page

Result = TypeVar("Result")

# A browser asks for news at least once a second, so after this long its tab has closed.
ABANDONED_SECONDS = 5.0
_RECENT_SHARED = 3


class Run:
    """One piece of work on one set of inputs."""

    def __init__(self, label: str, work: Callable[..., Any], *inputs: Any) -> None:
        self.label, self.work, self.inputs = label, work, inputs
        self.share: float | None = None
        self.value: Any = None
        self.error: InputError | None = None
        self.finished = self.cancelled = self.halted = self.quiet = False
        self.wanted_at = monotonic()
        self._steps: Iterator[Any] | None = self._carry_out()

    @property
    def running(self) -> bool:
        return not (self.finished or self.cancelled or self.halted)

    def step(self) -> bool:
        """Work until the next `yield`. Returns whether there is more to do."""
        if monotonic() - self.wanted_at > ABANDONED_SECONDS:
            self.cancel()
        try:
            if self.running and self._steps:
                next(self._steps)
        except StopIteration:
            self.finished = not self.halted
        except InputError as refusal:
            self.refuse(refusal.with_traceback(None))  # which would keep the work's arrays alive
        except Exception as error:
            self.refuse(InputError(explained(error)))
        if not self.running:
            self._steps = None
        return self.running

    def cancel(self) -> None:
        self.cancelled = self.running or self.cancelled

    def refuse(self, error: InputError) -> None:
        self.error, self.value, self.finished = error, None, True

    def _carry_out(self) -> Iterator[None]:
        result = self.work(*self.inputs)
        while isgenerator(result):
            try:
                news = next(result)
            except StopIteration as end:
                result = self.value if end.value is None else end.value
                break
            if news is None or isinstance(news, float):
                self.share = news
            elif not self.halted:
                self.value = news
            yield
        self.value = self.value if self.halted else result


class Scheduler:
    """Drives runs in slices of time between requests, so it needs no threads."""

    #: How many times longer work takes just now than on an idle host.
    crowding = 1.0

    def __init__(self, seconds: float = 0.03) -> None:
        self._seconds, self._queue = seconds, deque[Run]()

    def start(self, run: Run) -> None:
        """Work that ends at once shows no progress bar, so quick changes do not flicker."""
        self._queue.appendleft(run)
        self.give_time()

    def give_time(self) -> None:
        deadline = monotonic() + self._seconds
        while self._queue and monotonic() < deadline:
            if not self._queue[0].step():
                self._queue.popleft()
        self._queue.rotate(-1)


class Runs:
    """A page's runs. One lasts only while each scene asks for it."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self._all: WeakSet[Run] = WeakSet()
        #: What the present scene has asked for, and whether it was running then.
        self._wanted: dict[Run, bool] = {}
        self.outcomes: dict[tuple[State, Task[Any]], Outcome[Any]] = {}

    def begin_scene(self) -> None:
        self._wanted, self.outcomes = {}, {}

    def end_scene(self) -> None:
        for run in list(self._all):
            if run not in self._wanted:
                run.cancel()

    def find(self, work: Callable[..., Any], inputs: tuple[Any, ...], *more: Run) -> Run | None:
        for run in (*self._all, *more):
            if run.work == work and not run.cancelled and same(run.inputs, inputs):
                run.inputs = inputs  # The equal ones that it started with need not stay in memory.
                return run
        return None

    def start(self, run: Run) -> Run:
        self._all.add(run)
        self.scheduler.start(run)
        return run

    def want(self, run: Run) -> bool:
        """Keep a run going, and say whether it is running. That stays the same for one scene."""
        run.wanted_at = monotonic()
        return self._wanted.setdefault(run, run.running)

    def progress(self) -> Progress | None:
        if not (running := [run for run, was_running in self._wanted.items() if was_running]):
            return None
        run = min(running, key=lambda each: each.quiet)
        # A whole class that asked at full pace would leave no time for the work itself.
        return Progress(run.label, run.share, run.quiet, min(0.06 * self.scheduler.crowding, 1))

    def outcomes_of(self, state: State) -> "list[Outcome[Any]]":
        """Those that this scene has asked of a state and its parts."""
        states = {part for _, part in state.walk()}
        return [outcome for (owner, _), outcome in self.outcomes.items() if owner in states]

    def unseen_errors(self) -> list[str]:
        """Of this scene's tasks, those that no view has looked at, and so shows itself."""
        return list(dict.fromkeys(str(o.unseen) for o in self.outcomes.values() if o.unseen))


class Outcome(Generic[Result]):
    """Where a task stands, as one scene sees it."""

    def __init__(self, run: Run | None, running: bool, latest: Result | None) -> None:
        self._run, self.running = run, running
        self.stopped = bool(run and run.halted)
        #: The result so far for the present inputs, whole or not.
        self.partial: Result | None = run.value if run else None
        #: The whole result for the present inputs.
        self.result = self.partial if run and run.finished and not running else None
        #: The newest result, which may be for earlier inputs.
        self.latest = latest if self.partial is None else self.partial
        self._error = self.unseen = run.error if run and not running else None

    @property
    def error(self) -> InputError | None:
        """A view that asks for the error must show it. Otherwise the page does."""
        self.unseen = None
        return self._error

    def stop(self) -> None:
        """End the work where it is, until its inputs change. Its result so far stays."""
        if self._run and self._run.running:
            self._run.halted = True

    def resume(self) -> None:
        """Start stopped work again, on the same inputs."""
        if self._run and self._run.halted:
            self._run.cancelled = True


class Task(Generic[Result]):
    """Work on a state's attributes, which starts when a scene asks for its `Outcome`.

    It starts again when an input changes, and stops when no scene asks for it. `inputs` are the
    dotted names of attributes, in the order of the work's arguments. A task among them stands for
    its whole result. The work waits while an input is None, unless that name ends in "?".

    A `quiet` task shows no progress bar. With `coalesce`, a run ends before the next begins, or a
    drag would never let one end. `keep` earlier results stay at hand. All visitors share the
    results of a `public` task, whose inputs hold nothing from a user's files. If that is so only
    at times, `public` names the attribute that says when.
    Work that is `at_rest` does not start during a motion, but as soon as the pointer pauses.
    """

    def __init__(
        self,
        label: str,
        work: Callable[..., Generator[Any, None, Result]] | Callable[..., Result],
        *inputs: str,
        quiet: bool = False,
        coalesce: bool = False,
        at_rest: bool = False,
        keep: int = 0,
        public: bool | str = False,
    ) -> None:
        self._label, self._work, self._inputs = label, work, inputs
        self._quiet, self._coalesce, self._keep, self._public = quiet, coalesce, keep, public
        self._at_rest, self._shared = at_rest, list[Run]()

    def __set_name__(self, owner: type, name: str) -> None:
        self._slot = f"{name} runs"

    @overload
    def __get__(self, state: None, owner: type) -> Self: ...
    @overload
    def __get__(self, state: State, owner: type) -> Outcome[Result]: ...
    def __get__(self, state: State | None, owner: type) -> Any:
        if state is None:
            return self
        page: Page = state.root  # type: ignore[assignment]
        runs = page.runs
        if (state, self) not in runs.outcomes:
            runs.outcomes[state, self] = self._outcome(state, runs, page.moving)
        return runs.outcomes[state, self]

    def run(self, *inputs: Any) -> Run:
        """Its work on some inputs. A job yields this to try them before it puts them in fields."""
        return Run(self._label, self._work, *inputs)

    def _outcome(self, state: State, runs: Runs, moving: bool) -> Outcome[Result]:
        # The state's own runs, oldest first: the one in use, and those with a result to keep.
        own: list[Run] = vars(state).setdefault(self._slot, [])
        inputs = tuple(_read(state, name.removesuffix("?")) for name in self._inputs)
        needed = (x for name, x in zip(self._inputs, inputs, strict=True) if not name.endswith("?"))
        run, running = None, False
        if all(each is not None for each in needed):
            public = _read(state, self._public) if isinstance(self._public, str) else self._public
            run = runs.find(self._work, inputs, *own, *(self._shared if public else ()))
            if run is None and self._coalesce and own and runs.want(own[-1]):
                running = True
            elif run is None and self._at_rest and moving:
                # It is never started. As it counts as running, the browser asks again.
                waiting = self.run(*inputs)
                waiting.quiet, running = self._quiet, runs.want(waiting)
            else:
                run = run or runs.start(self.run(*inputs))
                run.quiet, running = self._quiet, runs.want(run)
                earlier = [each for each in own if each is not run and each.value is not None]
                spare = self._keep + (run.value is None)
                own[:] = [*(earlier[-spare:] if spare else ()), run]
                if public and run.finished and not run.error and run not in self._shared:
                    # The first stays, because it is as a rule the one with which the page opens.
                    self._shared[1:] = [*self._shared[1:], run][-_RECENT_SHARED:]
        latest = next((each.value for each in own[::-1] if each.value is not None), None)
        return Outcome(run, running, latest)


def _read(state: State, path: str) -> Any:
    value: Any = state
    for name in path.split("."):
        value = None if value is None else getattr(value, name)
        value = value.result if isinstance(value, Outcome) else value
    return value
