"""An app whose frames arrive more slowly than they play."""

import os
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from support.app import running_app

# Python imports a module of this name at its start.
_SITECUSTOMIZE = """
import time
from raolab.viz.runtime.tasks import Run

def slow_step(run, step=Run.step):
    before, more = run.value, step(run)
    if more and run.label == {label!r} and run.value is not before:
        time.sleep(0.25)
    return more

Run.step = slow_step
"""


@contextmanager
def slow_app(label):
    """The task with this label pauses after each result that it yields."""
    with TemporaryDirectory() as folder:
        Path(folder, "sitecustomize.py").write_text(_SITECUSTOMIZE.format(label=label))
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        with mock.patch.dict(os.environ, PYTHONPATH=path), running_app() as app:
            yield app
