import numpy as np
import pytest

from raolab.assets import ROOT
from raolab.core import segment
from raolab.core.imaging.segmentation import Stroke
from raolab.core.imaging.segmentation.clustering import SEGMENTERS
from raolab.core.imaging.segmentation.labels import NO_REGION, match_labels
from raolab.core.imaging.tiles import MAX_TILES, cut_tiles
from raolab.core.io.images import read_image

LAWN, SAND = (read_image(ROOT / "textures" / f"{name}.jpg").rgb for name in ("lawn", "sand"))
ROWS, COLUMNS = np.indices((300, 400))
TRUTH = (COLUMNS >= 200).astype(np.uint8)
RGB = np.where(TRUTH[..., None], SAND[:300, :400], LAWN[:300, :400])
DISC = np.hypot(ROWS - 150, COLUMNS - 200) < 130


def cut_out(visible, rgb=RGB):
    return np.dstack([rgb, visible * np.uint8(255)])


@pytest.mark.parametrize("method", SEGMENTERS)
@pytest.mark.parametrize("pipeline", ["full", "basic"])
def test_the_regions_are_found_among_the_visible_pixels(method, pipeline):
    labels = segment(cut_out(DISC), 2, method=method, pipeline=pipeline)
    assert np.array_equal(labels == NO_REGION, ~DISC)
    assert match_labels(labels[DISC], TRUTH[DISC])[1] > 0.95


@pytest.mark.parametrize("scale", [1, 3])
def test_scattered_holes_make_no_region(scale):
    truth, rgb = (each.repeat(scale, 0).repeat(scale, 1) for each in (TRUTH, RGB))
    visible = np.random.default_rng(0).random(truth.shape) > 0.3
    visible[len(truth) // 2 :] = True
    labels = segment(cut_out(visible, rgb), 2)
    assert match_labels(labels[visible], truth[visible])[1] > 0.95


@pytest.mark.parametrize("side", [1, 6, 20])
@pytest.mark.parametrize("regions", [1, 3, 12])
def test_a_speck_on_a_clear_ground_is_labelled(side, regions):
    visible = (side > ROWS) & (side > COLUMNS)
    labels = segment(cut_out(visible), regions, strokes=[Stroke(0, [(0, 0), (99, 99)], 1)])
    assert np.array_equal(labels < regions, visible)


def test_a_stroke_says_nothing_where_it_is_transparent():
    stroke = Stroke(1, [(5, 5), (5, 395)], 3)
    assert np.array_equal(segment(cut_out(DISC), 2, strokes=[stroke]), segment(cut_out(DISC), 2))


def test_an_opaque_alpha_changes_nothing_and_a_clear_one_is_refused():
    assert np.array_equal(segment(cut_out(ROWS >= 0), 2), segment(RGB, 2))
    with pytest.raises(ValueError, match="transparent all over"):
        segment(cut_out(ROWS < 0), 2)


def test_tiles_with_a_clear_pixel_are_left_out_and_counted():
    alpha = np.full((300, 400), 255, np.uint8)
    alpha[99, 100] = alpha[200:] = 0
    tiles = cut_tiles([RGB, RGB], [0, 1], "ab", 100, ["a.png", "b.png"], [alpha, None])
    kept = tiles.corners[tiles.labels == 0] // 100
    assert kept.tolist() == [[0, 0], [0, 2], [0, 3], [1, 0], [1, 1], [1, 2], [1, 3]]
    assert tiles.notes == ("Tiles left out, with transparent or missing pixels (5): in a.png.",)


def test_many_tiles_are_spread_over_the_visible_part():
    tiles = cut_tiles([RGB, RGB], [0, 1], "ab", 8, alphas=[DISC * np.uint8(255), None])
    corners = tiles.corners[tiles.labels == 0]
    assert len(np.unique(corners, axis=0)) == MAX_TILES
    assert all(DISC[top : top + 8, left : left + 8].all() for top, left in corners)
    assert np.ptp(corners, axis=0).min() > 200


def test_the_default_tile_fits_what_is_visible():
    alpha = np.zeros(LAWN.shape[:2], np.uint8)
    alpha[:128, :128] = 255
    assert cut_tiles([LAWN, SAND], [0, 1], "ab", alphas=[alpha, alpha]).size == 32
