"""The most memory that this process has held."""

import re
import sys
from pathlib import Path


def peak_bytes():
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":
        # Here getrusage would count the parent's memory as well.
        status = Path("/proc/self/status").read_text("utf-8")
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
