"""Views: some state, and the named figures, controls and readouts that follow from it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from importlib import import_module
from operator import attrgetter
from pkgutil import iter_modules
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar, cast

from raolab.core.errors import InputError
from raolab.core.prose import unknown
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import State, Stored, declared
from raolab.viz.scene.blocks import Block, Blocks, Plot, Viewport, blocks_in, scoped
from raolab.viz.scene.layout import Layout

if TYPE_CHECKING:
    from raolab.viz.runtime.page import Page

Method = TypeVar("Method", bound=Callable[..., Block | None])
Made = TypeVar("Made", bound=Block | None)

#: Every view that has been imported, by a name such as "plane.two".
VIEWS: dict[str, type["View"]] = {}
#: What registers a view once it is needed, where a host knows that without importing all.
MAKERS: dict[str, Callable[[], object]] = {}


class Visit(NamedTuple):
    """What a callback returns to take the browser to a page, and to open `stored` there."""

    path: str
    stored: Stored | None = None


class _Role:
    """Marks the methods that give a view's parts. A part is None while it cannot be shown."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, method: Method) -> Method:
        @wraps(method)
        def offer(view: "View") -> Block | None:
            return scoped(method(view), view.scope)

        vars(offer)["role"] = self._name
        return offer  # type: ignore[return-value]

    def of(self, path: str) -> Callable[[Callable[[Any, Any], Made]], Callable[[Any], Made | None]]:
        """For a part that waits while a dotted attribute is None. The method gets its value."""
        read = attrgetter(path)
        return lambda method: self(
            lambda view: None if (value := read(view)) is None else method(view, value)
        )


figure, control, readout = map(_Role, ("figure", "control", "readout"))


class View(State):
    """A subclass in a module of `raolab.viz.views.<topic>` that gives a `name` is registered.

    With a `tab` as well, it is on its topic's page. Pages, lessons, Present and exports only
    arrange what it offers.
    """

    #: Stored in links, so it must not change once it is released.
    name: ClassVar[str] = ""
    tab: ClassVar[str] = ""
    #: Tabs stand in this order, and then by name.
    order: ClassVar[int] = 100
    title = lead = ""
    #: The names of the parts that a lesson shows by default. Empty stands for all that it offers.
    essentials: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            VIEWS[cls.name] = cls

    @property
    def page(self) -> "Page":
        """The page that holds it, as a tab or within a lesson."""
        return cast("Page", self.root)

    @property
    def scope(self) -> str:
        """What its ids start with. Within another view it has one, so that it can stand twice."""
        if "_scope" not in vars(self):
            prefix = next((name for name, state in self.root.walk() if state is self), "")
            self._scope = prefix.replace(".", "-") if prefix.count(".") > 1 else ""
        return self._scope

    @property
    def viewports(self) -> Mapping[str, Viewport]:
        """What each of its cameras shows, as the browser last reported."""
        every = self.page.viewports
        return {
            id.removeprefix(self.scope): v for id, v in every.items() if id.startswith(self.scope)
        }

    @classmethod
    @cache
    def offers(cls, role: str) -> list[str]:
        """The names of its figures, controls or readouts. A field with a label is a control."""
        members = declared(cls, object).items()
        return [
            name
            for name, member in members
            if getattr(member, "role", "control" if getattr(member, "label", "") else "") == role
        ]

    def roles(self) -> dict[str, str]:
        """The role of all that `show` takes, the labelled fields of its parts included."""
        labelled = [name for name, (_, field) in self.named_fields().items() if field.label]
        own = {
            name: role for role in ("figure", "control", "readout") for name in self.offers(role)
        }
        return own | {name: "control" for name in labelled if name not in own}

    def turn_to(self, tab: str | None) -> None:
        """Show another tab of its page, by its key. Where it stands alone, nothing happens."""
        if tab and not self.scope and tab in self.page.views:
            self.page.view = tab

    def tab_name(self) -> str:
        """What its tab says just now."""
        return self.tab

    def cameras(self) -> set[str]:
        """The ids of those that its figures let the user move."""
        plots = (
            plot for name in self.offers("figure") for plot in blocks_in(self.show(name), Plot)
        )
        cameras = (plot.camera for plot in plots)
        return {x.id.removeprefix(self.scope) for x in cameras if x and not x.locked}

    def usual_parts(self) -> Sequence[str]:
        roles = ("figure", "control", "readout")
        return self.essentials.split() or [name for role in roles for name in self.offers(role)]

    def visit(self) -> "Visit | None":
        """From a lesson, the way to the same scene on a page, if there is such a page."""
        if not (tabs := [vars(kind) for kind in type(self).__mro__ if vars(kind).get("tab")]):
            return None
        path, _, key = tabs[0]["name"].partition(".")
        shared = {name for prefix, part in self.parts if not prefix for name in part.named_fields()}
        shared -= self.fields.keys()
        stored = {name if name in shared else f"{key}.{name}": x for name, x in self.dump().items()}
        return Visit(path, {"view": key, **stored})

    def show(self, name: str, **options: Any) -> Block | None:
        """A figure, control or readout by name. The field of a part has a dotted name."""
        if hasattr(getattr(type(self), name, None), "role"):
            block: Block | None = getattr(self, name)()
            return block
        state, field = self.named_fields()[name]
        return scoped(state.control(field.name, **options), self.scope)

    def layout(self) -> Layout:
        """How it fills a page: by default, controls above its figures and readouts beside them."""

        def every(role: str) -> Blocks:
            # A method that gives a field's control anew takes the place of the plain one.
            shown = {name: self.show(name) for name in self.offers(role)}
            return list({getattr(x, "id", "") or name: x for name, x in shown.items()}.values())

        return self.arrange(every("control"), [], every("figure"), every("readout"))

    def arrange(
        self, controls: Blocks, actions: Blocks, figure: Blocks, side: Blocks | None, **how: Any
    ) -> Layout:
        """A `Layout` under its own title and lead."""
        return Layout(self.title, self.lead, controls, actions, figure, side, **how)

    def quantities(self) -> Mapping[str, float | str | None]:
        """What a lesson's prose and goals can read. A value is None while it is worked out."""
        return {}

    def advance(self) -> None:
        """Before each scene of which it is the tab: take a task's result into the fields."""

    def open(self, sources: Sequence[Source]) -> object:
        """Take the files that the command line names. It is asked of a page's first view."""
        raise NotImplementedError


def views_of(topic: str) -> list[type[View]]:
    """A topic's tabs, in order. A new file in its package is found without being named."""
    package = f"raolab.viz.views.{topic}"
    for module in _modules_of(package):
        import_module(f"{package}.{module}")
    found = [view for view in VIEWS.values() if view.tab and view.__module__.startswith(package)]
    return sorted(found, key=lambda view: (view.order, view.name))


def view_named(name: str) -> type[View]:
    """If its module is called as the view is, or it has a maker, only that module is imported."""
    if name not in VIEWS and name in MAKERS:
        MAKERS[name]()
    topic, _, key = name.partition(".")
    if name not in VIEWS and topic in _modules_of("raolab.viz.views"):
        if key in _modules_of(f"raolab.viz.views.{topic}"):
            import_module(f"raolab.viz.views.{name}")
        if name not in VIEWS:
            views_of(topic)
    if name not in VIEWS:
        raise InputError(unknown("view", name, all_views()))
    return VIEWS[name]


def all_views() -> dict[str, type[View]]:
    for topic in _modules_of("raolab.viz.views"):
        views_of(topic)
    return dict(sorted(VIEWS.items()))


def _modules_of(package: str) -> list[str]:
    return [module.name for module in iter_modules(import_module(package).__path__)]
