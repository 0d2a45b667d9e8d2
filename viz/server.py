"""The web server."""

import errno
import ipaddress
import logging
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

import panel as pn
from bokeh.server.views.ws import WSHandler
from panel.io.server import Server, get_server
from tornado.websocket import WebSocketClosedError

from raolab import assets
from raolab.core.errors import InputError
from raolab.viz.access import ForeignHost, ForeignOrigin, Refusal, TokenAccess
from raolab.viz.figure.scratch import remove_abandoned
from raolab.viz.housekeeping import keep_house, load_everything
from raolab.viz.opening import Opened
from raolab.viz.pages import PAGES, Page
from raolab.viz.shell import framed
from raolab.viz.visits import Visits

DEFAULT_PORT = 5006

_OTHER_SITE = "This raolab does not answer to other sites' pages."
_OTHER_NAME = (
    "This raolab answers only to localhost and 127.0.0.1. To reach it by another name, "
    "start it with --token."
)


def serve(
    host: str, port: int | None, show: Callable[[str], None] | None, opened: Opened, token: bool
) -> None:
    """Serve until Ctrl-C. Without a `port`, take the default one, or any free one if it is busy."""
    _send_without_delay()
    logging.getLogger("asyncio").addFilter(is_not_a_closed_tab)
    # A drag's answer gives up the interpreter at every array operation. At the usual 5 ms, a
    # running job would keep it that long each time.
    sys.setswitchinterval(2e-4)
    remove_abandoned()
    visits = Visits(opened)
    try:
        access = TokenAccess() if token or not is_loopback(host) else None
        server = _listen(host, DEFAULT_PORT if port is None else port, visits, access)
    except OSError as error:
        # Windows refuses ports that it has reserved, which may include the default.
        if port is not None or error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"Cannot listen on {host}: {error.strerror}.") from error
        server = _listen(host, 0, visits, access)
    if access:
        access.hide_from_logs()
        load_everything()
    keep_house()
    _stop_at_signals()
    url = f"http://{_name_in_links(host)}:{server.port}/{opened.path}{_query(access)}"
    print(f"raolab is running at {url} (Ctrl-C stops it)", flush=True)
    if access:
        sees = ", and sees the files that you opened" if opened.path else ""
        print(f"Hand out that link. Whoever has it can use the app{sees}.", flush=True)
    if show:
        # Some browsers' launchers return only when the browser closes.
        threading.Thread(target=show, args=(url,), daemon=True).start()
    server.start()
    server.io_loop.start()


def _listen(host: str, port: int, visits: Visits, access: TokenAccess | None) -> Server:
    routes: dict[str, Any] = {
        f"/{page.path}": _builder(page, visits, _query(access)) for page in PAGES
    }
    routes["/"] = _builder(PAGES[0], visits, _query(access))
    titles = {f"/{page.path}": f"{page.name} · raolab" for page in PAGES} | {"/": "raolab"}
    server = get_server(
        routes,
        port=port,
        address=host,
        title=titles,
        location=False,
        check_unused_sessions_milliseconds=3000,
        static_dirs={"assets": str(assets.ROOT)},
        **({"auth_provider": access} if access else {}),  # type: ignore[arg-type]
    )
    refused: list[Any] = [(ForeignOrigin(), Refusal, {"reason": _OTHER_SITE})]
    if access is None:  # With a token, visitors use names that we cannot know.
        refused.append((ForeignHost(host), Refusal, {"reason": _OTHER_NAME}))
    # These rules come before all others. Bokeh has no public way to its Tornado application.
    server._tornado.add_handlers(".*", refused)
    server._tornado.websocket_origins.add("*")  # `ForeignOrigin` checks it, on any port
    return server


def _stop_at_signals() -> None:
    """Being killed, or losing the terminal, ends it as Ctrl-C does: with the uploads deleted."""
    for each in signal.Signals:
        # Under nohup, the terminal's loss is ignored, and stays so.
        if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) == signal.SIG_DFL:
            signal.signal(each, signal.getsignal(signal.SIGINT))


def _query(access: TokenAccess | None) -> str:
    return f"?token={access.token}" if access else ""


def _builder(page: Page, visits: Visits, query: str) -> Callable[[], pn.Template]:
    return lambda: framed(page, visits, query)


def is_loopback(host: str) -> bool:
    return ipaddress.ip_address(socket.getaddrinfo(host, None)[0][4][0]).is_loopback


def _name_in_links(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        host = _own_address(socket.AF_INET6 if ":" in host else socket.AF_INET)
    return f"[{host}]" if ":" in host else host


def _own_address(family: socket.AddressFamily) -> str:
    """A hall's network seldom knows a laptop's name, so a link needs its address."""
    # Addresses reserved for documentation. This only asks for the route, and sends nothing.
    elsewhere = "192.0.2.1" if family == socket.AF_INET else "2001:db8::1"
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as unused:
            unused.connect((elsewhere, 9))
            return str(unused.getsockname()[0])
    except OSError:
        return socket.gethostname()


def is_not_a_closed_tab(record: logging.LogRecord) -> bool:
    """A tab may close while its answer is on the way. Panel leaves that to asyncio to report."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _send_without_delay() -> None:
    """Turn off Nagle's algorithm, which holds each answer to a drag back for some 40 ms."""
    opened = WSHandler.open

    def open_without_delay(handler: WSHandler) -> Any:
        handler.set_nodelay(True)
        return opened(handler)

    WSHandler.open = open_without_delay  # type: ignore[method-assign]
