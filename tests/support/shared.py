"""A page as the server gives it: with its links and workspaces."""

import json

from raolab.viz.opening import Opened
from raolab.viz.pages import page_at
from raolab.viz.visits import Visits
from support.scenes import Remote, nodes


def shared(path, fragment="", patient=True):
    exhibit = Visits(Opened()).resume(page_at(path), "tab")
    exhibit.arrive(fragment)
    remote = Remote(exhibit, patient)
    remote.wait()
    return remote


def link(remote):
    remote.ask()  # as the browser does after a pause
    return remote.find("copy-link")["fragment"]


def picture(remote):
    """What the plots draw. Arrays are named by their content, so this tells any two apart."""
    page = remote.answer["scene"]["children"][1]
    timed = ("accuracy",)
    plots = [node for node in nodes(page) if node["type"] == "Plot" and node["id"] not in timed]
    layers = [layer for plot in plots for layer in plot["layers"]]
    return [json.dumps(layer) for layer in layers]


def complaint(remote):
    texts = [node for node in remote.all("Text") if node["id"] == "share-message"]
    return texts[0]["spans"] if texts and texts[0]["role"] == "alert" else ""
