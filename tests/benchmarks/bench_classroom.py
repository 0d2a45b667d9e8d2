"""A class on one server, on loopback. The visitors have no browsers: this is the server alone."""

import asyncio
import math
import signal
import sys
import time

import numpy as np
import psutil

from raolab.assets import ROOT
from raolab.viz.hosts.threads import MAX_RUNNING, MAX_WAITING
from raolab.viz.runtime.page import PAGES
from support.app import running_app
from support.crowd import Guest
from support.results import Result
from support.tables import as_csv, batches

# The server lets go of a closed tab within this time.
_SESSION_SECONDS = 35
_DRAG_SECONDS = 6


def run(_data):
    async def measure(link, server):
        parts = (_arrive, _drag_at_once, _drag_beside_work, _close_a_tab, _pass_through, _queue)
        return [result for part in parts async for result in part(link, server)]

    with running_app("--token") as app:
        yield from asyncio.run(measure(app.url, psutil.Process(app.process.pid)))
        asyncio.run(_experimenter(app.url))
        if sys.platform != "win32":  # it has no SIGINT to send
            start = time.perf_counter()
            app.process.send_signal(signal.SIGINT)
            app.process.wait(60)
            seconds = time.perf_counter() - start
            yield Result("Ctrl-C during an experiment, to the server's end", seconds, "s")
        assert "Traceback" not in app.errors, app.errors


async def _arrive(link, _server):
    await _browse(link, len(PAGES))
    start = time.perf_counter()
    await _browse(link, 30)
    seconds = time.perf_counter() - start
    yield Result("30 visitors load pages at once, until all work is done", seconds, "s")


async def _drag_at_once(link, _server):
    guests = [await _dragger(link) for _ in range(10)]
    trips = await asyncio.gather(*(_drag(guest, asyncio.sleep(_DRAG_SECONDS)) for guest in guests))
    slowest = min(map(len, trips)) / _DRAG_SECONDS
    yield Result("10 drag at once: the slowest", slowest, "frames/s", at_least=12)


async def _drag_beside_work(link, _server):
    photograph = (ROOT / "photos" / "stream.jpg").read_bytes()
    table = as_csv(batches(("first class", "second class"), each=100, rows=4000))
    for name, *upload in (
        ("a segmentation", "segment", "drop", "photograph.jpg", photograph),
        ("a 25 MB upload", "data", "table", "table.csv", table),
    ):
        longest = max(await _drag(await _dragger(link), _feed(link, *upload)))
        yield Result(f"a drag's longest round trip during {name}", longest, "ms", at_most=200)


async def _close_a_tab(link, server):
    leaver = await _experimenter(link)
    yield Result("CPU use during an experiment", server.cpu_percent(1), "%")
    leaver.leave()
    await asyncio.sleep(5)
    yield Result("  and 6 s after its tab's last question", server.cpu_percent(1), "%", at_most=5)


async def _pass_through(link, server):
    await asyncio.sleep(_SESSION_SECONDS)
    warm = server.memory_info().rss
    for _ in range(5):
        await _browse(link, 40)
    await asyncio.sleep(_SESSION_SECONDS)
    growth = server.memory_info().rss / warm
    yield Result("memory when warm", warm / 1e6, "MB")
    yield Result("memory after 200 more visits, over its warm level", growth, "×", at_most=1.2)


async def _queue(link, _server):
    """More experiments than the queue holds, while another visitor drags."""
    room, dragger = MAX_RUNNING + MAX_WAITING, await _dragger(link)
    guests = [await _textures(link) for _ in range(room + 4)]
    over = asyncio.Event()
    watchers = []
    for guest in guests:
        await _start_experiment(guest)
        watchers.append(asyncio.ensure_future(guest.wait(until=over.is_set)))
    trips = await _drag(dragger, asyncio.sleep(_DRAG_SECONDS))
    over.set()
    await asyncio.gather(*watchers)
    taken = sum(bool(guest.all("Progress")) for guest in guests)
    told = sum("too busy" in str(guest.all("Text")) for guest in guests)
    yield Result(f"of {len(guests)} experiments at once: running or waiting", taken, at_most=room)
    yield Result("  told that the server is busy", told, at_least=len(guests) - taken)
    yield Result("  a drag's round trip meanwhile, median", np.median(trips), "ms")
    for guest in guests:
        guest.leave()
    await asyncio.sleep(12)  # until the queue is empty


async def _browse(link, count):
    async def look(number):
        guest = await Guest.visit(link, [*PAGES][number % len(PAGES)])
        await guest.wait()
        guest.leave()

    await asyncio.gather(*map(look, range(count)))


async def _dragger(link):
    guest = await Guest.visit(link, "plane")
    view = {"subject": "Texture patches 0 half-plane", "box": [30, 170, 0, 58], "size": [910, 530]}
    await guest.act("plane", "look", view)
    return guest


async def _drag(guest, meanwhile):
    """The milliseconds of each round trip, for as long as something else lasts."""
    task, trips = asyncio.ensure_future(meanwhile), []
    while not task.done():
        place = [90 + 20 * math.sin(len(trips) / 9), 30]
        trips.append(1000 * await guest.act("centre-2", "drag", {"place": place, "gesture": 1}))
    await task
    guest.leave()
    return trips


async def _feed(link, path, target, name, content):
    guest = await Guest.visit(link, path)
    await guest.upload(target, name, content)
    await guest.wait()
    guest.leave()


async def _textures(link):
    guest = await Guest.visit(link, "textures")
    await guest.wait()
    return guest


async def _start_experiment(guest):
    await guest.act("view", "choose", 1)
    await guest.act("splits", "choose", 2)


async def _experimenter(link):
    guest = await _textures(link)
    await _start_experiment(guest)
    return guest
