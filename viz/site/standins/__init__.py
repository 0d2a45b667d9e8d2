"""Stand-ins for the parts of SciPy that the simulated views call, since it has no browser wheel.

They take only the arguments that `core` passes, and are used nowhere but in a browser. A test
finds every name of SciPy in the packages concerned, and fails if one has no stand-in.
"""

import sys
from types import ModuleType

from raolab.viz.site.standins import linalg, optimize, special

MODULES = {
    "scipy.special": special,
    "scipy.optimize": optimize,
    **dict.fromkeys(("scipy.linalg", "scipy.linalg.blas", "scipy.linalg.lapack"), linalg),
}


def install() -> None:
    """Importing any other part of SciPy still raises an `ImportError`."""
    package = ModuleType("scipy")
    vars(package).update(__path__=[], special=special, optimize=optimize, linalg=linalg)
    sys.modules.update(MODULES, scipy=package)
