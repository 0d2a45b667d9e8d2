import numpy as np
import pytest
from scipy import optimize, stats

from raolab.core import family
from raolab.core.geometry.charts.simplex import Triangle
from support.reader import Reader

P, Q = np.array([[0.6, 0.15, 0.25], [0.2, 0.4, 0.4]])


@pytest.fixture
def reader():
    return Reader("chernoff")


def test_the_chernoff_point_is_the_e_projection_of_each_die_onto_the_border(reader):
    border = {"type": "eq", "fun": lambda r: [r.sum() - 1, r @ np.log(Q / P)]}
    for die, other in ((P, Q), (Q, P)):
        found = optimize.minimize(
            stats.entropy,
            (P + Q) / 2,
            (die,),
            bounds=[(0.01, 1)] * 3,
            constraints=border,
            tol=1e-12,
        )
        shown = reader.part("chernoff-dice-point").places[0]
        assert shown == pytest.approx(Triangle().project(found.x), abs=1e-5)
        assert reader.number("dice.information") == pytest.approx(found.fun, abs=5e-4)
        assert found.fun < stats.entropy(die, other)


def test_the_bound_holds_and_its_gap_widens(reader):
    gaps = []
    for rolls in (1, 10, 40, 100):
        reader.set("chernoff-slow-rolls", rolls)
        first, both = np.triu_indices(rolls + 1)
        tallies = np.column_stack([first, both - first, rolls - both])
        exact = np.minimum(*(stats.multinomial.pmf(tallies, rolls, x) for x in (P, Q))).sum() / 2
        assert reader.number("slow.error") == pytest.approx(exact, rel=0.05)
        gaps.append(reader.number("slow.excess"))
    assert gaps == sorted(gaps) and gaps[0] > 1 and round(gaps[-1]) == 6
    values = reader["slow"].quantities()
    assert values["measured"] / values["information"] == pytest.approx(1.2, abs=0.025)
    assert values["refined"] == pytest.approx(exact, rel=0.1)


@pytest.mark.parametrize("rolls", [1, 3, 4, 10])
def test_the_prefactor_is_capped_below_four_rolls(reader, rolls):
    found = optimize.minimize_scalar(lambda t: P ** (1 - t) @ Q**t, bounds=(0, 1))
    t, total = found.x, found.fun
    variance = P ** (1 - t) * Q**t @ np.log(Q / P) ** 2 / total
    prefactor = 1 / (t * (1 - t) * np.sqrt(2 * np.pi * rolls * variance))
    assert (prefactor > 1) == (rolls < 4)
    reader.set("chernoff-slow-rolls", rolls)
    expected = min(prefactor, 1) * total**rolls / 2
    assert reader["slow"].quantities()["refined"] == pytest.approx(expected, rel=1e-3)


def test_the_simulated_dots_stop_before_the_chart_does(reader):
    assert 4 < len(reader.part("chernoff-dice-simulated").places) < 10


@pytest.mark.parametrize("gap", [1, 2.5, 5])
def test_normals_of_equal_width_meet_halfway(reader, gap):
    reader.put("chernoff-walk-ends", P=(-2, 1), Q=(gap - 2, 1))
    values = reader["walk"].quantities()
    assert (values["best"], values["information"]) == pytest.approx((0.5, gap**2 / 8))


def test_up_close_the_information_is_an_eighth_of_the_squared_distance(reader):
    reader.put("chernoff-walk-ends", P=(0, 2), Q=(0.05, 2.04))
    expected = family("normal").distance((0, 2), (0.05, 2.04)) ** 2 / 8
    assert reader["walk"].quantities()["information"] == pytest.approx(expected, rel=0.01)


def test_the_goal_is_open_at_first_and_met_by_its_solution(reader):
    assert reader.number("walk.best") > 0.5
    reader.put("chernoff-walk-ends", P=(-2, 3), Q=(2, 0.6))
    assert reader.number("walk.best") < 0.35


@pytest.mark.parametrize("place", [(-9, -9), (9, -9), (0, 9), (0, -9), (0, 0.3)])
def test_far_and_equal_pairs_leave_every_value_finite(reader, place):
    reader.set("chernoff-dice-rolls", 100)
    for handle in reader.all("Handle"):
        reader.drag(handle["id"], place)
        for name in ("dice", "rare", "walk"):
            assert np.isfinite(list(reader[name].quantities().values())).all()
