"""Keeps a server that runs for hours quick and small."""

import ctypes
import gc
import platform

from tornado.ioloop import IOLoop, PeriodicCallback

from raolab.viz.lessons import LESSONS
from raolab.viz.pages import PAGES

_TRIM_MILLISECONDS = 5000


def load_everything() -> None:
    """On its first visit, a page's or a lesson's libraries would stall everyone for a second."""
    from raolab.viz.lessons.lesson import open_lesson

    for page in PAGES:
        page.open()
    for name in LESSONS:
        open_lesson(name)


def keep_house() -> None:
    """Call this once the libraries are loaded."""
    # Panel collects garbage whenever tabs close. Walking the libraries' own objects would stop
    # everyone's drag for a fifth of a second.
    gc.freeze()
    if platform.libc_ver()[0] == "glibc":
        # This allocator keeps what each job's thread has freed, until it is asked for it.
        trim, loop = ctypes.CDLL(None).malloc_trim, IOLoop.current()
        PeriodicCallback(lambda: loop.run_in_executor(None, trim, 0), _TRIM_MILLISECONDS).start()
