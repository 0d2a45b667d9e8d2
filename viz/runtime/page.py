"""A page: a list of views, with one history, one set of tasks and one stored form."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar, TypeVar

from raolab.core.errors import InputError
from raolab.viz.runtime.fields import REFUSALS, Array, MapOf, Option
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import History, Snapshot, State, Stored, edited_since
from raolab.viz.runtime.tasks import Job, Runs, Scheduler
from raolab.viz.runtime.view import View, views_of
from raolab.viz.scene.blocks import Block, Viewport
from raolab.viz.scene.layers import Box

Kind = TypeVar("Kind", bound=State)

#: The pages' paths and names. Each is the package of that path in `raolab.viz.views`.
PAGES = {
    path: path.capitalize()
    for path in ("plane", "data", "textures", "estimate", "mixtures", "segment", "colour", "learn")
}
#: Keys of a stored page that are no fields.
CAMERAS, WITHOUT_FILES = "$cameras", "$without-files"


@dataclass(frozen=True)
class MissingFile:
    """A file that a stored page names, but that this server does not have."""

    name: str
    size: int


def leaves(stored: Any, kind: type[Any] | tuple[type[Any], ...]) -> Iterator[Any]:
    if isinstance(stored, kind):
        yield stored
    elif isinstance(stored, dict):
        yield from leaves(list(stored.values()), kind)
    elif isinstance(stored, list) and not (stored and isinstance(stored[0], int | float)):
        for each in stored:
            yield from leaves(each, kind)


def substituted(stored: Any, files: Mapping[MissingFile, Source]) -> Any:
    if isinstance(stored, dict):
        return {name: substituted(each, files) for name, each in stored.items()}
    if isinstance(stored, list):
        return [substituted(each, files) for each in stored]
    return files.get(stored, stored) if isinstance(stored, MissingFile) else stored


def _pruned(stored: Any) -> Any:
    """Without the items of lists that hold a missing file."""
    if isinstance(stored, dict):
        return {name: _pruned(each) for name, each in stored.items()}
    if isinstance(stored, list):
        return [each for each in map(_pruned, stored) if not any(leaves(each, MissingFile))]
    return stored


class Page(State):
    """Its views are tabs. A topic's package may hold a subclass, as its attribute `PAGE`."""

    #: Whether a view is made only when it is first shown, and a link holds that view alone.
    lazy: ClassVar[bool] = False

    def __init__(self, path: str, scheduler: Scheduler, views: Sequence[type[View]] = ()) -> None:
        super().__init__()
        self.path, self.runs, self.history = path, Runs(scheduler), History(self)
        self.viewports: dict[str, Viewport] = {}
        #: Where a link or a workspace wants the cameras, until the browser has been told.
        self.framings: dict[str, Box] = {}
        self.openings = 0
        self.jobs = deque[Job]()
        self.message = ""
        #: The work that links and workspaces replaced, with what it waited for. The latest is last.
        self.displaced: list[tuple[Snapshot, dict[str, Any]]] = []
        #: The stored fields that wait for missing files.
        self.waiting: dict[str, Any] = {}
        self.views: dict[str, View] = {}
        self._shared: dict[type[State], State] = {}
        self._kinds = {kind.name.partition(".")[2]: kind for kind in views}
        self.fields["view"] = field = Option(
            self.tabs(), label="Lessons" if self.lazy else "View", undo=False
        )
        field.name = "view"
        self.values["view"] = self._start["view"] = field.default
        for key in () if self.lazy else self._kinds:
            self.view_at(key)

    @staticmethod
    def at(path: str, scheduler: Scheduler) -> "Page":
        """A new visitor's own page. Its libraries load now, so that none slows the start."""
        if path not in PAGES:
            raise InputError(
                f"The pages are {', '.join(PAGES)}, and {path[:40]!r} is none of them."
            )
        kind: type[Page] = getattr(import_module(f"raolab.viz.views.{path}"), "PAGE", Page)
        return kind(path, scheduler, () if kind.lazy else views_of(path))

    def tabs(self) -> Mapping[str, str]:
        """Each view's key, by its tab's name."""
        return {kind.tab: key for key, kind in self._kinds.items()}

    def kind_at(self, key: str) -> type[View]:
        return self._kinds[key]

    def view_at(self, key: str) -> View:
        if key not in self.views:
            self.views[key] = self.kind_at(key)(self)
            self.parts.append((f"{key}.", self.views[key]))
        return self.views[key]

    @property
    def view(self) -> str:
        """The key of the view on show."""
        return str(self.values["view"])

    @view.setter
    def view(self, key: str) -> None:
        self.values["view"] = self.fields["view"].load(key)

    def shared_part(self, kind: type[Kind]) -> Kind:
        if kind not in self._shared:
            self._shared[kind] = kind(self)
            self.parts.append(("", self._shared[kind]))
        return self._shared[kind]  # type: ignore[return-value]

    def scene(self) -> Block:
        layout = self.view_at(self.view).layout()
        tabs = self.control("view", style="tabs") if layout.tabs and len(self._kinds) > 1 else None
        return layout.page(tabs, layout.id or self.view)

    def stored(self) -> dict[str, Any]:
        """All of the page, as a workspace holds it."""
        moved = {id: list(seen.box) for id, seen in self.viewports.items() if seen.moved}
        cameras = moved | {id: list(box) for id, box in self.framings.items()}
        # A user who has opened another file in the place of a missing one is working on that.
        missed = [name for name, value in self.waiting.items() if any(leaves(value, MissingFile))]
        waiting = {} if missed and self.is_changed(*missed) else self.waiting
        return self.dump() | waiting | ({CAMERAS: cameras} if cameras else {})

    def public(self, stored: Stored) -> dict[str, Any]:
        """What of that a link may hold. If it leaves files out, it says so."""
        others = tuple(f"{key}." for key in self.views if self.lazy and key != self.view)
        view = {name: value for name, value in stored.items() if not name.startswith(others)}
        if not (private := self._telling_of(view, (Source, MissingFile))):
            return view
        return {name: view[name] for name in view.keys() - private} | {WITHOUT_FILES: True}

    def _telling_of(self, stored: Stored, kind: Any) -> set[str]:
        """If there are files of a kind: the fields that hold them, and all that are private."""
        holding = {name for name, value in stored.items() if any(leaves(value, kind))}
        private = {name for name, (_, field) in self.named_fields().items() if field.private}
        return holding and holding | private | {CAMERAS}

    def open(self, stored: Stored, *, resuming: bool = False) -> None:
        """Show a stored page. Unless it is this tab's own, that is one step to undo."""
        keys = [key for key in self.tabs().values() if any(n.startswith(f"{key}.") for n in stored)]
        for key in keys:
            self.view_at(key)
        replaced: list[State] = [self.views[key] for key in keys] if self.lazy else [self]
        # The work that gives way may have come from this workspace, and be waiting for its files.
        self.supply(list(leaves(dict(stored), Source)))
        before, had_work = self.snapshot(), any(state.is_edited for state in replaced)
        waited = self.waiting
        private = self._telling_of(stored, MissingFile)
        self.waiting = {name: stored[name] for name in private & stored.keys()}
        with self.history.step():
            for state in replaced:
                state.reset()
            self._take({name: stored[name] for name in stored.keys() - private})
        if waited or (had_work and edited_since(before)):
            self.displaced.append((before, waited))
        if resuming:
            self.history.past.clear()

    def back_to_work(self) -> None:
        """Return to what the last link or workspace replaced."""
        if self.displaced:
            snapshot, self.waiting = self.displaced.pop()
            self.history.go_to(snapshot)

    def _take(self, stored: Stored) -> None:
        refused = self.load(stored)
        self.viewports.clear()
        self.openings += 1
        self.history.go_to(self.snapshot())
        try:
            boxes = MapOf(Array([0] * 4, (-1e100, 1e100))).load(stored.get(CAMERAS, {}))
            if any((box[1::2] <= box[::2]).any() for box in boxes.values()):
                raise InputError("A box is empty.")
            self.framings = {id: Box(*box.tolist()) for id, box in boxes.items()}
        except REFUSALS:
            refused.append("zoom")
        lacking = (
            "This view used its author's own files, which a link does not carry. Ask for a "
            "workspace, or open the files again. "
        )
        unused = f"Some settings were out of range, and were left as usual: {', '.join(refused)}."
        self.message = (lacking * (WITHOUT_FILES in stored) + unused * bool(refused)).strip()

    @property
    def holds_files(self) -> bool:
        return any(leaves(self.dump(), Source))

    @property
    def missing(self) -> list[MissingFile]:
        return list(dict.fromkeys(leaves(self.waiting, MissingFile)))

    def supply(self, sources: Collection[Source]) -> None:
        """Take files in the place of missing ones of their names, and go on when none is left."""
        if not self.waiting:
            return
        exact = {(each.name, each.size): each for each in sources}
        missing, named = self.missing, {each.name: each for each in sources}
        twins = {file.name for file in missing if (file.name, file.size) in exact}
        found = {
            file: exact.get((file.name, file.size)) or named[file.name]
            for file in missing
            if (file.name, file.size) in exact or (file.name in named and file.name not in twins)
        }
        self.waiting = substituted(self.waiting, found)
        if not self.missing:
            stored, self.waiting = self.waiting, {}
            self._take(stored)

    def do_without(self) -> None:
        """Give up the missing files. Those that have come are opened, with their choices."""
        pruned = {name: _pruned(each) for name, each in self.waiting.items()}
        whole = {name: each for name, each in pruned.items() if not any(leaves(each, MissingFile))}
        self.waiting = {}
        if any(leaves(whole, Source)):
            self._take(whole)
