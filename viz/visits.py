"""Keeps a tab's work across a reload, or a trip to another page."""

from functools import partial
from weakref import WeakValueDictionary

from tornado.ioloop import IOLoop

from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.opening import Opened
from raolab.viz.pages import Page, page_at
from raolab.viz.sharing.restoring import View
from raolab.viz.sharing.shared import Shared

KEEP_SECONDS = 3600


class Visits:
    def __init__(self, opened: Opened) -> None:
        self._opened = opened
        self._exhibits: WeakValueDictionary[tuple[str, str], Shared] = WeakValueDictionary()

    def resume(self, page: Page, tab: str) -> Shared:
        """`tab` is a random name that only that browser tab knows."""
        exhibit = self._exhibits.get((page.path, tab))
        if exhibit is None:
            opened = self._opened if self._opened.path == page.path else Opened()
            first, hand_over = page.open(opened.sources), partial(self._hand_over, tab)
            exhibit = Shared(page.path, first, page.open, hand_over)
            self._exhibits[page.path, tab] = exhibit
            if opened.view is not None:
                exhibit.restore(opened.view)
        return exhibit

    def leave(self, exhibit: Exhibit) -> None:
        if exhibit.holds_work:
            _keep(exhibit)

    def _hand_over(self, tab: str, path: str, view: View) -> None:
        exhibit = self.resume(page_at(path), tab)
        exhibit.restore(view)
        _keep(exhibit)


def _keep(exhibit: Exhibit) -> None:
    # The timer's reference is what keeps it.
    IOLoop.current().call_later(KEEP_SECONDS, lambda: exhibit)
