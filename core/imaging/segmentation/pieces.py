"""Pieces: the connected parts of the mixture's classes, which merging then puts together."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import distance_transform_edt

from raolab.core.arrays import Indices, Mask
from raolab.core.imaging.segmentation.features import Features
from raolab.core.imaging.segmentation.refining import refine

_LEAST_CELLS, _MAX_PIECES = 60, 120


def find_pieces(features: Features, classes: Indices) -> Iterator[Indices]:
    """Twice, refine the classes and split them. Yields each cell's piece, numbered from 0."""
    for _ in range(2):
        classes = _split(refine(features, classes).argmax(axis=0), features.fitted)
        yield classes


def _split(classes: Indices, fitted: Mask) -> Indices:
    """The classes' 4-connected parts. Cells of small parts go to the nearest large one."""
    from skimage.measure import label  # slow to import

    parts = label(classes + 1, connectivity=1)
    sizes = np.bincount(parts[fitted], minlength=parts.max() + 1)
    # A small cut-out has room only for small pieces.
    least = min(_LEAST_CELLS, max(fitted.sum() // 20, 1), sizes.max())
    largest = np.argsort(-sizes, kind="stable")[:_MAX_PIECES]
    kept = np.isin(parts, largest[sizes[largest] >= least])
    rows, columns = distance_transform_edt(~kept, return_distances=False, return_indices=True)
    return np.unique(parts[rows, columns], return_inverse=True)[1]
