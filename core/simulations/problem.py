"""The lab's problem: a true law and a start that the user drags, and a stream of samples."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.distributions import Elliptical, law_on_axes
from raolab.core.elliptical.families import FAMILIES, family_named
from raolab.core.elliptical.model import Estimate, Model, squared_distance
from raolab.core.errors import InputError, check_choice

Place: TypeAlias = tuple[float, float]

_SHORTEST, _LONGEST, _FARTHEST = 0.02, 2e3, 1e4
#: What a slider offers: well inside the bounds that an estimated β is kept in.
BETA_RANGES = {"mggd": (0.25, 4.0), "student-t": (1.0, 30.0)}
#: The lengths that a pose's semi-axes may have.
AXIS_RANGE = (_SHORTEST, _LONGEST)

_UNKNOWN = ("scatter", "loc,scatter", "all")
# Each further coordinate of the truth leans this much on the one before it.
_LEAN = 0.3
_OUT_OF_SIGHT = 1e12
_MAX_OUTLIERS = 200


def _point(place: ArrayLike) -> Place:
    x, y = np.asarray(place, dtype=np.float64)
    return float(x), float(y)


@dataclass(frozen=True)
class Pose:
    """The centre, the tip of one axis, and the other semi-axis. Extreme sizes are clamped."""

    centre: Place
    tip: Place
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
    def side(self) -> Place:
        """The tip of the other axis."""
        return _point(self.semi_axes[:, 1] + self.centre)

    @property
    def first_axis(self) -> tuple[float, float]:
        """The length of the semi-axis that ends at the tip, and its angle in degrees."""
        x, y = np.subtract(self.tip, self.centre)
        return float(np.hypot(x, y)), round(float(np.degrees(np.arctan2(y, x))), 10)

    def with_first_axis(self, length: float, degrees: float) -> Self:
        angle = np.radians(degrees)
        return self.with_tip(length * np.array([np.cos(angle), np.sin(angle)]) + self.centre)

    def moved_to(self, place: ArrayLike) -> Self:
        centre = _point(place)
        return replace(self, centre=centre, tip=_point(self.semi_axes[:, 0] + centre))

    def with_tip(self, place: ArrayLike) -> Self:
        return replace(self, tip=_point(place))

    def with_side(self, place: ArrayLike) -> Self:
        """The pose whose width is the distance of `place` from the first axis."""
        across = self.semi_axes[:, 1] / self.width
        return replace(self, width=float(np.subtract(_point(place), self.centre) @ across))


_TRUTH, _START = Pose((1.0, 0.5), (2.6, 1.4), 0.8), Pose((-3.0, -1.5), (-2.3, -2.1), 0.6)


@lru_cache(maxsize=8)
def _standard_draws(family: str, beta: float, m: int, size: int, seed: int) -> Floats:
    """Draws with median radius 1. Quantiles of fixed uniforms vary smoothly with β."""
    for_headings, for_radii = np.random.default_rng(seed).spawn(2)
    normals = for_headings.standard_normal((size, m))
    quantile = FAMILIES[family].quantile
    radii = np.sqrt(quantile(for_radii.random(size), beta, m) / quantile(0.5, beta, m))
    return np.asarray(normals * (radii / np.linalg.norm(normals, axis=1))[:, None])


@dataclass(frozen=True)
class Problem:
    """A true law, a start and their samples. The poses are the laws' 50 % ellipses on `axes`.

    Estimators see everything multiplied by `stretch`; laws and samples here are unstretched.
    """

    family: str = "mggd"
    beta: float = 0.6
    dimension: int = 2
    unknown: str = "all"
    truth: Pose = _TRUTH
    start: Pose = _START
    axes: tuple[int, int] = (0, 1)
    size: int = 10_000
    seed: int = 0
    #: Each is an index into the samples, and that sample's place on the two axes.
    outliers: tuple[tuple[int, float, float], ...] = ()
    stretch: float = 1.0

    def __post_init__(self) -> None:
        if not 2 <= self.dimension <= 10:
            raise InputError(f"The dimension must be from 2 to 10, not {self.dimension}.")
        low, high = family_named(self.family).bounds(self.dimension)
        if not low <= self.beta <= high:
            raise InputError(f"beta must lie between {low:g} and {high:g}, not {self.beta}.")
        check_choice("unknowns", self.unknown, _UNKNOWN)
        if len(self.axes) != 2 or len(set(self.axes) & set(range(self.dimension))) != 2:
            raise InputError(f"Choose two different axes below {self.dimension}.")
        if self.size < 100:
            raise InputError(f"The lab needs at least 100 samples, not {self.size}.")
        if not 1e-12 <= self.stretch <= 1e12:
            raise InputError(f"The stretch must lie between 1e-12 and 1e12, not {self.stretch}.")
        if not all(at >= 0 and abs(x) + abs(y) < 1e100 for at, x, y in self.outliers):
            raise InputError("An outlier needs a sample number from 0 up, and a finite place.")

    def _placed(self, pose: Pose, elsewhere: float, lean: float) -> tuple[Floats, Floats]:
        """The centre and the semi-axes in all coordinates."""
        m = self.dimension
        order = np.argsort([*self.axes, *(k for k in range(m) if k not in self.axes)])
        centre, frame = np.full(m, elsewhere), np.eye(m) + lean * np.eye(m, k=-1)
        centre[:2], frame[:2, :2] = pose.centre, pose.semi_axes
        return centre[order], frame[order]

    @cached_property
    def true_law(self) -> Elliptical:
        return law_on_axes(self.family, *self._placed(self.truth, 0.5, _LEAN), self.beta)

    @cached_property
    def start_law(self) -> Elliptical:
        centre, frame = self._placed(self.start, 0.0, 0.0)
        beta = FAMILIES[self.family].first_beta if self.unknown == "all" else self.beta
        centre = self.true_law.loc if self.unknown == "scatter" else centre
        return law_on_axes(self.family, centre, frame, beta)

    @cached_property
    def samples(self) -> Floats:
        centre, frame = self._placed(self.truth, 0.5, _LEAN)
        draws = _standard_draws(self.family, self.beta, self.dimension, self.size, self.seed)
        samples = self.with_outliers(centre + draws @ frame.T, 0)
        samples.flags.writeable = False
        return samples

    def thrown(self, places: Floats, seen: int) -> Self:
        """With outliers at these places, in place of the samples that follow the first `seen`."""
        # At the end of the stream there would be no time left to see what they do.
        first = seen if seen < 0.9 * self.size else self.size // 20
        taken = {at for at, _, _ in self.outliers}
        free = (at for at in range(first, self.size) if at not in taken)
        new = tuple((at, float(x), float(y)) for (x, y), at in zip(places, free, strict=False))
        return replace(self, outliers=(self.outliers + new)[-_MAX_OUTLIERS:])

    def far_places(self) -> Floats:
        """A handful of outliers' places, from 6 to 1,000 widths off the truth's centre."""
        return np.outer([6, 10, 30, 100, 1000], self.truth.semi_axes[:, 1]) + self.truth.centre

    def with_outliers(self, samples: Floats, first: int) -> Floats:
        """Write the outliers into a part of the stream that begins at index `first`."""
        for at, x, y in self.outliers:
            if 0 <= at - first < samples.shape[-2]:
                samples[..., at - first, list(self.axes)] = x, y
        return samples

    @cached_property
    def model(self) -> Model:
        """What the estimators are told, in their stretched units."""
        loc = self.true_law.loc * self.stretch if self.unknown == "scatter" else None
        beta = None if self.unknown == "all" else self.beta
        return Model(FAMILIES[self.family], self.dimension, loc, beta)

    @cached_property
    def unknowns(self) -> int:
        return self.model.unknowns

    @cached_property
    def first_estimate(self) -> Estimate:
        """The start, stretched."""
        return Estimate.of(self.start_law).rescaled(self.stretch)

    @cached_property
    def _reference(self) -> Estimate:
        return Estimate.of(self.true_law).rescaled(self.stretch)

    @np.errstate(all="ignore")
    def judge(self, estimate: Estimate) -> tuple[Floats, Mask]:
        """The errors d_F² of stretched estimates, and which of them are too far off to be drawn."""
        errors = squared_distance(self.model, self._reference, estimate)
        radius = np.abs(estimate.factor).max((-1, -2)) * self.model.median_radius(estimate)
        reach = (radius + np.abs(estimate.loc).max(-1)) / self.stretch
        return errors, ~(np.isfinite(errors) & (reach < _OUT_OF_SIGHT))

    def radial_density(self) -> tuple[Floats, Floats]:
        """Pairs (radius, density) of the true law and of the Gaussian with the same median.

        Both are the density at a point, against its distance in median radii.
        """
        m, radii = self.dimension, np.linspace(0, 5, 151)
        points, laws = np.outer(radii, np.eye(m)[0]), ((self.family, self.beta), ("mggd", 1.0))
        logs = (law_on_axes(key, np.zeros(m), np.eye(m), beta).logpdf(points) for key, beta in laws)
        true, normal = (np.column_stack([radii, np.exp(np.maximum(each, -80))]) for each in logs)
        return true, normal
