"""One browser's exchange with a page: events come in, and the next scene goes out."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from raolab.core.errors import InputError
from raolab.viz.runtime import workspace as storage
from raolab.viz.runtime.banners import banners
from raolab.viz.runtime.embedding import as_markdown
from raolab.viz.runtime.exact import nudge, snap, take_typed
from raolab.viz.runtime.exports import ExportMenu
from raolab.viz.runtime.failures import explained
from raolab.viz.runtime.files import Download, FileDrop, Receiver, Source
from raolab.viz.runtime.jobs import Job, QueuedJob, RefusalError, downloading
from raolab.viz.runtime.page import WITHOUT_FILES, Banner, Page
from raolab.viz.runtime.state import Stored
from raolab.viz.runtime.tasks import Run
from raolab.viz.runtime.view import Visit
from raolab.viz.runtime.wire import Packet
from raolab.viz.runtime.workspace import Workspace
from raolab.viz.scene.blocks import Block, Blocks, Group, Text, Viewport, blocks_in
from raolab.viz.scene.controls import Address, Button, Copy, Menu, Presenter
from raolab.viz.scene.layers import Box, Drag

_MOTIONS = ("drag", "seek", "hover", "look")


def is_moving(events: Sequence[Mapping[str, Any]]) -> bool:
    """Whether they belong to a motion, during which the Share menu is not kept up to date."""
    if any(event["action"] == "see" for event in events):
        return False
    return any(event["action"] in _MOTIONS or "gesture" in event for event in events)


class Session:
    """Without a `workspace`, as in a notebook, the page has no address and no Share menu."""

    def __init__(self, page: Page, workspace: Workspace | None = None) -> None:
        self.page, self.workspace = page, workspace
        self._shown = Packet(Group("page", []))
        self._serial = self._last_event = 0
        self._notice = self._destination = self._markdown = ""
        self._receiver, self._exports = Receiver(), ExportMenu(page)
        self._downloads: list[Download] = []
        #: Events from before a restart, which wait until the page has their targets again.
        self._backlog: list[dict[str, Any]] = []
        self._link: tuple[str, bool] | None = None
        #: What the browser is yet to keep, by page, and what it has of this one.
        self._backups: dict[str, str] = {}
        self._backup = ""
        # A reload finds the cameras where they were.
        page.framings |= {id: seen.box for id, seen in page.viewports.items() if seen.moved}

    def answer(self, request: Mapping[str, Any]) -> bytes:
        """Every request gets an answer, since the browser sends nothing more until it has one."""
        received = request["holding"] == self._serial and self._serial > 0
        if received:
            self._downloads, self._backups, self._destination = [], {}, ""
        # After a cut, the browser sends again what was not answered, though it may have arrived.
        events = [each for each in request["events"] if each["number"] > self._last_event]
        self._last_event = events[-1]["number"] if events else self._last_event
        if events and not self._serial:
            self._backlog, events = events, []
        self._notice = ""
        self.page.runs.scheduler.give_time()
        for event in events:
            self._apply(event)
        moving = is_moving(events)
        self.page.touched = [event["target"] for event in events]
        known = self._shown.array_names if received else frozenset()
        self._serial += 1
        with self._guarded():
            # If this fails, the last good scene stays up, and Undo can still take back the cause.
            self._shown = Packet(self._scene(moving), known)
            if self._catch_up():
                self._shown = Packet(self._scene(False), known)
        return self._shown.to_bytes(
            b"".join(download.content for download in self._downloads),
            downloads=[(download.name, len(download.content)) for download in self._downloads],
            backups=self._backups,
            serial=self._serial,
            notice=self._notice,
        )

    def settle(self) -> str:
        """Make scenes, with no browser, until all work has ended. Returns any notice of failure."""
        while not self.advance() and self.page.runs.progress():
            pass
        return self._notice

    def advance(self) -> str:
        """Make one scene, with no browser. Returns any notice of failure."""
        self.answer({"events": [], "holding": self._serial})
        return self._notice

    @property
    def is_transferring(self) -> bool:
        """Whether a file is on its way to or from the browser."""
        return bool(self._downloads or self._exports.progress or self._receiver.target)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._notice = explained(error)

    def _catch_up(self) -> bool:
        waits, count = bool(self.page.runs.progress() or self.page.waiting), len(self._backlog)
        while self._backlog and not (waits and self._is_early(self._backlog[0])):
            self._apply(self._backlog.pop(0))
        return len(self._backlog) < count

    def _is_early(self, event: dict[str, Any]) -> bool:
        return event["action"] != "look" and event["target"] not in self._shown.targets

    def _apply(self, event: dict[str, Any]) -> None:
        target, action = event["target"], event["action"]
        value: Any = event.get("value")
        # An event can outlive its block, such as a hover over a dot that was just deleted.
        block: Any = self._shown.targets.get(target)
        callback = getattr(block, f"on_{action}", None)
        self.page.runs.outcomes.clear()
        with self._guarded(), self.page.history.step(event.get("gesture")):
            if action == "look":
                box, (width, height) = Box(*value["box"]), value["size"]
                seen = Viewport(value["subject"], box, width, height, value.get("moved", False))
                self.page.viewports[target] = seen
                if seen.moved:
                    self.page.framings.pop(target, None)
            elif action == "upload":
                if callback is None:
                    raise InputError("The upload stopped, because the page changed. Try it again.")
                self.act(self._receiver.take(block, value))
            elif action == "type":
                with self.page.refusing_to_clip():
                    take_typed(block, value)
            elif action in ("snap", "nudge") and getattr(block, "exact", None):
                pixel = np.array(value["pixel"], float)
                if action == "snap":
                    snap(block.exact, np.array(value["place"], float), pixel)
                else:
                    nudge(block.exact, block.place, pixel, np.array(value["towards"], float))
            elif callback:
                if action == "drag":
                    place = np.array(value["place"], float)
                    value = Drag(
                        place, value.get("item", 0), np.array(value.get("trail", [place]), float)
                    )
                elif action in ("click", "lasso"):
                    value = np.array(value, float)
                self.act(callback(value) if "value" in event else callback())

    def act(self, outcome: object) -> None:
        """Carry out what a callback has returned."""
        if isinstance(outcome, Download):
            self._downloads.append(outcome)
        elif isinstance(outcome, Generator):
            self.page.jobs.append(QueuedJob(outcome))
        elif isinstance(outcome, Visit):
            self._go(outcome.path, {} if outcome.stored is None else {outcome.path: outcome.stored})

    def _go(self, path: str, pages: Mapping[str, Stored]) -> None:
        """Open some stored pages, and send the browser to the page at `path`."""
        if self.workspace is None:
            raise InputError("Other pages open only in the app. Start it with the command raolab.")
        self.workspace.open(pages)
        self.workspace.page(self.page.path)
        self._backups |= {other: storage.to_backup(each) for other, each in pages.items()}
        self._destination = "" if path == self.page.path else path

    def _advance_jobs(self) -> list[QueuedJob]:
        """One after another. Returns those that ended, whose runs a task may take over."""
        page, ended = self.page, []
        while page.jobs and not (job := page.jobs[0]).is_waiting(page.runs):
            earlier = page.banner
            try:
                with page.history.step():
                    self.act(job.resume(page.runs))
                if job.ended and page.banner is earlier and not job.refused_before:
                    page.banner = None
            except InputError as error:
                words = " ".join(dict.fromkeys([*job.refused_before, str(error)]))
                ways_out = error.ways_out if isinstance(error, RefusalError) else ()
                page.banner = Banner(words, ways_out)
                for each in page.jobs:
                    each.refused_before.append(str(error))
            finally:
                page.runs.outcomes.clear()
                if job.ended:
                    ended.append(page.jobs.popleft())
        return ended

    def _scene(self, moving: bool) -> Block:
        page = self.page
        page.moving, page.receiving = moving, self._receiver.target
        page.runs.begin_scene()
        _ended = self._advance_jobs()
        with page.history.step():
            page.advance()
        page.runs.outcomes = {}
        scene = page.scene()
        above, history = banners(page), page.history
        sharing = self._sharing(scene, moving) if self.workspace else ()
        tools = [
            page.runs.progress() or self._exports.progress,
            Button("undo", "Undo", history.undo, enabled=bool(history.past), shortcut="z"),
            Button("redo", "Redo", history.redo, enabled=bool(history.future), shortcut="Z"),
        ]
        page.runs.end_scene()
        return Group("shared", [*above, scene, Group("share-bar", [*tools, *sharing])])

    def follow(self, fragment: str) -> None:
        """Open a link. The page's own present link has nothing to add, and lacks its files."""
        page = self.page
        try:
            if fragment and fragment != storage.to_fragment(page.public(page.stored())):
                page.open(storage.from_fragment(page.path, fragment))
        except InputError as damage:
            page.banner = Banner(f"{damage} The page is as it would be without it.")

    def _sharing(self, scene: Block, moving: bool) -> Blocks:
        page = self.page
        # A link can take as long to make as a frame, so it waits for the end of a motion.
        stale = moving and self._link is not None
        if self._link is None or not stale:
            stored = page.stored()
            if (backup := storage.to_backup(stored)) != self._backup:
                public = page.public(stored)
                self._link = storage.to_fragment(public), WITHOUT_FILES in public
                self._backups[page.path] = self._backup = backup
        assert self._link
        fragment, lacks_files = self._link
        untouched = not (page.is_changed() or any(seen.moved for seen in page.viewports.values()))
        opener = FileDrop(
            "open-workspace",
            "Open a workspace",
            lambda sources: self._opening(sources[0]),
            invitation=""
            if any(drop.invitation for drop in blocks_in(scene, FileDrop))
            else "Open a workspace",
            suffixes=(storage.SUFFIX,),
            max_bytes=storage.MAX_BYTES,
            anywhere=True,
        )
        caution = (
            "The link will not carry your files, nor choices that tell of them. A workspace does."
        )
        label = "Copy a link, without your files" if lacks_files else "Copy a link to this view"
        exports = self._exports.blocks(scene, lacks_files)
        if not stale:
            self._markdown = as_markdown(page, scene, self._exports.figure)
        menu = [
            Copy("copy-link", label, fragment, "link"),
            Text(caution, "note", "link-note") if lacks_files else None,
            Copy("copy-markdown", "Copy as Markdown", self._markdown, "block")
            if self._markdown
            else None,
            Group("cluster", [Button("save-workspace", "Save a workspace", self._saving), opener]),
            *exports,
            Copy("copy-snippet", "Copy a snippet that embeds it", fragment, "snippet", figure)
            if page.is_published and (figure := self._exports.figure)
            else None,
        ]
        address = Address(
            "address",
            "" if untouched else fragment,
            stale,
            page.view,
            page.openings,
            list(page.framings.items()),
            self._destination,
            self.follow,
            page.setter("view"),
            self._exports.offer,
        )
        return [Presenter(), Menu("share", "Share", menu), address]

    def _saving(self) -> Job:
        assert self.workspace
        path = self.page.path
        return downloading(path + storage.SUFFIX, storage.pack, path, self.workspace.stored(path))

    def _opening(self, source: Source) -> Job:
        path, pages = yield Run("Opening the workspace", storage.unpack, source)
        self._go(path, pages)
