import asyncio
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from raolab.viz.hosts.server import DEFAULT_PORT, is_loopback
from support.app import running_app
from support.crowd import Guest


def in_own_loop(coroutine):
    with ThreadPoolExecutor() as thread:  # Playwright may be running an event loop in this one
        thread.submit(asyncio.run, coroutine).result()


def connect(url, origin):
    async def attempt():
        await websocket_connect(HTTPRequest(url, headers={"Origin": origin}))

    in_own_loop(attempt())


def test_moves_to_a_free_port_on_loopback_and_refuses_other_sites_pages():
    with socket.socket() as occupant:
        with suppress(OSError):  # already taken will do as well
            occupant.bind(("127.0.0.1", DEFAULT_PORT))
            occupant.listen()
        with running_app(port=()) as app:
            address = urlsplit(app.url)
            assert address.hostname == "127.0.0.1"
            assert address.port != DEFAULT_PORT
            assert b"raolab" in build_opener(ProxyHandler({})).open(app.url).read()
            with pytest.raises(HTTPClientError, match="403"):
                connect(f"ws://{address.netloc}/ws", "http://elsewhere.invalid")


def status(app, path, host, websocket=False):
    """The answer to a page at `host` whose name leads to the app, as after DNS rebinding."""
    headers = {"Host": host}
    if websocket:
        headers |= {"Origin": f"http://{host}", "Connection": "Upgrade", "Upgrade": "websocket"}
        headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
    with closing(HTTPConnection(urlsplit(app.url).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def test_without_a_token_only_this_computers_own_names_are_answered_on_any_port():
    with running_app() as app:
        port = urlsplit(app.url).port
        for name in ("elsewhere.invalid", "localhost.invalid", "127.0.0.1.invalid"):
            for path in ("/", "/data", "/data/autoload.js", "/assets/tables/penguins.csv", "/x"):
                assert status(app, path, f"{name}:{port}") == 403
            for path in ("/data/ws", "/figure/data"):
                assert status(app, path, f"{name}:{port}", websocket=True) == 403
        for host in (f"localhost:{port}", "LOCALHOST:8000", "127.0.0.1:8000", "[::1]:8000"):
            assert status(app, "/plane", host) == 200
            for path in ("/plane/ws", "/figure/plane"):
                assert status(app, path, host, websocket=True) == 101


def test_a_chosen_port_that_is_taken_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        port = str(occupant.getsockname()[1])
        command = [sys.executable, "-m", "raolab.viz", "--no-browser", "--port", port]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "Cannot listen" in result.stderr
    assert "Traceback" not in result.stderr


def test_with_a_token_pages_assets_and_websockets_need_it():
    with running_app("--token") as app:
        home, token = app.url.split("?token=")
        stranger = build_opener(ProxyHandler({}))
        for path in (
            "",
            "data",
            "data?token=wrong",
            "data?token=%C3%A9",
            "assets/tables/penguins.csv",
        ):
            with pytest.raises(HTTPError, match="403"):
                stranger.open(home + path)
        for path in ("ws", "figure/data"):
            url = home.replace("http", "ws") + path
            for query, origin in (("", home[:-1]), (f"?token={token}", "http://elsewhere.invalid")):
                with pytest.raises(HTTPClientError, match="403"):
                    connect(url + query, origin)
        visitor = build_opener(ProxyHandler({}), HTTPCookieProcessor())
        assert token.encode() in visitor.open(app.url).read()
        assert visitor.open(home + "data").status == 200
        assert status(app, f"/data?token={token}", "lecture-hall.invalid") == 200
        for path, code in ((f"nowhere?token={token}", "404"), (f"data?token={token[:-1]}", "403")):
            with pytest.raises(HTTPError, match=code):
                stranger.open(home + path)
        stranger.open(app.url)  # by now the others are logged
        assert "nowhere" in app.errors
        assert token[:-1] not in app.errors


def test_only_loopback_addresses_go_without_a_token():
    assert [is_loopback(host) for host in ("127.0.0.1", "localhost", "0.0.0.0", "::")] == [
        True,
        True,
        False,
        False,
    ]


async def upload(link):
    guest = await Guest.visit(link, "data")
    await guest.upload("table", "mine.csv", b"group,value\na,1\na,2\nb,3\nb,5\n")


def test_a_killed_servers_uploads_go_at_the_next_start_but_a_running_ones_stay(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "raolab-results").mkdir()
    with running_app() as running, running_app() as killed:
        in_own_loop(upload(running.url))
        kept = set(tmp_path.glob("raolab-*"))
        in_own_loop(upload(killed.url))
        killed.process.kill()
        killed.process.wait()
        assert len(list(tmp_path.glob("raolab-*/upload"))) == 2
        with running_app():
            assert set(tmp_path.glob("raolab-*")) == kept


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such signals to send")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_server_ends_cleanly_and_leaves_no_upload_behind(name, tmp_path, monkeypatch):
    if signal.getsignal(signal.Signals[name]) == signal.SIG_IGN:
        pytest.skip(f"The tests run with {name} ignored, and the server would inherit that.")

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with running_app() as app:
        in_own_loop(upload(app.url))
        assert len(list(tmp_path.glob("raolab-*/upload"))) == 1
        app.process.send_signal(signal.Signals[name])
        assert app.process.wait(30) == 0
        assert "Traceback" not in app.errors
    assert not list(tmp_path.glob("raolab-*"))
