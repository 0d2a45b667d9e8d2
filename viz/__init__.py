"""The app: it shows and asks, and leaves every formula to raolab.core.

For notebooks it has `classifier_plot`, `run_plot` and `live_page`, which load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from raolab.viz.hosts.notebook import classifier_plot, live_page, run_plot

__all__ = ["classifier_plot", "live_page", "run_plot"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("raolab.viz.hosts.notebook"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
