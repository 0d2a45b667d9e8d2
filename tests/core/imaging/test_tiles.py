import numpy as np
import pytest
from numpy.testing import assert_array_equal

from raolab.core.imaging.tiles import MAX_TILES, cut_tiles, tiles


@pytest.mark.parametrize("shape", [(9, 14), (9, 14, 3)])
def test_whole_squares_come_in_reading_order(shape, rng):
    image = rng.integers(0, 256, shape, dtype=np.uint8)
    expected = [image[top : top + 4, left : left + 4] for top in (0, 4) for left in (0, 4, 8)]
    assert_array_equal(tiles(image, 4), expected)
    assert len(tiles(image, 10)) == 0


def blank(height, width):
    return np.broadcast_to(np.uint8(7), (height, width, 3))


def test_tiles_of_any_pictures_are_distinct_and_lie_where_they_say(rng):
    for _ in range(30):
        pictures = [rng.integers(0, 256, (*rng.integers(16, 150, 2), 3), np.uint8) for _ in "abcde"]
        labels = np.array([1, 0, 1, 0, 1])
        cut = cut_tiles(pictures, labels, "ab", 8)
        for tile, picture, (top, left) in zip(cut.pixels, cut.pictures, cut.corners, strict=True):
            assert_array_equal(tile, pictures[picture][top : top + 8, left : left + 8])
        assert_array_equal(cut.labels, labels[cut.pictures])
        assert len(np.unique(np.c_[cut.pictures, cut.corners], axis=0)) == len(cut.labels)
        possible = np.bincount(labels, [len(tiles(picture, 8)) for picture in pictures])
        assert_array_equal(np.bincount(cut.labels), possible.clip(max=MAX_TILES))


@pytest.mark.parametrize(
    ("sides", "size", "classes"),
    [
        ((512, 512), 128, 2),
        ((256, 256), 64, 2),
        ((512, 512, 200), 128, 2),
        ((512, 200, 200), 48, 3),
        ((512, 512, 9, 9, 9), 128, 2),
        ((512, 512, 40), 128, 2),
        ((512, 64), 16, 2),
        ((32, 32), 16, 2),
    ],
)
def test_the_default_size_suits_the_pictures(sides, size, classes):
    cut = cut_tiles([blank(side, side) for side in sides], range(len(sides)), "abcde"[: len(sides)])
    assert (cut.size, len(cut.classes)) == (size, classes)


def test_a_large_picture_is_sampled_all_over():
    cut = cut_tiles([blank(4000, 6000), blank(512, 512)], [0, 1], ["big", "small"])
    corners = cut.corners[cut.labels == 0]
    quarters = np.bincount((corners + 64 > (2000, 3000)) @ (1, 2))
    assert quarters.sum() == MAX_TILES
    assert quarters.min() >= 12
    assert cut.notes == ("Classes cut down to 64 evenly spread tiles (1): big.",)


def test_what_is_left_out_is_named():
    pictures = [blank(20, 20), blank(64, 64), blank(9, 9), blank(64, 64)]
    cut = cut_tiles(pictures, [0, 1, 1, 2], ["few", "b", "c"], 16, ["w", "x", "tiny", "z"])
    assert cut.classes == ("b", "c")
    assert set(zip(cut.labels, cut.pictures, strict=True)) == {(0, 1), (1, 3)}
    assert [note.split(": ")[1] for note in cut.notes] == ["tiny.", "few."]


@pytest.mark.parametrize("sides", [(), (512,), (512, 9), (9, 9)])
def test_fewer_than_two_usable_classes_are_refused(sides):
    with pytest.raises(ValueError, match="two classes"):
        cut_tiles([blank(side, side) for side in sides], range(len(sides)), "ab")
