"""A page: a list of views, with one history, one set of tasks and one stored form."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from raolab.core.errors import InputError
from raolab.viz.runtime.fields import REFUSALS, Array, Option
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.jobs import QueuedJob
from raolab.viz.runtime.state import History, Snapshot, State, Stored, edited_since
from raolab.viz.runtime.tasks import Runs, Scheduler
from raolab.viz.runtime.view import View, views_of
from raolab.viz.scene.blocks import Block, Blocks, Viewport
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


class Banner(NamedTuple):
    """A message above the page, such as why a dropped file was refused, and what can be done."""

    message: str
    ways_out: Blocks = ()


def leaves(stored: Any, kind: type[Any] | tuple[type[Any], ...]) -> Iterator[Any]:
    if isinstance(stored, kind):
        yield stored
    elif isinstance(stored, dict):
        for each in stored.values():
            yield from leaves(each, kind)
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


def camera_box(stored: Any) -> Box:
    box = Array([0] * 4, (-1e100, 1e100)).load(stored)
    if (box[1::2] <= box[::2]).any():
        raise InputError("A box is empty.")
    return Box(*box.tolist())


class Page(State):
    """Its views are tabs. A topic's package may make a subclass, by its function `make_page`."""

    def __init__(self, path: str, scheduler: Scheduler, views: Sequence[type[View]] = ()) -> None:
        super().__init__()
        self.path, self.runs, self.history = path, Runs(scheduler), History(self)
        self.viewports: dict[str, Viewport] = {}
        #: Where a link or a workspace wants the cameras, until the browser has been told.
        self.framings: dict[str, Box] = {}
        self.openings = 0
        self.jobs = deque[QueuedJob]()
        #: It stays until it is dismissed, a job asked for later succeeds, or an edit is undone.
        self.banner: Banner | None = None
        #: The targets of the events that the present scene answers, and whether more will follow.
        self.touched: Sequence[str] = ()
        self.moving = False
        #: The id of the `FileDrop` whose files are still being uploaded, if any are.
        self.receiving = ""
        #: Whether it is a page of a published site, which reads no tables and no pictures.
        self.is_published = False
        #: The work that links and workspaces replaced, with what it waited for. The latest is last.
        self.displaced: list[tuple[Snapshot, dict[str, Any]]] = []
        #: The stored fields that wait for missing files.
        self.waiting: dict[str, Any] = {}
        self.views: dict[str, View] = {}
        self._shared: dict[type[State], State] = {}
        self._kinds = {kind.name.partition(".")[2]: kind for kind in views}
        self.offer_tabs("View")
        for key, kind in self._kinds.items():
            self.add_view(key, kind(self))

    @staticmethod
    def at(path: str, scheduler: Scheduler) -> "Page":
        """A new visitor's own page. Its libraries load now, so that none slows the start."""
        if path not in PAGES:
            raise InputError(
                f"The pages are {', '.join(PAGES)}, and {path[:40]!r} is none of them."
            )
        if make := getattr(import_module(f"raolab.viz.views.{path}"), "make_page", None):
            page: Page = make(scheduler)
            return page
        return Page(path, scheduler, views_of(path))

    def tabs(self) -> Mapping[str, str]:
        """Each view's key, by its tab's name."""
        return {kind.tab: key for key, kind in self._kinds.items()}

    def offer_tabs(self, label: str) -> None:
        self.fields["view"] = field = Option(self.tabs(), label=label, undo=False)
        field.name, self._start["view"] = "view", field.default
        if self.values.get("view") not in field.options.values():
            self.values["view"] = field.default

    def add_view(self, key: str, view: View) -> None:
        self.views[key] = view
        self.parts = [(prefix, part) for prefix, part in self.parts if prefix != f"{key}."]
        self.parts.append((f"{key}.", view))

    def view_at(self, key: str) -> View:
        return self.views[key]

    def advance(self) -> None:
        """Before each scene: take in whatever has been worked out since the last."""
        self.view_at(self.view).advance()

    def restored(self) -> None:
        self.banner = None

    def view_of(self, figure: str) -> View | None:
        """The view that draws a figure which is on show."""
        return self.view_at(self.view)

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
        names = {view.tab_name(): key for key, view in self.views.items()}
        tabs = self.control("view", style="tabs", among=names) if layout.tabs else None
        return layout.page(tabs if len(names) > 1 else None, layout.id or self.view)

    def stored(self) -> dict[str, Any]:
        """All of the page, as a workspace holds it."""
        moved = {id: list(seen.box) for id, seen in self.viewports.items() if seen.moved}
        cameras = moved | {id: list(box) for id, box in self.framings.items()}
        # A user who has opened another file in the place of a missing one is working on that.
        missed = [name for name, value in self.waiting.items() if any(leaves(value, MissingFile))]
        waiting = {} if missed and self.is_changed(*missed) else self.waiting
        return self.stored_fields() | waiting | ({CAMERAS: cameras} if cameras else {})

    def stored_fields(self) -> dict[str, Any]:
        return self.dump()

    def public(self, stored: Stored) -> dict[str, Any]:
        """What of that a link may hold. If it leaves files out, it says so."""
        if not (private := self._telling_of(stored, (Source, MissingFile))):
            return dict(stored)
        return {name: stored[name] for name in stored.keys() - private} | {WITHOUT_FILES: True}

    def replaced_by(self, stored: Stored) -> Sequence[State]:
        """The states that start afresh when a stored page is opened."""
        return [self]

    def _telling_of(self, stored: Stored, kind: Any) -> set[str]:
        """If there are files of a kind: the fields that hold them, and all that are private."""
        holding = {name for name, value in stored.items() if any(leaves(value, kind))}
        private = {name for name, (_, field) in self.named_fields().items() if field.private}
        return holding and holding | private | {CAMERAS}

    def open(self, stored: Stored, *, resuming: bool = False) -> None:
        """Show a stored page. Unless it is this tab's own, that is one step to undo."""
        replaced = self.replaced_by(stored)
        # The work that gives way may have come from this workspace, and be waiting for its files.
        self.supply(list(leaves(dict(stored), Source)))
        before, had_work = self.snapshot(), any(state.is_edited for state in replaced)
        waited = self.waiting
        private = self._telling_of(stored, MissingFile)
        self.waiting = {name: stored[name] for name in sorted(private & stored.keys())}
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
            self.framings = {id: camera_box(box) for id, box in stored.get(CAMERAS, {}).items()}
        except REFUSALS:
            refused.append("zoom")
        lacking = (
            "This view used its author's own files, which a link does not carry. Ask for a "
            "workspace, or open the files again. "
        )
        unused = f"Some settings were out of range, and were left as usual: {', '.join(refused)}."
        message = (lacking * (WITHOUT_FILES in stored) + unused * bool(refused)).strip()
        self.banner = Banner(message) if message else None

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
