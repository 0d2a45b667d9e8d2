"""Any classifier's scores over a plane of two columns, so that its decisions can be drawn."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.io.frames import as_samples
from raolab.core.io.kinds import words
from raolab.core.populations.summaries import MEAN_WORDS, SD_WORDS, layout_by_name

_CELLS_A_CALL, _MAX_ROWS = 4_000_000, 500


def band_columns(table: pd.DataFrame) -> tuple[list[tuple[int, int]], bool]:
    """The places of each band's two columns, and whether these are a mean and an sd.

    Names such as `x_mean` and `x_sd` decide. Otherwise the columns of numbers are paired in their
    order, and unnamed pairs count as a mean and an sd if every second column is positive.
    """
    numeric = [at for at, dtype in enumerate(table.dtypes) if dtype.kind in "iuf"]
    named = [at for at in numeric if {*words(str(table.columns[at]))} & {*MEAN_WORDS, *SD_WORDS}]
    with suppress(InputError):
        if layout := layout_by_name(list(table.columns[named]), ["mean", "sd"]):
            return [(named[mean], named[sd]) for mean, sd, *_ in layout.values()], True
    if len(numeric) < 2:
        raise InputError(f"A plot needs two columns of numbers, but X has {len(numeric)}.")
    pairs = list(zip(numeric[::2], numeric[1::2], strict=False))
    if len(numeric) % 2:
        return [*pairs, (numeric[-2], numeric[-1])], False
    unnamed = isinstance(table.columns, pd.RangeIndex)
    return pairs, unnamed and not (table.iloc[:, numeric[1::2]] <= 0).to_numpy().any()


def slice_scores(
    classifier: Any, table: pd.DataFrame, columns: tuple[int, int], places: Floats, named: bool
) -> Floats:
    """Scores of shape (…, classes), whose highest is the prediction at each of `places` (…, 2).

    The places go into two `columns`. Every other column holds its median, or its commonest value
    if it has no numbers. The classifier gets a DataFrame if `named`, and otherwise an array.
    """
    usual = [x.median() if x.dtype.kind in "iuf" else x.mode().get(0) for _, x in table.items()]
    classes, flat, parts = np.asarray(classifier.classes_), places.reshape(-1, 2), []
    for some in np.array_split(flat, 1 + len(flat) * len(usual) // _CELLS_A_CALL):
        rows = pd.DataFrame(dict(enumerate(usual)) | dict(zip(columns, some.T, strict=True)))
        others = {at: dtype for at, dtype in enumerate(table.dtypes) if dtype.kind not in "iuf"}
        rows = rows.astype(others).set_axis(table.columns, axis=1)
        X = rows if named else rows.to_numpy()
        scores = (np.asarray(classifier.predict(X))[:, None] == classes).astype(float)
        # Probabilities give smooth borders. Not every classifier decides by its own, though.
        if hasattr(classifier, "predict_proba"):
            chances = np.asarray(classifier.predict_proba(X), float)
            agree = chances.argmax(axis=1) == scores.argmax(axis=1)
            scores[agree] = chances[agree]
        parts.append(scores)
    return np.concatenate(parts).reshape(*places.shape[:-1], -1)


def channel_points(populations: Any, channel: int, names: Sequence[Hashable] | None) -> Floats:
    """Each population's mean and sd in one channel, or NaN where it has no value."""
    samples, _ = as_samples(populations, names)
    if channel in samples.categories:
        raise InputError(
            f"Channel {channel} holds categories, which have no mean. Try another band."
        )
    values = (samples.values(at, channel) for at in range(len(samples)))
    return np.array([(x.mean(), x.std()) if len(x) else (np.nan, np.nan) for x in values])


def rescaled_scores(classifier: Any, populations: Any, channel: int, places: Floats) -> Floats:
    """A `DistributionClassifier`'s probabilities, of shape (…, classes), at `places` (…, 2).

    The population whose mean and sd in the channel are nearest the medians is given each mean and
    sd in turn. Its shape and its other channels stay.
    """
    names = classifier.channel_names_
    points = channel_points(populations, channel, names)
    if not len(varied := np.flatnonzero(points[:, 1] > 0)):
        raise InputError(f"No population varies in channel {channel}. Try another band.")
    ranks = points[varied].argsort(axis=0).argsort(axis=0)
    typical = varied[np.abs(ranks - len(varied) / 2).sum(axis=1).argmin()]
    rows = pd.DataFrame(list(populations)[typical])[:_MAX_ROWS]
    rows = rows[list(names)] if names is not None and set(names) <= set(rows) else rows
    values = rows.iloc[:, channel].to_numpy(float, na_value=np.nan)
    values = (values - np.nanmean(values)) / (np.nanstd(values) or 1)

    def moved(mean: float, sd: float) -> Any:
        copy = rows.copy(deep=False)
        copy.isetitem(channel, mean + sd * values)
        return copy.to_numpy() if names is None else copy

    chances = classifier.predict_proba([moved(*place) for place in places.reshape(-1, 2)])
    return np.asarray(chances).reshape(*places.shape[:-1], -1)
