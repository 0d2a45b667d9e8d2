"""The comparison of four estimators in 5-D colour transfer, after Zhou (2021)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from raolab.core.arrays import Pixels
from raolab.core.elliptical.states import last_in_steps, timed
from raolab.core.imaging.levels import Levels
from raolab.core.imaging.transfer import (
    ESTIMATORS,
    MODES,
    Transfer,
    TransferScores,
    fit_transfer,
)
from raolab.core.imaging.transfer.keeping import KeptColours
from raolab.core.imaging.transfer.scores import score_in_steps
from raolab.core.steps import Steps, finish

if TYPE_CHECKING:
    import pandas as pd

#: Each estimator's mode and method. The last two are not part of the publication.
_COMPARED = {
    **{f"5-D, {name}": ("gradient", method) for method, name in ESTIMATORS.items()},
    MODES["mkl"]: ("mkl", "moments"),
    MODES["mixture"]: ("mixture", "cig-online"),
}


@dataclass(frozen=True, eq=False)
class ColourTrial:
    transfer: Transfer
    result: Pixels
    #: Processor time, to fit and to recolour the whole picture.
    seconds: float
    scores: TransferScores


def run_trial(
    image: Levels,
    reference: Levels,
    mode: str,
    method: str,
    family: str = "mggd",
    kept: KeptColours | None = None,
) -> Steps[ColourTrial]:
    """Fit one transfer, recolour the picture and score the result."""
    states = fit_transfer(image, reference, mode=mode, method=method, family=family)
    transfer, results = (yield from last_in_steps(states)).keeping(kept or KeptColours()), []

    def recolour() -> Steps[None]:
        results.append((yield from transfer.apply_in_steps(image)))
        yield 1.0

    _, seconds = yield from last_in_steps(timed(recolour(), transfer.seconds))
    scores = yield from score_in_steps(image, reference, results[0])
    return ColourTrial(transfer, results[0], seconds, scores)


def compare_estimators(
    image: Pixels, reference: Pixels
) -> "tuple[pd.DataFrame, dict[str, Pixels]]":
    """A row and a full-size picture for each estimator. Times are processor times."""
    import pandas as pd

    rows, pictures = [], {}
    for name, (mode, method) in _COMPARED.items():
        trial = finish(run_trial(image, reference, mode, method))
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
