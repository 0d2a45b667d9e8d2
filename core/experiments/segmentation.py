"""The comparison of estimators on mosaics, after Zhou (2021)."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from raolab.core.elliptical.states import last
from raolab.core.imaging.levels import Levels
from raolab.core.imaging.mosaics import numbered_mosaic
from raolab.core.imaging.segmentation import Features, run_segmentation
from raolab.core.imaging.segmentation.clustering import COMPARED
from raolab.core.imaging.segmentation.labels import match_labels
from raolab.core.steps import Steps

#: On one mosaic, whose textures and features are not given.
PUBLISHED = {"em": 0.930, "sg": 0.633, "cig-ds": 0.9607, "cig-ob": 0.853, "cig-as": 0.921}
#: Settings are tuned on later numbers only.
REPORTED = range(20)


def compare_segmenters(
    pool: Sequence[Levels], numbers: Sequence[int] = REPORTED, *, colour: bool = True
) -> Steps[pd.DataFrame]:
    """A row for each mosaic, pipeline and method: its accuracy from 0 to 1, and its seconds."""
    rows = []
    for done, number in enumerate(numbers, 1):
        image, truth = numbered_mosaic(pool, number)
        features, regions = Features.of(image, colour), int(truth.max()) + 1
        for pipeline, method in product(("basic", "full"), COMPARED):
            frame = last(run_segmentation(features, regions, method=method, pipeline=pipeline))
            _, accuracy = match_labels(frame.labels(), truth)
            rows.append((number, pipeline, method, accuracy, frame.seconds))
        yield done / len(numbers)
    return pd.DataFrame(rows, columns=["mosaic", "pipeline", "method", "accuracy", "seconds"])


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    """The mean, median and worst accuracy in %, indexed by pipeline and method."""
    accuracies = runs.groupby(["pipeline", "method"], sort=False)["accuracy"]
    columns = {"mean": accuracies.mean(), "median": accuracies.median(), "worst": accuracies.min()}
    return 100 * pd.DataFrame(columns)
