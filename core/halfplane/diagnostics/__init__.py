"""Checks of a table's populations, and of how well the classes describe them."""

from raolab.core.halfplane.diagnostics.layout import neighbours, separation
from raolab.core.halfplane.diagnostics.misfits import Misfits
from raolab.core.halfplane.diagnostics.quantiles import quantile_plot
from raolab.core.halfplane.diagnostics.shape import Normality, heavy_bands, normality
from raolab.core.halfplane.sampling_noise import uncertainty_radius

__all__ = [
    "Misfits",
    "Normality",
    "heavy_bands",
    "neighbours",
    "normality",
    "quantile_plot",
    "separation",
    "uncertainty_radius",
]
