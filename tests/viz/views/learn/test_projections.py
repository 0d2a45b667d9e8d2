import numpy as np
import pytest
from scipy import optimize, stats

from raolab.core.geometry.charts.simplex import Triangle
from raolab.core.geometry.information_projection import maximum_entropy, ring
from support.reader import Reader

FIELDS = np.random.default_rng(1).dirichlet([3, 3, 3], 6).round(2)
FIELDS[:, 2] = 1 - FIELDS[:, :2].sum(axis=1)


@pytest.fixture
def reader():
    return Reader("projections")


def put(reader, handle, shares):
    reader.drag(f"projections-{handle}", Triangle().project(np.array(shares)))


def genes(t):
    return stats.binom.pmf([0, 2, 1], 2, t)


def least(loss, bounds=(0, 1)):
    return optimize.minimize_scalar(loss, bounds=bounds).x


@pytest.mark.parametrize("p", FIELDS)
def test_the_foot_has_the_most_likelihood_and_the_printed_sum_adds_up(reader, p):
    put(reader, "fit-data", p)
    t = least(lambda t: -p @ np.log(genes(t)))
    assert reader.number("fit.best") == pytest.approx(t, abs=6e-4)
    assert t == pytest.approx(p[1] + p[2] / 2, abs=1e-4)
    for model in (0.1, 0.37, 0.9):
        put(reader, "fit-model", genes(model))
        q, r = genes(t), genes(model)
        printed = [reader.number(f"fit.{name}") for name in ("first", "second", "direct")]
        assert printed == pytest.approx(stats.entropy([p, q, p], [q, r, r], axis=1), abs=1.1e-3)
        assert printed[0] + printed[1] == pytest.approx(printed[2], abs=1e-12)


@pytest.mark.parametrize("p", [(0.42, 0.3, 0.28), (0.545, 0.425, 0.03), (0.98, 0.01, 0.01)])
def test_the_reverse_projection_agrees_with_an_optimiser(reader, p):
    put(reader, "both-data", p)
    t = least(lambda t: stats.entropy(genes(t), p), (0, 0.5))
    assert reader["both"].quantities()["e_best"] == pytest.approx(t, abs=3e-4)
    assert reader["both"].quantities()["m_dips"] == 1


def test_a_symmetric_field_with_little_pink_has_two_reverse_projections(reader):
    put(reader, "both-data", (0.48, 0.48, 0.04))
    assert reader.part("projections-both-e-feet").hollow.tolist() == [False, False]


def test_three_members_of_the_ring_tie_at_its_centre(reader):
    reader["ring"].data = np.full(2, 1 / 3)
    assert len(reader.part("projections-ring-m-feet").places) == 3
    losses = stats.entropy(np.ones(3), ring(np.arange(360)), axis=-1)
    assert np.flatnonzero(losses < losses.min() + 1e-12).tolist() == [60, 180, 300]


def test_a_rival_loses_its_divergence_in_entropy(reader):
    reader.drag("projections-die-mean", (0.2, -0.12))
    put(reader, "die-rival", r := (0.25, 0.65, 0.1))
    faces = np.array([1, 3, 2])
    ratio = optimize.brentq(lambda x: x**faces @ (faces - 2.4), 0.1, 10)
    printed = [reader.number(f"die.{name}") for name in ("rival", "gap", "entropy")]
    exact = stats.entropy(r), stats.entropy(r, ratio**faces), stats.entropy(ratio**faces)
    assert printed == pytest.approx(exact, abs=1.5e-3)
    assert printed[0] + printed[1] == pytest.approx(printed[2], abs=1e-12)
    assert reader.number("die.ratio") == pytest.approx(ratio, abs=0.005)


def test_the_arch_misses_the_uniform_distribution_and_the_most_entropy():
    assert stats.entropy(genes(least(lambda t: -stats.entropy(genes(t))))) < np.log(3) - 0.05
    assert stats.entropy(maximum_entropy(1.5)) > stats.entropy(genes(0.25)) + 0.03
    assert genes(0.25) @ [1, 3, 2] == pytest.approx(1.5)


def test_the_goals_are_open_at_first_and_met_by_their_solutions(reader):
    assert reader.number("fit.first") > 0.1 and abs(reader.number("die.ratio") - 2) > 0.06
    put(reader, "fit-data", (0.56, 0.06, 0.38))
    assert (reader.number("fit.best"), reader.number("fit.first")) == (0.25, 0)
    reader.drag("projections-die-mean", (0.215, -0.12))
    assert reader.number("die.ratio") == pytest.approx(2, abs=0.015)


@pytest.mark.parametrize("place", [(-9, -9), (9, -9), (0, 9), (0, -9), (9, 9), (0, 0.433)])
def test_a_drag_to_any_extreme_leaves_every_value_finite(reader, place):
    for handle in reader.all("Handle"):
        reader.drag(handle["id"], place)
    for name in ("fit", "both", "ring", "die"):
        assert np.isfinite(list(reader[name].quantities().values())).all()
