"""What a table may or may not tell of its populations, such as sizes, groups and times."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Indices

_Scalar = TypeVar("_Scalar", bound=np.generic)


def take(known: NDArray[_Scalar] | None, rows: Indices) -> NDArray[_Scalar] | None:
    return None if known is None else known[rows]
