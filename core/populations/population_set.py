"""Populations that were read from a table, with all that is known about them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.populations.samples import Samples

if TYPE_CHECKING:
    import pandas as pd

#: The label of a population whose class is not known.
UNLABELLED = -1
LEFT_OUT = "left out"


@dataclass(frozen=True)
class LeftOut:
    """Parts of a table that were not used as they stand, all for one reason."""

    unit: Literal["row", "value", "population", "column", "sheet", "cell"]
    count: int
    #: Completes "… left out: ", such as "all its values are equal (σ = 0)".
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
    #: Of shape (populations, bands, 2); the standard deviation has divisor n.
    points: Floats
    classes: tuple[str, ...]
    #: Indices into `classes`, or UNLABELLED.
    labels: Indices
    #: n, of shape (populations, bands), if it is known.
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
