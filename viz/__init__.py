"""The app: it shows and asks, and leaves every formula to raolab.core.

Its public names are for notebooks and Panel dashboards, and load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from raolab.viz.hosts.notebook.classifiers import classifier_plot as classifier_plot
    from raolab.viz.hosts.notebook.component import live_page as live_page
    from raolab.viz.hosts.notebook.drift import drift_table as drift_table
    from raolab.viz.hosts.notebook.explorer import explore as explore
    from raolab.viz.hosts.notebook.plots import run_plot as run_plot
    from raolab.viz.hosts.notebook.views import live_view as live_view
    from raolab.viz.hosts.notebook.views import view_plot as view_plot

_HOMES = {
    "classifier_plot": "classifiers",
    "drift_table": "drift",
    "explore": "explorer",
    "live_page": "component",
    "live_view": "views",
    "run_plot": "plots",
    "view_plot": "views",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"raolab.viz.hosts.notebook.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
