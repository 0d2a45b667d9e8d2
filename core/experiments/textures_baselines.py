"""What the texture rules are compared with: local binary patterns, and shrinkage LDA."""

import numpy as np
from skimage.feature import local_binary_pattern

from raolab.core.arrays import Floats, Indices
from raolab.core.imaging.filters import channels
from raolab.core.imaging.levels import Levels

_RADII = (1, 2, 3)
_PATTERNS = 59


def lbp_histograms(tile: Levels, colour: bool = False) -> Floats:
    """For each channel and radius, the root of the share of each uniform pattern of 8."""
    shares, white = [], 255 if tile.dtype == np.uint8 else 65535
    for plane in np.rint(white * channels(tile, colour)).astype(np.int32):
        for radius in _RADII:
            codes = local_binary_pattern(plane, 8, radius, "nri_uniform").astype(np.intp)
            shares.append(np.bincount(codes.ravel(), minlength=_PATTERNS) / codes.size)
    return np.asarray(np.sqrt(np.concatenate(shares)))


def lda_scores(known: Floats, labels: Indices, unknown: Floats) -> Floats:
    """As scikit-learn's LDA with `shrinkage="auto"` and equal priors, but many times quicker.

    Two rows show Ledoit and Wolf no noise, so a class of two keeps only its variances.
    """
    groups = [known[labels == label] for label in range(labels.max() + 1)]
    means = np.array([group.mean(axis=0) for group in groups])
    size = known.shape[1]
    rows, diagonal = [], np.zeros(size)
    for group, mean in zip(groups, means, strict=True):
        count, varies = len(group), np.ptp(group, axis=0) > 1e-12
        sds = np.where(varies, group.std(axis=0), 1)
        standard = (group - mean) / sds
        gram, level = standard @ standard.T, varies.mean()
        total = (gram**2).sum() / count**2
        noise = ((gram.diagonal() ** 2).mean() - total) / count
        signal = total - size * level**2
        share = noise / signal if count > 2 and 1e-12 < noise < signal else 1.0
        rows.append((group - mean) * np.sqrt((1 - share) / count))
        diagonal += share * level * sds**2
    if not diagonal.any():
        diagonal = np.where(np.ptp(known, axis=0) > 1e-12, known.var(axis=0), 1)
    residuals, origin = np.concatenate(rows), means.mean(axis=0)
    covariance = (residuals.T @ residuals + np.diag(diagonal)) / len(groups)
    weights = np.linalg.solve(covariance, (means - origin).T)
    return np.asarray((unknown - origin) @ weights - np.vecdot(means - origin, weights.T) / 2)
