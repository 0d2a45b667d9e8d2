"""Texture segmentation: features on a grid of cells, a mixture, then merging and refining."""

from raolab.core.imaging.segmentation.clustering import (
    BASELINES,
    DEFAULT_FAMILY,
    DEFAULT_METHOD,
    SEGMENTERS,
)
from raolab.core.imaging.segmentation.features import Features
from raolab.core.imaging.segmentation.frames import Frame
from raolab.core.imaging.segmentation.labels import (
    NO_REGION,
    borders,
    label_matching,
    match_labels,
    overlay,
)
from raolab.core.imaging.segmentation.pipeline import (
    PIPELINES,
    last_frame,
    run_segmentation,
    segment,
)
from raolab.core.imaging.segmentation.strokes import MOST_REGIONS, Stroke

__all__ = [
    "BASELINES",
    "DEFAULT_FAMILY",
    "DEFAULT_METHOD",
    "MOST_REGIONS",
    "NO_REGION",
    "PIPELINES",
    "SEGMENTERS",
    "Features",
    "Frame",
    "Stroke",
    "borders",
    "label_matching",
    "last_frame",
    "match_labels",
    "overlay",
    "run_segmentation",
    "segment",
]
