"""Populations that were read from a table, with all that is known about them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.populations.samples import Samples
from raolab.core.populations.shares import Shares

if TYPE_CHECKING:
    import pandas as pd

    from raolab.core.populations.band_fits import BandFit

#: The label of a population whose class is not known.
UNLABELLED = -1
LEFT_OUT = "left out"


@dataclass(frozen=True)
class LeftOut:
    """Parts of a table that were not used as they stand, all for one reason."""

    unit: Literal["row", "value", "population", "column", "sheet", "cell"]
    count: int
    #: Completes "… left out: ", such as "it has only one value".
    reason: str
    #: The first few by name or line number.
    examples: tuple[str, ...] = ()
    #: What was done with them, such as "taken as half the limit".
    fate: str = LEFT_OUT


@dataclass(frozen=True, eq=False)
class PopulationSet:
    #: The columns that tell populations apart, as text, with a row a population.
    keys: "pd.DataFrame"
    bands: tuple[str, ...]
    #: Of shape (populations, bands, 2); the standard deviation has divisor n. Some may be
    #: stand-ins: see `constant`, `absent` and `shares`.
    points: Floats
    classes: tuple[str, ...]
    #: Indices into `classes`, or UNLABELLED.
    labels: Indices
    #: n, of shape (populations, bands), if it is known. It is 1 where a band is absent.
    sizes: Floats | None = None
    #: How many independent values each n is worth, given serial correlation.
    effective_sizes: Floats | None = None
    #: Populations with the same number must stay in one fold.
    groups: Indices | None = None
    #: Each population's place in time, if folds must be contiguous blocks.
    times: Floats | None = None
    left_out: tuple[LeftOut, ...] = ()
    #: The (transformed) rows, with a channel for each band, if the table had them.
    samples: Samples | None = None
    #: Where the values are gone: for each band, whether they were skewed or heavy-tailed.
    heavy: Mask | None = None
    #: The same, for each band's family.
    fits: "tuple[BandFit, ...]" = ()
    #: Of shape (populations, bands): where σ is a stand-in, and where the whole point is.
    constant: Mask | None = None
    absent: Mask | None = None
    #: The bands of categories, by their numbers. Their points are no means and sds.
    shares: dict[int, Shares] = field(default_factory=dict)
    #: The families that the user named, by the bands' numbers.
    families: dict[int, str] = field(default_factory=dict)
    #: The row of the table that each population starts with.
    first_rows: Indices | None = None

    @cached_property
    def gaps(self) -> tuple[Mask, Mask]:
        """`constant` and `absent`, as arrays even where there are none."""
        none = np.zeros(self.points.shape[:2], bool)
        constant, absent = (none if x is None else x for x in (self.constant, self.absent))
        return constant, absent

    @cached_property
    def measured(self) -> Mask:
        return ~(self.gaps[0] | self.gaps[1])

    def statistics(self, band: int) -> dict[str, Floats]:
        """What was measured in a band, with no stand-in: mean and sd or the shares, and any n."""
        constant, absent = (each[:, band] for each in self.gaps)
        if shares := self.shares.get(band):
            found = {f"share_{x}": shares.values[:, at] for at, x in enumerate(shares.names)}
        else:
            mean, sd = self.points[:, band].T
            found = {"mean": mean, "sd": np.where(constant, 0, sd)}
        found = {name: np.where(absent, np.nan, values) for name, values in found.items()}
        if self.sizes is not None:
            found["n"] = np.where(absent, 0, self.sizes[:, band]).astype(int)
        return found

    def __len__(self) -> int:
        return len(self.points)

    def name(self, index: int) -> str:
        return " · ".join(filter(None, self.keys.iloc[index]))


@dataclass(frozen=True, eq=False)
class ReducedSet(PopulationSet):
    """Populations without their rows or their table, which NumPy alone can hold."""

    names: tuple[str, ...] = ()

    def name(self, index: int) -> str:
        return self.names[index]


def describe_left_out(left_out: LeftOut) -> str:
    unit = left_out.unit + ("" if left_out.count == 1 else "s")
    more = ", …" if left_out.count > len(left_out.examples) else ""
    examples = f" ({', '.join(left_out.examples)}{more})" if left_out.examples else ""
    each = "" if left_out.count == 1 else "each "
    return f"{left_out.count:,} {unit} {left_out.fate}, {each}because {left_out.reason}{examples}."
