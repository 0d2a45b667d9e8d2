"""The scenes that the Classify view starts from."""

import csv
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from raolab.assets import ROOT
from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.normal import point_of
from raolab.core.imaging.tiles import tiles
from raolab.viz.views.plane import photographs
from raolab.viz.views.plane.arrangement import MADE_UP, Arrangement, Kind


@dataclass(frozen=True)
class Measured:
    """A real population. Values in two dimensions are a grey picture."""

    name: str
    values: Floats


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


@cache
def seattle() -> Preset:
    seasons = {"winter": 0, "spring": 2, "summer": 1, "autumn": 4}  # with their colours
    months = defaultdict(list)
    with (ROOT / "tables" / "seattle-weather.csv").open(encoding="utf-8", newline="") as file:
        for day in csv.DictReader(file):
            months[day["month"]].append(day)
    measured = [
        Measured(month, np.array([float(day["temp_max"]) for day in days]))
        for month, days in months.items()
    ]
    arrangement = Arrangement(
        tuple(Kind(name, colour) for name, colour in seasons.items()),
        np.array([point_of(month.values) for month in measured]),
        np.array([list(seasons).index(days[0]["season"]) for days in months.values()]),
        held_out=np.array([month.startswith("2015") for month in months]),
        sources=np.arange(len(months)),
    )
    return Preset(
        "Which season is this month in?",
        "Each dot is a month of Seattle's daily highs, 2012 to 2015. Spring and autumn look alike.",
        arrangement,
        np.array([21.0, 6.5]),
        "daily high in °C",
        measured,
        "the months of 2015",
    )


def _drawn(priors: Mapping[str, tuple[float, float, float]], size: int) -> Arrangement:
    """`size` draws from each G(μ, σ, γ), a quarter of them held out."""
    generator, fitted = np.random.default_rng(0), 3 * size // 4
    points = []
    for mu, sigma, gamma in priors.values():
        prior = RiemannianGaussian((mu, sigma), gamma)
        draws = prior.rvs(size, generator)
        # A scene makes its point best if the fit is exactly the G that it names.
        draws[:fitted] = RiemannianGaussian.fit(draws[:fitted]).carry_to(prior, draws[:fitted])
        points.append(draws)
    labels, numbers = np.indices((len(priors), size)).reshape(2, -1)
    kinds = tuple(Kind(name, colour) for colour, name in enumerate(priors))
    sources = np.full(len(labels), MADE_UP)
    return Arrangement(kinds, np.vstack(points), labels, numbers >= fitted, sources)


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


PRESETS: dict[str, Callable[[], Preset]] = {
    "Texture patches": textures,
    "Seattle's months": seattle,
    "Equal γ: Voronoi": voronoi,
    "An island": island,
    "Euclid gets it wrong": euclid,
}
