"""The table of correct fits of Zhou (2021)."""

import pandas as pd

from raolab.core.elliptical.families import FAMILIES
from raolab.core.simulations.mixture_trials import (
    COMPONENTS,
    MARGIN,
    POINTS,
    PUBLISHED,
    REPORTED_METHODS,
    correct_fits,
)
from raolab.viz.reproduce.report import Report
from raolab.viz.terminal import last_with_progress

_STARTS = {"trimmed": "trimmed start", "kmeans": "k-means++ start", "random": "random start"}


def run(report: Report) -> None:
    problems, shares, seconds = 1 if report.quick else 50, [], []
    methods = REPORTED_METHODS.items()
    for start, name in _STARTS.items():
        tallies = correct_fits(problems, start, methods=REPORTED_METHODS)
        tally = last_with_progress(name.capitalize(), tallies, lambda each: each.share)
        for key, family in FAMILIES.items():
            right = {title: 100 * tally.correct[key, m] / tally.tried[key] for m, title in methods}
            shares.append({"case": f"{family.name}, {name}"} | right)
            if start == "trimmed":
                times = {title: tally.seconds[key, m] for m, title in methods}
                seconds.append({"family": family.name} | times)
    published = {"case": "published, another protocol"} | {
        REPORTED_METHODS[method]: 100 * share for method, share in PUBLISHED.items()
    }
    notes = [
        f"Random problems for each family: {problems}. Each has {COMPONENTS} components and "
        f"{POINTS:,} points in 2 to 5 dimensions.",
        f"A fit is correct if its cost on fresh points is within {MARGIN} of the true model's.",
        "The protocol and the precise step rules are ours, so the published figures are not "
        "comparable. The literal CIG-DS has the published metric.",
    ]
    report.heading("Mixture estimators", notes)
    report.table("correct", "Correct fits in %", pd.DataFrame([*shares, published]))
    report.table("seconds", "Mean seconds for a fit, from the trimmed start", pd.DataFrame(seconds))
