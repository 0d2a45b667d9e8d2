"""Starting the app and a browser."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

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


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        names = (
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
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()
