"""The comparison of four estimators in 5-D colour transfer, after Zhou (2021)."""

from time import thread_time

import pandas as pd

from raolab.core.arrays import Pixels
from raolab.core.imaging.transfer import ESTIMATORS, MODES, fit_transfer, score

#: Each entrant's mode and method. The last two are not part of the publication.
ENTRANTS = {
    **{f"5-D, {name}": ("gradient", method) for method, name in ESTIMATORS.items()},
    MODES["mkl"]: ("mkl", "moments"),
    MODES["mixture"]: ("mixture", "cig-online"),
}


def compare_estimators(image: Pixels, reference: Pixels) -> tuple[pd.DataFrame, dict[str, Pixels]]:
    """A row and a full-size picture for each entrant. Times are processor times."""
    rows, pictures = [], {}
    for name, (mode, method) in ENTRANTS.items():
        began = thread_time()
        *_, transfer = fit_transfer(image, reference, mode=mode, method=method)
        pictures[name] = transfer.apply(image)
        seconds = thread_time() - began
        scores = score(image, reference, pictures[name])
        shaped = mode == "gradient"
        rows.append(
            {
                "method": name,
                "pixels fitted": transfer.pixels_seen,
                "β, picture": transfer.source.betas[0] if shaped else None,
                "β, reference": transfer.target.betas[0] if shaped else None,
                "fit, ms": 1000 * transfer.seconds,
                "in all, ms": 1000 * seconds,
                "palette": scores.palette,
                "structure": scores.structure,
                "reversals, %": 100 * scores.reversals,
                "clipped, %": 100 * transfer.clipped,
            }
        )
    return pd.DataFrame(rows), pictures
