"""A published site on a plain file server, and its visitors."""

import json
import threading
from base64 import b64decode
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from support.scenes import unpack
from support.visitor import Visitor


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def copyfile(self, source, sink):
        self.server.sent.append(Path(getattr(source, "name", "")))
        super().copyfile(source, sink)


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """A browser may leave a page before all of it has come."""


@contextmanager
def file_server(folder):
    """Its `url` is the folder's, and `sent` lists the files that it has sent."""
    with _Server(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        server.url, server.sent = f"http://127.0.0.1:{server.server_port}/", []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Student(Visitor):
    """A visitor to a published course."""

    def turn_to(self, title):
        self.block("view").get_by_role("button", name=title).click()
        self.settle()


_START = """async () => {
  const { startPython } = await import("raolab/hosts/python.js");
  const { root, python } = JSON.parse(document.getElementById("site").textContent);
  window.python = startPython(new URL(root + python, location.href));
  await window.python.ready;
}"""
_CONNECT = """(path) => {
  window.line?.close();
  window.line = python.transport(path);
  line.connect({ opened() {}, received: (buffer) => window.answered(buffer) });
}"""
_ASK = """(text) => new Promise((resolve) => {
  window.answered = (buffer) => resolve(new Uint8Array(buffer).toBase64());
  const bytes = new TextEncoder().encode(" ".repeat(8) + text);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(bytes.length - 8), true);
  line.send(bytes);
})"""


class BrowserPython:
    """A site's own Python, in the place of a `Session`, so that a `Remote` can work it."""

    page = None

    def __init__(self, tab):
        self._tab = tab
        tab.evaluate(_START)

    def connect(self, path, hello):
        self._tab.evaluate(_CONNECT, path)
        self._hello = hello
        return self

    def answer(self, request):
        return b64decode(self._tab.evaluate(_ASK, json.dumps(request | {"hello": self._hello})))


def whole_scene(remote):
    """The scene, with its arrays of numbers and its prose in the place of their names."""
    answer = remote.session.answer({"events": [], "holding": -1})
    remote.answer, held = unpack(answer), {}
    at = 8 + int.from_bytes(answer[:8], "little")
    for name, size in remote.answer["new"]:
        at += -at % 8
        content = answer[at : (at := at + size)]
        held[name] = {"f": np.frombuffer, "t": bytes}.get(name[0], lambda _: "a file")(content)

    def filled(node):
        if isinstance(node, dict):
            return {key: filled(value) for key, value in node.items()}
        if isinstance(node, list):
            return list(map(filled, node))
        return held.get(node, node) if isinstance(node, str) else node

    return filled(remote.answer["scene"])


def differences(a, b, ignored=(), where=""):
    """The places at which two scenes differ by more than 1e-9 of their size."""
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        name = a.get("id") or a.get("style") or a["type"] if "type" in a else ""
        for key in () if name in ignored else a.keys() - set(ignored):
            inner = where if key == "children" else f"{where}/{name}.{key}"
            yield from differences(a[key], b[key], ignored, inner)
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        for pair in zip(a, b, strict=True):
            yield from differences(*pair, ignored, where)
    elif isinstance(a, np.ndarray | float) and np.shape(a) == np.shape(b) and b is not None:
        if not np.allclose(a, b, rtol=1e-9, atol=1e-9, equal_nan=True):
            yield f"{where}: by {np.nanmax(np.abs(np.subtract(a, b))):.1g}"
    elif isinstance(a, np.ndarray) or isinstance(b, np.ndarray) or a != b:
        yield f"{where}: {a!s:.150} against {b!s:.150}"
