import numpy as np
import pytest

from raolab.core.imaging.mosaics import LAYOUTS, compose, hard_mosaic, numbered_mosaic

POOL = list(np.random.default_rng(0).integers(0, 256, (8, 512, 512, 3), np.uint8))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [2, 8])
def test_each_pixel_comes_from_its_place_in_its_texture(layout, count):
    image, truth = compose(POOL[:count], layout, 1, size=128)
    assert np.array_equal(image, np.array(POOL)[truth, *np.indices(truth.shape)])
    assert np.bincount(truth.ravel(), minlength=count).min() > 0.45 * truth.size / count


def test_numbered_mosaics():
    assert [numbered_mosaic(POOL, number)[1].max() for number in (20, 21, 27)] == [1, 2, 4]
    assert (numbered_mosaic(POOL, 28)[1] == 1).mean() == pytest.approx(np.pi * 0.27**2, abs=1e-3)
    assert np.array_equal(numbered_mosaic(POOL, 36)[0], numbered_mosaic(POOL, 36)[0])


def test_a_small_grey_texture_is_mirrored():
    image, _ = compose([np.array([[1, 2]], np.uint8), POOL[0]], "strips")
    assert image[9, :4].tolist() == [[1] * 3, [2] * 3, [2] * 3, [1] * 3]


@pytest.mark.parametrize("number", [0, 9])
def test_a_hard_mosaic_has_a_texture_a_region_and_no_speck(number):
    image, truth = hard_mosaic([np.full((4, 4), k, np.uint8) for k in range(12)], number)
    assert len(np.unique(image)) == len(np.unique(12 * truth + image[..., 0])) == 3 + number
    assert np.bincount(truth.ravel()).min() >= 0.015 * truth.size


def test_refusals():
    with pytest.raises(ValueError, match="2 to 8"):
        compose(POOL[:1], "strips")
    with pytest.raises(ValueError, match="layout"):
        compose(POOL, "spiral")
