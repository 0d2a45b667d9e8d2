"""A benchmark's figures. Each `bench_*.py` has a `run(data_folder)` that yields them."""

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
