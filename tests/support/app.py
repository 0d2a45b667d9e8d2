"""Starting the app and a browser."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

HOW_TO_GET_CHROMIUM = (
    "Chromium was not found. Install it (Debian: `apt install chromium`; any system: "
    "`playwright install chromium`), or set RAOLAB_CHROMIUM to its path."
)


class NoChromiumError(RuntimeError):
    pass


@dataclass
class RunningApp:
    url: str
    process: subprocess.Popen
    log: Path

    @property
    def errors(self):
        return self.log.read_text("utf-8")


@contextmanager
def running_app(*arguments, port=("--port", "0")):
    """Run the command as a user would, outside the checkout."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        command = [sys.executable, "-m", "raolab.viz", *arguments, "--no-browser", *port]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True, cwd=folder
        )
        try:
            found = re.search(r"http://\S+", process.stdout.readline())
            assert found, Path(log.name).read_text("utf-8")
            yield RunningApp(found.group(), process, Path(log.name))
        finally:
            process.terminate()  # which lets it delete its uploads
            process.communicate()


class Forwarder:
    """Another port of this computer that leads to the app, as a tunnel does. It can be cut."""

    def __init__(self, url):
        self._target, self._ends, self._whole = ("127.0.0.1", urlsplit(url).port), [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://localhost:{self._listener.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self._whole:
                    near.close()
                    continue
                self._ends += (pair := [near, socket.create_connection(self._target)])
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=self._pipe, args=ends, daemon=True).start()

    def _pipe(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        self._whole = False
        while self._ends:
            with self._ends.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def mend(self):
        self._whole = True

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self._listener.close()


@contextmanager
def chromium(profile=None, light=False):
    """With a folder as `profile`, a context that keeps its caches on disk, as a user's does.

    `light` prefers the build without a window frame, which takes a quarter less processor time.
    """
    with sync_playwright() as playwright:
        names = (
            *(["chromium-headless-shell"] if light else []),
            "chromium",
            "chromium-browser",
            "google-chrome",
            playwright.chromium.executable_path,
        )
        path = os.environ.get("RAOLAB_CHROMIUM") or next(
            filter(None, map(shutil.which, names)), None
        )
        if not path:
            raise NoChromiumError(HOW_TO_GET_CHROMIUM)
        launch = playwright.chromium.launch
        if profile:
            launch = partial(playwright.chromium.launch_persistent_context, profile)
        browser = launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()
