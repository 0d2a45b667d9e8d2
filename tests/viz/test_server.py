import asyncio
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from tornado.httpclient import HTTPClientError, HTTPRequest
from tornado.websocket import websocket_connect

from raolab.viz.server import DEFAULT_PORT
from support.app import running_app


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

            async def connect():
                headers = {"Origin": "http://elsewhere.invalid"}
                await websocket_connect(HTTPRequest(f"ws://{address.netloc}/ws", headers=headers))

            # Playwright may be running an event loop in this thread.
            with pytest.raises(HTTPClientError, match="403"), ThreadPoolExecutor() as thread:
                thread.submit(asyncio.run, connect()).result()


def test_a_chosen_port_that_is_taken_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as occupant:
        port = str(occupant.getsockname()[1])
        command = [sys.executable, "-m", "raolab.viz", "--no-browser", "--port", port]
        result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "Cannot listen" in result.stderr
    assert "Traceback" not in result.stderr
