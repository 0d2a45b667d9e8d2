"""How near a result comes to the reference's colours, and how much of the picture it keeps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.errors import InputError
from raolab.core.imaging.colour import srgb_to_lab
from raolab.core.imaging.levels import to_8_bits
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.transfer.pixels import split_alpha
from raolab.core.steps import Steps, finish

SIZE = 480, 320
_PIXELS, _DIRECTIONS, _APART = 20_000, 128, 4


@dataclass(frozen=True)
class TransferScores:
    #: The sliced Wasserstein-2 distance to the reference, in Lab.
    palette: float
    #: The SSIM of the lightness against the input's.
    structure: float
    #: The share, from 0 to 1, of steps in lightness that the result turns round.
    reversals: float


def _reduced(image: ArrayLike) -> tuple[Planes, Planes]:
    """Lab at `SIZE`, upright for a portrait, and the colours of its visible pixels."""
    from PIL import Image, ImageOps

    rgb, alpha = split_alpha(image)
    size = SIZE if rgb.shape[1] >= rgb.shape[0] else SIZE[::-1]
    small = ImageOps.fit(Image.fromarray(to_8_bits(rgb)), size, Image.Resampling.LANCZOS)
    lab = srgb_to_lab(np.asarray(small))
    if alpha is None:
        return lab, lab.reshape(-1, 3)
    opacity = np.asarray(ImageOps.fit(Image.fromarray(alpha), size))
    return lab, lab[opacity >= opacity.max() / 2]


def _projections(colours: Planes) -> Planes:
    rng = np.random.default_rng(0)
    directions = rng.standard_normal((_DIRECTIONS, 3), np.float32)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return np.sort(directions @ rng.choice(colours, _PIXELS, replace=len(colours) < _PIXELS).T)


def score(image: ArrayLike, reference: ArrayLike, result: ArrayLike) -> TransferScores:
    """Judge a transfer. Each picture is first cropped and resized to 480×320.

    Parameters
    ----------
    image, reference : arrays
        The pictures that `transfer_colour` was given.
    result : array
        The recoloured image, of the same height and width.

    Returns
    -------
    TransferScores
        With `palette`, `structure` and `reversals`.
    """
    return finish(score_in_steps(image, reference, result))


def score_in_steps(
    image: ArrayLike, reference: ArrayLike, result: ArrayLike
) -> Steps[TransferScores]:
    """As `score`, with progress."""
    from skimage.metrics import structural_similarity

    if np.shape(image)[:2] != np.shape(result)[:2]:
        raise InputError("The result must have the size of the picture.")
    reduced: list[tuple[Planes, Planes]] = []
    for picture in (image, reference, result):
        yield len(reduced) / 3
        reduced.append(_reduced(picture))
    (before, _), (_, wanted), (after, reached) = reduced
    old, new = before[..., 0], after[..., 0]
    was, now = (each[:, _APART:] - each[:, :-_APART] for each in (old, new))
    steps = np.abs(was) > 1
    return TransferScores(
        palette=float(np.sqrt(np.mean((_projections(reached) - _projections(wanted)) ** 2))),
        structure=float(structural_similarity(old, new, data_range=100)),
        reversals=float((steps & (now * np.sign(was) < -1)).sum() / max(1, steps.sum())),
    )
