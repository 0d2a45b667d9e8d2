"""Colour transfer: fit a law to each picture's colours, and carry one onto the other."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Pixels, Seed
from raolab.core.elliptical.states import clock, last, timed
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.levels import to_8_bits
from raolab.core.imaging.transfer.keeping import TOLERANCE, Colours, KeptColours
from raolab.core.imaging.transfer.palette import BETA_BOUNDS, Palette, fit_laws
from raolab.core.imaging.transfer.pixels import draw, resized, split_alpha
from raolab.core.imaging.transfer.scores import TransferScores, score
from raolab.core.imaging.transfer.states import FittedMap, Transfer, check_strength

__all__ = ["Palette", "Transfer", "TransferScores", "fit_transfer", "score", "transfer_colour"]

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
    keep: Colours = (),
    tolerance: float = TOLERANCE,
    random_state: Seed = 0,
) -> Iterator[Transfer]:
    """`transfer_colour` step by step. It yields up to 20 states with online CIG, and otherwise one.

    A state's `apply(image, strength)` recolours any picture, and its `cube(strength)` gives a
    look-up table as a .cube file.

    Examples
    --------
    >>> image, reference = np.random.default_rng(0).random((2, 64, 96, 3))
    >>> *_, last = fit_transfer(image, reference)
    >>> last.cube(strength=0.5)[:11]
    b'LUT_3D_SIZE'
    """
    check_choice("method", method, estimators_for(mode) or ESTIMATORS)
    check_choice("family", family, BETA_BOUNDS)
    kept = KeptColours.of(keep, tolerance)
    began, rng = clock(), np.random.default_rng(random_state)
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
    seed, count = int(rng.integers(2**32)), _ONLINE_PIXELS
    if mode not in BASELINES and method != "cig-online":
        count = _EM_PIXELS if mode == "mixture" else _OFFLINE_PIXELS
    source, target = (
        draw(*picture, count, np.random.default_rng(seed), mode == "gradient")
        for picture in pictures
    )
    fits = (fit_laws(sample.rows, mode, method, family, seed) for sample in (source, target))
    return (
        Transfer(FittedMap(Palette(source, ours), Palette(target, theirs), mode), seconds, kept)
        for (ours, theirs), seconds in timed(zip(*fits, strict=True), clock() - began)
    )


def transfer_colour(
    image: ArrayLike,
    reference: ArrayLike,
    *,
    random_state: Seed = 0,
    mode: str = "mixture",
    method: str = DEFAULT_METHOD,
    family: str = "mggd",
    strength: float = 1.0,
    keep: Colours = (),
    tolerance: float = TOLERANCE,
) -> Pixels:
    """Give a picture the colours of another.

    Parameters
    ----------
    image, reference : arrays of shape (height, width) or (height, width, channels)
        Grey, RGB or RGBA in sRGB, as uint8, uint16 or floats from 0 to 1. Measurements in any
        other unit are taken over their own range, and NaN is transparent.
    mode : {"mixture", "single", "gradient", "reinhard", "mkl"}
    method : {"cig-online", "fixed-point", "moments", "cig-offline"}
        The mode "mixture" takes only the first two.
    family : {"mggd", "student-t"}
    strength : float
        From 0, the image, to 1, the full result.
    keep : a colour, or a list of up to 32
        Colours of the image to leave as they are: codes such as "#d9b8a0", or pixels such as
        `image[120, 220]`.
    tolerance : float
        From 7 to 30. Colours this near to a kept one in a and b of CIE Lab are kept too.

    Returns
    -------
    uint8 array
        RGB of the image's size, with its alpha if it has one.

    Examples
    --------
    >>> transfer_colour(*np.random.default_rng(0).random((2, 64, 96, 3))).shape
    (64, 96, 3)
    """
    check_strength(strength)
    states = fit_transfer(
        image,
        reference,
        mode=mode,
        method=method,
        family=family,
        keep=keep,
        tolerance=tolerance,
        random_state=random_state,
    )
    return last(states).apply(image, strength)
