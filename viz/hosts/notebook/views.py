"""Any one view, live or as a HoloViews object. It is set up and laid out as in a lesson."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import holoviews as hv
import numpy as np
import param

from raolab.core.errors import InputError
from raolab.viz.course.page import CoursePage
from raolab.viz.course.script import Course, Embed, Script, Setting
from raolab.viz.hosts.notebook.component import LivePage
from raolab.viz.hosts.notebook.explorer import source_of
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.embedding import set_field
from raolab.viz.runtime.state import same
from raolab.viz.runtime.view import view_named
from raolab.viz.scene.blocks import Block, Group


class _ViewPage(CoursePage):
    """A lesson of one view block, without the course around it."""

    def __init__(self, embed: Embed) -> None:
        course = Course("", {"lesson": Script("", "", [embed])})
        super().__init__(ThreadScheduler(), lambda: course)
        self.exhibit = self.view_at(self.view).exhibits[embed.name]
        self.quantities: Mapping[str, float | str | None] = {}

    def scene(self) -> Block:
        # A task lasts only while a scene asks for it, and some quantities have no figure.
        self.quantities = self.exhibit.view.quantities()
        return Group("lesson", self.view_at(self.view).layout().figure)

    def check(self) -> None:
        if mistakes := self.mistakes_in(self.view):
            raise InputError(" ".join(message for *_, message in mistakes))


class LiveView(LivePage):
    """What `live_view` returns."""

    settings = param.Dict({}, doc="Every setting. Assign some of them to change those.")
    quantities = param.Dict({}, constant=True, doc="The numbers that the view works out.")

    def __init__(self, embed: Embed, wait: bool) -> None:
        super().__init__(page := _ViewPage(embed), {})
        self._view_page, self._view, self._waits = page, page.exhibit.view, wait
        self._settings: dict[str, Any] = {}
        self._work(while_=lambda: False)
        page.check()
        self._follow()
        if wait and (errors := page.exhibit.errors(page)):
            raise InputError(" ".join(errors))
        self.param.watch(self._set, "settings")

    def _follow(self) -> None:
        self._work(while_=lambda: self._waits and self._is_working())
        self._publish()
        self._figure.refresh()

    def _set(self, _: object) -> None:
        changed = {
            name: value
            for name, value in self.settings.items()
            if name not in self._settings or not same(value, self._settings[name])
        }
        if not changed and self.settings.keys() == self._settings.keys():
            return
        self._settings = {}
        try:
            with self._page.history.step():
                for name, value in changed.items():
                    set_field(self._view, name, _plain(value))
        finally:
            self._follow()

    def _publish(self) -> None:
        changes: dict[str, Any] = {}
        if (settings := self._view.dump()) != self._settings:
            self._settings, changes["settings"] = settings, self._view.dump()
        if (quantities := dict(self._view_page.quantities)) != self.quantities:
            changes["quantities"] = quantities
        self._update(**changes)


def live_view(
    name: str,
    settings: Mapping[str, Any] = {},
    *,
    show: Sequence[str] = (),
    wait: bool = True,
    **files: Any,
) -> LiveView:
    """Show one of the app's views as a Panel component, for a notebook or a dashboard.

    Parameters
    ----------
    name : str
        Such as "plane.two". `raolab course views` lists them.
    settings : dict
        Starting values, as under `set` in a lesson's view block.
    show : list of str
        The figures, controls and readouts to show, in the place of its usual ones.
    wait : bool
        Whether to return only once the view's work has ended.
    **files
        The paths of its files by kind, such as `picture`. A `table` may be a DataFrame.

    Returns
    -------
    LiveView
        Its param parameters `settings` and `quantities` follow the view. `settings` can be set.
        `plot()` gives the figures that it shows.

    Examples
    --------
    >>> pair = live_view("plane.two", {"ends": [[0, 1], [0, 2]]})
    >>> round(pair.quantities["distance"], 2)
    0.98
    """
    view_named(name)
    shown = dict.fromkeys([show] if isinstance(show, str) else show)
    starts = {setting: _plain(value) for setting, value in settings.items()}
    sources = {kind: source_of(file) for kind, file in files.items()}
    entries = ({key: Setting(x, 1) for key, x in each.items()} for each in (shown, starts, sources))
    parts, values, filled = entries
    if "table" not in files and name.startswith("data."):
        raise InputError(f"{name} needs a table, as in table=frame.")
    return LiveView(Embed(name, "view", 1, parts, values, filled, {}), wait)


def view_plot(
    name: str, settings: Mapping[str, Any] = {}, *, show: Sequence[str] = (), **files: Any
) -> hv.Overlay | hv.Layout:
    """A view's figures as a HoloViews overlay or, if there are several, a layout.

    It takes the arguments of `live_view`, and needs no running kernel once it is drawn.

    Examples
    --------
    >>> plot = view_plot("plane.two", {"family": "gamma"}, show=["plane"])
    """
    return live_view(name, settings, show=show, **files).plot()


def _plain(value: Any) -> Any:
    """With lists and numbers in the place of tuples and NumPy's types, as a lesson has them."""

    def listed(each: Any) -> Any:
        if not hasattr(each, "__array__"):
            raise InputError(f"A setting holds numbers and text, not {type(each).__name__}.")
        return np.asarray(each).tolist()

    return json.loads(json.dumps(value, default=listed))
