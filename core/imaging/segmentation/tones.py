"""Pictures of a few flat tones, with or without noise, such as drawings and thresholded scans.

Texture features would take their edges for a region, and refining would round their corners. So
such a picture is recognised first, and each of its pixels simply takes its tone.
"""

from weakref import WeakKeyDictionary

import numpy as np
from scipy.ndimage import maximum_filter, minimum_filter, uniform_filter
from scipy.spatial.distance import cdist

from raolab.core.arrays import Indices, Mask
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.features import CELL, Features, cell_means
from raolab.core.imaging.segmentation.refining import evenly, softmax

_MAX_TONES, _SAMPLE, _LEAST_SUPPORT = 12, 1500, 3
#: Noise counts as at least this variance, in squared units of Lab.
_LEAST_NOISE = 0.5
#: A patch of this many pixels a side that is all edges is a texture.
_BUSY = 25
#: Fewer pixels than this are specks, and no tone.
_LEAST_PIXELS = 40
_FAINT, _RINGING = 0.025, 0.07
# A picture is segmented again after each stroke and by each estimator, and its tones stay the same.
_FOUND = WeakKeyDictionary[Features, Indices | None]()


def find_tones(features: Features) -> Indices | None:
    """The tone of each pixel of the working copy, or None if the picture is not of flat tones."""
    if features not in _FOUND:
        _FOUND[features] = _recognised(features)
    return _FOUND[features]


def _recognised(features: Features) -> Indices | None:
    grow, size = features.grid.grow, features.channels.shape[1:]
    # An enlarged picture repeats its pixels, and its noise would look like a pattern.
    channels = features.channels[:, ::grow, ::grow]
    fitted = features.fitted.repeat(CELL, 0).repeat(CELL, 1)[::grow, ::grow]
    # Past the picture's last whole pixels, the working copy has another noise or a mirrored one.
    height, width = (side // features.grid.shrink for side in features.shape)
    fitted[height:] = fitted[:, width:] = False
    means = _mean(channels, 5)
    variances = np.maximum(_mean(channels**2, 5) - means**2, 0).sum(axis=0) + _LEAST_NOISE
    plain = fitted & (variances < 4 * minimum_filter(variances, 15))
    sample = evenly(np.flatnonzero(plain), _SAMPLE)
    modes = _modes(means.reshape(len(means), -1)[:, sample].T, variances.take(sample))
    if modes is None:
        return None
    centres, noises = modes
    if len(centres) == 1:
        if (ink := _ink(channels, fitted, centres[0], noises[0])) is None:
            return None
        centres, noises = np.vstack([centres, ink]), noises.repeat(2)
    tones = _denoised(channels, centres, noises)
    ideal = np.moveaxis(centres[tones], 2, 0)
    if not _has_sharp_edges(means, ideal, fitted):
        return None
    residuals = channels - ideal
    edges = maximum_filter(tones, 7) != minimum_filter(tones, 7)
    # What is faint beside the tones' contrast is excused, and more so where JPEG rings.
    contrast = np.square(np.ptp(centres, axis=0)).sum()
    allowed = np.where(maximum_filter(edges, 27), _RINGING, _FAINT) ** 2 * contrast
    excused = _mean(np.square(residuals).sum(axis=0) * ~edges, 9) < allowed
    if minimum_filter(edges & fitted, _BUSY, mode="constant").mean() > 0.005:
        return None
    if not _is_even_noise(residuals / np.sqrt(noises[tones]), fitted & ~edges, excused):
        return None
    return np.asarray(tones.repeat(grow, 0).repeat(grow, 1)[: size[0], : size[1]])


def main_tones(tones: Indices) -> Indices:
    """The tone that covers most of each cell. One too thin to fill any counts for more."""
    planes = (tones == each for each in range(tones.max() + 1))
    shares = np.array([cell_means(plane.astype(np.float32)) for plane in planes])
    fullest = shares.max(axis=(1, 2), keepdims=True).clip(min=1 / CELL)
    return np.asarray((shares / fullest).argmax(axis=0))


def _mean(planes: Planes, side: int) -> Planes:
    return np.asarray(uniform_filter(planes, side, axes=(-2, -1)), np.float32)


def _modes(means: Planes, variances: Planes) -> tuple[Planes, Planes] | None:
    """The commonest local means and their noise, if there are 1 to 12 and they lie well apart."""
    squares = cdist(means, means, "sqeuclidean")
    alike, left = squares < 0.25 * variances[:, None], np.ones(len(means), bool)
    found: list[tuple[Planes, float]] = []
    explained = 0
    for _ in range(3 * _MAX_TONES):
        support = np.count_nonzero(alike & left, axis=1) * left
        if support.max(initial=0) < _LEAST_SUPPORT:
            break
        members = alike[support.argmax()] & left
        centre, noise = np.median(means[members], axis=0), float(np.median(variances[members]))
        explained += int((left & (squares[support.argmax()] < noise)).sum())
        # JPEG shifts whole blocks, which makes further modes close to a tone.
        apart = np.clip(_RINGING**2 * squares.max(), 3 * noise, 15 * noise)
        if all(np.square(centre - other).sum() > apart for other, _ in found):
            found.append((centre, noise))
        # A window across an edge has a mean between two tones, and a variance to match.
        left &= ~members & (((means - centre) ** 2).sum(axis=1) > 2 * np.maximum(variances, noise))
    # Most windows have the mean of a tone. Those of a photograph are spread far more widely.
    if not 1 <= len(found) <= _MAX_TONES or explained < 0.6 * len(means):
        return None
    centres, noises = (np.array(each, np.float32) for each in zip(*found, strict=True))
    return centres, noises


def _ink(channels: Planes, fitted: Mask, ground: Planes, noise: float) -> Planes | None:
    """A second tone that is too thin or too rare to be a mode, as that of lettering is."""
    gaps = channels - ground[:, None, None]
    # The mean of nine pixels has a third of their noise, so these are 5 deviations off the ground.
    marked = gaps[:, fitted & (np.square(_mean(gaps, 3)).sum(axis=0) > 25 / 9 * noise)]
    inked = np.square(marked).sum(axis=0) > 4 * noise
    for _ in range(3):
        if inked.sum() < _LEAST_PIXELS:
            return None
        ink = np.median(marked[:, inked], axis=1)
        inked = ink @ marked > ink @ ink / 2
    # Marks of several colours are not one tone.
    misses = np.square(marked - np.outer(ink, ink @ marked / (ink @ ink))).sum(axis=0)
    if (misses > 9 * noise + 0.04 * ink @ ink).mean() > 0.05:
        return None
    return np.asarray(ground + ink)


def _denoised(channels: Planes, centres: Planes, noises: Planes) -> Indices:
    """Each pixel's likeliest tone, by mean-field steps on a Potts model."""
    squares = np.array([np.square(channels - each[:, None, None]).sum(axis=0) for each in centres])
    # The channels may share one noise, as those of a tinted grey picture do.
    unary = -0.5 * squares / noises.mean()
    unary = np.maximum(unary - unary.max(axis=0), -12)
    scores = 9 * _mean(unary, 3)
    for _ in range(4):
        scores = unary + 9 * _mean(softmax(scores), 3)
    tones = scores.argmax(axis=0)
    if len(centres) == 2:
        return np.asarray(tones)
    # A soft edge between two tones passes through others, which must not show there as a line.
    members = tones == np.arange(len(centres))[:, None, None]
    near = maximum_filter(minimum_filter(members, 3, axes=(1, 2)), 7, axes=(1, 2))
    line = (near.sum(axis=0) > 1) & ~near
    return np.asarray(
        np.where((line & members).any(axis=0), (squares + 1e9 * line).argmin(0), tones)
    )


def _has_sharp_edges(means: Planes, ideal: Planes, fitted: Mask) -> bool:
    """Whether the picture steps where its tones do, as a gradual shading does not."""

    def steps(planes: Planes) -> Planes:
        across = (np.roll(planes, 4, axis) - np.roll(planes, -4, axis) for axis in (1, 2))
        return np.asarray(sum(np.square(each).sum(axis=0) for each in across))

    edges = fitted & (np.roll(ideal, (1, 1), (1, 2)) != ideal).any(axis=0)
    gradual = steps(means) < 0.3 * steps(_mean(ideal, 5))
    return bool((gradual & edges).sum() <= 0.1 * edges.sum())


def _is_even_noise(residuals: Planes, inside: Mask, excused: Mask) -> bool:
    """Whether nearly all windows inside the tones show no shading, pattern or change of noise."""
    shares = _mean(inside.astype(np.float32), 9)
    windows = shares > 0.6
    if not windows.any():
        return False

    def local(plane: Planes) -> Planes:
        return np.asarray(_mean(plane * inside, 9)[windows] / shares[windows])

    power = local(np.square(residuals).sum(axis=0))
    usual = float(np.median(power))
    # Without noise, the residuals are far below the least noise that is assumed.
    odd = (power > 2.5 * max(usual, 0.8)) | ((power < 0.4 * usual) & (usual > 0.7))
    for axis in (1, 2):
        # JPEG makes neighbours alike, but it does so everywhere.
        alike = local((residuals * np.roll(residuals, 1, axis)).sum(axis=0))
        odd |= np.abs(alike - np.median(alike)) > 0.45 * max(usual, 1) + np.median(alike).clip(0)
    # Windows overlap, so in a tiny picture one patch that is odd by chance is a large share.
    tolerated = np.clip(40 / len(odd), 0.02, 0.15)
    return bool(((odd | (usual > 1.8)) & ~excused[windows]).mean() < tolerated)
