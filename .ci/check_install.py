"""Try an installed raolab. The argument is the source that it was built from."""

import os
import re
import subprocess
import sys
import sysconfig
from importlib import import_module
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
sys.path.append(str(Path(__file__).parents[1] / "tests"))

from raolab.viz.course.folder import built_in
from raolab.viz.runtime.page import PAGES
from raolab.viz.runtime.workspace import to_fragment
from support.scenes import Remote
from support.shared import shared


def check_files(source: Path) -> None:
    """Each file is there, and each module finds its dependencies."""
    for package in ("core", "viz", "assets"):
        installed = Path(import_module(f"raolab.{package}").__file__).parent
        assert installed.is_relative_to(sysconfig.get_path("purelib")), f"{installed} is in use"
        paths = [path.relative_to(source / package) for path in (source / package).rglob("*.*")]
        assert paths, f"{source} has no {package}"
        for path in paths:
            if "__pycache__" in path.parts:
                continue
            assert (installed / path).is_file(), f"{package}/{path} is not installed"
            if path.suffix == ".py" and not path.stem.startswith("__"):
                import_module(".".join(("raolab", package, *path.with_suffix("").parts)))


def check_scene(remote: Remote, name: str) -> None:
    alerts = [text["spans"] for text in remote.all("Text") if text["role"] == "alert"]
    assert not (alerts or remote.answer["notice"]), (name, alerts, remote.answer["notice"])
    assert remote.all("Plot"), f"{name} draws nothing"


def check_pages() -> None:
    for path, name in PAGES.items():
        remote = shared(path)
        if path == "data":
            remote.send("sample", "press")
        check_scene(remote, name)
    for lesson in built_in().read().numbers:
        check_scene(shared("learn", to_fragment({"view": lesson})), lesson)
    assert b"<svg" in shared("plane").download("export-svg")[1]


def check_server(output: str) -> None:
    """The command serves each page, and the scripts and style sheets that the page names."""
    home, fetch = re.search(r"http://\S+", output)[0], build_opener(ProxyHandler({})).open
    pages = "".join(fetch(home + path, timeout=60).read().decode() for path in PAGES)
    links = set(re.findall(r'<(?:script|link)\b[^>]*\b(?:src|href)="([^"]+)"', pages))
    assert links
    for url in (urljoin(home, link) for link in links if not link.startswith("data:")):
        assert url.startswith(home), f"{url} needs the network"
        assert fetch(url, timeout=60).read()


command = [Path(sysconfig.get_path("scripts"), "raolab"), "--no-browser", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
    try:
        check_files(Path(sys.argv[1]))
        check_pages()
        check_server(server.stdout.readline())
    finally:
        server.kill()
print(f"The install has every file, and opens {len(PAGES)} pages and its course.")
