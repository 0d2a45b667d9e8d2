"""The table of correct fits of Zhou (2021)."""

import pandas as pd

from raolab.core.elliptical.families import FAMILIES
from raolab.core.simulations.mixture_trials import (
    COMPONENTS,
    MARGIN,
    POINTS,
    PUBLISHED,
    REPORTED_METHODS,
    Tally,
    correct_fits,
)
from raolab.viz.reproduce.progress import progress_bar
from raolab.viz.reproduce.report import Report, Settings, Table

_STARTS = {"trimmed": "trimmed start", "kmeans": "k-means++ start", "random": "random start"}


def run(settings: Settings) -> Report:
    problems, tallies = 1 if settings.quick else 50, {}
    for start, name in _STARTS.items():
        with progress_bar(name.capitalize()) as progress:
            for tally in correct_fits(problems, start, methods=REPORTED_METHODS):
                progress(tally.share)
        tallies[start] = tally
    shares = [row for start, tally in tallies.items() for row in _shares(_STARTS[start], tally)]
    published = {"case": "published, another protocol"} | {
        REPORTED_METHODS[method]: 100 * share for method, share in PUBLISHED.items()
    }
    seconds = [
        {"family": family.name}
        | {
            name: tallies["trimmed"].seconds[key, method]
            for method, name in REPORTED_METHODS.items()
        }
        for key, family in FAMILIES.items()
    ]
    notes = [
        f"Random problems for each family: {problems}. Each has {COMPONENTS} components and "
        f"{POINTS:,} points in 2 to 5 dimensions.",
        f"A fit is correct if its cost on fresh points is within {MARGIN} of the true model's.",
        "The protocol and the precise step rules are ours, so the published figures are not "
        "comparable. The literal CIG-DS has the published metric.",
    ]
    tables = [
        Table("correct", "Correct fits in %", pd.DataFrame([*shares, published])),
        Table("seconds", "Mean seconds for a fit, from the trimmed start", pd.DataFrame(seconds)),
    ]
    return Report("Mixture estimators", notes, tables, [])


def _shares(start: str, tally: Tally) -> list[dict[str, object]]:
    return [
        {"case": f"{family.name}, {start}"}
        | {
            name: 100 * tally.correct[key, m] / tally.tried[key]
            for m, name in REPORTED_METHODS.items()
        }
        for key, family in FAMILIES.items()
    ]
