"""Keeps a tab's work across a reload, or a trip to another page."""

from weakref import WeakValueDictionary

from tornado.ioloop import IOLoop

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.pages import Opened, Page
from raolab.viz.sharing.shared import Shared

KEEP_SECONDS = 3600


class Visits:
    def __init__(self, opened: Opened) -> None:
        self._opened = opened
        self._exhibits: WeakValueDictionary[tuple[str, str], Exhibit] = WeakValueDictionary()

    def resume(self, page: Page, tab: str) -> Exhibit:
        """`tab` is a random name that only that browser tab knows."""
        exhibit = self._exhibits.get((page.path, tab))
        if exhibit is None:
            first = page.open(self._opened.get(page.path, ()))
            exhibit = self._exhibits[page.path, tab] = Shared(page.path, first, page.open)
        return exhibit

    def leave(self, exhibit: Exhibit) -> None:
        if exhibit.holds_work:
            # The timer's reference is what keeps it.
            IOLoop.current().call_later(KEEP_SECONDS, lambda: exhibit)
