"""Every job at a usual size and at ten times that size, in processor time on one thread."""

import time
from collections import deque
from functools import partial
from inspect import isgenerator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from bench_tables import write_table
from PIL import Image
from threadpoolctl import threadpool_limits

from raolab.assets import ROOT
from raolab.core import (
    DistributionClassifier,
    EllipticalEstimator,
    EllipticalMixture,
    segment,
    summarise,
    transfer_colour,
)
from raolab.core.elliptical.methods import METHODS
from raolab.core.experiments.textures import TileFeatures, run_protocol
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.mosaics import compose
from raolab.core.imaging.tiles import MAX_TILES, cut_tiles
from raolab.core.io.grouping import build_populations
from raolab.core.io.images import read_image
from raolab.core.io.recipe import propose
from raolab.core.io.tables import read_table
from raolab.core.populations import scaling
from raolab.core.populations.clustering import cluster
from raolab.core.populations.drift.changes import find_changes
from raolab.core.populations.drift.control_chart import control_chart
from raolab.core.populations.drift.periods import Periods
from raolab.core.populations.explanation import explain
from raolab.core.populations.outliers import OutlierTest
from raolab.core.populations.rules import RULES, fit_rule
from raolab.core.populations.samples import Samples
from raolab.core.populations.validation import cross_validate
from raolab.core.simulations.mixture_trials import random_mixture
from raolab.core.steps import finish
from support.results import Result
from support.simulated import draw, population_set

# A job that has outgrown the processor's cache takes up to twice as long for each item.
ALLOWANCE = 2


def run(_data):
    with threadpool_limits(1):
        for jobs in (tables, populations, samples, textures, elliptical, pictures):
            for (name, need, usual), (*_, large) in zip(jobs(1), jobs(10), strict=True):
                usual()  # Its imports would flatter the ratio.
                before, after = least_seconds(usual), least_seconds(large)
                title = f"{name}: {before:.2g} s to {after:.2g} s"
                yield Result(title, after / before, f"× for {need}", at_most=ALLOWANCE * need)


def least_seconds(job):
    """Of five runs, or fewer after a second."""
    times = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        outcome = job()
        times.append(time.process_time() - start)
        assert not isgenerator(outcome), "The job's steps were never taken."
    return min(times)


def tables(scale):
    """Like the others, this yields a name, the growth that the job needs, and the job."""

    def read_and_group():
        table = read_table(path)
        build_populations(table, propose(table))

    with TemporaryDirectory() as folder:
        path = write_table(Path(folder, "table.csv"), 2000 * scale)
        yield "read and group 200,000 rows", 10, read_and_group
        frame = pd.read_csv(path)
    yield "summarise 200,000 rows", 10, partial(summarise, frame, "value", ["machine", "batch"])


def populations(scale):
    def anew(points):
        """The mixture rule remembers classes that it has seen, so each run has another unit."""
        return points * rng.uniform(1, 2)

    def validate():
        finish(cross_validate(population_set(anew(points), labels), list(RULES), repeats=1))

    def fit_and_predict(rule, points, labels, sizes=None):
        points = anew(points)
        fit_rule(rule, points, labels, "auto", sizes).scores(points, sizes).argmax(axis=1)

    rng = np.random.default_rng(0)
    points, labels, sizes = draw(rng, [0.2] * 5, 400 * scale, bands=3, n=10)
    for rule in RULES:
        yield f"{rule} rule, 2,000 × 3 bands", 10, partial(fit_and_predict, rule, points, labels)
    yield "exact rule, n = 10", 10, partial(fit_and_predict, "riemannian", points, labels, sizes)
    yield "cluster 2,000", 10, partial(cluster, points)
    yield "misfits of 2,000", 10, partial(OutlierTest.fit, points, labels, sizes)
    yield "cross-validate 2,000", 10, validate
    # Every population is scored by every class, and both grow.
    many = draw(rng, [0.2] * 20 * scale, 20, bands=3)[:2]
    yield "riemannian rule, 20 classes of 20", 100, partial(fit_and_predict, "riemannian", *many)
    wide = draw(rng, [0.2] * 5, 100, bands=10 * scale)[:2]
    yield "riemannian rule, 10 bands", 10, partial(fit_and_predict, "riemannian", *wide)


def samples(scale):
    """The jobs that read each population's rows."""

    def drift():
        periods = finish(Periods.of_samples(Samples.of(rows)))
        finish(control_chart(periods, np.arange(len(rows) // 5), 0.01))
        finish(find_changes(periods))

    def automatic():
        DistributionClassifier().fit(rows, labels).predict_proba(rows)

    labels = np.arange(1000 * scale) * 5 // (1000 * scale)
    rows = np.random.default_rng(0).gamma(2 + labels[:, None, None], size=(len(labels), 30, 3))
    points = np.stack([rows.mean(axis=1), rows.std(axis=1)], axis=-1)
    known = population_set(points, labels, samples=Samples.of(rows))
    yield "the automatic rule, 1,000 × 30 rows", 10, automatic
    yield "Why, 1,000", 10, lambda: finish(explain(known, labels))
    yield "Map, 1,000", 10, lambda: finish(scaling.scale([known]))
    yield "drift, 1,000 periods", 10, drift


def textures(scale):
    samples = sample_textures()
    classes = [str(number) for number in range(len(samples))]
    crops = [
        np.roll(each, 37 * turn, axis=(0, 1))[:256, :256]
        for turn in range(scale)
        for each in samples
    ]
    tiles = cut_tiles(crops, np.tile(np.arange(len(samples)), scale), classes, 64)

    def measure():
        return finish(TileFeatures.of(tiles, filter_bank("gabor24")))

    growth = MAX_TILES // 16  # Each class starts with 16 tiles, and keeps no more than the most.
    yield "texture features, 192 tiles", growth, measure
    features = measure()
    finish(features.lbp())
    yield "texture protocol, 5 splits", growth, lambda: deque(run_protocol(features, splits=5), 0)


def elliptical(scale):
    rng = np.random.default_rng(0)
    truth = random_mixture("mggd", 5, rng)
    rows = truth.components[0].rvs(100_000 * scale, rng)
    for method in METHODS:
        yield f"{method}, 100,000 rows", 10, partial(EllipticalEstimator(method=method).fit, rows)
    mixed = truth.draw(100_000 * scale, rng)[0]
    yield "mixture, 100,000 rows", 10, partial(EllipticalMixture(3).fit, mixed)


def pictures(scale):
    mosaic, _ = compose(sample_textures()[:4], "strips", size=round(512 * scale**0.5))
    yield "segment 512×512", 10, partial(segment, mosaic, 4)
    size = round(1280 * scale**0.5), round(720 * scale**0.5)
    photos = [
        np.asarray(Image.fromarray(read_image(ROOT / "photos" / name).rgb).resize(size))
        for name in ("stream.jpg", "sunset.jpg")
    ]
    yield "transfer_colour 1280×720", 10, partial(transfer_colour, *photos)


def sample_textures():
    return [read_image(path).rgb for path in sorted((ROOT / "textures").glob("*.jpg"))]
