"""The mathematics of raolab: arrays in, arrays out. A point's last axis is (μ, σ)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from raolab.core.elliptical.distributions import MGGD, StudentT
    from raolab.core.elliptical.estimators import EllipticalEstimator, EllipticalMixture
    from raolab.core.errors import InputError
    from raolab.core.geometry.gaussian import RiemannianGaussian
    from raolab.core.geometry.halfplane import distance, exp_map, geodesic, log_map
    from raolab.core.imaging.segmentation import segment
    from raolab.core.imaging.transfer import transfer_colour
    from raolab.core.populations.classifier import PopulationClassifier
    from raolab.core.populations.clustering import cluster
    from raolab.core.populations.summaries import summarise

__all__ = [
    "MGGD",
    "EllipticalEstimator",
    "EllipticalMixture",
    "InputError",
    "PopulationClassifier",
    "RiemannianGaussian",
    "StudentT",
    "cluster",
    "distance",
    "exp_map",
    "geodesic",
    "log_map",
    "segment",
    "summarise",
    "transfer_colour",
]

# Each name loads on first use, so that importing a part of core loads no other part's libraries.
_HOMES = {
    "elliptical.distributions": ("MGGD", "StudentT"),
    "elliptical.estimators": ("EllipticalEstimator", "EllipticalMixture"),
    "errors": ("InputError",),
    "geometry.gaussian": ("RiemannianGaussian",),
    "geometry.halfplane": ("distance", "exp_map", "geodesic", "log_map"),
    "imaging.segmentation": ("segment",),
    "imaging.transfer": ("transfer_colour",),
    "populations.classifier": ("PopulationClassifier",),
    "populations.clustering": ("cluster",),
    "populations.summaries": ("summarise",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
