"""Opening 10 million rows in 100,000 populations, against pandas.read_csv and groupby."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from support.peak import peak_bytes


def write_table(path, populations=100_000, rows_each=100, *, shuffled=False):
    """A CSV of `batch,machine,value`, whose five machines differ in level and spread."""
    rng = np.random.default_rng(0)
    machine = rng.integers(5, size=populations)
    mean = rng.normal(20 + 1.5 * machine, 0.4)
    sd = np.exp(rng.normal(0.35 * (machine % 3), 0.2))
    batch = np.repeat(np.arange(populations), rows_each)
    if shuffled:
        rng.shuffle(batch)
    table = pa.table(
        {
            "batch": pa.array([f"b{number}" for number in range(populations)]).take(batch),
            "machine": pa.array(["press", "lathe", "mill", "drill", "saw"]).take(machine[batch]),
            "value": rng.normal(mean[batch], sd[batch]).round(4),
        }
    )
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
    return path


def run(_data):
    from support.results import Result

    with tempfile.TemporaryDirectory() as folder:
        for order in ("in order", "shuffled"):
            path = Path(folder) / "table.csv"
            _in_new_process("write", path, order)
            pairs = [[_in_new_process(way, path) for way in ("pandas", "raolab")] for _ in range(5)]
            theirs, ours = zip(*pairs, strict=True)
            assert {each["populations"] for each in theirs + ours} == {100_000}
            for name, runs in (("pandas", theirs), ("raolab", ours)):
                seconds = statistics.median(each["seconds"] for each in runs)
                yield Result(f"rows {order}: {name}, median of 5", seconds, "s")
            ratio = statistics.median(b["seconds"] / a["seconds"] for a, b in pairs)
            yield Result(f"rows {order}: time over that of pandas", ratio, "×", at_most=2)
            peak = max(each["bytes"] for each in ours) / 1e9
            yield Result(f"rows {order}: peak memory of the process", peak, "GB", at_most=2)


def _in_new_process(*arguments):
    command = [sys.executable, "-m", "benchmarks.bench_tables", *map(str, arguments)]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))


def _measure(way, path, order=None):
    from raolab.core.io.grouping import build_populations
    from raolab.core.io.recipe import propose
    from raolab.core.io.tables import read_table

    start = time.perf_counter()
    if way == "write":
        write_table(path, shuffled=order == "shuffled")
        return {}
    if way == "pandas":
        found = (
            pd.read_csv(path).groupby(["machine", "batch"])["value"].agg(["mean", "std", "size"])
        )
    else:
        table = read_table(Path(path))
        found = build_populations(table, propose(table))
    seconds = time.perf_counter() - start
    return {"populations": len(found), "seconds": seconds, "bytes": peak_bytes()}


if __name__ == "__main__":
    print(json.dumps(_measure(*sys.argv[1:])))
