"""The mathematics of raolab: arrays in, arrays out. A point's last axis is (μ, σ)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from raolab.core.elliptical.distributions import MGGD, StudentT
from raolab.core.errors import InputError
from raolab.core.halfplane.gaussian import RiemannianGaussian
from raolab.core.halfplane.geometry import distance, exp_map, geodesic, log_map

if TYPE_CHECKING:
    from raolab.core.elliptical.estimators import EllipticalEstimator, EllipticalMixture
    from raolab.core.halfplane.classifier import PopulationClassifier
    from raolab.core.halfplane.populations import summarise
    from raolab.core.imaging.segmentation import segment
    from raolab.core.imaging.transfer import transfer_colour

__all__ = [
    "MGGD",
    "EllipticalEstimator",
    "EllipticalMixture",
    "InputError",
    "PopulationClassifier",
    "RiemannianGaussian",
    "StudentT",
    "distance",
    "exp_map",
    "geodesic",
    "log_map",
    "segment",
    "summarise",
    "transfer_colour",
]

# These import scikit-learn or pandas, which the app's first figure should not wait for.
_LOADED_ON_USE = {
    "EllipticalEstimator": "raolab.core.elliptical.estimators",
    "EllipticalMixture": "raolab.core.elliptical.estimators",
    "PopulationClassifier": "raolab.core.halfplane.classifier",
    "segment": "raolab.core.imaging.segmentation",
    "summarise": "raolab.core.halfplane.populations",
    "transfer_colour": "raolab.core.imaging.transfer",
}


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LOADED_ON_USE[name]), name)
