"""Opening the app on the user's screen."""

import atexit
import html
import os
import shutil
import subprocess
import webbrowser
from pathlib import Path
from urllib.parse import urlsplit

from raolab.viz.runtime.files import scratch_folder

_ON_PATH = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge", "brave-browser")
_ON_MAC = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")


def _chromium() -> str | None:
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    installed = [
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MAC),
        *(str(Path(root, program)) for root in roots for program in _ON_WINDOWS),
    ]
    return next(filter(None, map(shutil.which, (*_ON_PATH, *installed))), None)


def show(url: str, own_window: bool) -> None:
    """In a window with no tabs if that is asked for and possible, else in the default browser.

    This may return only when the browser closes.
    """
    if urlsplit(url).query:
        url = _redirect_to(url)
    if own_window and (browser := _chromium()):
        quiet = subprocess.DEVNULL
        if subprocess.call([browser, f"--app={url}"], stdout=quiet, stderr=quiet) <= 0:
            return
    webbrowser.open(url)


def _redirect_to(url: str) -> str:
    """A private file that leads to `url`. Other users could read a token on a command line."""
    folder = scratch_folder()
    atexit.register(folder.cleanup)
    page = Path(folder.name, "raolab.html")
    page.write_text(f'<meta http-equiv="refresh" content="0;url={html.escape(url)}">', "utf-8")
    return page.as_uri()
