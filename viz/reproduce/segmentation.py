"""The segmentation table of Zhou (2021), on our own mosaics."""

import numpy as np

from raolab.assets import ROOT
from raolab.core.experiments.segmentation import PUBLISHED, REPORTED, compare_segmenters, summary
from raolab.core.imaging.levels import SharedScale
from raolab.core.imaging.mosaics import SIZE, solid_part
from raolab.core.imaging.segmentation.clustering import SEGMENTERS
from raolab.core.io.texture_files import list_files, read_textures
from raolab.core.steps import finish
from raolab.viz.reproduce.report import Report
from raolab.viz.terminal import with_progress

_TITLES = {"basic": "the mixture alone", "full": "after merging and refining"}


def run(report: Report) -> None:
    found = finish(read_textures(list_files([report.textures or ROOT / "textures"])))
    # Two pictures of one class would be one texture under two labels.
    firsts = [found.pictures[at] for at in np.unique(found.labels, return_index=True)[1]]
    scale = SharedScale(firsts)
    pool = [solid_part(scale.levels(each), each.alpha) for each in firsts]
    numbers = REPORTED[:2] if report.quick else REPORTED
    runs = with_progress("Mosaics", compare_segmenters(pool, numbers))
    notes = [
        f"Run on {len(numbers)} colour mosaics of {SIZE}×{SIZE} pixels, drawn from {len(pool)} "
        + (
            f"textures in {report.textures}: the first picture of each class."
            if report.textures
            else "bundled samples. Use --textures FOLDER for other pictures."
        ),
        "The published figures are from one mosaic, whose textures and features are not given, "
        "so they cannot be compared with ours. The features, the merging and the refining are "
        "ours, and the estimators' precise rules are our reading.",
        *found.skipped,
    ]
    report.heading("Texture segmentation", notes)
    accuracies = summary(runs)
    for pipeline, title in _TITLES.items():
        table = accuracies.xs(pipeline).reset_index()
        if pipeline == "basic":
            table["published, another mosaic"] = (100 * table["method"].map(PUBLISHED)).round(2)
        table["method"] = table["method"].map(SEGMENTERS)
        report.table(pipeline, f"Pixels right in %: {title}", table)
