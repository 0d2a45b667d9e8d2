"""The app's pages. Each is loaded on its first visit, so that none slows the start."""

from dataclasses import dataclass
from importlib import import_module

from raolab.viz.figure.exhibit import Exhibit


@dataclass(frozen=True)
class Page:
    path: str
    name: str

    def open(self) -> Exhibit:
        """A new visitor's own state: the class `<name>Page` of `<path>/page.py`."""
        module = import_module(f"raolab.viz.pages.{self.path}.page")
        exhibit: Exhibit = getattr(module, f"{self.name}Page")()
        return exhibit


PAGES = (Page("plane", "Plane"),)
