"""From two pictures to the states of a transfer."""

from collections import deque
from collections.abc import Callable, Iterator
from time import thread_time

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Pixels, Seed
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.levels import to_8_bits
from raolab.core.imaging.transfer.hue import calmed, new_hues
from raolab.core.imaging.transfer.laws import BETA_BOUNDS, Fit, fit_gaussian, fit_law, fit_mixture
from raolab.core.imaging.transfer.maps import Map, image_map, linear_map, mixture_map
from raolab.core.imaging.transfer.palette import Palette
from raolab.core.imaging.transfer.pixels import Sample, draw, resized, split_alpha
from raolab.core.imaging.transfer.states import Transfer, check_strength
from raolab.core.imaging.transfer.tone import LEVELS, tone_curve

MODES = {
    "mixture": "Mixture",
    "single": "One law",
    "gradient": "5-D, with gradients",
    "reinhard": "Reinhard",
    "mkl": "MKL",
}
BASELINES = ("reinhard", "mkl")
ESTIMATORS = {
    "moments": "MM",
    "fixed-point": "FP",
    "cig-offline": "offline CIG",
    "cig-online": "online CIG",
}
DEFAULT_METHOD = "cig-online"

_OFFLINE_PIXELS, _EM_PIXELS, _ONLINE_PIXELS = 8000, 5000, 20_000
# A reference reduced further would lose its colours.
_LEAST_REFERENCE = 128 * 128


def estimators_for(mode: str) -> tuple[str, ...]:
    """For a mixture, FP is EM-FP and online CIG is CIG-DS. A baseline takes no estimator."""
    check_choice("mode", mode, MODES)
    if mode in BASELINES:
        return ()
    return ("fixed-point", "cig-online") if mode == "mixture" else tuple(ESTIMATORS)


def fit_transfer(
    image: ArrayLike,
    reference: ArrayLike,
    *,
    mode: str = "mixture",
    method: str = DEFAULT_METHOD,
    family: str = "mggd",
    random_state: Seed = 0,
) -> Iterator[Transfer]:
    """With online CIG, up to 20 states as the pixels stream in; otherwise one."""
    check_choice("method", method, estimators_for(mode) or ESTIMATORS)
    check_choice("family", family, BETA_BOUNDS)
    began, rng = thread_time(), np.random.default_rng(random_state)
    pictures = [split_alpha(image), split_alpha(reference, "reference")]
    for name, (_, alpha) in zip(("picture", "reference"), pictures, strict=True):
        if alpha is not None and not alpha.any():
            raise InputError(f"The {name} is transparent all over, or all its values are missing.")
    if mode == "gradient":
        # Gradients depend on the size of a pixel.
        rgb, alpha = pictures[1]
        size = max(pictures[0][0].size // 3, min(rgb.size // 3, _LEAST_REFERENCE))
        if size != rgb.size // 3:
            pixels = to_8_bits(rgb) if alpha is None else np.dstack([to_8_bits(rgb), alpha])
            pictures[1] = split_alpha(resized(pixels, size))
    # One seed for both, so that a picture that is its own reference stays as it is.
    seed, count = int(rng.integers(2**32)), _sample_size(mode, method)
    source, target = (
        draw(*picture, count, np.random.default_rng(seed), mode == "gradient")
        for picture in pictures
    )
    palettes = (_palettes(sample, mode, method, family, seed) for sample in (source, target))
    return _timed(zip(*palettes, strict=True), _MAPS[mode], thread_time() - began)


def transfer_colour(
    image: ArrayLike,
    reference: ArrayLike,
    *,
    random_state: Seed = 0,
    mode: str = "mixture",
    method: str = DEFAULT_METHOD,
    family: str = "mggd",
    strength: float = 1.0,
) -> Pixels:
    """The image in the reference's colours: 8-bit RGB of the same size, with its alpha if any.

    Both are sRGB: grey, RGB or RGBA, as uint8, uint16 or floats from 0 to 1. Measurements in any
    other unit are taken over their own range, and NaN is transparent. `mode` is one of `MODES`, and
    `method` one of `estimators_for(mode)`. `strength` blends with the image.
    """
    check_strength(strength)
    states = fit_transfer(
        image, reference, mode=mode, method=method, family=family, random_state=random_state
    )
    return deque(states, maxlen=1)[0].apply(image, strength)


def _sample_size(mode: str, method: str) -> int:
    if mode in BASELINES or method == "cig-online":
        return _ONLINE_PIXELS
    return _EM_PIXELS if mode == "mixture" else _OFFLINE_PIXELS


def _palettes(sample: Sample, mode: str, method: str, family: str, seed: int) -> Iterator[Palette]:
    fits: Iterator[Fit]
    if mode in BASELINES:
        fits = fit_gaussian(sample.rows, diagonal=mode == "reinhard")
    elif mode == "mixture":
        fits = fit_mixture(sample.rows, family, method, seed)
    else:
        fits = fit_law(sample.rows, family, method)
    return (Palette(sample, fit) for fit in fits)


def _timed(
    pairs: Iterator[tuple[Palette, ...]],
    make_map: Callable[[Palette, Palette], Map],
    seconds: float,
) -> Iterator[Transfer]:
    began = thread_time()
    for source, target in pairs:
        seconds += thread_time() - began
        yield Transfer(source, target, make_map, seconds)
        began = thread_time()


def _between_mixtures(source: Palette, target: Palette) -> Map:
    ours, theirs = (each.sample.rows[: each.fit.seen] for each in (source, target))
    curve = tone_curve(ours[:, 0], theirs[:, 0])
    hues = calmed(new_hues(mixture_map(source.mixture, target.mixture), ours, theirs), ours)
    return lambda lab: np.column_stack([np.interp(lab[:, 0], LEVELS, curve), hues(lab)])


def _between_laws(source: Palette, target: Palette) -> Map:
    return image_map(source.mixture.components[0], target.mixture.components[0])


def _between_gaussians(source: Palette, target: Palette) -> Map:
    return linear_map(source.mixture.components[0], target.mixture.components[0])


_MAPS = {
    "mixture": _between_mixtures,
    "single": _between_laws,
    "gradient": _between_laws,
    "reinhard": _between_gaussians,
    "mkl": _between_gaussians,
}
