import tracemalloc
from functools import cache
from itertools import pairwise, permutations, product

import numpy as np
import pytest
from scipy.ndimage import zoom
from skimage.segmentation import find_boundaries

from raolab.assets import ROOT
from raolab.core import segment
from raolab.core.elliptical.states import last
from raolab.core.imaging.mosaics import compose
from raolab.core.imaging.segmentation import Features, Stroke, grow_tree, run_segmentation
from raolab.core.imaging.segmentation.clustering import SEGMENTERS
from raolab.core.imaging.segmentation.features import FeatureGrid
from raolab.core.imaging.segmentation.graph_cuts import _NEIGHBOURS, _cut
from raolab.core.imaging.segmentation.labels import borders, match_labels, overlay
from raolab.core.imaging.segmentation.tones import find_tones
from raolab.core.io.images import read_image
from raolab.core.steps import finish
from support.tones import shapes, two_tones

NAMES = ("lawn", "sand", "planks")
TEXTURES = [read_image(ROOT / "textures" / f"{name}.jpg").rgb for name in NAMES]
IMAGE, TRUTH = (each[:250] for each in compose(TEXTURES, "strips", size=330))
FEATURES = Features.of(IMAGE)
RNG = np.random.default_rng(0)


def result(regions, features=FEATURES, **options):
    return last(run_segmentation(features, regions, **options)).labels()


@cache
def three_regions():
    """The frames of the default run, which several tests look at."""
    return list(run_segmentation(FEATURES, 3))


def down(region, column):
    return Stroke(region, [(60, column), (190, column)], 5)


@pytest.mark.parametrize("method", SEGMENTERS)
@pytest.mark.parametrize(("pipeline", "family"), [("full", "student-t"), ("basic", "mggd")])
def test_every_method_finds_the_strips(method, pipeline, family):
    labels = result(3, method=method, pipeline=pipeline, family=family)
    assert set(np.unique(labels)) == {0, 1, 2}
    assert match_labels(labels, TRUTH)[1] > 0.95


def test_direction_alone_tells_regions_apart():
    y, x = np.indices((256, 256))
    waves = 0.5 + 0.3 * np.sin(np.where(y < 100, x, y)) + RNG.uniform(-0.1, 0.1, x.shape)
    assert match_labels(segment(waves, 2), (y < 100).astype(int))[1] > 0.97


def test_frames_lead_steadily_to_the_result():
    frames = three_regions()
    stages = [frame.stage for frame in frames]
    assert list(dict.fromkeys(stages)) == [
        *["start", "estimating", "pieces", "merging", "refining", "borders"]
    ]
    assert 15 <= stages.count("estimating") <= 30
    assert frames[0].count > frames[-1].count == 3
    assert np.array_equal(frames[-1].labels(), segment(IMAGE, 3))
    for before, after in pairwise(frames):
        assert before.seconds <= after.seconds
        if after.stage == "estimating":
            assert (before.cells == after.cells).mean() > 0.8


@pytest.mark.parametrize("pipeline", ["full", "basic"])
def test_without_k_the_suggested_one_is_used(pipeline):
    assert np.array_equal(result(None, pipeline=pipeline), result(3, pipeline=pipeline))


def test_noise_is_one_region_and_a_stroke_raises_the_suggestion():
    noise = Features.of(np.random.default_rng(1).normal(size=(256, 256)))
    assert not result(None, noise).any()
    assert result(None, noise, strokes=[down(1, 40)]).max() == 1


def test_one_tree_answers_every_k_and_regions_keep_their_labels():
    tree = finish(grow_tree(FEATURES, "cig-ds", "student-t", ()))
    assert np.array_equal(last(tree.cut(5)).labels(), result(5))
    for regions in range(2, 10):
        finer, coarser = tree.frame(regions).cells, tree.frame(regions - 1).cells
        kept, gone, cost = tree.merges[regions]
        assert set(finer.flat) == set(range(regions)) and gone == regions - 1
        assert (np.where(finer == gone, kept, finer) == coarser).mean() > 0.9
        assert (cost > 1) == (regions <= 3)


@pytest.mark.parametrize("name", shapes(8))
def test_two_flat_tones_of_any_shape(name):
    mask = shapes(384)[name]
    labels = segment(two_tones(mask, 70, 160, 14))
    assert labels.max() == 1 and match_labels(labels, mask.astype(int))[1] > 0.999


@pytest.mark.parametrize("size", [100, 1100])
def test_flat_tones_at_other_sizes_and_too_many_regions(size):
    mask = shapes(size)["disc"]
    frame = last(run_segmentation(Features.of(two_tones(mask, 70, 160, 14)), 3))
    assert match_labels(frame.labels(), mask.astype(int))[1] > 0.999
    assert "No more than 2 of the 3" in frame.notes[-1]


def test_flat_tones_in_a_long_picture_that_is_not_reduced_evenly():
    mask = np.indices((40, 6000))[1] % 1500 < 399
    assert match_labels(segment(two_tones(mask, 100, 150, 10)), mask.astype(int))[1] > 0.999


@pytest.mark.parametrize("side", [24, 32, 48])
def test_tiny_pictures_of_tones_are_recognised_whatever_their_noise(side):
    disc = np.hypot(*(np.indices((side, side)) - side / 2)) < 0.3 * side
    for seed in range(8):
        assert find_tones(Features.of(two_tones(disc, 100, 150, 10, seed))) is not None


def test_a_few_hot_pixels_are_no_tone():
    image = two_tones(np.zeros((256, 256)), 70, 70, 5)
    image[30::60, 30::60] = 255
    assert find_tones(Features.of(image)) is None


def test_the_grain_of_the_colour_alone_splits_no_texture():
    image, truth = compose(TEXTURES[1::-1], "strips", size=256)
    grain = np.zeros(image.shape)
    # These weights leave the lightness nearly as it is.
    grain[128:, :128] = np.random.default_rng(0).normal(0, 6, (128, 128, 1)) * [1, -0.4, 1]
    labels = segment((image + grain).clip(0, 255).astype(np.uint8))
    assert match_labels(labels, truth)[1] > 0.99


def test_strokes_part_two_shapes_of_one_tone_and_keep_their_edges():
    y, x = np.indices((256, 330))
    truth = (np.hypot(y - 125, x - 80) < 70) + 2 * (np.hypot(y - 125, x - 250) < 70)
    strokes = [down(0, 165), down(1, 80), down(2, 250)]
    assert (segment(two_tones(truth > 0, 70, 160, 10), strokes=strokes) == truth).mean() > 0.999


@pytest.mark.parametrize("pattern", ["stripes", "chequer", "noise", "ramp"])
def test_a_texture_beside_flat_tones_is_not_taken_for_tones(pattern):
    y, x = np.indices((256, 256))
    rng = np.random.default_rng(0)
    third = {
        "stripes": 60 + 12 * np.sin(x),
        "chequer": np.where((x // 6 + y // 6) % 2, 60, 190),
        "noise": rng.normal(60, 14, x.shape),
        "ramp": 60 + y / 2,
    }[pattern]
    flat = np.where(x < 90, 190, 60)
    tones, mixed = (
        Features.of(rng.normal(each, 3).clip(0, 255).astype(np.uint8))
        for each in (flat, np.where(x > 170, third, flat))
    )
    assert find_tones(tones) is not None and find_tones(mixed) is None


def test_borders_between_textures_lie_on_the_edge():
    assert match_labels(three_regions()[-1].labels(), TRUTH)[1] > 0.997


@pytest.mark.parametrize("seed", range(3))
def test_a_cut_has_the_least_energy_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    classes, band = rng.integers(2, size=(5, 5)), np.arange(25).reshape(5, 5)[1:4, 1:4].ravel()
    preference, links = rng.integers(-9, 10, 9), rng.integers(4, size=(4, 5, 5))

    def energy(chosen):
        trial = classes.copy()
        trial.put(band, chosen)
        parted = [trial != np.roll(trial, (-down, -across), (0, 1)) for down, across in _NEIGHBOURS]
        return (links * parted).sum() + preference @ chosen

    least = min(map(energy, product((0, 1), repeat=9)))
    _cut(classes, band, np.arange(9), (0, 1), preference, links)
    assert energy(classes.take(band)) == least


def test_each_ellipse_is_round_the_points_of_its_label():
    frames = list(run_segmentation(FEATURES, 3, pipeline="basic"))
    for frame in (frames[-1], three_regions()[-1]):
        centres = np.array([FEATURES.cloud[frame.cloud_labels == k].mean(0) for k in range(3)])
        assert len(frame.ellipses) == len(frame.names)
        for label, outline in frame.ellipses:
            assert np.array_equal(outline[0], outline[-1])
            assert np.linalg.norm(centres - outline.mean(0), axis=1).argmin() == label
    assert not any(frame.ellipses for frame in run_segmentation(FEATURES, 3, method="kmeans"))


def test_uncertainty_lies_along_borders():
    frame = three_regions()[-1]
    doubt = frame.uncertainty()
    assert doubt.min() >= 0 and doubt.max() <= 1
    assert doubt[borders(frame.labels())].mean() > 0.3 > 10 * np.median(doubt)


@pytest.mark.parametrize("pipeline", ["full", "basic"])
@pytest.mark.parametrize("names", [(2, 0, 1), (0, 1, 0), (1, 1, 0), (0, 4, 2)])
def test_strokes_name_join_and_part_regions(names, pipeline):
    strokes = [down(name, column) for name, column in zip(names, (55, 165, 275), strict=True)]
    labels = result(2, strokes=strokes, pipeline=pipeline)
    assert labels.max() <= max(names)
    # With a label left unpainted, the segmenter is free to find more regions.
    least = 0.95 if max(names) < 3 else 0.6
    assert (labels == np.array(names)[TRUTH]).mean() > least


@pytest.mark.parametrize("image", [TEXTURES[1][:256, :256], np.zeros((256, 256))])
def test_strokes_divide_one_texture(image):
    labels = segment(image, 1, strokes=[down(1, 40), down(0, 215)])
    assert labels[60:190, 20:60].mean() > 0.9 and labels[60:190, 195:235].mean() < 0.1


def test_painted_pixels_keep_their_label_and_the_last_stroke_wins():
    outside = Stroke(0, [(-500, -500), (-400, 900)], 3)
    labels = result(2, strokes=[down(0, 55), Stroke(1, [(100, 55)], 1), outside])
    assert labels[100, 55] == 1 and not labels[60:98, 51:60].any()


def test_types_of_picture_agree():
    opaque = np.dstack([IMAGE, np.full(TRUTH.shape, 255, np.uint8)])
    for same in (IMAGE * np.uint16(257), IMAGE / 255, opaque):
        np.testing.assert_allclose(Features.of(same).fine, FEATURES.fine, atol=1e-3)
    grey = IMAGE[..., 1]
    assert np.array_equal(Features.of(grey).fine, Features.of(np.dstack([grey] * 3)).fine)
    assert len(Features.of(IMAGE, colour=False).fine) == 29


def test_hidden_colours_do_not_count():
    alpha = np.where(TRUTH == 0, 0, 255).astype(np.uint8)
    other = IMAGE * (TRUTH > 0)[..., None]
    one, two = (Features.of(np.dstack([each, alpha])).fine for each in (IMAGE, other))
    np.testing.assert_allclose(one, two, atol=1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2), (3, 2, 4), (1, 5000), (3001, 2, 3), (17, 40, 2)])
def test_any_shape(shape):
    features = Features.of(RNG.random(shape))
    labels = result(4, features)
    assert labels.shape == shape[:2] and labels.max() < 4
    assert np.isfinite(features.cloud).all()
    assert {view.shape for view in features.views().values()} == {(*features.grid.shape, 3)}


def test_a_flat_picture_is_one_region_and_says_so():
    frame = last(run_segmentation(Features.of(np.full((900, 801, 3), 0.3) * [1, 2, 3]), 3))
    assert not frame.labels().any() and not frame.uncertainty().any()
    assert "same all over" in frame.notes[0]


@pytest.mark.parametrize("method", SEGMENTERS)
@pytest.mark.parametrize("side", [10, 256])
def test_two_plain_colours(method, side):
    halves = np.tile(np.arange(side) >= side // 2, (side, 1)).astype(np.uint8)
    image = np.array([[200, 30, 30], [30, 30, 200]], np.uint8)[halves]
    assert match_labels(segment(image, 2, method=method), halves)[1] > 0.95


def test_the_edges_of_a_drawing_are_not_a_region():
    y, x = np.indices((256, 256))
    truth = np.where(np.hypot(x - 128, y - 128) < 60, 2, x > 100)
    image = np.array([[200, 30, 30], [30, 30, 200], [240, 240, 240]], np.uint8)[truth]
    assert match_labels(segment(image, 3), truth)[1] > 0.97


def test_a_large_picture_needs_little_memory():
    image, truth = (each.repeat(10, 0).repeat(10, 1) for each in (IMAGE, TRUTH))
    tracemalloc.start()
    labels = segment(image, 3)
    overlay(image, labels, np.eye(3) * 255)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * labels.size, "as much as one copy in single precision"
    assert match_labels(labels, truth)[1] > 0.95


def test_enlarging_is_bilinear():
    grid, planes = FeatureGrid((400, 600)), RNG.random((2, 100, 150), np.float32)
    ours = np.concatenate([part for _, part in grid.enlarged(planes, grid.full)], axis=1)
    theirs = zoom(planes, (1, 4, 4), order=1, mode="nearest", grid_mode=True)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_matching_is_the_best_of_all_permutations(count):
    labels, truth = RNG.integers(count, size=(9, 9)), RNG.integers(3, size=(9, 9))
    best = max((np.array(order)[labels] == truth).mean() for order in permutations(range(5)))
    renamed, accuracy = match_labels(labels, truth)
    assert accuracy == pytest.approx(best) == (renamed == truth).mean()
    assert np.array_equal(borders(renamed), borders(labels))


def test_borders_and_overlay():
    assert np.array_equal(borders(TRUTH), find_boundaries(TRUTH))
    colours = np.eye(3) * 255
    share = np.where(borders(TRUTH), 1, 0.4)[..., None]
    expected = (1 - share) * IMAGE + share * colours[TRUTH]
    np.testing.assert_allclose(overlay(IMAGE, TRUTH, colours), expected, atol=1)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: segment(IMAGE, 0), "number of regions"),
        (lambda: segment(IMAGE, 2.5), "number of regions"),
        (lambda: segment(IMAGE, 2, method="magic"), "method"),
        (lambda: segment(IMAGE[:0], 2), "at least one pixel"),
        (lambda: segment(IMAGE.T, 2), "shape"),
        (lambda: segment(IMAGE * np.nan, 2), "missing"),
        (lambda: Stroke(-1, [(0, 0)], 1), "region"),
        (lambda: Stroke(0, [], 1), "trail"),
        (lambda: match_labels(TRUTH, TRUTH.T), "shape"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
