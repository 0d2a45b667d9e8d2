"""A family as the views show it, and the fields that hold its points."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families import classes
from raolab.core.families.kinds.base import Family
from raolab.core.families.normal import Normal
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.manifold import Manifold
from raolab.viz.runtime.fields import Field
from raolab.viz.scene.numbers import mean_like, number

_SPELLINGS = str.maketrans({"μ": "mu", "σ": "sigma", "λ": "lambda", "ρ": "rho", "₁": "1", "₂": "2"})


@dataclass(frozen=True)
class Space:
    family: Family

    @property
    def is_normal(self) -> bool:
        return self.family.name == "normal"

    @property
    def manifold(self) -> Manifold:
        """The normal family's lengths are stored in the 2014 paper's scale. See `Units`."""
        return HALF_PLANE if self.is_normal else self.family.manifold

    @property
    def noun(self) -> str:
        """What one of its points is called."""
        return "normal" if self.is_normal else "law"

    def key(self, name: object) -> str:
        """What a field stores something under, so that each family keeps its own."""
        return str(name) if self.is_normal else f"{self.family.name}: {name}"

    @property
    def _has_location(self) -> bool:
        return self.family.symbols[0] == "μ"

    def words(self, point: Floats) -> str:
        if self.family.support == "categories":
            return " : ".join(f"{100 * share:.1f}" for share in point) + "\u00a0%"
        values = self.family.parameters(point)
        texts = [number(0 if abs(value) < 1e-12 < values.max() else value) for value in values]
        pattern = "{}\u00a0=\u00a0{}" if len(texts) > 2 else "{} = {}"
        if self._has_location:
            texts = [mean_like(*values), number(values[1])]
        return ", ".join(map(pattern.format, self.family.symbols, texts))

    def quantities(self, point: Floats, suffix: str = "") -> dict[str, float]:
        """The point's parameters, under names that a lesson's prose can type."""
        names = (symbol.translate(_SPELLINGS) + suffix for symbol in self.family.symbols)
        return dict(zip(names, self.family.parameters(point).tolist(), strict=True))

    def rounded(self, point: Floats) -> Floats:
        """With few digits, which is still far finer than a pixel, and keeps links short."""
        if self._has_location:
            decimals = 4 - int(np.floor(np.log10(point[1])))
            return np.array([round(float(each), decimals) for each in point])
        return np.array([float(f"{each:.7g}") for each in point])

    def checked(self, stored: Any, *counts: int) -> Floats:
        """A stored point, or an array of so many. A family of one parameter may give numbers."""
        points, size = np.array(stored, np.float64), len(self.family.example)
        points = points[..., None] if size == 1 and points.shape == counts else points
        if points.shape != (*counts, size) or np.abs(self.manifold.check(points)).max() > 1e30:
            raise InputError("That is no point of this family.")
        if not np.allclose(self.manifold.clip(points), points, 1e-5, 0):
            raise InputError("That point is out of range.")
        return points


NORMAL = Space(Normal())


@cache
def space_of(key: str) -> Space:
    """By a family's name, or by what `Space.key` has made."""
    kind = classes().get(key.partition(":")[0], Normal)
    return NORMAL if kind is Normal else Space(kind())


class Points(Field[Mapping[str, Floats]]):
    """A point, or `counts` of them, under each of some keys that `space_of` can read."""

    def __init__(self, *counts: int, undo: bool = True) -> None:
        super().__init__({}, undo=undo)
        self._counts = counts

    def dump(self, value: Mapping[str, Floats]) -> Any:
        return {key: points.tolist() for key, points in value.items()}

    def load(self, stored: Any) -> Mapping[str, Floats]:
        return {str(key): space_of(str(key)).checked(x, *self._counts) for key, x in stored.items()}

    @property
    def expects(self) -> str:
        points = f"{self._counts[0]} points" if self._counts else "a point"
        return f"{{name: value, …}}, each value {points} of the family that the name starts with"
