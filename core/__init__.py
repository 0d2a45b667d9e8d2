"""The mathematics of raolab: arrays in, arrays out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from raolab.core.elliptical.distributions import MGGD as MGGD
    from raolab.core.elliptical.distributions import StudentT as StudentT
    from raolab.core.elliptical.estimators import EllipticalEstimator as EllipticalEstimator
    from raolab.core.elliptical.estimators import EllipticalMixture as EllipticalMixture
    from raolab.core.errors import InputError as InputError
    from raolab.core.families import family as family
    from raolab.core.families.kinds.base import Family as Family
    from raolab.core.geometry.charts import Chart as Chart
    from raolab.core.geometry.gaussian import RiemannianGaussian as RiemannianGaussian
    from raolab.core.geometry.halfplane import distance as distance
    from raolab.core.geometry.halfplane import exp_map as exp_map
    from raolab.core.geometry.halfplane import geodesic as geodesic
    from raolab.core.geometry.halfplane import log_map as log_map
    from raolab.core.geometry.manifold import Manifold as Manifold
    from raolab.core.imaging.segmentation import segment as segment
    from raolab.core.imaging.transfer import transfer_colour as transfer_colour
    from raolab.core.io.options import ReadOptions as ReadOptions
    from raolab.core.io.options import Recipe as Recipe
    from raolab.core.populations.classifier import PopulationClassifier as PopulationClassifier
    from raolab.core.populations.clustering import cluster as cluster
    from raolab.core.populations.distribution_classifier import (
        DistributionClassifier as DistributionClassifier,
    )
    from raolab.core.populations.drift.changes import change_points as change_points
    from raolab.core.populations.summaries import summarise as summarise
    from raolab.core.populations.table_model import TableModel as TableModel
    from raolab.core.populations.table_model import fit_table as fit_table

# Each name loads on first use, so that importing a part of core loads no other part's libraries.
_HOMES = {
    "elliptical.distributions": ("MGGD", "StudentT"),
    "elliptical.estimators": ("EllipticalEstimator", "EllipticalMixture"),
    "errors": ("InputError",),
    "families": ("family",),
    "families.kinds.base": ("Family",),
    "geometry.charts": ("Chart",),
    "geometry.manifold": ("Manifold",),
    "geometry.gaussian": ("RiemannianGaussian",),
    "geometry.halfplane": ("distance", "exp_map", "geodesic", "log_map"),
    "imaging.segmentation": ("segment",),
    "imaging.transfer": ("transfer_colour",),
    "io.options": ("ReadOptions", "Recipe"),
    "populations.classifier": ("PopulationClassifier",),
    "populations.clustering": ("cluster",),
    "populations.distribution_classifier": ("DistributionClassifier",),
    "populations.drift.changes": ("change_points",),
    "populations.summaries": ("summarise",),
    "populations.table_model": ("TableModel", "fit_table"),
}
__all__ = sorted(name for names in _HOMES.values() for name in names)


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
