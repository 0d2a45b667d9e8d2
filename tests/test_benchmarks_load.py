"""The benchmarks are too slow for the tests, but a renamed import should show at once."""

import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent / "benchmarks"
PEERS = ("color_matcher", "geomstats", "psutil", "pyriemann", "ruptures", "studenttmixture")


@pytest.mark.parametrize("path", sorted(FOLDER.glob("bench_*.py")), ids=lambda path: path.stem)
def test_a_benchmark_loads(path, monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    try:
        names = runpy.run_path(str(path))
    except ModuleNotFoundError as error:
        if error.name.partition(".")[0] not in PEERS:
            raise
        pytest.skip(f"It needs {error.name}.")
    assert callable(names["run"])
