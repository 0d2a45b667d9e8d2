import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from skimage.filters import gabor

from raolab.core.geometry.normal import point_of
from raolab.core.imaging.banks import BANKS, LEAST_SD, filter_bank

every_bank = pytest.mark.parametrize(
    "bank", [filter_bank(name, colour) for name in BANKS for colour in (False, True)], ids=str
)


@pytest.fixture
def tile(rng):
    return rng.integers(0, 256, (32, 32, 3), dtype=np.uint8)


@pytest.mark.parametrize(("size", "every"), [(32, 1), (70, 5)])
def test_gabor_bands_are_scikit_images(rng, size, every):
    """The larger tile is filtered in blocks, of which the last is not whole."""
    tile, bank = rng.integers(0, 256, (size, size), dtype=np.uint8), filter_bank("gabor24", False)
    assert len(bank.bands) == 24
    for band, response in zip(bank.bands[::every], bank.responses(tile)[::every], strict=True):
        frequency, angle = 1 / float(band.row[:-3]), np.radians(float(band.column[:-1]))
        expected = np.hypot(*gabor((tile - tile.mean()) / 255, frequency, angle))
        assert_allclose(response, expected, atol=1e-6)


def test_ring_bands_count_neighbours():
    tile, bank = np.full((16, 16), 9, np.uint8), filter_bank("rich", False)
    tile[6, 6] = tile[6, 8] = tile[10, 8] = 10
    at_centre = dict(zip((b.name for b in bank.bands), bank.responses(tile)[:, 8, 8], strict=True))
    assert [at_centre[f"ring 2, {c}"] for c in ("brighter", "lopsided", "changes")] == [3, 1, 4]
    assert [at_centre[f"ring 1, {c}"] for c in ("brighter", "lopsided", "changes")] == [0, 4, 0]
    assert at_centre["pixel, level"] == pytest.approx(9 / 255)


@every_bank
def test_points_are_the_moments_of_responses(bank, tile):
    expected = point_of(bank.responses(tile).reshape(len(bank.bands), -1))
    assert_allclose(bank.points([tile])[0], expected, rtol=1e-5, atol=1e-7)
    assert len({band.name for band in bank.bands}) == len(bank.bands)


@every_bank
def test_every_type_of_pixel_gives_the_same_points(bank, tile):
    for same in (tile.astype(np.uint16) * 257, tile / 255, (tile / 255).astype(np.float32)):
        assert_array_equal(bank.points([same]), bank.points([tile]))
    assert_array_equal(bank.points([tile[..., 0]]), bank.points([tile[..., [0, 0, 0]]]))


@every_bank
def test_a_quarter_turn_permutes_the_bands(bank, tile):
    places = [band[1:] for band in bank.bands]
    order = [
        places.index((channel, row, f"{(float(c[:-1]) + 90) % 180:g}°" if "°" in c else c))
        for channel, row, c in places
    ]
    turned = bank.points([np.rot90(tile)])[0]
    assert_allclose(turned[order], bank.points([tile])[0], rtol=1e-4, atol=1e-7)


@every_bank
def test_flat_tiles_differ_only_in_level(bank):
    points = bank.points([np.full((16, 16), level, np.uint8) for level in (0, 77, 255)])
    assert (points[..., 1] == LEAST_SD).all()
    differs = np.ptp(points[..., 0], axis=0) > 0
    assert list(differs) == [b[1:] == ("grey", "pixel", "level") for b in bank.bands]
    assert np.isfinite(bank.logarithms(points)).all()


@pytest.mark.parametrize(
    "bad", [np.zeros((8, 9)), np.zeros((8, 8, 4)), np.full((8, 8), 2.0), np.full((8, 8), np.nan)]
)
def test_what_is_no_tile_is_refused(bad):
    with pytest.raises(ValueError, match=r"shape|from 0 to 1"):
        filter_bank("rich", True).points([bad])
