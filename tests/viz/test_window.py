import pytest

from raolab.viz import window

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
