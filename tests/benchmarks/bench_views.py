"""Every view and built-in lesson: what its handles and sliders cost, and the wait for its page."""

import gc
import statistics
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import numpy as np

from raolab.viz.course.folder import built_in
from raolab.viz.runtime.page import PAGES
from raolab.viz.runtime.workspace import to_fragment
from support.app import chromium, running_app
from support.results import Result
from support.scenes import nodes
from support.shared import complaint, shared
from support.views import VIEWS, opened

# At 30 frames/s a frame has 33 ms, and the browser needs a quarter of them.
SCENE_MILLISECONDS = 25
MOVES, STARTS = 12, 3
#: Choices under which a view's scenes are dearer than as it opens: a page, and its fields.
_FIVE_CLASSES = {"classify.preset_name": "Equal γ: Voronoi"}
_IN_5_D = {"mode": "gradient"}
DEARER = {
    "Plane, 2,000 points": ("plane", _FIVE_CLASSES),
    "Plane, beside an SVM": ("plane", _FIVE_CLASSES | {"classify.rival": "svm"}),
    "Plane, beside a forest": ("plane", _FIVE_CLASSES | {"classify.rival": "forest"}),
    "Colour in 5-D, with a kept colour": (
        "colour",
        _IN_5_D | {"transfer.keeping": True, "kept_spots": {"sunset": [[0.5, 0.3]]}},
    ),
    "Colour in 5-D, compared": ("colour", _IN_5_D | {"view": "compare"}),
}
# A progress bar alone does not count, but a page that is complete without any plot does.
_NOTE_FIRST_FIGURE = """
const holds = (root, selector) =>
  root.querySelector(selector) ||
  [...root.querySelectorAll("*")].some((x) => x.shadowRoot && holds(x.shadowRoot, selector));
addEventListener("raolab:painted", () => {
  if (window.firstFigure) return;
  if (holds(document, "canvas") || !holds(document, ".progress"))
    window.firstFigure = Date.now() / 1000;
});
"""
_gestures = count(1)


def run(_data):
    yield from first_visits()
    sys.setswitchinterval(2e-4)  # As in the server, a task soon gives way to a scene.
    for name, remote in every_view():
        if costs := {id: scene_milliseconds(remote, id, *how) for id, *how in motions(remote)}:
            worst = max(costs, key=costs.get)
            title = f"{name}: the dearest of {len(costs)}, {worst.rpartition('.')[2]}"
            yield Result(title, costs[worst], "ms", at_most=SCENE_MILLISECONDS)


def every_view():
    for name in VIEWS:
        with tempfile.TemporaryDirectory() as folder:
            remote = opened(name, Path(folder))
            remote.wait()
            yield name, remote
    for name in built_in().read().numbers:
        yield f"lesson {name}", shared("learn", to_fragment({"view": name}))
    for name, (path, fields) in DEARER.items():
        remote = shared(path, to_fragment(fields))
        assert fields.keys() <= remote.page.dump().keys() and not complaint(remote), name
        yield name, remote


def motions(remote):
    """For each handle, slider and player on show: its id, its action, and a short motion."""
    shares = np.linspace(0.01, 0.08, MOVES)
    for plot in remote.all("Plot"):
        box = np.reshape(plot["box"], (2, 2))
        for handle in (node for node in nodes(plot) if node["type"] == "Handle"):
            way = np.copysign(np.ptp(box, axis=1), box.mean(axis=1) - handle["place"])
            places = handle["place"] + shares[:, None] * way
            yield handle["id"], "drag", [{"place": place} for place in places.tolist()]
    for slider in remote.all("Slider"):
        start = slider["value"]
        end = max(slider["bounds"], key=lambda bound: abs(bound - start))
        values = (np.geomspace if slider["log"] else np.linspace)(start, end, 2 * MOVES)
        values = values.round() if slider["whole"] else values
        yield slider["id"], "set", values[1 : MOVES + 1].tolist()
    for player in remote.all("Player"):
        yield player["id"], "seek", np.linspace(0, player["frames"] - 1, MOVES, dtype=int).tolist()


def scene_milliseconds(remote, target, action, values):
    """The mean processor time of an answer, with the work that it waits for."""
    remote.wait()
    event, times = {"target": target, "action": action, "gesture": next(_gestures)}, []
    before = remote.page.snapshot()
    gc.freeze()  # As in the server, no collection walks the libraries' objects.
    for value in values:
        start = time.process_time()
        notice = remote.ask(event | {"value": value})
        times.append(time.process_time() - start)
        assert not notice, (target, notice)
    remote.page.history.go_to(before)
    remote.ask()
    return 1000 * statistics.mean(times)


def first_visits():
    """Each in a new server that has shown only Plane, so no page gains by another's imports."""
    starts, visits = [], {path: [] for path in PAGES if path != "plane"}
    with chromium() as browser:
        for path in [*visits] * STARTS:
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(_NOTE_FIRST_FIGURE)
            began = time.time()
            with running_app() as app:
                starts.append(_first_figure(page, app.url) - began)
                began = time.time()
                visits[path].append(_first_figure(page, app.url + path) - began)
                page.close()
    yield Result("from the command to the first figure", statistics.median(starts), "s", at_most=2)
    for path, times in visits.items():
        yield Result(f"the first visit to {PAGES[path]}", statistics.median(times), "s", at_most=1)


def _first_figure(page, url):
    page.goto(url, wait_until="commit")
    return page.wait_for_function("window.firstFigure", polling=100).json_value()
