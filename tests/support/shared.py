"""A page as the server gives it: with its links and workspaces."""

import json
import secrets
from pathlib import Path

from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime import workspace
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.store import SessionStore
from support.scenes import Remote, nodes

FORMAT_1 = Path(__file__).parents[1] / "viz/sharing/format-1"


def hello(**said):
    """What a new browser tab says first."""
    new = {"tab": secrets.token_hex(4), "document": secrets.token_hex(4), "copies": ""}
    return new | {"address": "", "place": None, "backups": {}} | said


def shared(path, fragment="", patient=True, store=None, **said):
    """Use a page by its path. `remote.page` is its state, and `remote.view` the view on show."""
    store = store or SessionStore(ThreadScheduler())
    remote = Remote(store.connect(path, hello(address=fragment, **said)), patient)
    remote.wait()
    return remote


def link(remote):
    remote.ask()  # as the browser does after a pause
    return remote.find("copy-link")["text"]


def reopened(remote):
    """Another visitor, who has opened a workspace that this one saved."""
    other = shared(remote.page.path)
    other.upload("open-workspace", remote.download("save-workspace"))
    return other


def picture(remote):
    """What the plots draw. Arrays are named by their content, so this tells any two apart."""
    timed = ("accuracy",)
    plots = [node for node in remote.all("Plot") if node["id"] not in timed]
    return [json.dumps(layer) for plot in plots for layer in plot["layers"]]


def complaint(remote):
    texts = [node for node in nodes(remote.answer["scene"]) if node.get("id") == "message"]
    return texts[0]["spans"] if texts and texts[0]["role"] == "alert" else ""


def _comparable(value):
    if isinstance(value, Source):
        return value.name, value.path.read_bytes()
    if isinstance(value, dict):
        return {key: _comparable(item) for key, item in value.items()}
    return list(map(_comparable, value)) if isinstance(value, list | tuple) else value


def released(path, kind):
    """Open the "link" or the "workspace" of format 1, and check that no field of it is lost."""
    if kind == "link":
        links = dict(line.split("#") for line in (FORMAT_1 / "links.txt").read_text().split())
        remote, stored = shared(path, links[path]), workspace.from_fragment(path, links[path])
    else:
        file, remote = FORMAT_1 / f"{path}.raolab", shared(path)
        remote.upload("open-workspace", (file.name, file.read_bytes()))
        stored = workspace.unpack(Source(file.name, file))[1][path]
    assert complaint(remote) == ""
    now = remote.page.dump() | remote.page.stored()
    assert _comparable({name: now.get(name, "lost") for name in stored}) == _comparable(stored)
    return remote
