"""The family that fits each band's rows, and the populations as points of that family's space."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import ndtr

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.families import family as family_named
from raolab.core.families.binomial import Binomial
from raolab.core.families.categorical import Categorical
from raolab.core.families.kinds.base import Family
from raolab.core.families.normal import Normal
from raolab.core.geometry.charts import Chart, ChartAxis, Graticule
from raolab.core.geometry.charts.simplex import Triangle
from raolab.core.geometry.halfplane import SQRT2, log_map, pair
from raolab.core.io.options import BAND_FAMILIES, MAX_CATEGORIES
from raolab.core.populations.folds import subsample_classes
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.shares import ORIGIN, Shares, in_half_plane
from raolab.core.prose import shortened

# Families are compared on so many populations, each cut down to one of these numbers of rows.
_MAX_COMPARED, _LENGTHS = 150, np.array([5, 8, 12, 20, 30, 60, 120, 500])
# Another family must beat the normal one by so many nats a row, and by so many standard errors.
_LEAST_GAIN, _SIGNIFICANT = 0.03, 3.0
# Of families that are within this many nats a row of the best, the first here is taken.
_TIE, _RIVALS = 0.01, ("poisson", "beta", "exponential", "lognormal", "gamma", "laplace")
# A rule that is only drawn is fitted to at most so many populations a class.
_MAX_A_CLASS = 500
_NEEDS = {
    "lognormal": "values above 0",
    "gamma": "values above 0",
    "beta": "values between 0 and 1",
    "exponential": "values from 0 up",
    "poisson": "whole numbers from 0 up",
    "categorical": "a few whole numbers, or text",
    "binomial": "values that are all 0 or 1",
}


@dataclass(frozen=True, eq=False)
class BandFit:
    #: One of `BAND_FAMILIES`, and a sentence on why.
    name: str
    reason: str
    #: Those that the values allow.
    offered: tuple[str, ...]
    #: The family in whose space the band is drawn.
    family: Family
    #: Each population's point there, or NaN if it has none.
    points: Floats

    def sentence(self, band: str) -> str:
        return f"The family of {band} is {BAND_FAMILIES[self.name]}. {self.reason}"

    def rule(self, labels: Indices, shrinkage: Shrinkage) -> tuple[Rule, Indices]:
        """The Riemannian rule in this space, and the classes that have a point in it."""
        rows = np.flatnonzero((labels != UNLABELLED) & ~np.isnan(self.points[:, 0]))
        rows = subsample_classes(_MAX_A_CLASS, rows, labels, np.random.default_rng(0))
        classes, own = np.unique(labels[rows], return_inverse=True)
        points = self.points[rows, None]
        return RiemannianRule.fit(points, own, shrinkage, None, self.family.manifold), classes


@dataclass(frozen=True)
class _TwoOutcomes(Binomial):
    trials: int = 1
    outcome: str = "1"

    @property
    def axis(self) -> str:  # type: ignore[override]
        return "share of " + self.outcome.replace("{", "{{").replace("}", "}}")


@dataclass(frozen=True)
class _ThreeCategories(Categorical):
    names: tuple[str, ...] = ()

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        return {"triangle": Triangle(self.names)}


@dataclass(frozen=True, eq=False)
class _PrincipalPlane(Chart):
    """The two main axes of some shares, with a ray towards each of the commonest categories."""

    shares: Shares
    title = "Principal plane"

    @property
    def axes(self) -> tuple[ChartAxis, ChartAxis]:  # type: ignore[override]
        first, second = (f"{100 * part:.0f} % of the spread" for part in self.shares.explained[:2])
        return ChartAxis(f"first axis, {first}"), ChartAxis(f"second axis, {second}")

    def project(self, points: Floats) -> Floats:
        return SQRT2 * log_map(ORIGIN, points)

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        return in_half_plane(places.clip(-20, 20))

    def graticule(self, box: Sequence[float]) -> Graticule:
        shares = self.shares
        common = np.argsort(-shares.centre)[:8]
        ends = shares.coordinates(np.eye(len(shares.names))[common])[:, 0]
        ends *= 0.6 * np.abs(box).min() / np.linalg.norm(ends, axis=1).max()
        names = (f"more {shortened(shares.names[at], 16)}" for at in common)
        labels = [(end, name, (0.0, 0.0)) for end, name in zip(ends, names, strict=True)]
        return Graticule([np.array([0 * end, end]) for end in ends], labels)


@dataclass(frozen=True)
class _ManyCategories(Normal):
    """Four categories or more, whose shares are drawn as points of the half-plane."""

    shares: Shares = field(kw_only=True)

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        return {"principal": _PrincipalPlane(self.shares)}


def band_fits(populations: PopulationSet) -> tuple[BandFit, ...]:
    """Each band in the family that the user named or, if she named none, that its rows favour."""
    return populations.fits or tuple(_fit(populations, at) for at in range(len(populations.bands)))


def with_fits(populations: PopulationSet) -> PopulationSet:
    return replace(populations, fits=band_fits(populations))


def family_notes(populations: PopulationSet) -> list[str]:
    """A sentence on each band's family, unless it is the normal one."""
    fits = zip(populations.bands, band_fits(populations), strict=True)
    return [fit.sentence(band) for band, fit in fits if fit.name != "normal"]


def _fit(populations: PopulationSet, band: int) -> BandFit:
    chosen, shares = populations.families.get(band), populations.shares.get(band)
    offered: tuple[str, ...]
    if shares:
        name, offered = "categorical", ("categorical",)
        reason = f"Each population is its shares of {len(shares.names)} categories."
        family = _of_categories(shares)
    else:
        if populations.samples is None:
            name, reason, offered = "normal", "The table has only its mean and sd.", ("normal",)
        else:
            offered = _supported(populations, band)
            name, reason = (chosen, "") if chosen else _likeliest(populations, band, offered)
        if chosen and chosen not in offered:
            need = _NEEDS.get(chosen) if populations.samples else None
            raise InputError(
                f"Band {populations.bands[band]!r} cannot be {BAND_FAMILIES[chosen]}: that needs "
                f"{need or 'the rows'}."
            )
        family = _TwoOutcomes() if name == "binomial" else family_named(name)
    reason = "It was chosen by hand." if chosen else reason
    if np.isnan(points := points_in(family, populations, band)).all():
        raise InputError(
            f"Band {populations.bands[band]!r} lies outside the range in which the "
            f"{BAND_FAMILIES[name]} family can be drawn."
        )
    return BandFit(name, reason, offered, family, points)


def _of_categories(shares: Shares) -> Family:
    names = tuple(shortened(name, 20) for name in shares.names)
    if len(names) > 3:
        return _ManyCategories(shares=shares)
    return _ThreeCategories(names=names) if len(names) == 3 else _TwoOutcomes(outcome=names[0])


def _supported(populations: PopulationSet, band: int) -> tuple[str, ...]:
    assert populations.samples is not None
    values = populations.samples.channels[band]
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    whole = not (np.abs(values - np.rint(values)) > 0).any()
    allowed = {
        "lognormal": low > 0,
        "gamma": low > 0,
        "beta": low > 0 and high < 1,
        "exponential": low >= 0 and high > 0,
        "poisson": low >= 0 and whole,
        "binomial": low >= 0 and high <= 1 and whole,
        "categorical": whole and len(np.unique(values[:5000])) <= MAX_CATEGORIES,
    }
    return tuple(name for name in BAND_FAMILIES if allowed.get(name, True))


def _likeliest(populations: PopulationSet, band: int, offered: Sequence[str]) -> tuple[str, str]:
    """The best family by Akaike's criterion for small samples, and a sentence on why."""
    if "binomial" in offered:
        return "binomial", "Its values are all 0 or 1."
    blocks = _sample(populations, band)
    if not blocks:
        return "normal", "It has too few different values to choose a family by."
    normal, gains = _scores("normal", blocks), {}
    # A count has a probability, so the normal law must be rounded to compete with it.
    whole = "poisson" in offered
    rounded = _scores("normal", blocks, rounded=True) if whole else normal
    # The densities of small counts, unlike their probabilities, can be as high as they like.
    coarse = whole and np.median(np.concatenate([rows.mean(axis=1) for rows in blocks])) < 5
    for name in (x for x in _RIVALS if x in offered and (x == "poisson" or not coarse)):
        try:
            gain = _scores(name, blocks) - (rounded if name == "poisson" else normal)
        except InputError:  # These rows have no fit that its space can show.
            continue
        if gain.mean() > max(_LEAST_GAIN, _SIGNIFICANT * gain.std() / np.sqrt(len(gain))):
            gains[name] = gain.mean()
    if not gains:
        return "normal", "No other family fits its rows clearly better."
    name = next(name for name, gain in gains.items() if gain > max(gains.values()) - _TIE)
    return name, f"Its log-likelihood beats the normal family's by {gains[name]:.2f} a row."


def _sample(populations: PopulationSet, band: int) -> list[Floats]:
    """Rows of some of the populations that vary, in arrays of one length each."""
    assert populations.samples is not None
    generator, blocks = np.random.default_rng(0), dict[int, list[Floats]]()
    for index in generator.permutation(np.flatnonzero(populations.measured[:, band]))[
        :_MAX_COMPARED
    ]:
        values = populations.samples.values(int(index), band)
        length = _LENGTHS[len(values) >= _LENGTHS].max(initial=0)
        if length and np.ptp(values := values[np.arange(length) * len(values) // length]):
            blocks.setdefault(length, []).append(values)
    return list(map(np.array, blocks.values()))


def _scores(name: str, blocks: list[Floats], rounded: bool = False) -> Floats:
    """Each row's log-likelihood, less its part of the penalty for its population's parameters."""
    family, scores = family_named(name), []
    for rows in blocks:
        points = family.flat(family.fit(rows))
        if (family.manifold.clip(points) != points).any(axis=1).mean() > 0.2:
            raise InputError("The points are out of range.")
        if rounded:
            away, sd = np.abs(rows - points[:, :1]), points[:, 1:]
            found = np.log(ndtr((0.5 - away) / sd) - ndtr((-0.5 - away) / sd) + 1e-300)
        else:
            found = family.logpdf(family.shaped(points[:, None]), rows)
        parameters = points.shape[1]
        scores.append(found.ravel() - parameters / (rows.shape[1] - parameters - 1))
    return np.concatenate(scores)


def points_in(family: Family, populations: PopulationSet, band: int) -> Floats:
    """The populations' points in a band's family. NaN marks those that it cannot show."""
    (constant, absent), (means, sds) = populations.gaps, populations.points[:, band].T
    shares, constant = populations.shares.get(band), constant[:, band]
    if family.name == "normal":
        points = populations.points[:, band]
    elif shares:
        points = shares.values if len(shares.names) == 3 else shares.values[:, :1]
    elif family.name == "exponential":
        least = means[(means > 0) & ~absent[:, band]].min(initial=sds.max())
        points = np.where(means == 0, least / 2, np.where(means > 0, means, np.nan))[:, None]
    elif family.support == "counts":
        points = np.where(family.manifold.clip(means) == means, means, np.nan)[:, None]
    else:
        assert populations.samples is not None
        points = np.full((len(means), 2), np.nan)
        for batch, at in _by_length(populations, band):
            points[at] = _fits(family, batch)
        points[(family.manifold.clip(points) != points).any(axis=1)] = np.nan
        # A constant population is drawn as two values, one stand-in σ to each side of its level.
        room = {"positive": means, "shares": np.minimum(means, 1 - means)}.get(family.support)
        reach = sds if room is None else np.clip(sds, room / 1e3, np.abs(room) / 2)
        pairs = pair(means - reach, means + reach)[constant]
        points[constant] = family.manifold.clip(_fits(family, pairs))
    return np.where(absent[:, band, None], np.nan, points)


def _by_length(populations: PopulationSet, band: int) -> list[tuple[Floats, Indices]]:
    """The values of the populations that vary, in arrays of one length, each with their numbers."""
    samples = populations.samples
    assert samples is not None
    (values,), starts = replace(samples, channels=(samples.channels[band],)).packed()
    known = ~np.isnan(values)
    counts = np.add.reduceat(known, starts, dtype=np.intp)
    values, starts, varied = (
        values[known],
        np.cumsum(counts) - counts,
        populations.measured[:, band],
    )
    groups = (np.flatnonzero(varied & (counts == n)) for n in np.unique(counts[varied]))
    return [(values[starts[at, None] + np.arange(counts[at[0]])], at) for at in groups]


def _fits(family: Family, rows: Floats) -> Floats:
    """Each row's fit, or NaN where it has none, as for values outside the support."""
    points = np.full((len(rows), 2), np.nan)
    low, high = rows.min(axis=1), rows.max(axis=1)
    inside = {"positive": low > 0, "shares": (low > 0) & (high < 1) & (high - low > 1e-4 * high)}
    if (fitted := (high > low) & inside.get(family.support, True)).any():
        try:
            points[fitted] = family.fit(rows[fitted])
        except InputError:  # Halving finds the few at fault.
            if len(rows) > 1:
                return np.concatenate([_fits(family, half) for half in np.array_split(rows, 2)])
    return points
