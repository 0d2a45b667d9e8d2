"""Segmentation: its speed, and its accuracy on mosaics beside k-means and a Gaussian mixture."""

import time
import tracemalloc

import numpy as np

from raolab.assets import ROOT
from raolab.core import segment
from raolab.core.experiments.segmentation import compare_segmenters, summary
from raolab.core.imaging.mosaics import numbered_mosaic
from raolab.core.imaging.segmentation import Features, run_segmentation
from raolab.core.imaging.segmentation.clustering import DEFAULT_METHOD
from raolab.core.io.texture_files import list_files, read_textures
from raolab.core.steps import finish
from support.results import Result

TARGETS = {
    ("textures24", True, "mean"): 99,
    ("textures24", True, "worst"): 95,
    ("vistex54", True, "mean"): 98,
    ("vistex54", False, "mean"): 93,
}


def run(data):
    yield from speed()
    if data is None:
        print("  Accuracy is skipped: give --data, the folder that holds vistex54 and textures24.")
        return
    for name in ("textures24", "vistex54"):
        for colour in (True, False):
            yield from accuracy(data / name, colour)


def speed():
    image, _ = numbered_mosaic(load(ROOT / "textures"), 23)
    first, last, alone = np.median([timings(image) for _ in range(5)], axis=0)
    yield Result("512×512, 5 regions: first labels, features included", first, "s", at_most=0.5)
    yield Result("last labels, with those of every frame", last, "s", at_most=2)
    yield Result("segment()", alone, "s", at_most=2)

    large = image.repeat(8, 0).repeat(12, 1)[:4000, :6000]
    start = time.perf_counter()
    segment(large, 5)
    yield Result("segment(), 24 megapixels", time.perf_counter() - start, "s")
    tracemalloc.start()
    segment(large, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Result("its memory beyond the picture", peak / 1e6, "MB")


def timings(image):
    start, shown = time.perf_counter(), []
    for frame in run_segmentation(Features.of(image), 5):
        frame.labels()
        shown.append(time.perf_counter() - start)
    segment(image, 5)
    return shown[0], shown[-1], time.perf_counter() - start - shown[-1]


def accuracy(folder, colour):
    table = summary(finish(compare_segmenters(load(folder), colour=colour)))
    for (pipeline, method), figures in table.iterrows():
        default = (pipeline, method) == ("full", DEFAULT_METHOD)
        case = f"{folder.name}, {'colour' if colour else 'grey'}, {pipeline}, {method}"
        for name, value in figures.items():
            target = TARGETS.get((folder.name, colour, name)) if default else None
            yield Result(f"{case}: {name}", value, "%", target)


def load(folder):
    return [picture.rgb for picture in finish(read_textures(list_files([folder]))).pictures]
