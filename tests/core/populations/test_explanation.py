"""What tells classes apart, and the map of the populations."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, stats
from scipy.spatial.distance import pdist, squareform

from raolab.core import family
from raolab.core.errors import InputError
from raolab.core.populations.aspects import Aspect, Statistic, statistics
from raolab.core.populations.explanation import explain
from raolab.core.populations.scaling import Distances, scale
from raolab.core.populations.shares import Shares
from raolab.core.steps import finish
from support.simulated_classes import CHANGES, population_set, two_classes


def named(populations):
    return [each.aspect for each in finish(explain(populations, populations.labels)).findings]


@pytest.mark.parametrize("each", [40, 600])
@pytest.mark.parametrize("change", CHANGES)
def test_only_what_differs_is_named(change, each):
    populations = two_classes(change, each)
    (found,) = finish(explain(populations, populations.labels)).findings
    kind = "shape" if change in ("skewness", "tails") else change
    assert found.aspect == Aspect(kind, (1, 2) if kind == "correlation" else (1,))
    assert (found.high, found.low) == ((1,), (0,))
    assert found.accuracy > 0.7


def test_heavy_tails_are_no_spread_in_small_populations():
    assert named(two_classes("tails", 2000, size=8)) == [Aspect("shape", (1,))]


@pytest.mark.parametrize("each", [3, 30])
def test_classes_that_do_not_differ_seldom_get_a_finding(each):
    assert sum(bool(named(two_classes(None, each, seed=seed))) for seed in range(60)) <= 2


def test_a_large_difference_shows_among_three_populations_a_class():
    rng = np.random.default_rng(0)
    rows = [rng.normal([0, 9 * (at > 2)], size=(30, 2)) for at in range(6)]
    labels = np.arange(6) // 3
    (found,) = finish(explain(population_set(rows, labels), labels)).findings
    assert (found.aspect, found.accuracy) == (Aspect("level", (1,)), 1)


@pytest.mark.parametrize("has_rows", [True, False])
def test_size_is_no_finding(has_rows):
    rng, labels = np.random.default_rng(0), np.arange(1000) % 2
    populations = population_set([rng.exponential(size=(5 + 60 * k, 2)) for k in labels], labels)
    assert named(populations if has_rows else replace(populations, samples=None)) == []


def test_labels_drawn_for_whole_groups_are_no_finding():
    rng, groups = np.random.default_rng(0), np.arange(24).repeat(20)
    levels = rng.normal(0, 3, (24, 3))
    populations = population_set([rng.normal(levels[g], size=(20, 3)) for g in groups], groups % 2)
    assert named(populations) != []
    assert named(replace(populations, groups=groups)) == []


def test_standardised_populations_differ_in_neither_level_nor_spread():
    populations = two_classes("skewness", 40)
    rows = populations.samples.packed()[0].T.reshape(len(populations), -1, 3)
    found = named(population_set(list(stats.zscore(rows, axis=1)), populations.labels))
    assert found == [Aspect("shape", (1,))]


def test_a_band_of_0_and_1_has_only_a_level():
    rng, labels = np.random.default_rng(0), np.arange(80) % 2
    rows = [1.0 * (rng.random((50, 1)) < 0.2 + 0.5 * k) for k in labels]
    assert named(population_set(rows, labels)) == [Aspect("level", (0,))]


def test_the_spread_of_skewed_values_is_listed_under_their_level():
    rng, labels = np.random.default_rng(0), np.arange(90) % 3
    populations = population_set([rng.exponential(2**k, (40, 1)) for k in labels], labels)
    found = finish(explain(populations, labels)).findings
    assert [(x.aspect.kind, x.follows_level) for x in found] == [("level", False), ("spread", True)]


def test_one_class_is_refused():
    populations = two_classes(None, 3)
    with pytest.raises(InputError, match="two classes"):
        finish(explain(populations, 0 * populations.labels))


def test_statistics_agree_with_scipy_where_values_are_missing():
    rng = np.random.default_rng(0)
    rows = [rng.gamma(2, size=(n, 2)) for n in (9, 30, 200)]
    rows[1][::4, 0] = np.nan
    found = finish(statistics(population_set(rows, np.arange(3)), np.arange(3)))
    for at, own in enumerate(rows):
        whole = own[~np.isnan(own[:, 0])]
        shape = [found[Statistic(Aspect("shape", (0,)), x)][at] for x in ("skewness", "tails")]
        assert shape == pytest.approx(stats.lmoment(whole[:, 0], [3, 4]), abs=1e-6)
        r = found[Statistic(Aspect("correlation", (0, 1)))][at]
        assert r == pytest.approx(stats.pearsonr(*whole.T).statistic, abs=1e-6)


def fisher_rao_table(populations, metric):
    everyone = np.arange(len(populations))
    return np.sqrt(2) * finish(Distances.among([populations], metric)).between(everyone, everyone)


def test_distances_add_the_squares_of_each_bands_own():
    populations = two_classes("level", 3)
    shares = Shares.of(tuple("abcde"), np.random.default_rng(0).integers(1, 30, (6, 5)) * 1.0)
    points, values = populations.points[:, :2], shares.values
    squares = (family("normal").distance(points[:, None], points) ** 2).sum(axis=-1)
    squares += (2 * np.arccos((np.sqrt(values) @ np.sqrt(values).T).clip(0, 1))) ** 2
    found = fisher_rao_table(replace(populations, shares={2: shares}), "fisher-rao")
    assert found == pytest.approx(np.sqrt(squares), abs=1e-6)


def test_the_distance_with_correlations_is_calvo_and_ollers():
    rng = np.random.default_rng(0)
    rows = [rng.normal(k, size=(20_000, 2)) @ [[1, k], [0, 2]] for k in range(2)]
    # The second moments of (x, 1) are the embedding.
    a, b = (x.T @ x / len(x) for x in (np.c_[own, np.ones(len(own))] for own in rows))
    expected = np.sqrt((np.log(linalg.eigvalsh(a, b)) ** 2).sum() / 2)
    found = fisher_rao_table(population_set(rows, np.arange(2)), "calvo-oller")
    assert found[0, 1] == pytest.approx(expected, rel=1e-3)


def test_a_flat_set_is_mapped_exactly_and_a_new_file_moves_nothing():
    # Laws that differ only in two standard deviations lie in a plane. They are more than landmarks.
    populations = two_classes(None, 600)
    points = np.stack([np.zeros((1200, 2)), populations.points[:, :2, 1]], axis=-1)
    flat = replace(populations, points=points, bands=("x", "y"))
    alone, both = finish(scale([flat])), finish(scale([flat, replace(flat, points=points[:5])]))
    assert alone.landmarks < len(flat)
    assert np.allclose(pdist(alone.places), pdist(np.log(points[..., 1])), atol=1e-6)
    assert alone.faithfulness.distances_kept == pytest.approx(1)
    assert np.allclose(both.places, np.r_[alone.places, alone.places[:5]])


def test_a_map_that_loses_much_says_how_much():
    populations = two_classes(None, 30)
    found = finish(scale([populations]))
    true = squareform(fisher_rao_table(populations, "fisher-rao"), checks=False) / np.sqrt(2)
    kept = 1 - np.abs(true - pdist(found.places)).sum() / true.sum()
    assert found.faithfulness.distances_kept == pytest.approx(kept)
    assert kept < 0.8


def test_neighbours_use_all_bands_and_skip_the_population_itself():
    sds = np.exp([[0, 0], [3, 4], [0, 0], [0, 6], [1, 0]])
    nearest, distances = finish(Distances(np.stack([0 * sds, sds], axis=-1)).nearest(2, count=9))
    assert nearest.tolist() == [0, 4, 1, 3]
    assert distances == pytest.approx([0, 1, 5, 6])
