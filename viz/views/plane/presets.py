"""The scenes that the Classify view starts from."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families import classes, family
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.normal import point_of
from raolab.core.imaging.tiles import tiles
from raolab.viz.views.common.spaces.space import NORMAL, Space, space_of
from raolab.viz.views.plane import measured, photographs
from raolab.viz.views.plane.arrangement import MADE_UP, Arrangement, Kind
from raolab.viz.views.plane.measured import Measured

_MADE_UP = "Five made-up classes"


@dataclass(frozen=True)
class Preset:
    title: str
    lead: str
    arrangement: Arrangement
    #: Where the test population starts.
    probe: Floats
    quantity: str = ""
    measured: Sequence[Measured] = ()
    held_out_are: str = "fresh draws"
    #: The rule to compare with, unless the user has chosen one.
    rival: str | None = None


@cache
def textures() -> Preset:
    patches = np.stack([tiles(picture, 32) for picture in photographs.greys()])
    labels, numbers = np.indices(patches.shape[:2]).reshape(2, -1)
    pixels = patches.reshape(-1, 32, 32).astype(np.float64)
    arrangement = Arrangement(
        tuple(Kind(name, colour) for colour, name in enumerate(photographs.NAMES)),
        point_of(pixels.reshape(len(pixels), -1)),
        labels,
        held_out=numbers >= 192,
        sources=np.arange(len(pixels)),
    )
    return Preset(
        "Where does one texture end?",
        "Each dot is a 32×32 patch of a photograph, placed by its brightness. "
        "Hover over one, or drag a centre.",
        arrangement,
        np.array([139.0, 15.5]),
        "brightness",
        [Measured(f"patch {n + 1}", patch) for n, patch in zip(numbers, pixels, strict=True)],
        "each picture's lowest quarter",
    )


class RealData(NamedTuple):
    """Real populations, for a scene in any family that suits their values."""

    read: Callable[[], list[Measured]]
    title: str
    lead: str
    quantity: str
    held_out_are: str
    probe: tuple[float, ...] = ()
    #: The family's fixed parameters.
    fixed: Mapping[str, int] = {}


@cache
def _real(name: str, key: str) -> Preset:
    study = _REAL[name][1]
    space = Space(family(key, **study.fixed)) if study.fixed else space_of(key)
    populations, points, lead = [], [], study.lead
    for each in (given := study.read()):
        with suppress(InputError):
            points.append(space.family.fit(each.values))
            populations.append(each)
    if unfitted := len(given) - len(populations):
        lead += f" Left out: {unfitted} with too many equal values."
    names = list(dict.fromkeys(each.kind for each in populations))
    colours = measured.SEASONS if "winter" in names else {x: at for at, x in enumerate(names)}
    arrangement = Arrangement(
        tuple(Kind(name, colour) for name, colour in colours.items()),
        space.family.flat(points),
        np.array([list(colours).index(each.kind) for each in populations]),
        np.array([each.is_held_out for each in populations]),
        np.arange(len(populations)),
        space,
    )
    probe = np.array(study.probe) if study.probe else _roomy(arrangement)
    words = study.title, lead
    return Preset(*words, arrangement, probe, study.quantity, populations, study.held_out_are)


def _roomy(arrangement: Arrangement) -> Floats:
    """A point among the classes that is clear of their centres."""
    manifold, centres = arrangement.space.manifold, arrangement.centres
    gamma = float(arrangement.fit.gammas.mean())
    radius = min(3 * gamma, float(manifold.distance(arrangement.middle, centres).mean()) + gamma)
    around = manifold.clip(manifold.circle(arrangement.middle, radius, 8))
    room = manifold.distance(around[:, None], centres).min(axis=1)
    return arrangement.space.rounded(around[room.round(6).argmax()])


def _drawn(
    priors: Mapping[str, tuple[float, ...]], size: int, space: Space = NORMAL
) -> Arrangement:
    """`size` draws from each G, which is a centre's numbers and γ. A quarter is held out."""
    generator, fitted = np.random.default_rng(0), 3 * size // 4
    points = []
    for *centre, gamma in priors.values():
        prior = RiemannianGaussian(centre, gamma, space.manifold)
        draws = prior.rvs(size, generator)
        # A scene makes its point best if the fit is exactly the G that it names.
        fit = RiemannianGaussian.fit(draws[:fitted], manifold=space.manifold)
        draws[:fitted] = fit.carry_to(prior, draws[:fitted])
        points.append(draws)
    labels, numbers = np.indices((len(priors), size)).reshape(2, -1)
    kinds = tuple(Kind(name, colour) for colour, name in enumerate(priors))
    sources = np.full(len(labels), MADE_UP)
    return Arrangement(kinds, np.vstack(points), labels, numbers >= fitted, sources, space)


@cache
def _made_up(key: str) -> Preset:
    space = space_of(key)
    manifold, middle = space.manifold, space.family.example
    size = 0.65 if manifold.has_edges else 1.0
    if manifold.dimension(middle) == 1:
        size, centres = 1.3, manifold.exp(middle, np.linspace(-2.2, 2.2, 5)[:, None])
    else:
        centres = manifold.along_angle(middle, size, 0.3 + np.arange(5) * 0.4 * np.pi)
    gammas = size * np.array([0.2, 0.28, 0.16, 0.24, 0.2])
    priors = {name: (*centres[at], gammas[at]) for at, name in enumerate("ABCDE")}
    arrangement = _drawn(priors, 100, space)
    return Preset(
        "Where does one class end?",
        "Each dot is a made-up law, drawn from its class's G. Drag a centre, a rim or a dot.",
        arrangement,
        space.rounded(manifold.geodesic(centres[0], centres[3], 0.6)),
    )


@cache
def voronoi() -> Preset:
    centres = {"A": (-5.5, 2.0), "B": (-2.2, 0.9), "C": (0, 3.2), "D": (1.8, 1.1), "E": (5.5, 1.8)}
    return Preset(
        "Equal γ gives a Voronoi diagram",
        "With one γ for all, the nearest centre wins and every border is a geodesic. "
        "The Klein disk shows them straight.",
        _drawn({name: (*centre, 0.2) for name, centre in centres.items()}, 400),
        np.array([3.6, 4.4]),
    )


@cache
def island() -> Preset:
    return Preset(
        "A tight class is an island in a wide one",
        "The tight class wins only close to home. Drag its rim outwards and watch the island open.",
        _drawn({"wide": (0, 2, 0.45), "tight": (1.6, 1.6, 0.12)}, 200),
        np.array([3.6, 1.5]),
    )


@cache
def euclid() -> Preset:
    priors = {
        "steady low": (-0.7, 0.35, 0.3),
        "steady high": (0.7, 0.35, 0.3),
        "noisy": (0, 1.7, 0.45),
    }
    return Preset(
        "Euclid gets it wrong",
        "A ruler takes a step at small σ for no more than one at large σ, and gives away "
        "part of the noisy class.",
        _drawn(priors, 200),
        np.array([1.5, 1.0]),
        rival="euclidean",
    )


_MONTHS = "the months of 2015"
_BIRDS, _SEASON = "the years from 2000", "the season of 2016"
#: Each scene of real data, with the families that it is for. "any" is for all of those that fit
#: positive values by two parameters.
_REAL = {
    "Seattle's months": (
        "normal",
        RealData(
            measured.highs,
            "Which season is this month in?",
            "Each dot is a month of Seattle's daily highs, 2012 to 2015. Spring and autumn look "
            "alike.",
            "daily high in °C",
            _MONTHS,
            (21.0, 6.5),
        ),
    ),
    "Bird-strike speeds": (
        "any",
        RealData(
            measured.speeds,
            "In which phase of flight did the birds strike?",
            "Each dot is one year's airspeeds at bird strikes in one phase, 1990 to 2002.",
            "speed in knots",
            _BIRDS,
        ),
    ),
    "Football results": (
        "categorical",
        RealData(
            measured.results,
            "Was this season played at home or away?",
            "Each dot is a team's shares of wins, draws and losses in one season, at one venue.",
            "wins, draws, losses",
            _SEASON,
            fixed={"categories": 3},
        ),
    ),
    "Bird sizes": (
        "categorical",
        RealData(
            measured.bird_sizes,
            "At what time of day did the birds strike?",
            "Each dot is one year's shares of small, medium and large animals, 1990 to 2002.",
            "small, medium, large",
            _BIRDS,
            fixed={"categories": 3},
        ),
    ),
    "Football points": (
        "beta",
        RealData(
            measured.points_won,
            "Was this season played at home or away?",
            "Each dot is a league's season at one venue: how its teams' shares of points vary.",
            "",
            _SEASON,
        ),
    ),
    "Football wins": (
        "binomial",
        RealData(
            measured.wins,
            "Was this season played at home or away?",
            "Each dot is a team's wins in the 19 matches of one season at one venue.",
            "a win",
            _SEASON,
            fixed={"trials": 19},
        ),
    ),
    "Large birds": (
        "poisson",
        RealData(
            measured.large_birds,
            "At what time of day did the birds strike?",
            "Each dot is one year's count of strikes by large animals, 1990 to 2002.",
            "strikes in a year",
            _BIRDS,
        ),
    ),
    "Seattle's rain": (
        "exponential",
        RealData(
            measured.rainfalls,
            "Which half of the year is this month in?",
            "Each dot is a month of Seattle's wet days, 2012 to 2015. The classes overlap widely.",
            "a wet day's rain in mm",
            _MONTHS,
        ),
    ),
    "Penguins' bills": (
        "covariance",
        RealData(
            measured.bills,
            "Can a species be told by how its bills vary?",
            "Each ellipse is how bill length and depth vary in one year's birds of one sex.",
            "",
            "the year 2009",
        ),
    ),
    "Seattle's highs and lows": (
        "covariance",
        RealData(
            measured.highs_and_lows,
            "Which season is this month in?",
            "Each ellipse is the covariance of a month's daily highs and lows, 2012 to 2015.",
            "",
            _MONTHS,
        ),
    ),
}


def _scenes(key: str) -> dict[str, Callable[[], Preset]]:
    own = space_of(key).family
    takes_any = own.support in ("reals", "positive") and len(own.example) == 2
    real = {
        name: partial(_real, name, key)
        for name, (suited, _) in _REAL.items()
        if suited == key or (suited == "any" and takes_any)
    }
    if key != "normal":
        return {**real, _MADE_UP: partial(_made_up, key)}
    made_up = {"Equal γ: Voronoi": voronoi, "An island": island, "Euclid gets it wrong": euclid}
    return {"Texture patches": textures, **real, **made_up}


#: Each family's scenes by their names, the opening one first.
SCENES = {key: _scenes(key) for key in classes()}
#: The same scenes, by the keys that fields store them under.
PRESETS = {space_of(key).key(name): x for key in SCENES for name, x in SCENES[key].items()}
