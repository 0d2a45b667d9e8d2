"""The web server. Panel serves the pages, and each talks to its session over a websocket."""

import ctypes
import errno
import gc
import ipaddress
import platform
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent
from panel.io.server import Server, get_server
from tornado.ioloop import IOLoop, PeriodicCallback
from tornado.web import HTTPError, RedirectHandler
from tornado.websocket import WebSocketHandler

from raolab import assets
from raolab.core.errors import InputError
from raolab.viz.hosts.access import ForeignHost, ForeignOrigin, Refusal, TokenAccess
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.render.canvas import import_map, style_sheets
from raolab.viz.runtime import workspace
from raolab.viz.runtime.files import Source, remove_abandoned
from raolab.viz.runtime.page import PAGES, Page
from raolab.viz.runtime.session import Session
from raolab.viz.runtime.store import Opened, SessionStore
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.wire import read_request
from raolab.viz.scene.palette import theme_css

DEFAULT_PORT = 5006

_OTHER_SITE = "This raolab does not answer to other sites' pages."
_OTHER_NAME = (
    "This raolab answers only to localhost and 127.0.0.1. To reach it by another name, "
    "start it with --token."
)
# Panel's own templates fetch fonts and icons from other hosts.
_TEMPLATE = (Path(__file__).parent / "shell.html").read_text("utf-8")
_TIDYING_MILLISECONDS = 5000
_USUAL_GC_THRESHOLD = 2000  # Python's own, since 3.13
_M_ARENA_MAX = -8  # from malloc.h
_STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


def what_to_open(paths: Sequence[Path]) -> Opened:
    """Which page shows the files that the command line names."""
    if not paths:
        return Opened()
    from raolab.core.io.images import SUFFIXES
    from raolab.core.io.texture_files import list_files

    if any(path.is_dir() or path.suffix.lower() in SUFFIXES for path in paths):
        if not (pictures := [Source(name, path) for name, path in list_files(paths)]):
            raise InputError(f"There are no files in {paths[0]}.")
        return Opened("textures", pictures)
    if len(paths) > 1:
        raise InputError("Name one table or workspace, or any number of images and folders.")
    source = Source(paths[0].name, paths[0].resolve())
    if paths[0].suffix.lower() != workspace.SUFFIX:
        return Opened("data", [source])
    path, pages = workspace.unpack(source)
    return Opened(path, pages=pages)


def with_course(opened: Opened, folder: Path) -> Opened:
    """The Learn page shows the course in a folder, and the app opens on that page."""
    from raolab.viz.course.folder import CourseFolder
    from raolab.viz.course.page import CoursePage

    read = CourseFolder(folder).read
    if not (first := read()).lessons:
        raise InputError(f"{folder} cannot be served. {first.mistakes[0]}")

    def make_page(path: str, scheduler: Scheduler) -> Page:
        if path != "learn":
            return Page.at(path, scheduler)
        return CoursePage(scheduler, read, watching=True)

    return replace(opened, path=opened.path or "learn", make_page=make_page)


def serve(
    host: str, port: int | None, show: Callable[[str], None] | None, opened: Opened, token: bool
) -> None:
    """Serve until Ctrl-C. Without a `port`, take the default one, or any free one if it is busy."""
    # A drag's answer gives up the interpreter at every array operation. At the usual 5 ms, a
    # running task would keep it that long each time.
    sys.setswitchinterval(2e-4)
    remove_abandoned()
    store = SessionStore(ThreadScheduler(), opened)
    home = "learn" if opened.path == "learn" else "plane"
    try:
        access = TokenAccess() if token or not is_loopback(host) else None
        server = _listen(host, DEFAULT_PORT if port is None else port, store, access, home)
    except OSError as error:
        # Windows refuses ports that it has reserved, which may include the default.
        if port is not None or error.errno not in (errno.EADDRINUSE, errno.EACCES):
            raise InputError(f"Cannot listen on {host}: {error.strerror}.") from error
        server = _listen(host, 0, store, access, home)
    if access:
        access.hide_from_logs()
        _load_every_view(opened)
    _keep_small(store)
    _stop_at_signals(server.io_loop)
    url = f"http://{_name_in_links(host)}:{server.port}/{opened.path}{_query(access)}"
    print(f"raolab is running at {url} (Ctrl-C stops it)", flush=True)
    if access:
        sees = ", and sees the files that you opened" if opened.sources or opened.pages else ""
        print(f"Hand out that link. Whoever has it can use the app{sees}.", flush=True)
    if show:
        # Some browsers' launchers return only when the browser closes.
        threading.Thread(target=show, args=(url,), daemon=True).start()
    server.start()
    server.io_loop.start()


class LiveFigure(JSComponent):
    """Bokeh's own websocket cannot outlive a restart of the server, so this opens another."""

    path = param.String()

    _esm = 'export { render } from "raolab/hosts/server.js";'
    _importmap: ClassVar[dict[Any, Any]] = import_map()
    _stylesheets: ClassVar[list[Any]] = style_sheets()


class _FigureSocket(WebSocketHandler):
    def initialize(self, store: SessionStore, access: TokenAccess | None) -> None:
        self._store, self._access = store, access
        self._session: Session | None = None
        self._tab = ""

    def prepare(self) -> None:
        if self._access and not self._access.admit(self):
            raise HTTPError(403)

    def open(self, *args: str, **_: str) -> None:
        self.set_nodelay(True)  # Nagle's algorithm would hold each answer to a drag for 40 ms.

    def on_message(self, message: str | bytes) -> None:
        assert isinstance(message, bytes)
        request = read_request(message)
        if self._session is None:
            self._session = self._store.connect(self.path_args[0], request["hello"])
            self._tab = request["hello"]["tab"]
        sending = self.write_message(self._session.answer(request), binary=True)
        # A tab may close while its answer is on the way.
        sending.add_done_callback(lambda sent: sent.exception())

    def on_close(self) -> None:
        if self._tab:
            self._store.disconnect(self._tab)
        self._session = None


def _framed(path: str, query: str) -> pn.Template:
    """`query` goes on the navigation's links, so that a copied address keeps the token."""
    assert pn.state.curdoc
    pn.state.curdoc.config.update(reconnect_session=False, notify_connection_status=False)
    figure = LiveFigure(path=path, sizing_mode="stretch_both", margin=0)  # type: ignore[no-untyped-call]
    template = pn.Template(_TEMPLATE, items={"figure": figure})
    variables = {
        "style": "assets/style/",
        "theme_css": theme_css(),
        "home": f"./{query}",
        "links": {name: each + query for each, name in PAGES.items()},
        "current": PAGES[path],
    }
    for name, value in variables.items():
        template.add_variable(name, value)
    return template


def _listen(
    host: str, port: int, store: SessionStore, access: TokenAccess | None, home: str
) -> Server:
    def page(path: str) -> Callable[[], pn.Template]:
        return lambda: _framed(path, _query(access))

    routes: dict[str, Any] = {f"/{path}": page(path) for path in PAGES} | {"/": page(home)}
    server = get_server(
        routes,
        port=port,
        address=host,
        title={f"/{path}": f"{name} · raolab" for path, name in PAGES.items()} | {"/": "raolab"},
        location=False,
        check_unused_sessions_milliseconds=3000,
        static_dirs={"assets": str(assets.ROOT)},
        extra_patterns=[
            (f"/figure/({'|'.join(PAGES)})", _FigureSocket, {"store": store, "access": access})
        ],
        websocket_ping_interval=30,
        **({"auth_provider": access} if access else {}),  # type: ignore[arg-type]
    )
    refused: list[Any] = [(ForeignOrigin(), Refusal, {"reason": _OTHER_SITE})]
    if access is None:  # With a token, visitors use names that we cannot know.
        refused.append((ForeignHost(host), Refusal, {"reason": _OTHER_NAME}))
    # A published site's addresses. The part after the # says which lesson it is.
    published = f"/({'|'.join(PAGES)})/(?:[\\w%-]+/)?(?:index.html)?"
    redirected = published, RedirectHandler, {"url": "/{0}", "permanent": False}
    # These rules come before all others. Bokeh has no public way to its Tornado application.
    server._tornado.add_handlers(".*", [*refused, redirected])
    server._tornado.websocket_origins.add("*")  # `ForeignOrigin` checks it, on any port
    return server


def _load_every_view(opened: Opened) -> None:
    """On its first visit, a page's or a lesson's libraries would stall a class for a second."""
    for path in PAGES:
        page = opened.make_page(path, Scheduler())
        for key in page.tabs().values():
            page.view_at(key)


def _keep_small(store: SessionStore) -> None:
    # Panel collects garbage whenever tabs close. Walking the libraries' own objects would stop
    # everyone's drag for a fifth of a second.
    gc.freeze()
    # The command put collections off while the libraries loaded. From here on that saves nothing.
    gc.set_threshold(_USUAL_GC_THRESHOLD)
    PeriodicCallback(store.forget_closed_tabs, _TIDYING_MILLISECONDS).start()
    if platform.libc_ver()[0] == "glibc":
        # This allocator keeps freed memory until it is asked for it. Even then it keeps up to
        # 64 MB in each thread's own arena, so all threads share the main one.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_ARENA_MAX, 1)
        trim = partial(IOLoop.current().run_in_executor, None, libc.malloc_trim, 0)
        PeriodicCallback(trim, _TIDYING_MILLISECONDS).start()


def _stop_at_signals(loop: IOLoop) -> None:
    """Ctrl-C, a kill or the loss of the terminal ends the server, and its uploads are deleted."""

    def stop(*_: object) -> None:
        loop.asyncio_loop.call_soon_threadsafe(loop.stop)  # type: ignore[attr-defined]

    for each in signal.Signals:
        # Under nohup, the terminal's loss is ignored, and stays so.
        if each.name in _STOPPING_SIGNALS and signal.getsignal(each) != signal.SIG_IGN:
            signal.signal(each, stop)


def _query(access: TokenAccess | None) -> str:
    return f"?token={access.token}" if access else ""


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
