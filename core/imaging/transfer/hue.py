"""The hue guard: near colours stay near, so that a smooth sky does not break into bands."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Floats
from raolab.core.imaging.transfer.maps import Map

#: The same as the cap on a linear map's stretch.
MOST_SLOPE = 4.0
_SHARE, _PROBES, _NUDGE = 0.98, 2000, 2.0


def calmed(carry: Map, source: Floats) -> Map:
    """Shrink what the map adds to its nearest affine map of a and b, until it is nowhere steep.

    Where two neighbouring components go to far-apart colours, a mixture's map is a cliff.
    """
    probes = source[:_PROBES]
    inputs = np.column_stack([probes, np.ones(len(probes))])
    affine = np.linalg.lstsq(inputs, carry(probes)[:, 1:])[0]
    slopes = [
        (carry(probes + way) - carry(probes - way))[:, 1:] / (2 * _NUDGE)
        for way in _NUDGE * np.eye(3)
    ]
    steepness = np.linalg.norm(np.stack(slopes, axis=1) - affine[:3], axis=(1, 2))
    kept = MOST_SLOPE / max(float(np.quantile(steepness, _SHARE)), MOST_SLOPE)

    def calm(lab: NDArray[Any]) -> NDArray[Any]:
        moved, straight = carry(lab), lab @ affine[:3] + affine[3]
        moved[:, 1:] = straight + kept * (moved[:, 1:] - straight)
        return moved

    return calm


def greyed(carry: Map) -> Map:
    """For a grey reference, whose only colour is the noise that let it be fitted."""

    def grey(lab: NDArray[Any]) -> NDArray[Any]:
        moved = carry(lab)
        moved[:, 1:3] = 0
        return moved

    return grey
