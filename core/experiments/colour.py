"""The comparison of four estimators in 5-D colour transfer, after Zhou (2021)."""

from dataclasses import dataclass
from time import thread_time

import pandas as pd

from raolab.core.arrays import Pixels
from raolab.core.imaging.levels import Levels
from raolab.core.imaging.pictures import Progress
from raolab.core.imaging.transfer import ESTIMATORS, MODES, Scores, Transfer, fit_transfer, score

#: Each entrant's mode and method. The last two are not part of the publication.
ENTRANTS = {
    **{f"5-D, {name}": ("gradient", method) for method, name in ESTIMATORS.items()},
    MODES["mkl"]: ("mkl", "moments"),
    MODES["mixture"]: ("mixture", "cig-online"),
}


@dataclass(frozen=True, eq=False)
class Trial:
    transfer: Transfer
    result: Pixels
    #: Processor time, to fit and to recolour the whole picture.
    seconds: float
    scores: Scores


def run_trial(
    image: Levels,
    reference: Levels,
    mode: str,
    method: str,
    family: str = "mggd",
    progress: Progress | None = None,
) -> Trial:
    """`progress` follows the recolouring, and then the scoring."""
    began = thread_time()
    *_, transfer = fit_transfer(image, reference, mode=mode, method=method, family=family)
    result = transfer.apply(image, progress=progress)
    seconds = thread_time() - began
    return Trial(transfer, result, seconds, score(image, reference, result, progress))


def compare_estimators(image: Pixels, reference: Pixels) -> tuple[pd.DataFrame, dict[str, Pixels]]:
    """A row and a full-size picture for each entrant. Times are processor times."""
    rows, pictures = [], {}
    for name, (mode, method) in ENTRANTS.items():
        trial = run_trial(image, reference, mode, method)
        transfer, scores, pictures[name] = trial.transfer, trial.scores, trial.result
        shaped = mode == "gradient"
        rows.append(
            {
                "method": name,
                "pixels fitted": transfer.pixels_seen,
                "β, picture": transfer.source.betas[0] if shaped else None,
                "β, reference": transfer.target.betas[0] if shaped else None,
                "fit, ms": 1000 * transfer.seconds,
                "in all, ms": 1000 * trial.seconds,
                "palette": scores.palette,
                "structure": scores.structure,
                "reversals, %": 100 * scores.reversals,
                "clipped, %": 100 * transfer.clipped,
            }
        )
    return pd.DataFrame(rows), pictures
