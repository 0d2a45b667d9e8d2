"""Commands on a table of 8,000 rows, against a pandas script that reads and groups it."""

import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from bench_tables import write_table

from support.results import Result

_PANDAS = """
import sys, pandas
print(pandas.read_csv(sys.argv[1]).groupby(["machine", "batch"])["value"].agg(["mean", "std"]))
"""


def run(_data):
    with TemporaryDirectory() as folder:
        table = write_table(Path(folder, "table.csv"), 200, 40)
        for command in ("classify --rule riemannian", "fit"):
            ours = "-m", "raolab.viz", *command.split(), table
            ratio = statistics.median(
                _seconds(*ours) / _seconds("-c", _PANDAS, table) for _ in range(5)
            )
            yield Result(f"raolab {command}: processor time over pandas'", ratio, "×", at_most=2)


def _seconds(*arguments):
    before = psutil.Process().cpu_times()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = psutil.Process().cpu_times()
    return sum(getattr(after, x) - getattr(before, x) for x in ("children_user", "children_system"))
