"""The published built-in course, from a plain file server, in software-rendered Chromium."""

import gzip
import io
import os
import tempfile
from contextlib import redirect_stdout
from itertools import takewhile

import psutil

from raolab.viz.cli import main
from raolab.viz.course.folder import built_in
from support.app import chromium
from support.frames import circle_pointer, drags_in_every_family, recording
from support.results import Result
from support.sites import Student, file_server

_FIRST_PAINT = """new Promise(resolve => addEventListener("raolab:painted", () => {
  window.firstAt ??= performance.now(); }))"""
_WITH_FONTS = """document.fonts.ready.then(() => Math.max(firstAt, ...performance
  .getEntriesByType("resource").filter(x => x.name.endsWith("woff2")).map(x => x.responseEnd)))"""


def run(_data):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as profile:
        # RAOLAB_SITE names a site that is built already.
        if not (site := os.environ.get("RAOLAB_SITE")):
            with redirect_stdout(io.StringIO()):
                main(["publish", "-o", site := folder])
        with file_server(site) as server:
            with chromium() as browser:
                yield from _first_views(browser, server)
            with chromium(profile) as context:
                server.sent.clear()
                student, seconds = _first_drag(context, server)
                yield Result(
                    "until the first drag answers: processor time", seconds, "s", at_most=5
                )
                sent = [path.read_bytes() for path in student.needed]
                packed = sum(len(gzip.compress(each, 6)) for each in sent) / 1e6
                yield Result("  compressed", packed, "MB", at_most=16)
                yield Result(
                    "  from a host that compresses nothing", sum(map(len, sent)) / 1e6, "MB"
                )
                yield from _lessons(student)
                yield from _pages(student)
            with chromium(profile) as context:
                seconds = _first_drag(context, server)[1]
                yield Result("the same on a second visit: processor time", seconds, "s", at_most=3)


def _first_drag(context, server):
    """The visitor, and the processor time until a handle has answered her."""
    context.pages[0].wait_for_timeout(2000)  # for the browser's own start
    before = _processor_seconds()
    student = Student(context, server.url + "learn/points/")
    student.handle("points-point-one-A").press("ArrowUp")
    student.settle()
    seconds = _processor_seconds() - before
    # What follows the service worker's script is its storing of the site, for use offline.
    student.needed = list(takewhile(lambda path: path.name != "offline.js", server.sent))
    return student, seconds


def _processor_seconds():
    """Of all the browser's processes, with their compilers' threads."""
    browsers = [x for x in psutil.Process().children(recursive=True) if "chrom" in x.name()]
    return sum(sum(each.cpu_times()[:4]) for each in browsers)


def _first_views(browser, server):
    times, sizes = [], []
    for key in built_in().read().lessons:
        with browser.new_context() as context:
            context.add_init_script(_FIRST_PAINT)
            server.sent.clear()
            (page := context.new_page()).goto(f"{server.url}learn/{key}/")
            page.wait_for_function("window.firstAt")
            times.append(page.evaluate(_WITH_FONTS))
            python = {path.parent for path in server.sent if path.name == "worker.js"}
            sizes.append(sum(x.stat().st_size for x in server.sent if x.parent not in python))
    yield Result(
        "a lesson's prose and first scenes, the slowest", max(times) / 1000, "s", at_most=1
    )
    yield Result("  the largest, uncompressed", max(sizes) / 1e6, "MB", at_most=1)


def _drag(student, handle, seconds=2):
    handle.scroll_into_view_if_needed()
    box = handle.bounding_box()
    with recording(student) as paints:
        circle_pointer(
            student, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, seconds, 30
        )
    student.page.mouse.up()
    return paints


def _lessons(student):
    for script in built_in().read().lessons.values():
        student.turn_to(script.title)
        for exhibit in student.page.locator(".exhibit:has([data-handle])").all():
            paints = _drag(student, exhibit.locator("[data-handle]:visible").first)
            student.settle()
            name = exhibit.get_attribute("data-id")
            yield Result(f"a drag in {name}", paints.per_second, "frames/s", at_least=30)


def _pages(student):
    student.page.get_by_role("link", name="Plane", exact=True).click()
    student.choose("Scene", "Equal γ: Voronoi")
    paints = _drag(student, student.handle("centre-2"), 4)
    yield Result(
        "a drag on Plane, 5 classes and 2,000 points", paints.per_second, "frames/s", at_least=30
    )
    yield from drags_in_every_family(student)
    for page, handle in (("Estimate", "start"), ("Mixtures", "start-0")):
        student.page.get_by_role("link", name=page, exact=True).click()
        student.handle(handle).wait_for()
        student.settle()
        paints = _drag(student, student.handle(handle), 4)
        delays = [paint["at"] - paint["inputAt"] for paint in paints.paints]
        yield Result(f"a drag on {page}, whose race runs meanwhile", paints.per_second, "frames/s")
        yield Result("  its longest time from pointer to paint", max(delays), "ms")
        yield Result(
            "  that, less the median", max(delays) - paints.median_delay, "ms", at_most=100
        )
