"""A fitted mixture as CSV: its parameters, and each row's component."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy import special

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.mixtures.mixture import LEAST_LOG, NAMES, Mixture
from raolab.core.io.export import rows_to_csv, table_to_csv
from raolab.core.steps import Steps, part

if TYPE_CHECKING:
    from raolab.core.io.rows import NumericRows

_ROWS_A_STEP = 20_000


def shape_of(law: Elliptical, mixture: Mixture) -> float | None:
    """A component's β, if it has one that was fitted."""
    return None if mixture.gaussian or not np.isfinite(law.beta) else float(law.beta)


def parameters_csv(mixture: Mixture, names: Sequence[str]) -> bytes:
    """A row for each component and column, with the location and that row of the scatter."""
    header = ["family", "component", "weight", "beta", "column", "location"]
    rows: list[list[str | float | None]] = []
    for k, (weight, law) in enumerate(zip(mixture.weights, mixture.components, strict=True)):
        shared = NAMES[mixture.family], k + 1, float(weight), shape_of(law, mixture)
        for i, name in enumerate(names):
            scatter: list[float] = law.scatter[i].tolist()
            rows.append([*shared, name, float(law.loc[i]), *scatter, not scatter[i]])
    return rows_to_csv([*header, *(f"scatter: {name}" for name in names), "point mass"], rows)


def assignments(
    mixture: Mixture, rows: Floats, on_masses: Mask | None = None
) -> Steps[dict[str, np.ndarray]]:
    """Columns for each row's likeliest component, from 1, for its probability, and for each one's.

    A row to which no component gives any density has None and NaN. The rows `on_masses` were set
    aside before the fit, and so belong to none of its components.
    """
    count = len(mixture.components)
    shares = np.empty((len(rows), count))
    for start in range(0, len(rows), _ROWS_A_STEP):
        joint = mixture.log_joint(rows[start : start + _ROWS_A_STEP])
        possible = joint.max(axis=1, keepdims=True) > LEAST_LOG
        shares[start : start + len(joint)] = np.where(possible, special.softmax(joint, -1), np.nan)
        yield start / len(rows)
    labels = np.array([*map(str, range(1, count + 1)), None], dtype=object)
    greatest = shares.max(axis=1)
    component = labels[np.where(np.isnan(greatest), count, shares.argmax(axis=1))]
    if on_masses is not None:
        component[on_masses], greatest[on_masses], shares[on_masses] = "point mass", 1, 0
    each = {f"probability of {k + 1}": shares[:, k] for k in range(count)}
    return {"component": component, "probability": greatest, **each}


def assigned_table_csv(
    mixture: Mixture, rows: "NumericRows", on_masses: Mask | None = None
) -> Steps[bytes]:
    """The user's whole table, then any transformed values, and then the `assignments`."""
    found = yield from part(assignments(mixture, rows.values, on_masses), 0, 2)
    taken = dict(zip(rows.names, rows.values.T, strict=True)) if rows.transformed else {}
    return (yield from part(table_to_csv(rows.table, rows.kept, taken | found), 1, 2))


def assigned_points_csv(mixture: Mixture, points: Floats, names: Sequence[str]) -> Steps[bytes]:
    """As `assigned_table_csv`, for points that came from no table."""
    found = yield from assignments(mixture, points)
    columns = (column.tolist() for column in (*points.T, *found.values()))
    return rows_to_csv([*names, *found], zip(*columns, strict=True))
