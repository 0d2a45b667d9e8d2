"""The experiments on mixtures: samples, the race of the estimators, and the table of fits."""

from raolab.core.experiments.mixtures_race import (
    Track,
    choose_k,
    default_centres,
    record,
    split_off_masses,
)
from raolab.core.experiments.mixtures_samples import PRESETS, Sample, spray
from raolab.core.experiments.mixtures_trials import PUBLISHED, Tally, correct_fits

__all__ = [
    "PRESETS",
    "PUBLISHED",
    "Sample",
    "Tally",
    "Track",
    "choose_k",
    "correct_fits",
    "default_centres",
    "record",
    "split_off_masses",
    "spray",
]
