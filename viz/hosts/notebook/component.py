"""A page as a Panel component."""

import re
from collections.abc import Callable
from time import sleep
from typing import Any, ClassVar, Self

import holoviews as hv
import param
from panel.custom import JSComponent
from panel.viewable import Viewer

from raolab.core.errors import InputError
from raolab.viz.hosts.notebook.plots import scene_plot
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.render.canvas import font_faces, import_map, style_sheets, variables
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.wire import read_request

#: How many places can show one component at a time. A place that was dropped starts afresh.
_MAX_PLACES = 8
_PAUSE_SECONDS = 0.04
_STYLE = (
    ":host{container-type:inline-size;contain:paint;background:var(--paper)}.figure{overflow:auto}"
    ".shared>.share-bar{position:static;order:-1;align-self:end;margin:4px var(--gutter) -8px}"
    ".shared>.lesson{padding:0 var(--gutter)}.shared>.lesson>.exhibit{margin:14px auto 8px}"
)


def _by_own_width(sheet: str) -> str:
    """The app's layout follows the window's width. A cell may be much narrower than that."""
    sheet = re.sub(r"@media (?=\((max|min)-width)", "@container ", sheet)
    return re.sub(r"(?<=\d)vw\b", "cqw", sheet)


class NotebookFigure(JSComponent):
    """A page, with all that the app's shell would give it. It keeps to the light palette.

    One component may be shown in several places, such as two cells. Each has a session of its own.
    """

    fonts = param.String(font_faces(prose=True))

    _esm = 'export { render } from "raolab/hosts/notebook.js";'
    _importmap: ClassVar[dict[Any, Any]] = import_map()
    _stylesheets: ClassVar[list[Any]] = [
        *map(_by_own_width, style_sheets()),
        variables().replace(":root", ":host"),
        _STYLE,
    ]

    def __init__(
        self, page: Page, on_scene: Callable[[], None] = lambda: None, **layout: Any
    ) -> None:
        sizing = {} if "width" in layout else {"sizing_mode": "stretch_width"}
        super().__init__(**{"margin": 0, **sizing, **layout})  # type: ignore[no-untyped-call]
        self._page, self._on_scene = page, on_scene
        #: By place, with the one that asked last at the end.
        self._sessions: dict[str, Session] = {}

    def refresh(self, but: str = "") -> None:
        """Have every place that shows the page, `but` one, ask for a new scene."""
        if self._sessions.keys() - {but}:
            self._send_msg({"refresh": True, "place": but})

    def _handle_msg(self, data: Any) -> None:
        place, request = data["place"], read_request(bytes(data["bytes"]))
        self._sessions[place] = session = self._sessions.pop(place, None) or Session(self._page)
        if len(self._sessions) > _MAX_PLACES:
            del self._sessions[next(iter(self._sessions))]
        self._send_msg({"place": place, "bytes": session.answer(request)})
        if any(each["action"] not in ("refresh", "look", "hover") for each in request["events"]):
            self.refresh(but=place)
        self._on_scene()


class LivePage(Viewer):
    """A page whose results are param parameters. A subclass keeps them up to date in `_publish`."""

    def __init__(self, page: Page, layout: dict[str, Any], **params: Any) -> None:
        super().__init__(**params)  # type: ignore[no-untyped-call]
        self._page, self._session = page, Session(page)
        self._figure = NotebookFigure(page, self._publish, **layout)

    def __panel__(self) -> NotebookFigure:
        return self._figure

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def wait(self) -> Self:
        """Finish the page's work, even without a browser, and update the parameters."""
        self._work(while_=self._is_working)
        self._publish()
        return self

    def plot(self) -> hv.Overlay | hv.Layout:
        """The figures that are on show now, as HoloViews objects."""
        self._work(while_=lambda: bool(self._page.runs.progress()))
        self._publish()
        return scene_plot(self._page.scene(), self._page.viewports)

    def _work(self, while_: Callable[[], bool]) -> None:
        while True:
            if failure := self._session.advance():
                raise InputError(failure)
            if not while_():
                return
            sleep(_PAUSE_SECONDS)

    def _is_working(self) -> bool:
        return bool(self._page.runs.progress())

    def _publish(self) -> None:
        raise NotImplementedError

    def _update(self, **values: Any) -> None:
        """Set parameters that are constant for everyone else. Watchers see them all at once."""
        with param.parameterized.batch_call_watchers(self), param.edit_constant(self):
            self.param.update(**values)


def live_page(name: str = "plane", *, height: int = 680) -> NotebookFigure:
    """A whole page of the app as a Panel component, by the name in its address.

    Examples
    --------
    >>> page = live_page("estimate", height=600)
    """
    return NotebookFigure(Page.at(name, ThreadScheduler()), height=height)
