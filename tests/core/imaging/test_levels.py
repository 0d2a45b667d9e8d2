"""Analysis gets a picture's full precision and its own range."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal

from raolab.assets import ROOT
from raolab.core import segment, transfer_colour
from raolab.core.elliptical.states import last
from raolab.core.experiments.textures import TileFeatures, run_protocol
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.levels import Picture, SharedScale, data_range
from raolab.core.imaging.mosaics import solid_part
from raolab.core.imaging.segmentation import Features, run_segmentation
from raolab.core.imaging.segmentation.labels import NO_REGION, match_labels
from raolab.core.io.images import read_image
from raolab.core.io.texture_files import read_textures
from raolab.core.steps import finish

CASES = Path(__file__).parents[2] / "cases"
ROWS, COLUMNS = np.indices((128, 128))
HALVES = (COLUMNS >= 64).astype(np.uint8)
STRIPES = np.sin(np.where(HALVES, ROWS, COLUMNS))
PHOTO, REFERENCE = (
    read_image(ROOT / "photos" / f"{name}.jpg").rgb[::8, ::8] for name in ("sunset", "dandelions")
)


def labels_of(picture):
    features = Features.of(picture.levels(), bands=picture.bands())
    return last(run_segmentation(features, 2)).labels()


def right(labels):
    return match_labels(labels[labels != NO_REGION], HALVES[labels != NO_REGION])[1]


@pytest.mark.parametrize(("name", "gaps"), [("dim-16bit", 0), ("no-data", 64), ("channels", 0)])
def test_the_halves_are_found_and_can_be_seen(name, gaps):
    picture = read_image(CASES / f"{name}-a.tif")
    labels = labels_of(picture)
    assert right(labels) > 0.95 and (labels == NO_REGION).sum() == gaps
    assert picture.rgb.std() > 25


@pytest.mark.parametrize(
    ("kind", "level", "swing"),
    [("u2", 60, 20), ("u2", 40_000, 30), ("i2", -900, 40), ("f4", 1e-7, 1e-8), ("f8", -20, 5)],
)
def test_any_unit_is_segmented_in_spite_of_hot_pixels(rng, kind, level, swing):
    values = (level + swing * (STRIPES + rng.normal(0, 0.2, STRIPES.shape))).astype(kind)
    values.flat[rng.choice(values.size, 20)] = 65535 if kind == "u2" else 32767
    assert right(segment(values, 2)) > 0.95


def test_nan_is_masked_exactly_as_transparency_is():
    values, gap = 290 + STRIPES, (ROWS < 20) & (COLUMNS < 30)
    labels = segment(np.where(gap, np.nan, values), 2)
    assert_array_equal(labels == NO_REGION, gap)
    assert_array_equal(labels, segment(np.dstack([np.where(gap, -9999, values), ~gap]), 2))


@pytest.mark.parametrize(("count", "channels"), [(3, True), (5, False), (7, True), (30, True)])
def test_the_last_band_alone_can_tell_regions_apart(rng, count, channels):
    values = rng.normal(5000, 900, (128, 128, count))
    values[..., -1] = STRIPES + rng.normal(0, 0.2, STRIPES.shape)
    first, extra = (values, None) if channels else (values[..., :3], values[..., 3:])
    assert right(labels_of(Picture.of("", first, None, channels, extra))) > 0.95


def test_the_range_of_clean_data_is_exact(rng):
    values = rng.normal(size=(200, 200, 1)).clip(-4, 4)
    assert data_range(values) == (values.min(), values.max())


def test_partial_transparency_makes_no_region_but_ink_in_alpha_does():
    grey = (128 + 60 * STRIPES).astype(np.uint8)
    veil = np.where(ROWS < 64, 40, 255).astype(np.uint8)
    assert_array_equal(segment(np.dstack([grey, veil]), 2), segment(grey, 2))
    assert right(segment(np.dstack([0 * grey, grey]), 2)) > 0.95


def test_a_mosaic_takes_nothing_from_transparent_pixels():
    visible = np.hypot(ROWS - 80, COLUMNS - 80) < 30
    texture = np.dstack([np.where(visible, 7, 255).astype(np.uint8)] * 3)
    assert (solid_part(texture, visible * np.uint8(255), 96) == 7).all()


@pytest.mark.parametrize(("gain", "fog"), [(1, 0), (0.15, 0), (0.1, 150)])
def test_a_16_bit_reference_keeps_its_colours(gain, fog):
    levels = REFERENCE * float(gain) + fog
    deep = np.rint(levels * 257).astype(np.uint16)
    expected = transfer_colour(PHOTO, np.rint(levels).astype(np.uint8), mode="mkl").astype(int)
    for reference in (deep, Picture.of("", deep).as_photograph().levels()):
        assert np.abs(transfer_colour(PHOTO, reference, mode="mkl") - expected).mean() < 1


@pytest.mark.parametrize("mode", ["mkl", "gradient"])
@pytest.mark.parametrize("top", [100, 5000])
def test_a_dark_picture_is_brightened_without_bands(mode, top):
    ramp = np.broadcast_to(np.linspace(0, top, 500).astype(np.uint16), (20, 500))
    assert (
        len(np.unique(transfer_colour(ramp, REFERENCE, mode=mode)[..., 1])) > 40
    )  # 8 bits hold at most 20


@pytest.mark.parametrize(
    ("kind", "level", "swing"),
    [("f4", 290, 7), ("f4", 200, 100), ("f4", 1.1, 0.1), ("f4", 20, 15), ("u2", 30_000, 90)],
)
def test_measurements_are_not_taken_for_a_photograph(kind, level, swing):
    values = (level + swing * STRIPES[..., None]).astype(kind)
    grey = Picture.of("", values).as_photograph().rgb[..., 0]
    assert_allclose(grey, 127.5 * (1 + STRIPES), atol=2)


def test_a_night_scene_is_a_photograph_and_hot_pixels_are_none():
    dark = np.dstack([1000 + 500 * STRIPES] * 3).astype(np.uint16)
    night, hot = dark.copy(), dark.copy()
    night[:8, :8] = hot[:, 5] = hot[70:72, 70:72] = 60_000
    assert_array_equal(Picture.of("", night).as_photograph().levels(), night)
    assert Picture.of("", hot).as_photograph().rgb[:, 6:].std() > 80


def test_a_set_shares_one_scale_across_drops_and_with_a_new_picture(tmp_path, rng):
    def texture(sd, mean=1000):
        return rng.normal(mean, sd, (128, 128, 1)).astype(np.float32)

    # Contrast alone tells the classes apart, so a scale for each picture would lose them.
    for sd in (1, 2, 4):
        tifffile.imwrite(tmp_path / str(sd), texture(sd)[..., 0])
    found = finish(read_textures([(f"{sd}.tif", tmp_path / str(sd)) for sd in (1, 2, 4)]))
    features = finish(TileFeatures.of(found.tiles(32), filter_bank()))
    assert_allclose(
        features.tiles.pixels.reshape(3, -1).std(axis=1) / features.tiles.pixels[:16].std(),
        [1, 2, 4],
        rtol=0.03,
    )
    *_, outcome = run_protocol(features, splits=2)
    assert outcome.mean("riemannian") > 0.95
    scale, recogniser = SharedScale(found.pictures), features.recogniser("riemannian")
    for label, sd, mean in ((0, 1, 1000), (1, 2, 1000), (2, 4, 1500)):
        window = scale.unclipped(Picture.of("", texture(sd, mean)), np.s_[:32, :32])
        assert recogniser.judge(window, 0, 0).ranking[0] == label


def test_a_pale_16_bit_photograph_joins_8_bit_ones_on_their_scale():
    pale = PHOTO // 8 + np.uint8(100)
    pictures = [Picture("", pale), Picture.of("", pale * np.uint16(257))]
    assert_array_equal(SharedScale(pictures).levels(pictures[1]), pale * np.uint16(257))
