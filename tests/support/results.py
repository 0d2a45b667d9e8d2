"""A benchmark's figures. Each `bench_*.py` has a `run(data_folder)` that yields them."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def __str__(self):
        line = f"  {self.name:<66}{self.value:>10.4g} {self.unit:<9}"
        if self.at_least is not None:
            line += (
                f" target ≥ {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
            )
        if self.at_most is not None:
            line += (
                f" target ≤ {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
            )
        return line.rstrip()


def seconds_of(work, *arguments):
    """The least time of some calls: at least two, and more while they are quick."""
    times = []
    while len(times) < 2 or (sum(times) < 0.3 and len(times) < 200):
        began = time.perf_counter()
        work(*arguments)
        times.append(time.perf_counter() - began)
    return min(times)


def ratio_of(slow, quick):
    """How many times longer the first takes."""
    return min(seconds_of(slow) for _ in range(2)) / min(seconds_of(quick) for _ in range(2))
