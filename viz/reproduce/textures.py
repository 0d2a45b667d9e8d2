"""The texture experiment of Said, Bombrun and Berthoumieu (2014)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from raolab.assets import ROOT
from raolab.core.arrays import Floats, Indices
from raolab.core.experiments.textures import (
    METHODS,
    PUBLISHED,
    ProtocolResult,
    default_split,
    learning_curve,
)
from raolab.core.imaging.banks import filter_bank
from raolab.viz.reproduce.report import Report
from raolab.viz.reproduce.texture_runs import PUBLISHED_NOTE, describe, last_outcome, read_features
from raolab.viz.scene.blocks import Axis, Plot
from raolab.viz.scene.chart import line_chart
from raolab.viz.scene.figure import Panel
from raolab.viz.terminal import last_with_progress
from raolab.viz.views.textures.experiment import method_keys, method_series

_SPLITS = {
    "random": "Random tiles train, as published",
    "half": "One half of each picture trains",
    "pictures": "Whole pictures train",
}


def run(report: Report) -> None:
    splits, curve_splits = (3, 1) if report.quick else (100, 10)
    folder = report.textures or ROOT / "textures"
    features, skipped = read_features(folder, filter_bank("gabor24", colour=False))
    usual = default_split(features.tiles)
    kinds = dict.fromkeys(("random", "half", usual))
    outcomes = {split: last_outcome(features, splits, split) for split in kinds}
    curves = learning_curve(features, splits=curve_splits)
    curve = last_with_progress("Learning curve", curves, lambda each: each.share)

    source = folder.resolve().name if report.textures else "the bundled samples"
    notes = [
        f"Run on the pictures in {folder}."
        if report.textures
        else "Run on the bundled samples, not on VisTex. Use --textures FOLDER for other pictures.",
        describe(features),
        *(f"{split.capitalize()}: {outcome.scheme}" for split, outcome in outcomes.items()),
        PUBLISHED_NOTE,
        *skipped,
        *features.tiles.notes,
    ]
    report.heading("Texture classification", notes)
    by_size = pd.DataFrame(
        {"training tiles": curve.sizes}
        | {METHODS[name]: 100 * means for name, means in curve.accuracies.items()}
    )
    report.table("accuracy", f"Accuracy in %, over {splits} splits", _accuracies(outcomes))
    report.table("learning-curve", f"Mean accuracy in % ({usual} splits: {curve_splits})", by_size)
    legend = method_keys(METHODS)
    learning = _plot(curve.sizes, curve.accuracies, "Training tiles a class", dots=True)
    title = f"Texture classification on {source}"
    report.figure("accuracy", title, _settling(outcomes), legend)
    report.figure(
        "learning-curve", title, [Panel(_SPLITS[usual].partition(",")[0], learning)], legend
    )


def _accuracies(outcomes: Mapping[str, ProtocolResult]) -> pd.DataFrame:
    table = pd.DataFrame({"method": list(METHODS.values())})
    for split, outcome in outcomes.items():
        table[split] = [100 * outcome.mean(name) for name in METHODS]
        table[f"{split} sd"] = [100 * outcome.sd(name) for name in METHODS]
    published = np.array([PUBLISHED.get(name, (np.nan, np.nan)) for name in METHODS])
    table[["published, other images", "published sd"]] = (100 * published).round(2)
    return table


def _settling(outcomes: Mapping[str, ProtocolResult]) -> list[Panel]:
    """Each method's running mean, on one scale for all kinds of split."""
    means = {
        split: {name: outcome.running_mean(name) for name in METHODS}
        for split, outcome in outcomes.items()
    }
    least = min(values.min() for curves in means.values() for values in curves.values())
    return [
        Panel(title, _plot(np.arange(outcomes[split].done) + 1, means[split], "Splits", least))
        for split, title in _SPLITS.items()
        if split in outcomes
    ]


def _plot(
    counts: Indices, curves: Mapping[str, Floats], label: str, least: float = 1, dots: bool = False
) -> Plot:
    series = [method_series(name, counts, curves[name], 1.8, dots) for name in METHODS]
    bottom = 100 * min(least, *(values.min() for values in curves.values()))
    room = max(0.04 * (100 - bottom), 0.2)
    x, y = Axis(label, "count"), Axis("Mean accuracy, %")
    description = f"Accuracy against {label.lower()}"
    return line_chart("accuracy", description, series, x, y, y_range=(bottom - room, 100 + room))
