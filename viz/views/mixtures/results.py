"""A fitted mixture's numbers, and the files in which they leave the page."""

from collections.abc import Sequence

import numpy as np

from raolab.core.elliptical.mixtures import reports
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.viz.runtime.jobs import Job, saving
from raolab.viz.scene.blocks import Span, Table
from raolab.viz.scene.numbers import mean_like, number, percent
from raolab.viz.views.mixtures.setup import RaceData


def components_table(mixture: Mixture, names: Sequence[str]) -> Table:
    """Each component's weight and β, and in each column its centre ± its standard deviation."""
    rows: list[list[str | Span]] = []
    for k, (weight, law) in enumerate(zip(mixture.weights, mixture.components, strict=True)):
        shape = [] if mixture.gaussian else [number(law.beta)]
        # Tails can be too heavy for a variance, but the scatter always gives a scale.
        scales, sds = np.sqrt([law.scatter.diagonal(), law.covariance.diagonal()])
        places = [
            f"{mean_like(centre, sd)} ± {number(sd)}"
            if np.isfinite(sd)
            else f"{mean_like(centre, scale)} ± ∞"
            for centre, scale, sd in zip(law.loc, scales, sds, strict=True)
        ]
        rows.append([Span(str(k + 1), k, swatch="dot"), percent(weight), *shape, *places])
    header = ["", "weight", *([] if mixture.gaussian else ["β"]), *names]
    return Table("parameters", header, rows)


def save_assignments(source: str, mixture: Mixture, data: RaceData) -> Job:
    name = source, "components.csv"
    if data.rows:
        return saving(*name, reports.assigned_table_csv, mixture, data.rows, data.on_masses)
    return saving(*name, reports.assigned_points_csv, mixture, data.sample.points, data.names)


def save_parameters(source: str, mixture: Mixture, data: RaceData) -> Job:
    return saving(source, "mixture.csv", reports.parameters_csv, mixture, data.names)
