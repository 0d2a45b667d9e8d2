"""What the user is told when something has raised an exception."""

import logging
import sys

from raolab.core.errors import InputError

IN_BROWSER = sys.platform == "emscripten"

INTERNAL_ERROR = "That went wrong inside raolab. The details are in " + (
    "the browser's console." if IN_BROWSER else "the terminal that started it."
)
NEEDS_APP = "This needs the installed raolab app, since a browser lacks a library for it."
#: If a part of these cannot be imported in a browser, the fault is the bundle's.
_BUNDLED = {"raolab", "numpy", "contourpy", *sys.stdlib_module_names}

logger = logging.getLogger(__name__)


def explained(error: Exception) -> str:
    """A fault of raolab's own is logged."""
    if isinstance(error, InputError):
        return str(error)
    library = (error.name or "").partition(".")[0] if isinstance(error, ImportError) else ""
    if IN_BROWSER and library and library not in _BUNDLED:
        return NEEDS_APP
    logger.error("A figure or a task failed", exc_info=error)
    return INTERNAL_ERROR
