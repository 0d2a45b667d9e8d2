import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from raolab.core.experiments.textures import (
    METHODS,
    TileFeatures,
    default_split,
    describe,
    draw_split,
    learning_curve,
    most_training,
    run_protocol,
    shrinkage_lda,
)
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.populations.rules import RULES
from raolab.core.steps import finish
from support.pictures import stripes as stripes_at
from support.stripes import features_of, stripes


def last(features, **options):
    return list(run_protocol(features, **options))[-1]


@pytest.mark.parametrize("rows", [1, 2, 3, 20])
def test_lda_tells_far_classes_apart_from_any_number_of_rows_in_any_units(rows, rng):
    labels, truth = np.repeat(range(3), rows), np.repeat(range(3), 10)
    centres, units = rng.normal(0, 3, (3, 60)), np.geomspace(0.01, 100, 60)
    known, unknown = (units * rng.normal(centres[each]) for each in (labels, truth))
    assert_array_equal(shrinkage_lda(known, labels, unknown), truth)


@pytest.mark.filterwarnings("ignore:Only one sample")
@pytest.mark.parametrize("columns", [1, 4, 60])
@pytest.mark.parametrize("rows", [(3, 3, 3), (1, 2, 9), (40, 7, 12)])
def test_lda_decides_as_scikit_learns_with_automatic_shrinkage(rows, columns, rng):
    labels, units = np.repeat(range(3), rows), np.geomspace(0.01, 100, columns)
    known, unknown = (units * rng.standard_t(3, (n, columns)) for n in (len(labels), 2000))
    known[labels == 0, -1], known[labels == 1, 1:2] = 0.1, 0  # constant within a class
    oracle = LinearDiscriminantAnalysis("lsqr", "auto", np.full(3, 1 / 3)).fit(known, labels)
    assert len(set(oracle.predict(unknown))) > 1
    assert_array_equal(shrinkage_lda(known, labels, unknown), oracle.predict(unknown))


def test_progress_is_told_after_each_tile():
    tiles, shares = cut_tiles(2 * [np.zeros((16, 16), np.uint8)], [0, 1], "ab", 8), []
    finish(TileFeatures.of(tiles, filter_bank()), shares.append)
    assert shares == [k / 8 for k in range(1, 9)]


def test_every_rule_is_a_method():
    assert list(METHODS) == [*RULES, "lda", "lbp-lda"]


@pytest.mark.parametrize("bank", ["gabor24", "rich"])
@pytest.mark.parametrize("colour", [False, True])
def test_plain_classes_are_told_apart_though_one_is_flat(bank, colour, rng):
    features = features_of([*stripes(rng), np.zeros((64, 64), np.uint8)], bank, colour)
    outcome = last(features, splits=2)
    assert min(map(outcome.mean, METHODS)) > 0.95


@pytest.mark.parametrize("split", ["random", "half"])
def test_classes_that_do_not_differ_score_at_chance(split, rng):
    features = features_of(stripes(rng, 0) + stripes(rng, 0))
    outcome = last(features, splits=5, split=split)
    assert max(map(outcome.mean, METHODS)) < 0.3


def test_grey_pictures_are_classed_in_colour_as_in_grey(rng):
    pictures = stripes(rng, contrast=2)
    grey, colour = (last(features_of(pictures, colour=c), splits=2) for c in (False, True))
    for rule in RULES:
        assert_array_equal(grey.votes[rule], colour.votes[rule])


def test_outcomes_add_up_and_never_change(rng):
    features = features_of(stripes(rng, contrast=2))
    first, _, third = run_protocol(features, splits=3)
    for method in METHODS:
        assert (first.votes[method].sum(), first.sd(method)) == (24, 0)
        assert_array_equal(third.votes[method].sum(axis=1), third.votes["lda"].sum(axis=1))
        assert third.confusion(method).trace() / 72 == pytest.approx(third.mean(method))
        assert_allclose(third.running_mean(method)[::2], [first.mean(method), third.mean(method)])
    assert_array_equal(
        last(features, splits=3, methods=["joint"]).votes["joint"], third.votes["joint"]
    )


def test_mistakes_come_worst_first_and_a_cell_holds_its_own(rng):
    features = features_of(stripes(rng, contrast=0))
    outcome, labels = last(features, splits=6, methods=["nearest"]), features.tiles.labels
    mistakes = outcome.mistakes("nearest", 10)
    shares = [each.times / each.tests for each in mistakes]
    assert shares == sorted(shares, reverse=True)
    assert [labels[each.tile] != each.given for each in mistakes] == 10 * [True]
    in_cell = outcome.mistakes("nearest", 99, (1, 2))
    assert sum(each.times for each in in_cell) == outcome.confusion("nearest")[1, 2] > 0


def test_a_half_split_cuts_each_picture_in_a_straight_line(rng):
    shapes = [(32, 32), (8, 40), (24, 56), (8, 8), (8, 8), (8, 8), (8, 8), (8, 8)]
    pictures = [np.zeros(shape, np.uint8) for shape in shapes]
    tiles, seen = cut_tiles(pictures, [0, 1, 1, 1, 2, 2, 2, 2], "abc", 8), set()
    assert most_training(tiles, "half") == 2
    for _ in range(20):
        train, test = draw_split(tiles, "half", None, rng)
        assert sorted([*train, *test]) == list(range(len(tiles.labels)))
        assert set(tiles.labels[train]) == set(tiles.labels[test]) == {0, 1, 2}
        for picture in range(3):
            a, b = (tiles.corners[part[tiles.pictures[part] == picture]] for part in (train, test))
            assert ((a.max(axis=0) < b.min(axis=0)) | (b.max(axis=0) < a.min(axis=0))).any()
        seen.add(frozenset(train))
    assert len(seen) > 15


def test_whole_pictures_and_their_copies_never_both_train_and_test(rng):
    a, b, c, d, e, f = (rng.integers(0, 256, (16, 8 * n), np.uint8) for n in (2, 3, 4, 2, 1, 4))
    tiles = cut_tiles([a, b, c, a[:, :8], d, e, f], [0, 0, 0, 0, 1, 1, 2], "xyz", 8)
    assert (default_split(tiles), list(tiles.picture_counts)) == ("pictures", [3, 2, 1])
    assert describe(tiles, "pictures", None).endswith("an easier test: z.")
    assert "flatters" in describe(tiles, "random", None)
    fewest = []
    for _ in range(30):
        train, test = draw_split(tiles, "pictures", None, rng)
        assert set(tiles.pictures[train]) & set(tiles.pictures[test]) == {6}
        assert (0 in tiles.pictures[train]) == (3 in tiles.pictures[train])
        assert set(tiles.labels[train]) == set(tiles.labels[test]) == {0, 1, 2}
        fewest.append(np.bincount(tiles.labels[train]).min())
    assert most_training(tiles, "pictures") == min(fewest)


def test_by_default_knowing_a_picture_does_not_pass_for_knowing_its_class():
    # Every picture is unlike the others, and its nearest neighbours are of other classes.
    pictures = [stripes_at(angle, (48, 48), angle) for angle in range(0, 180, 15)]
    tiles = cut_tiles(pictures, [0, 1, 2] * 4, "abc", 16)
    features = finish(TileFeatures.of(tiles, filter_bank()))
    fair, leaky = (last(features, splits=4, split=x, methods=["mixture"]) for x in (None, "random"))
    assert fair.mean("mixture") < 0.4 < 0.55 < leaky.mean("mixture")
    *_, curve = learning_curve(features, splits=1)
    assert max(each[-1] for each in curve.accuracies.values()) < 0.5


def test_the_learning_curve_grows_and_rises(rng):
    curves = list(learning_curve(features_of(stripes(rng, contrast=4)), splits=3))
    assert [len(curve.accuracies["joint"]) for curve in curves] == list(np.repeat(range(1, 8), 3))
    assert list(curves[-1].sizes) == [1, 2, 3, 4, 6, 8, 12]
    assert curves[-1].accuracies["joint"][-1] > curves[-1].accuracies["joint"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": 0}, "number of splits"),
        ({"split": "thirds"}, "split must be one of"),
        ({"methods": ["svm"]}, "method must be one of"),
        ({"training": 16}, "1 to 15"),
        ({"training": 9, "split": "half"}, "1 to 8"),
    ],
)
def test_bad_options_are_named(options, message, rng):
    with pytest.raises(ValueError, match=message):
        last(features_of(stripes(rng)), **options)
