"""Finds a browser tab's work again, after a reload, a cut connection or a trip to another page."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from raolab.viz.runtime.files import Source
from raolab.viz.runtime.page import Page, leaves
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.state import Stored
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.workspace import Workspace, from_backups

#: How long a tab's files and undo history are kept after it was last heard of, and its other work.
KEEP_SECONDS, BRIEFLY_SECONDS = 3600, 10


@dataclass(frozen=True)
class Opened:
    """What every new tab starts with: files for the page at `path`, or a workspace's pages."""

    path: str = ""
    sources: Sequence[Source] = ()
    pages: Mapping[str, Stored] = field(default_factory=dict)
    #: A lecturer's own course takes the place of the built-in one through this.
    make_page: Callable[[str, Scheduler], Page] = Page.at


@dataclass
class _Tab:
    workspace: Workspace
    #: The command line's files, until their page has taken them.
    sources: Sequence[Source]
    #: The session of the document that the tab shows, and that document's random name.
    session: Session | None = None
    document: str = ""
    connections: int = 0
    expires: float = 0.0
    #: Whether it holds files or edits to undo, of which the browser has no backup.
    is_precious: bool = False


class SessionStore:
    def __init__(self, scheduler: Scheduler, opened: Opened | None = None) -> None:
        self._scheduler, self._opened = scheduler, opened or Opened()
        self._tabs: dict[str, _Tab] = {}

    def connect(self, path: str, hello: Mapping[str, Any]) -> Session:
        """`hello` is what the browser says first; js/tab.js explains its keys."""
        known = hello["tab"] in self._tabs
        tab = self._tabs[hello["tab"]] = self._tabs.get(hello["tab"]) or self._new_tab(hello)
        tab.connections += 1
        if tab.session is None or tab.document != hello["document"]:
            page = tab.workspace.page(path)
            tab.session, tab.document = Session(page, tab.workspace), hello["document"]
            page.supply([*self._opened.sources, *leaves(dict(self._opened.pages), Source)])
            if path == self._opened.path and tab.sources:
                sources, tab.sources = tab.sources, ()
                if not page.holds_files:
                    tab.session.act(page.view_at(next(iter(page.views))).open(sources))
            if hello.get("view") in page.tabs().values():
                page.view = hello["view"]
            if hello["place"] is None or not (known or path in hello["backups"]):
                tab.session.follow(hello["address"])
            elif hello["place"] in page.tabs().values():
                page.view = hello["place"]
        return tab.session

    def _new_tab(self, hello: Mapping[str, Any]) -> _Tab:
        if original := self._tabs.get(hello["copies"]):
            earlier, sources = original.workspace.stored(), original.sources
        else:
            earlier = {**self._opened.pages, **from_backups(hello["backups"])}
            sources = self._opened.sources
        return _Tab(Workspace(self._scheduler, earlier, self._opened.make_page), sources)

    def disconnect(self, name: str) -> None:
        tab = self._tabs[name]
        tab.connections -= 1
        pages = tab.workspace.pages.values()
        edited = any(page.history.past or page.history.future or page.jobs for page in pages)
        busy = tab.session is not None and tab.session.is_transferring
        tab.is_precious = edited or busy or any(leaves(tab.workspace.stored(), Source))
        tab.expires = monotonic() + (KEEP_SECONDS if tab.is_precious else BRIEFLY_SECONDS)

    def forget_closed_tabs(self) -> None:
        now = monotonic()
        closed = [n for n, tab in self._tabs.items() if not tab.connections and tab.expires <= now]
        if sum(self._tabs.pop(name).is_precious for name in closed):
            # A page refers to itself, so on an idle server its tables and uploads would stay.
            gc.collect()
