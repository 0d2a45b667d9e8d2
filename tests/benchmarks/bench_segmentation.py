"""Segmentation: its speed, and its accuracy on mosaics beside k-means and a Gaussian mixture."""

import time
import tracemalloc

import numpy as np

from raolab.assets import ROOT
from raolab.core import segment
from raolab.core.elliptical.states import last
from raolab.core.experiments.segmentation import compare_segmenters, summary
from raolab.core.imaging.mosaics import hard_mosaic, numbered_mosaic
from raolab.core.imaging.segmentation import Features, grow_tree, run_segmentation
from raolab.core.imaging.segmentation.clustering import DEFAULT_FAMILY, DEFAULT_METHOD
from raolab.core.imaging.segmentation.labels import match_labels
from raolab.core.io.images import read_image
from raolab.core.io.texture_files import list_files, read_textures
from raolab.core.steps import finish
from support.results import Result
from support.tones import shapes, two_tones

#: The first release's mean and worst accuracy on the easy mosaics, by pool and colour.
EASY = {
    ("textures24", True): {"mean": 99.6, "worst": 99.0},
    ("textures24", False): {"mean": 97.1, "worst": 65.2},
    ("vistex54", True): {"mean": 99.2, "worst": 98.0},
    ("vistex54", False): {"mean": 96.0, "worst": 62.6},
}
#: The mean accuracy on the hard mosaics, by colour. Settings are tuned on other numbers only.
HARD = {False: {"K given": 96, "K suggested": 94}, True: {"K given": 97, "K suggested": 96}}
HARD_NUMBERS = range(120, 150)
#: Two tones, and the noise's standard deviation.
TONES = [(50, 200, 12), (90, 150, 10), (30, 220, 30), ((190, 70, 60), (70, 110, 180), 20)]


def run(data):
    yield from speed()
    yield from flat_tones()
    if data is None:
        print("  Accuracy is skipped: give --data, the folder that holds vistex54 and textures24.")
        return
    pools = {name: load(data / name) for name in ("textures24", "vistex54")}
    for method in (DEFAULT_METHOD, "kmeans"):
        for colour in (False, True):
            yield from hard(pools, colour, method)
    for name, colour in EASY:
        yield from easy(name, pools[name], colour)


def speed():
    image, _ = numbered_mosaic(load(ROOT / "textures"), 23)
    photo = read_image(ROOT / "photos" / "mountain-path.jpg").rgb
    for name, picture in (("mosaic", image), ("photograph", photo[:1024:2, 448:1472:2])):
        first, final, alone = np.median([timings(picture) for _ in range(3)], axis=0)
        yield Result(f"512×512 {name}: first labels, features included", first, "s", at_most=0.5)
        yield Result("last labels, with those of every frame", final, "s", at_most=2)
        yield Result("segment()", alone, "s", at_most=2)
    start = time.process_time()
    segment(photo)
    yield Result("segment(), a Full HD photograph", time.process_time() - start, "s")

    large = image.repeat(8, 0).repeat(12, 1)[:4000, :6000]
    start = time.process_time()
    segment(large, 5)
    yield Result("segment(), 24 megapixels", time.process_time() - start, "s")
    tracemalloc.start()
    segment(large, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    yield Result("its memory beyond the picture", peak / 1e6, "MB")


def timings(image):
    start, shown = time.process_time(), []
    for frame in run_segmentation(Features.of(image)):
        frame.labels()
        shown.append(time.process_time() - start)
    segment(image)
    return shown[0], shown[-1], time.process_time() - start - shown[-1]


def flat_tones():
    cases = [(mask, tones) for mask in shapes().values() for tones in TONES]
    found = [(segment(two_tones(mask, *tones)), mask.astype(int)) for mask, tones in cases]
    worst = min(match_labels(labels, truth)[1] for labels, truth in found)
    yield Result(f"two flat noisy tones: the worst of {len(cases)}", 100 * worst, "%", 99.9)
    twos = [labels.max() == 1 for labels, _ in found]
    yield Result("K = 2 is suggested", 100 * np.mean(twos), "%", 100)


def hard(pools, colour, method):
    accuracies, misses = {"K given": [], "K suggested": []}, []
    for number in HARD_NUMBERS:
        pool = pools["textures24" if number // 10 % 3 == 2 else "vistex54"]
        image, truth = hard_mosaic(pool, number)
        tree = finish(grow_tree(Features.of(image, colour), method, DEFAULT_FAMILY, ()))
        regions = int(truth.max()) + 1
        misses.append(abs(tree.suggested - regions))
        for found, asked in zip(accuracies.values(), (regions, None), strict=True):
            found.append(100 * match_labels(last(tree.cut(asked)).labels(), truth)[1])
    case = f"hard, {'colour' if colour else 'grey'}, {method}"
    for name, found in accuracies.items():
        target = HARD[colour][name] if method == DEFAULT_METHOD else None
        yield Result(f"{case}, {name}: mean", np.mean(found), "%", target)
        yield Result(f"{case}, {name}: worst", min(found), "%")
    for name, most in (("exact", 0), ("within one", 1)):
        yield Result(f"{case}: K is {name}", 100 * np.mean(np.array(misses) <= most), "%")


def easy(name, pool, colour):
    table = summary(finish(compare_segmenters(pool, colour=colour)))
    for (pipeline, method), figures in table.iterrows():
        targets = EASY[name, colour] if (pipeline, method) == ("full", DEFAULT_METHOD) else {}
        case = f"easy, {name}, {'colour' if colour else 'grey'}, {pipeline}, {method}"
        for statistic in ("mean", "worst"):
            yield Result(f"{case}: {statistic}", figures[statistic], "%", targets.get(statistic))


def load(folder):
    return [picture.rgb for picture in finish(read_textures(list_files([folder]))).pictures]
