import os
from pathlib import Path
from urllib.request import url2pathname

import pytest

from raolab.viz.hosts import window

URL = "http://127.0.0.1:1/"


@pytest.mark.parametrize(
    ("found", "status", "own_window", "expected"),
    [
        ("chromium", 0, True, [["chromium", f"--app={URL}"]]),
        ("chromium", 1, True, [["chromium", f"--app={URL}"], URL]),
        ("chromium", 0, False, [URL]),
        (None, 0, True, [URL]),
    ],
)
def test_a_window_where_there_is_chromium_and_else_the_browser(
    monkeypatch, found, status, own_window, expected
):
    started = []
    monkeypatch.setattr(window.shutil, "which", lambda _: found)
    monkeypatch.setattr(window.subprocess, "call", lambda line, **_: started.append(line) or status)
    monkeypatch.setattr(window.webbrowser, "open", started.append)
    window.show(URL, own_window)
    assert started == expected


@pytest.mark.parametrize("own_window", [False, True])
def test_a_token_reaches_the_browser_in_a_private_file(monkeypatch, own_window):
    started = []
    monkeypatch.setattr(window.shutil, "which", lambda _: "chromium")
    monkeypatch.setattr(window.subprocess, "call", lambda line, **_: started.extend(line) or 0)
    monkeypatch.setattr(window.webbrowser, "open", started.append)
    window.show(f"{URL}?token=secret", own_window)
    assert "secret" not in str(started)
    page = Path(url2pathname(started[-1].partition("file:")[2]))
    assert f"url={URL}?token=secret" in page.read_text("utf-8")
    assert os.name == "nt" or page.parent.stat().st_mode & 0o077 == 0
