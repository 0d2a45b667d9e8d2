"""Choose the hue guard's slope on a folder of photographs that no benchmark reports.

PYTHONPATH=tests python tests/benchmarks/tune_hue_guard.py FOLDER

Of the slopes that make no more false edges than one law does, the one with the nearest palette
wins. MKL is no use as that bar, since even the unguarded map passes it.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from raolab.core.imaging.transfer import fit_transfer, maps, score, transfer_colour
from raolab.core.io.images import read_image
from support.recolouring import color_matcher, false_edges, reduced

SLOPES = (1, 1.5, 2, 3, 4, 6, 8, np.inf)


def results(image, reference):
    yield "MKL", color_matcher(image, reference)
    yield "one law", transfer_colour(image, reference, mode="single")
    *_, transfer = fit_transfer(image, reference)
    for slope in SLOPES:
        maps.MAX_SLOPE = slope
        # A copy of the map has not been built yet.
        yield slope, replace(transfer, fitted=replace(transfer.fitted)).apply(image)


def main(folder):
    photos = [reduced(read_image(path).rgb) for path in sorted(folder.iterdir())]
    palettes, edges = defaultdict(list), defaultdict(list)
    for image, reference in permutations(photos, 2):
        for name, result in results(image, reference):
            palettes[name].append(score(image, reference, result).palette)
            edges[name].append(100 * false_edges(image, result))
    for name, distances in palettes.items():
        print(
            f"{name:>8}: palette {np.mean(distances):.2f}, false edges {np.mean(edges[name]):.2f} %"
        )
    smooth = [slope for slope in SLOPES if np.mean(edges[slope]) <= np.mean(edges["one law"])]
    print("Chosen:", min(smooth, key=lambda slope: np.mean(palettes[slope])))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
