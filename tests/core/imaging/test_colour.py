import numpy as np
import pytest
from skimage.color import lab2rgb, rgb2lab

from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab

BYTES = np.random.default_rng(0).integers(0, 256, (60, 70, 3), np.uint8)
BYTES[0] //= 16


@pytest.mark.parametrize("pixels", [BYTES, BYTES * np.uint16(257), BYTES / 255])
def test_lab_is_scikit_images(pixels):
    lab = srgb_to_lab(pixels)
    assert lab.dtype == np.float32
    np.testing.assert_allclose(lab, rgb2lab(BYTES), atol=0.01)


def test_the_way_back():
    lab = rgb2lab(BYTES)
    np.testing.assert_allclose(lab_to_srgb(lab), lab2rgb(lab), atol=2e-3)
    assert np.array_equal(np.rint(255 * lab_to_srgb(srgb_to_lab(BYTES))), BYTES)


def test_grey_has_no_colour():
    lab = srgb_to_lab(np.arange(256, dtype=np.uint8)[:, None].repeat(3, 1))
    assert np.abs(lab[:, 1:]).max() < 1e-3
    assert lab[[0, -1], 0] == pytest.approx([0, 100], abs=1e-4)


def test_outside_the_gamut():
    free = lab_to_srgb([60, 120, -120], clip=False)
    assert free.min() < 0 and free.max() > 1
    assert np.array_equal(lab_to_srgb([60, 120, -120]), free.clip(0, 1))


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (BYTES * 1.0, "0 to 1"),
        ([np.nan] * 3, "missing"),
        ([1, 2, 3], "uint8"),
        ([0.5], "last axis"),
    ],
)
def test_bad_pixels(pixels, cause):
    with pytest.raises(ValueError, match=cause):
        srgb_to_lab(pixels)
