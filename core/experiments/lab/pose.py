"""An ellipse, described by the points that a hand drags."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError

Point: TypeAlias = tuple[float, float]

_SHORTEST, _LONGEST, _FARTHEST = 0.02, 2e3, 1e4


def _point(place: ArrayLike) -> Point:
    x, y = np.asarray(place, dtype=np.float64)
    return float(x), float(y)


@dataclass(frozen=True)
class Pose:
    """The centre, the tip of one axis, and the other semi-axis. Extreme sizes are clamped."""

    centre: Point
    tip: Point
    width: float

    def __post_init__(self) -> None:
        centre, tip = np.array(_point(self.centre)), np.array(_point(self.tip))
        if not np.isfinite([*centre, *tip, self.width]).all():
            raise InputError("An ellipse's centre, tip and width must be finite.")
        axis = tip - centre
        length, held = np.hypot(*axis), centre.clip(-_FARTHEST, _FARTHEST)
        # The slack leaves a pose that was clamped before exactly as it is.
        if not 0.999 * _SHORTEST <= length <= 1.001 * _LONGEST or (held != centre).any():
            heading = axis / length if length else np.array([1.0, 0.0])
            tip = held + heading * np.clip(length, _SHORTEST, _LONGEST)
        object.__setattr__(self, "centre", _point(held))
        object.__setattr__(self, "tip", _point(tip))
        object.__setattr__(self, "width", float(np.clip(abs(self.width), _SHORTEST, _LONGEST)))

    @property
    def semi_axes(self) -> Floats:
        """The two semi-axes, as columns."""
        x, y = np.subtract(self.tip, self.centre)
        ratio = self.width / np.hypot(x, y)
        return np.array([[x, -y * ratio], [y, x * ratio]])

    @property
    def side(self) -> Point:
        """The tip of the other axis."""
        return _point(self.semi_axes[:, 1] + self.centre)

    def moved_to(self, place: ArrayLike) -> Self:
        centre = _point(place)
        return replace(self, centre=centre, tip=_point(self.semi_axes[:, 0] + centre))

    def with_tip(self, place: ArrayLike) -> Self:
        return replace(self, tip=_point(place))

    def with_side(self, place: ArrayLike) -> Self:
        """As wide as `place` is far from the first axis."""
        across = self.semi_axes[:, 1] / self.width
        return replace(self, width=float(np.subtract(_point(place), self.centre) @ across))
