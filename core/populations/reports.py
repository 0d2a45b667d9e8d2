"""A study's results as tables to save."""

from typing import Any

import numpy as np
import pandas as pd

from raolab.core.populations.band_fits import family_notes
from raolab.core.populations.population_set import describe_left_out
from raolab.core.populations.study import Predictions, Study, cautions

PARAMETERS_SCALE = (
    "Saved parameters keep the 2014 paper's scale. For Fisher–Rao units, multiply γ by √2, and a "
    "dispersion or scatter matrix by 2."
)


def notes(study: Study) -> list[str]:
    """What was left out of the study's table, and what else to know about the fit."""
    left_out = map(describe_left_out, study.populations.left_out)
    return [*left_out, *cautions(study), *family_notes(study.populations)]


def parameters_note(study: Study) -> str:
    """What a reader of `parameters` must know."""
    whose = "The parameters are the Riemannian rule's, since the automatic blend has none to list. "
    return whose + PARAMETERS_SCALE if study.blend else PARAMETERS_SCALE


def predictions(study: Study, found: Predictions, false_alarms: float) -> pd.DataFrame:
    """A row a population: who it is, its class, whether it fits none, and what was measured."""
    populations = found.populations
    columns: dict[str, Any] = {
        "predicted": np.array(study.classes, object)[found.predicted],
        "probability": found.posteriors.max(axis=1),
        "fitted_to": found.fitted_to,
        "p_value": found.p_values,
        "fits_no_class": found.p_values < false_alarms,
        "odd_for_its_class": found.own_p_values < false_alarms,
    }
    for band, name in enumerate(populations.bands):
        columns |= {f"{name}_{role}": x for role, x in populations.statistics(band).items()}
    return _after_keys(found, columns)


def posteriors(study: Study, found: Predictions) -> pd.DataFrame:
    """A row a population, and a column a class."""
    by_class = zip(study.classes, found.posteriors.T, strict=True)
    return _after_keys(found, {f"P({name})": column for name, column in by_class})


def parameters(study: Study) -> pd.DataFrame:
    """A row for each class and band. Lengths are in the 2014 paper's scale."""
    return pd.DataFrame(
        {
            "class": name,
            "band": band_name,
            "populations": np.count_nonzero(study.labels == label),
            "class_probability": study.frequencies[label],
            "borrowed_dispersion": study.rule.borrowed[label, band],
            **_parameters(study, label, band),
        }
        for label, name in enumerate(study.classes)
        for band, band_name in enumerate(study.populations.bands)
    )


def _parameters(study: Study, label: int, band: int) -> dict[str, float]:
    """A centre among categories is given by its shares. Stand-ins that shaped one are counted."""
    found, populations = study.rule.parameters(label, band), study.populations
    if shares := populations.shares.get(band):
        centre = shares.at(study.rule.centres[label, band])
        named = {f"centre_share_{x}": share for x, share in zip(shares.names, centre, strict=True)}
        found = named | {name: value for name, value in found.items() if "centre" not in name}
    if not populations.measured.all():
        found["stand_ins"] = int((~populations.measured[study.labels == label, band]).sum())
    return found


def _after_keys(found: Predictions, columns: dict[str, Any]) -> pd.DataFrame:
    frame = found.populations.keys.reset_index(drop=True)
    ours = {}
    for name, values in columns.items():
        while name in frame.columns or name in ours:  # the user's names come first
            name += "_"
        ours[name] = values
    return pd.concat([frame, pd.DataFrame(ours)], axis=1)
