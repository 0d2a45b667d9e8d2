import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from raolab.core.arithmetic import evaluate
from raolab.viz.scene.layers import Lines
from raolab.viz.views.learn.parts import EXPONENTIAL, FISHER, MIXTURE
from support.reader import Reader

COUNTS = np.arange(60)
LAWS = {
    "poisson": lambda theta: stats.poisson(np.exp(theta)),
    "coin": lambda theta: stats.bernoulli(special.expit(theta)),
}


@pytest.fixture
def reader():
    return Reader("exponential")


@pytest.fixture(params=LAWS)
def law(request, reader):
    for name in ("bowl", "mirror", "gap"):
        assert (
            reader.send(f"exponential-{name}-family", "choose", list(LAWS).index(request.param))
            == ""
        )
    return LAWS[request.param]


def potential(law, theta):
    """The count 0 has h = 1 and T = 0 in both families."""
    return -law(theta).logpmf(0)


def bar(reader, plot, colour):
    lines = reader.layers(f"exponential-{plot}", Lines)
    (ends,) = next(x.paths for x in lines if (x.colour, x.width) == (colour, 5))
    return ends[1, 1] - ends[0, 1]


@pytest.mark.parametrize("theta", [-1.2, 0, 1.7])
def test_the_slope_is_the_mean_and_the_bend_is_the_variance(reader, law, theta):
    reader.put("exponential-bowl-psi", A=(theta, 0))
    found = reader["bowl"].quantities()
    assert (found["slope"], found["bend"]) == pytest.approx(law(theta).stats())
    x, y = reader.path("exponential-bowl-psi", EXPONENTIAL).T
    assert y == pytest.approx(potential(law, x))
    near = potential(law, theta + np.array([-1e-3, 0, 1e-3]))
    assert np.diff(near, 2)[0] / 1e-6 == pytest.approx(found["bend"], rel=1e-5)
    x, y = reader.path("exponential-bowl-psi", FISHER).T
    assert np.polyfit(x - theta, y, 2) == pytest.approx(
        [found["bend"] / 2, found["slope"], near[1]]
    )


@pytest.mark.parametrize("theta", [-1.2, 0.3, 1.7])
def test_the_bars_are_the_potential_and_its_legendre_transform(reader, law, theta):
    eta = law(theta).mean()
    reader.put("exponential-mirror-phi", A=(eta, 0))
    best = optimize.minimize_scalar(lambda t: potential(law, t) - t * eta, bounds=(-4, 4))
    psi, phi = potential(law, theta), -best.fun
    expected = {"theta": theta, "eta": eta, "psi": psi, "phi": phi}
    assert reader["mirror"].quantities() == pytest.approx(expected)
    bars = [bar(reader, f"mirror-{x}", c) for x in ("psi", "phi") for c in (EXPONENTIAL, MIXTURE)]
    assert bars == pytest.approx([psi, -phi, -psi, phi])
    is_coin = law is LAWS["coin"]
    assert phi == pytest.approx(-law(theta).entropy() if is_coin else eta * np.log(eta) - eta)


@pytest.mark.parametrize(("a", "b"), [(0, 1.5), (1.8, -1.5), (-1.5, 1.8), (0.4, 0.4)])
def test_both_gaps_are_kl_and_stay_in_sight(reader, law, a, b):
    reader.put("exponential-gap-psi", A=(a, 0), B=(b, 0))
    kl = stats.entropy(law(a).pmf(COUNTS), law(b).pmf(COUNTS))
    assert reader.number("gap.kl_ab") == pytest.approx(kl, abs=5e-4)
    for plot, end in (("psi", "B"), ("phi", "A")):
        assert bar(reader, f"gap-{plot}", 4) == pytest.approx(kl, abs=1e-9)
        foot = reader.part(f"exponential-gap-{plot}-{end}").place[1] - kl
        assert foot > reader.part(f"exponential-gap-{plot}").box.bottom


def test_up_close_the_gap_is_a_parabolas_and_opposite_coins_are_symmetric(reader, law):
    reader.put("exponential-gap-psi", A=(1, 0), B=(1.01, 0))
    assert reader["gap"].quantities()["kl_ab"] == pytest.approx(law(1).var() * 1e-4 / 2, rel=0.01)
    reader.put("exponential-gap-psi", A=(-2, 0), B=(2, 0))
    assert (reader.says("gap.kl_ab") == reader.says("gap.kl_ba")) == (law is LAWS["coin"])


def maps(reader, point):
    reader.drag("exponential-maps-mean-point", (point[0], point[0] ** 2 + point[1] ** 2))
    return np.array([reader.part(f"exponential-maps-{x}-point").place for x in ("natural", "mean")])


def test_the_two_maps_name_one_normal_and_their_steps_multiply_to_a_squared_length(reader):
    theta, eta = before = maps(reader, (0.4, 1.2))
    mass, *sums = (
        integrate.quad(lambda x, k=k: x**k * np.exp(theta @ [x, x * x]), -20, 20)[0]
        for k in range(3)
    )
    assert np.divide(sums, mass) == pytest.approx(eta)
    steps = maps(reader, (0.4001, 1.2002)) - before
    assert steps[0] @ steps[1] == pytest.approx((1e-8 + 2 * 4e-8) / 1.2**2, rel=1e-3)


def test_the_patch_stays_in_sight_and_its_two_areas_are_inverse(reader):
    products = []
    for point in ((1, 0.7), (-1, 1.5), (0, 0.7), (0, 1.5)):
        maps(reader, point)
        areas = []
        for plot in ("exponential-maps-natural", "exponential-maps-mean"):
            (x, y), box = reader.path(plot, FISHER).T, reader.part(plot).box
            assert box.left < x.min() < x.max() < box.right
            assert box.bottom < y.min() < y.max() < box.top
            areas.append(abs(np.trapezoid(y, x)))
        products.append(np.prod(areas))
    assert products == pytest.approx([products[0]] * 4, rel=0.01)


def test_the_exercises_numbers(reader):
    bend, gap = (x.answer for x in reader.view.script.exercises[:2])
    assert evaluate(bend, {"t": 1.5}) == pytest.approx(LAWS["coin"](1.5).var())
    assert evaluate(gap, {"m": 5}) == pytest.approx(
        stats.entropy(*stats.poisson.pmf(COUNTS, [[1], [5]]))
    )


def test_the_lowest_point_of_phi_meets_the_goal(reader, law):
    assert abs(reader.number("mirror.theta")) > 1
    curve = reader.path("exponential-mirror-phi", MIXTURE)
    reader.put("exponential-mirror-phi", A=curve[curve[:, 1].argmin()])
    assert reader.number("mirror.theta") == pytest.approx(0, abs=0.08)
