"""The app's pages. Each is loaded on its first visit, so that none slows the start."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module

from raolab.core.errors import InputError
from raolab.viz.figure.exhibit import Exhibit
from raolab.viz.figure.files import Source


@dataclass(frozen=True)
class Page:
    path: str
    name: str

    def open(self, sources: Sequence[Source] = ()) -> Exhibit:
        """A new visitor's own state: the class `<name>Page` of `<path>/page.py`."""
        module = import_module(f"raolab.viz.pages.{self.path}.page")
        exhibit: Exhibit = getattr(module, f"{self.name}Page")()
        if sources:
            exhibit.open(sources)
        return exhibit


PAGES = (
    Page("plane", "Plane"),
    Page("data", "Data"),
    Page("textures", "Textures"),
    Page("estimate", "Estimate"),
    Page("mixtures", "Mixtures"),
    Page("segment", "Segment"),
    Page("colour", "Colour"),
    Page("learn", "Learn"),
)


def page_at(path: str) -> Page:
    pages = {page.path: page for page in PAGES}
    if path not in pages:
        raise InputError(f"The pages are {', '.join(pages)}, and {path[:40]!r} is none of them.")
    return pages[path]
