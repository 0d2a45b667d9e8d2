"""The Data page with 10 million rows in 100,000 populations, dropped on it in Chromium."""

import re
import tempfile
import time
from pathlib import Path

from bench_tables import write_table

from support.app import chromium, running_app
from support.frames import circle_pointer, recording
from support.results import Result
from support.visitor import Visitor


def run(_data):
    with tempfile.TemporaryDirectory() as folder, running_app() as app, chromium() as browser:
        path = write_table(Path(folder) / "table.csv")
        visitor = Visitor(browser, app.url + "data")
        visitor.page.set_default_timeout(300_000)
        start = time.perf_counter()
        visitor.let_go("table", path)
        visitor.block("glimpse").wait_for()
        name = f"upload {path.stat().st_size / 1e6:.0f} MB, read it, and draw its populations"
        yield Result(name, time.perf_counter() - start, "s")
        visitor.block("explore").click()
        visitor.settle()
        yield Result("  and fit the automatic rule", time.perf_counter() - start, "s")
        box = visitor.block("plane").bounding_box()
        with recording(visitor) as paints:
            circle_pointer(visitor, box["x"] + 90, box["y"] + 200)
        visitor.page.mouse.up()
        yield Result("pan, with new regions from Python", paints.per_second, "frames/s")
        start = time.perf_counter()
        visitor.press("Validate")
        yield Result(
            "cross-validate the leading rules and the baselines", time.perf_counter() - start, "s"
        )
        status = Path(f"/proc/{app.process.pid}/status")
        if status.exists():
            peak = int(re.search(r"VmHWM:\s*(\d+)", status.read_text()).group(1)) * 1024 / 1e9
            yield Result("the server's peak memory", peak, "GB", at_most=2)
