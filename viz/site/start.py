"""What js/worker.js calls once Python runs in the browser."""

import gc
import json
import zlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from raolab.core.arrays import Pixels
from raolab.core.errors import InputError
from raolab.viz.hosts.worker import Worker
from raolab.viz.runtime.view import MAKERS
from raolab.viz.site import standins
from raolab.viz.views.plane import photographs

HOMES_FILE, TEXTURES_FILE = "homes.json", "textures.bin"
_UNREACHED = "A file of this site could not be loaded. Check the connection, and try again."


def prepare(fetch: Callable[[str], bytes]) -> None:
    """Make up for what the browser lacks. `fetch` gets a file of the runtime's own folder."""

    def textures() -> Pixels:
        return np.asarray(np.load(BytesIO(zlib.decompress(fetch(TEXTURES_FILE), wbits=31))))

    standins.install()
    photographs.greys = textures
    homes = json.loads((Path(__file__).parent / HOMES_FILE).read_bytes())
    MAKERS.update({name: partial(import_module, module) for name, module in homes.items()})


def start(get: Callable[[str], Any], folder: str) -> Worker:
    """`get` gives the JavaScript buffer of a file beside the runtime's `folder`, or None."""

    def fetch(name: str) -> bytes:
        if (buffer := get(name)) is None:
            raise InputError(_UNREACHED)
        return bytes(buffer.to_bytes())

    prepare(lambda name: fetch(f"{folder}/{name}"))
    # This may import SciPy's names, so it must come after the stand-ins.
    worker = Worker(import_module("raolab.viz.site.edition").opened(fetch))
    # js/boot.js stopped the collector, which would walk the new modules again and again.
    gc.freeze()
    gc.enable()
    return worker
