"""The Plane page in software-rendered Chromium at 1366×768."""

import statistics
import time

import numpy as np

from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.views.plane.comparison import BASELINE_OPTIONS, sketch
from support.app import chromium, running_app
from support.frames import circle_pointer, drags_in_every_family, recording
from support.results import Result
from support.shared import shared
from support.visitor import Visitor


def run(_data):
    with chromium() as browser, running_app() as app:
        visitor = Visitor(browser, app.url)
        visitor.choose("Scene", "Equal γ: Voronoi")  # 5 classes, 2,000 points
        yield from _drag(visitor, "centre-2", "drag a centre", True)
        yield from _drag(visitor, "rim-2", "drag a rim")
        for rule in ("Anisotropic", "Mixture", "Joint", "Riemannian"):
            visitor.choose("Rule", f"{rule} prior")
            if rule != "Riemannian":
                yield next(_drag(visitor, "centre-2", f"drag a centre, {rule.lower()} rule"))
        yield from drags_in_every_family(visitor)
        visitor.choose("Compare with", "Conjugate prior")
        yield from _drag(visitor, "centre-2", "drag a centre, two rules side by side")
        yield from baselines(visitor)
        visitor.press("Two normals")
        with recording(visitor) as paints:
            visitor.page.get_by_role("button", name="Play").click()
            visitor.page.wait_for_timeout(3000)
        yield Result("play the morphing bell curve", paints.per_second, "frames/s")


def baselines(visitor):
    """A scene may show the last sketch again, so a sketch is timed too."""
    for name in BASELINE_OPTIONS:
        visitor.choose("Compare with", name)
        with recording(visitor) as during:
            circle_pointer(visitor, *visitor.where("centre-2"), 3)
        visitor.page.mouse.up()
        start = time.perf_counter()
        visitor.settle()
        sharp = time.perf_counter() - start
        visitor.press("Undo")
        yield Result(f"drag a centre, beside {name}", during.per_second, "frames/s", at_least=30)
        yield Result("  from release to sharp regions", 1000 * sharp, "ms")
        yield Result("  one sketch of its regions, CPU time", _sketch_milliseconds(name), "ms")


def _sketch_milliseconds(name):
    fields = {"classify.preset_name": "Equal γ: Voronoi", "classify.rival": BASELINE_OPTIONS[name]}
    view, times = shared("plane", to_fragment(fields)).view, []
    for mu in range(9):
        view.move_centre(2, np.array([mu / 4, 3]))
        asked, start = view.comparison, time.process_time()
        sketch(asked)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def _drag(visitor, handle, name, targeted=False):
    with recording(visitor) as during:
        circle_pointer(visitor, *visitor.where(handle))
    visitor.page.mouse.up()
    with recording(visitor) as after:
        visitor.settle()
    visitor.press("Undo")
    # The browser paints at most 60 frames/s, so the rate is compared in whole frames.
    yield Result(name, round(during.per_second), "frames/s", at_least=60 if targeted else 30)
    yield Result(
        "  pointer to paint, median", during.median_delay, "ms", at_most=60 if targeted else None
    )
    if targeted:
        yield Result("  scenes still to come after release", len(after.paints), at_most=2)
