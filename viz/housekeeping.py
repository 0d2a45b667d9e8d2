"""Keeps a server that runs for hours quick and small."""

import ctypes
import gc
import platform

from tornado.ioloop import IOLoop, PeriodicCallback

_TRIM_MILLISECONDS = 5000


def keep_house() -> None:
    """Call this once the libraries are loaded."""
    # Panel collects garbage whenever tabs close. Walking the libraries' own objects would stop
    # everyone's drag for a fifth of a second.
    gc.freeze()
    if platform.libc_ver()[0] == "glibc":
        # This allocator keeps what each job's thread has freed, until it is asked for it.
        trim, loop = ctypes.CDLL(None).malloc_trim, IOLoop.current()
        PeriodicCallback(lambda: loop.run_in_executor(None, trim, 0), _TRIM_MILLISECONDS).start()
