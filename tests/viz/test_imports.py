"""The simulated views need no more than a browser's Python has."""

import subprocess
import sys

from raolab.viz.runtime.view import all_views

VIEWS = [
    *(f"plane.{key}" for key in ("classify", "two", "centre")),
    *(f"estimate.{key}" for key in ("race", "steps", "chi", "search", "one")),
    *(f"mixtures.{key}" for key in ("race", "many")),
    *(name for name in all_views() if name.startswith("learn.")),
]
ABSENT = ("pandas", "pyarrow", "sklearn", "skimage", "PIL", "tifffile", "scipy.stats", "panel")

_RUN = f"""
import sys, threading, time
del time.thread_time
threading.Thread.start = None
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.view import view_named

views = [view_named(name) for name in {VIEWS}]
print([name for name in {ABSENT} if name in sys.modules])
for view in views:
    session = Session(Page("plane", Scheduler(), [view]))
    while b'"Progress"' in (answer := session.answer({{"events": [], "holding": -1}})):
        pass
    assert b'"notice": ""' in answer and b'"refusal"' not in answer, view.name
"""


def test_they_import_no_heavy_library_and_run_without_threads():
    result = subprocess.run(
        [sys.executable, "-c", _RUN], capture_output=True, text=True, timeout=300
    )
    assert (result.stdout.strip(), result.stderr) == ("[]", "")


def test_the_textures_page_does_not_wait_for_what_segmentation_imports():
    program = (
        "import sys; from raolab.viz.runtime.view import views_of; views_of('textures');"
        "print([x for x in ('scipy.ndimage', 'scipy.spatial', 'sklearn') if x in sys.modules])"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.stdout.strip(), result.stderr) == ("[]", "")
