"""The texture experiment on vistex54, where it was designed, and on textures24, where not."""

import time
from collections import Counter
from itertools import product

import numpy as np
from skimage.filters import gabor

from raolab.core.experiments.textures import METHODS, PUBLISHED, TileFeatures, run_protocol
from raolab.core.imaging.banks import BANKS, channels, filter_bank
from raolab.core.imaging.levels import Picture
from raolab.core.imaging.recognition import NO_CLASS
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.io.texture_files import list_files, read_textures
from raolab.core.steps import finish
from support.results import Result

TARGETS = {
    ("vistex54", "gabor24", False, "random", "riemannian"): 82,
    ("vistex54", "gabor24", False, "random", "joint"): 95,
    ("vistex54", "rich", False, "random", "joint"): 99.2,
}


def run(data):
    if data is None:
        print("  Skipped: give --data, the folder that holds vistex54 and textures24.")
        return
    yield from speed(data / "vistex54")
    for name in ("vistex54", "textures24"):
        yield from accuracy(data / name)
        yield from verdicts(data / name)


def speed(folder):
    bank = filter_bank("gabor24", False)
    for name, methods in (("the paper's three rules", PUBLISHED), ("all nine methods", METHODS)):
        start = time.perf_counter()
        features = finish(TileFeatures.of(load(folder), bank))
        final_result(features, methods=methods)
        yield Result(f"files to table, {name}", time.perf_counter() - start, "s", at_most=30)

    tiles = features.tiles.pixels[::300]
    start = time.perf_counter()
    theirs = [with_scikit_image(tile) for tile in tiles]
    slow = (time.perf_counter() - start) / len(tiles)
    quick = median_time(lambda: bank.points(tiles)) / len(tiles)
    yield Result("gabor24 features of a tile", 1e3 * quick, "ms")
    yield Result("against skimage.filters.gabor", slow / quick, "× faster", at_least=200)
    yield Result("largest relative difference", abs(bank.points(tiles) / theirs - 1).max())

    recogniser = finish(TileFeatures.of(features.tiles, filter_bank("rich", True))).recogniser(
        "joint"
    )
    seconds = median_time(lambda: recogniser.judge(tiles[0], 0, 0))
    yield Result("judge a window: joint rule, rich bank, colour", 1e3 * seconds, "ms")


def accuracy(folder):
    tiles = load(folder)
    for bank, colour in product(BANKS, (False, True)):
        features = finish(TileFeatures.of(tiles, filter_bank(bank, colour)))
        for split in ("random", "half"):
            outcome = final_result(features, split=split)
            case = f"{folder.name}, {bank}, {'colour' if colour else 'grey'}, {split}"
            for method in METHODS:
                target = TARGETS.get((folder.name, bank, colour, split, method))
                unit = f"± {100 * outcome.sd(method):.2f} %"
                yield Result(f"{case}: {method}", 100 * outcome.mean(method), unit, target)
            if (folder.name, bank, colour, split, "joint") in TARGETS and bank == "rich":
                lead = 100 * (outcome.mean("joint") - outcome.mean("lbp-lda"))
                yield Result(f"{case}: joint less lbp-lda", lead, "points", at_least=0)


def verdicts(folder):
    """Twelve classes are learnt from their top halves, and every bottom half gets a verdict."""
    pictures = [each.rgb for each in finish(read_textures(list_files([folder]))).pictures]
    for bank, colour in (("gabor24", False), ("rich", True)):
        rng, known, unknown = np.random.default_rng(0), [], []
        for _ in range(5):
            learnt = rng.permutation(len(pictures))[:12].tolist()
            tiles = cut_tiles([pictures[k][:256] for k in learnt], range(12), "abcdefghijkl", 128)
            features = finish(TileFeatures.of(tiles, filter_bank(bank, colour)))
            judge = features.recogniser("riemannian").judge_picture
            for k, rgb in enumerate(each[256:] for each in pictures):
                label = finish(judge(Picture("", rgb), rgb.__getitem__)).label
                if label is None or label == NO_CLASS:
                    said = "mixed" if label is None else "none"
                else:
                    said = "right" if learnt[label] == k else "wrong"
                (known if k in learnt else unknown).append(said)
        case = f"{folder.name}, {bank}, {'colour' if colour else 'grey'}"
        for kind, found in (("learnt", known), ("unknown", unknown)):
            for said, times in sorted(Counter(found).items()):
                yield Result(f"{case}: {kind} texture, {said}", 100 * times / len(found), "%")


def load(folder):
    found = finish(read_textures(list_files([folder])))
    return cut_tiles([picture.rgb for picture in found.pictures], found.labels, found.classes)


def final_result(features, **options):
    return next(each for each in run_protocol(features, **options) if each.done == each.total)


def with_scikit_image(tile):
    grey = channels(tile, False)[0].astype(float)
    bands = product((0.25, 0.125, 0.0625), np.arange(8) * np.pi / 8)
    moduli = (np.hypot(*gabor(grey - grey.mean(), *band)) for band in bands)
    return [(modulus.mean(), modulus.std()) for modulus in moduli]


def median_time(job):
    times = []
    for _ in range(21):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return np.median(times)
