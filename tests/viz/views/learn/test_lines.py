import numpy as np
import pytest
from scipy import integrate, optimize, stats

from raolab.core import family
from raolab.core.arithmetic import evaluate
from raolab.core.geometry.normal import kl_divergence
from raolab.viz.views.learn.parts import EXPONENTIAL, FISHER, MIXTURE
from support.reader import Reader

TRIANGLES = np.random.default_rng(1).uniform([-3, 0.4], [3, 3], (10, 3, 2))


@pytest.fixture
def reader():
    return Reader("lines")


def test_data_from_the_wider_bell_diverge_more(reader):
    for a, b, _ in TRIANGLES:
        reader.put("lines-divergence-pair", A=a, B=b)
        assert (reader.number("divergence.kl_ab") > reader.number("divergence.kl_ba")) == (
            a[1] > b[1]
        )


def test_up_close_both_divergences_are_half_the_squared_distance(reader):
    reader.put("lines-divergence-pair", A=(0, 2), B=(0.05, 2.03))
    for name in ("divergence.kl_ab", "divergence.kl_ba"):
        assert reader.number(name) == pytest.approx(
            reader.number("divergence.half_squared"), rel=0.03
        )


def test_the_m_blend_covers_and_the_e_blend_leans_to_the_narrower_end(reader):
    reader.put("lines-blends-ends", A=(-2, 1), B=(2, 2))
    assert reader.part("lines-blends-m-point").places[0] == pytest.approx([0, np.sqrt(6.5)])
    assert reader.part("lines-blends-e-point").places[0] == pytest.approx([-1.2, np.sqrt(1.6)])
    e, fisher, m = (
        np.interp(np.linspace(-1.9, 1.9, 9), *reader.path("lines-blends-plane", colour).T)
        for colour in (EXPONENTIAL, FISHER, MIXTURE)
    )
    assert ((e < fisher) & (fisher < m) & (e < 2)).all()


def test_the_legs_add_up_and_q_is_the_best_model_on_the_line(reader):
    for p, q, r in TRIANGLES:
        reader.put("lines-triangle-corners", P=p, Q=q, R=r)
        first, second, both, direct = (
            reader.number(f"triangle.{x}") for x in ("first", "second", "sum", "direct")
        )
        assert reader["triangle"].quantities()["angle"] == pytest.approx(90)
        assert first + second == pytest.approx(both, abs=1e-9) and both == direct
        shown = reader.part("lines-triangle-corners-R").place
        assert [first, second] == pytest.approx(kl_divergence([p, q], [q, shown]), abs=1e-3)
        line = reader.path("lines-triangle-plane", EXPONENTIAL)
        assert kl_divergence(p, line).min() >= kl_divergence(p, q) - 1e-12


def test_a_sharper_corner_makes_the_direct_way_less(reader):
    reader.send("lines-triangle-square", "set", False)
    assert reader["triangle"].quantities()["angle"] == pytest.approx(90)
    sharp = set()
    for p, q, r in TRIANGLES:
        reader.put("lines-triangle-corners", P=p, Q=q, R=r)
        sharp.add(is_sharp := reader["triangle"].quantities()["angle"] < 90)
        assert is_sharp == (reader.number("triangle.direct") < reader.number("triangle.sum"))
    assert sharp == {True, False}


def blend(reader, alpha):
    reader.set("lines-blends-alpha", alpha)
    return reader.part("lines-blends-blend").places[0]


@pytest.mark.parametrize(
    ("alpha", "cost"),
    [
        (-1, lambda end, c: kl_divergence(end, c)),
        (0, lambda end, c: family("normal").distance(end, c) ** 2),
        (1, lambda end, c: kl_divergence(c, end)),
    ],
)
def test_each_midpoint_is_nearest_to_both_ends_in_its_own_sense(reader, alpha, cost):
    ends = reader["blends"].ends
    best = optimize.minimize(lambda c: cost(ends, c).sum(), [0, 1], bounds=[(-4, 4), (0.1, 9)])
    assert blend(reader, alpha) == pytest.approx(best.x, abs=1e-3)


def test_the_bell_narrows_as_alpha_grows_and_the_path_is_shortest_at_zero(reader):
    widths, lengths = [], []
    for alpha in np.linspace(-1, 1, 9):
        widths.append(blend(reader, alpha)[1])
        path = reader.path("lines-blends-plane", "ink")
        lengths.append(family("normal").distance(path[1:], path[:-1]).sum())
    assert (np.diff(widths) < 0).all() and np.argmin(lengths) == 4


def moments(density):
    mass, first, second = (
        integrate.quad(lambda x, k=k: x**k * density(x), -20, 25)[0] for k in range(3)
    )
    return first / mass, second / mass - (first / mass) ** 2


def test_m_pools_the_data_and_e_multiplies_the_densities(reader):
    reader.set("lines-blends-share", 0.3)
    a, b = (stats.norm(*end).pdf for end in reader["blends"].ends)
    for alpha, density in (
        (-1, lambda x: 0.7 * a(x) + 0.3 * b(x)),
        (1, lambda x: a(x) ** 0.7 * b(x) ** 0.3),
    ):
        assert blend(reader, alpha) ** [1, 2] == pytest.approx(moments(density))


def test_the_turn_is_half_the_area_and_e_and_m_are_flat(reader):
    for a, b in np.random.default_rng(0).uniform([-2, 0.7], [2, 2.7], (4, 2, 2)):
        reader.put("lines-loop-corners", A=a, B=b)
        area = integrate.dblquad(lambda sd, _: 2**0.5 / sd**2, a[0], b[0], a[1], b[1])[0]
        for alpha, turn in ((0, np.degrees(area / 2)), (1, 0), (-1, 0)):
            reader.set("lines-loop-alpha", alpha)
            expected = {"turn": turn, "length": 1, "area": area}
            assert reader["loop"].quantities() == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("alpha", [-1, -0.4, 0, 1])
def test_the_right_angle_needs_a_dual_pair_unless_alpha_is_zero(reader, alpha):
    reader.set("lines-pair-alpha", alpha)
    assert (reader.number("pair.angle"), reader.number("pair.inner")) == (90, 0)
    assert (reader.number("pair.length_u") == 1) == (alpha == 0)
    reader.set("lines-pair-dual", False)
    assert (reader.number("pair.angle") == 90) == (alpha == 0)


def test_the_exercises_numbers(reader):
    pooled, multiplied = (x.answer for x in reader.view.script.exercises[:2])
    for m in (2, 7):
        a, b, wide = stats.norm().pdf, stats.norm(m).pdf, stats.norm(m, 2).pdf
        assert evaluate(pooled, {"m": m}) == pytest.approx(
            moments(lambda x, a=a, b=b: a(x) + b(x))[1]
        )
        mean, _ = moments(lambda x, a=a, b=wide: np.sqrt(a(x) * b(x)))
        assert evaluate(multiplied, {"m": m}) == pytest.approx(mean)


def test_the_quarter_turn_is_reached_as_the_solution_says(reader):
    assert reader.number("loop.turn") < 90
    reader.put("lines-loop-corners", A=(-1.5, 0.8), B=(1.5, 2.5))
    assert (reader.number("loop.area"), round(reader.number("loop.turn"))) == (3.61, 103)


def test_the_largest_loop_turns_by_less_than_a_half_so_the_angle_never_wraps(reader):
    reader.put("lines-loop-corners", A=(-9, 0.01), B=(9, 9))
    found = reader["loop"].quantities()
    assert found["turn"] == pytest.approx(np.degrees(found["area"] / 2))


def test_ends_with_one_mean_have_one_path(reader):
    reader.put("lines-blends-ends", A=(1, 0.7), B=(1, 2))
    for alpha in (-1, -0.5, 0, 0.5, 1):
        reader.set("lines-blends-alpha", alpha)
        mu, sigma = reader.path("lines-blends-plane", "ink").T
        assert mu == pytest.approx(1) and (np.diff(sigma) > 0).all()
