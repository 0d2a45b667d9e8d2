"""Colour transfer: fit a law to each picture's colours, and carry one onto the other."""

from raolab.core.imaging.transfer.palette import Palette
from raolab.core.imaging.transfer.pipeline import (
    BASELINES,
    DEFAULT_METHOD,
    ESTIMATORS,
    MODES,
    estimators_for,
    fit_transfer,
    transfer_colour,
)
from raolab.core.imaging.transfer.scores import Scores, score
from raolab.core.imaging.transfer.states import Transfer

__all__ = [
    "BASELINES",
    "DEFAULT_METHOD",
    "ESTIMATORS",
    "MODES",
    "Palette",
    "Scores",
    "Transfer",
    "estimators_for",
    "fit_transfer",
    "score",
    "transfer_colour",
]
