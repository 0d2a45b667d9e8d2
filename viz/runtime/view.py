"""Views: some state, and the named figures, controls and readouts that follow from it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from importlib import import_module
from operator import attrgetter
from pkgutil import iter_modules
from typing import Any, ClassVar, TypeVar

from raolab.core.errors import InputError
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.state import State, declared
from raolab.viz.scene.blocks import Block, Blocks, Viewport, scoped
from raolab.viz.scene.layout import Layout

Method = TypeVar("Method", bound=Callable[..., Block | None])
Made = TypeVar("Made", bound=Block | None)

#: Every view that has been imported, by a name such as "plane.two".
VIEWS: dict[str, type["View"]] = {}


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

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            VIEWS[cls.name] = cls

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
        every: Mapping[str, Viewport] = vars(self.root)["viewports"]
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

    def show(self, name: str, **options: Any) -> Block | None:
        """A figure, control or readout by name. The field of a part has a dotted name."""
        if name not in (fields := self.named_fields()):
            block: Block | None = getattr(self, name)()
            return block
        state, field = fields[name]
        return scoped(state.control(field.name, **options), self.scope)

    def layout(self) -> Layout:
        """How it fills a page: by default, controls above its figures and readouts beside them."""

        def every(role: str) -> Blocks:
            return [self.show(name) for name in self.offers(role)]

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
    """If its module is called as the view is, only that module is imported."""
    topic, _, key = name.partition(".")
    if name not in VIEWS and topic in _modules_of("raolab.viz.views"):
        if key in _modules_of(f"raolab.viz.views.{topic}"):
            import_module(f"raolab.viz.views.{name}")
        if name not in VIEWS:
            views_of(topic)
    if name not in VIEWS:
        raise InputError(f"There is no view called {name[:60]!r}.")
    return VIEWS[name]


def _modules_of(package: str) -> list[str]:
    return [module.name for module in iter_modules(import_module(package).__path__)]
