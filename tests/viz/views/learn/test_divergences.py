import numpy as np
import pytest
from scipy import integrate, stats

from raolab.viz.views.learn.parts import MIXTURE
from support.reader import Reader

X = np.linspace(-60, 60, 12001)


@pytest.fixture
def reader():
    return Reader("divergences")


def normal(mu, sigma):
    return stats.norm.logpdf(X, mu, sigma)


def kl(log_p, log_q):
    return integrate.simpson(np.exp(log_p) * (log_p - log_q), x=X)


def fit(reader, alpha):
    reader.set("divergences-fit-alpha", alpha)
    return reader.number("fit.mu"), reader.number("fit.sigma")


def test_each_kl_is_the_area_that_is_drawn(reader):
    assert reader.says("order.kl_ab") == reader.says("order.kl_ba")
    reader.put("divergences-order-pair", B=(0, 3))
    a, b = normal(0, 1), normal(0, 3)
    for colour, (name, exact, said) in enumerate([("ab", kl(a, b), 0.65), ("ba", kl(b, a), 2.9)]):
        x, y = reader.path("divergences-order-terms", colour).T
        assert np.trapezoid(y, x) == pytest.approx(exact, abs=1e-3)
        assert reader.number(f"order.kl_{name}") == round(exact, 2) == said


def test_a_detour_is_shorter():
    a, b, c = (normal(mu, 1) for mu in range(3))
    assert (kl(a, c), kl(a, b), kl(b, c)) == pytest.approx((2, 0.5, 0.5))


def test_forward_covers_and_reverse_chooses(reader):
    lumps = np.logaddexp(np.log(0.6) + normal(-2, 0.6), np.log(0.4) + normal(2, 0.6))
    mean = np.average(X, weights=np.exp(lumps))
    sd = np.sqrt(np.average((X - mean) ** 2, weights=np.exp(lumps)))
    assert fit(reader, -1) == (round(mean, 2), round(sd, 2))
    assert fit(reader, 0.2)[1] > 1.9 and fit(reader, 0.25)[1] < 0.62
    assert fit(reader, 1) == (-2, 0.6)
    assert round(kl(normal(-2, 0.6), lumps), 2) == round(-np.log(0.6), 2) == 0.51
    assert round(kl(normal(mean, sd), lumps), 2) == 1.28
    around = [normal(2 + x, 0.6 + y) for x, y in [(0.1, 0), (-0.1, 0), (0, 0.1), (0, -0.1)]]
    assert kl(normal(2, 0.6), lumps) < min(kl(each, lumps) for each in around)


def test_reverse_covers_lumps_that_overlap(reader):
    reader.put("divergences-fit", left=(-1, 0.4), right=(1, 0.266))
    assert fit(reader, 1)[1] > 1
    assert fit(reader, 1) == pytest.approx(fit(reader, -1), abs=0.1)


def test_the_goal_can_be_reached(reader):
    assert reader.number("fit.mu") < 1
    reader.drag("divergences-fit-right", (2, 0.35))
    assert fit(reader, 1) == (2, 0.6)


def test_the_rings_stray_in_proportion_to_their_radius(reader):
    strays = []
    for radius in (1, 0.1, 0.05):
        reader.set("divergences-near-radius", radius)
        strays.append(reader["near"].quantities()["stray"])
    assert strays[0] > 0.2 and strays[2] < 0.02
    assert strays[1] / strays[2] == pytest.approx(2, rel=0.05)


@pytest.mark.parametrize("sigma", [0.1, 1, 3])
def test_only_wasserstein_ignores_the_width(reader, sigma):
    reader.set("divergences-sand-sigma", sigma)
    a, b, found = normal(-1, sigma), normal(1, sigma), reader["sand"].quantities()
    levels = np.linspace(0.01, 0.99, 99)
    travel = stats.norm.ppf(levels, 1, sigma) - stats.norm.ppf(levels, -1, sigma)
    hellinger = 2 * integrate.simpson((np.exp(a / 2) - np.exp(b / 2)) ** 2, x=X)
    assert found == pytest.approx(
        {
            "wasserstein": np.sqrt(np.mean(travel**2)),
            "fisher": np.sqrt(2) * np.arccosh(1 + 1 / sigma**2),
            "kl": kl(a, b),
            "hellinger": hellinger,
        }
    )
    assert sigma > 0.1 or hellinger == pytest.approx(4)
    assert sigma < 3 or np.sqrt(2 * hellinger) == pytest.approx(found["fisher"], rel=0.02)


def test_the_numbers_of_the_exercises():
    for s in (2, 6):
        assert kl(normal(0, s), normal(0, 1)) == pytest.approx((s**2 - 1) / 2 - np.log(s))
    fair, loaded = [1] * 6, [1] * 5 + [0]
    assert stats.entropy(fair, loaded) == np.inf
    assert round(stats.entropy(loaded, fair), 2) == 0.18


def test_a_is_the_first_argument_on_the_rings(reader):
    for point in reader.path("divergences-near-balls", MIXTURE)[::12]:
        assert kl(normal(0, 1), normal(*point)) == pytest.approx(0.5, abs=1e-3)
