"""A class on one server, on loopback. The visitors have no browsers: this is the server alone."""

import asyncio
import math
import signal
import sys
import time

import numpy as np
import psutil

from raolab.assets import ROOT
from raolab.viz.pages import PAGES
from support.app import running_app
from support.crowd import Guest
from support.results import Result
from support.tables import as_csv, batches

# Bokeh lets go of a closed tab's session within this time.
_SESSION_SECONDS = 35


def run(_data):
    with running_app("--token") as app:
        server = psutil.Process(app.process.pid)
        for part in (_arrive, _work, _pass_through):
            yield from asyncio.run(part(app.url, server))
        asyncio.run(_experimenter(app.url))
        if sys.platform == "win32":  # it has no SIGINT to send
            return
        start = time.perf_counter()
        app.process.send_signal(signal.SIGINT)
        app.process.wait(60)
        yield Result(
            "Ctrl-C during an experiment, to the server's end", time.perf_counter() - start, "s"
        )
        assert "Traceback" not in app.errors, app.errors


async def _browse(link, count):
    async def look(number):
        guest = await Guest.visit(link, PAGES[number % len(PAGES)].path)
        await guest.wait()
        guest.leave()

    await asyncio.gather(*map(look, range(count)))


async def _dragger(link):
    guest = await Guest.visit(link, "plane")
    view = {"subject": "Texture patches 0 half-plane", "box": [30, 170, 0, 58], "size": [910, 530]}
    await guest.act("plane", "look", view)
    return guest


async def _drag(guest, until):
    trips = []
    while not until():
        place = [90 + 20 * math.sin(len(trips) / 9), 30]
        trips.append(await guest.act("centre-2", "drag", {"place": place, "gesture": 1}))
    return np.array(trips)


async def _beside(dragger, work):
    task = asyncio.ensure_future(work)
    trips = await _drag(dragger, task.done)
    await task
    return 1000 * trips


async def _feed(link, path, target, name, content):
    guest = await Guest.visit(link, path)
    await guest.upload(target, name, content)
    await guest.wait()
    guest.leave()


async def _arrive(link, _server):
    await _browse(link, len(PAGES))
    start = time.perf_counter()
    await _browse(link, 30)
    return [
        Result(
            "30 visitors load pages at once, until all work is done",
            time.perf_counter() - start,
            "s",
        )
    ]


async def _pass_through(link, server):
    await asyncio.sleep(_SESSION_SECONDS)
    warm = server.memory_info().rss
    for _ in range(5):
        await _browse(link, 40)
    await asyncio.sleep(_SESSION_SECONDS)
    return [
        Result(
            "memory after 200 more visits, over its warm level",
            server.memory_info().rss / warm,
            "×",
            at_most=1.2,
        )
    ]


async def _work(link, server):
    results = []
    guests = [await _dragger(link) for _ in range(10)]
    end = time.perf_counter() + 6
    trips = await asyncio.gather(
        *(_drag(guest, lambda: time.perf_counter() > end) for guest in guests)
    )
    results.append(
        Result("10 drag at once: the slowest", min(map(len, trips)) / 6, "frames/s", at_least=12)
    )

    photograph = (ROOT / "photos" / "stream.jpg").read_bytes()
    table = as_csv(batches(("first class", "second class"), each=100, rows=4000))
    for name, work in (
        ("a segmentation", _feed(link, "segment", "drop", "photograph.jpg", photograph)),
        ("a 25 MB upload", _feed(link, "data", "table", "table.csv", table)),
    ):
        results.append(
            Result(
                f"a drag's longest round trip during {name}",
                (await _beside(guests[0], work)).max(),
                "ms",
                at_most=200,
            )
        )

    leaver = await _experimenter(link)
    leaver.leave()
    await asyncio.sleep(6)
    results.append(
        Result(
            "CPU use 6 s after a tab closes on an experiment", server.cpu_percent(1), "%", at_most=5
        )
    )
    for guest in guests:
        guest.leave()
    return results


async def _experimenter(link):
    guest = await Guest.visit(link, "textures")
    await guest.wait()
    await guest.act("tab", "choose", 1)
    await guest.act("splits", "choose", 2)
    return guest
