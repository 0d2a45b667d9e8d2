"""Colour transfer beside the color-matcher package: quality, time and memory."""

import subprocess
import sys
import time
from dataclasses import astuple
from functools import partial
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import skimage.data
from color_matcher import ColorMatcher
from PIL import Image
from sklearn.datasets import load_sample_images
from threadpoolctl import threadpool_limits

from raolab.assets import ROOT
from raolab.core.imaging.colour import srgb_to_lab
from raolab.core.imaging.transfer import score, transfer_colour
from raolab.core.imaging.transfer.keeping import colour_at
from raolab.core.io.images import read_image
from support.recolouring import color_matcher, false_edges, reduced
from support.results import Result

RIVAL = "color-matcher MKL"
ENTRANTS = {
    RIVAL: color_matcher,
    "color-matcher HM-MKL-HM": partial(color_matcher, method="hm-mkl-hm"),
    "default": transfer_colour,
    "mixture, EM-FP": partial(transfer_colour, method="fixed-point"),
    "one MGGD, MM": partial(transfer_colour, mode="single", method="moments"),
    "one MGGD": partial(transfer_colour, mode="single"),
    "5-D": partial(transfer_colour, mode="gradient"),
    "MKL in Lab": partial(transfer_colour, mode="mkl"),
    "Reinhard in Lab": partial(transfer_colour, mode="reinhard"),
}
MAX_TIME = {"one MGGD": 0.5, "default": 1.5, "5-D": 3}
# VmHWM, unlike getrusage, does not inherit the peak of the process that started this one.
PEAK = """
import sys
from raolab.viz.cli import main
main(sys.argv[1:])
from support.peak import peak_bytes
print(peak_bytes())
"""


def untouched():
    """No setting was chosen on these."""
    names = ("astronaut", "chelsea", "coffee", "rocket")
    return [*(getattr(skimage.data, name)() for name in names), *load_sample_images().images]


def quality(label, photos, targets):
    pairs, scores = list(permutations(map(reduced, photos), 2)), {}
    for name, transfer in ENTRANTS.items():
        made = [(*pair, transfer(*pair)) for pair in pairs]
        scores[name] = np.array(
            [(*astuple(score(*each)), false_edges(*each[::2])) for each in made]
        )
        palette, structure, reversals, edges = scores[name].mean(0)
        most = 0.5 if targets and name == "default" else None
        yield Result(f"{label}, {name}: palette", palette)
        yield Result(f"{label}, {name}: structure", structure)
        yield Result(f"{label}, {name}: reversals", 100 * reversals, "%", at_most=most)
        yield Result(f"{label}, {name}: false edges", 100 * edges, "%")
    ours, theirs = scores["default"], scores[RIVAL]
    gain = 100 * (1 - ours[:, 0].mean() / theirs[:, 0].mean())
    loss = theirs[:, 1].mean() - ours[:, 1].mean()
    yield Result(f"{label}: palette below MKL's by", gain, "%", at_least=20 if targets else None)
    yield Result(f"{label}: structure below MKL's by", loss, at_most=0.02 if targets else None)
    yield Result(
        f"{label}: pairs with a nearer palette than MKL's",
        (ours < theirs)[:, 0].sum(),
        f"of {len(pairs)}",
    )


def keeping(references):
    """One click on the astronaut's cheek. Changes are mean distances in Lab."""
    portrait, rows = skimage.data.astronaut(), []
    parts = {"face": np.s_[85:165, 195:255], "suit": np.s_[300:340, 50:100]}
    for reference in references:
        for keep in ((), colour_at(portrait, None, 200, 125)):
            result = transfer_colour(portrait, reference, keep=keep)
            moves = np.linalg.norm(srgb_to_lab(result) - srgb_to_lab(portrait), axis=-1)
            scores = score(portrait, reference, result)
            changes = [moves[part].mean() for part in parts.values()]
            faults = 100 * scores.reversals, 100 * false_edges(portrait, result)
            rows.append([*changes, scores.palette, *faults])
    names = [f"change of the {name}" for name in parts]
    names += ["palette", "reversals, %", "false edges, %"]
    for label, some in (("nothing kept", rows[::2]), ("the cheek kept", rows[1::2])):
        for name, mean in zip(names, np.mean(some, axis=0), strict=True):
            yield Result(f"astronaut, {label}: {name}", mean)


def speed(photos):
    calls = {name: ENTRANTS[name] for name in (RIVAL, *MAX_TIME)}
    times = {name: [] for name in [*calls, "alone"]}
    for pair in permutations(photos, 2):
        floats = [each / 255 for each in pair]
        calls["alone"] = lambda *_, floats=floats: ColorMatcher().transfer(*floats, method="mkl")
        for name, call in calls.items():
            began = time.process_time()
            call(*pair)
            times[name].append(time.process_time() - began)
    medians = {name: np.median(each) for name, each in times.items()}
    yield Result(f"Full HD, {RIVAL}, 8 bits in and out", medians[RIVAL], "s")
    yield Result(f"Full HD, {RIVAL}, floats in and out", medians["alone"], "s")
    for name, most in MAX_TIME.items():
        yield Result(f"Full HD, {name}", medians[name], "s")
        yield Result(
            "  over MKL's time on floats", medians[name] / medians["alone"], "×", at_most=most
        )


def memory(photo, reference):
    with TemporaryDirectory() as folder:
        large, output = Path(folder, "large.jpg"), Path(folder, "out.jpg")
        Image.fromarray(photo).resize((6000, 4000)).save(large, quality=92)
        for mode, most in (("mixture", 1.5), ("gradient", None)):
            arguments = ["transfer", large, reference, "-o", output, "--mode", mode]
            began = time.perf_counter()
            printed = subprocess.check_output(
                [sys.executable, "-c", PEAK, *arguments], cwd=Path(__file__).parents[1]
            )
            name = f"raolab transfer --mode {mode}, 24 megapixels"
            yield Result(f"{name}: time", time.perf_counter() - began, "s")
            yield Result(f"{name}: peak", int(printed.split()[-1]) / 1e9, "GB", at_most=most)


def run(data_folder):
    paths = sorted((ROOT / "photos").glob("*.jpg"))
    photos = [read_image(path).rgb for path in paths]
    with threadpool_limits(1):
        yield from quality("samples", photos, targets=True)
        yield from quality("untouched", untouched(), targets=False)
        yield from keeping(photos)
        yield from speed(photos)
    if sys.platform == "linux":
        yield from memory(photos[0], paths[1])
