import numpy as np
import pytest
from scipy.stats import bernoulli, chi, norm

from raolab.core.arithmetic import evaluate
from raolab.viz.views.learn.parts import FISHER
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("fisher")


def kl(p, q):
    x = np.linspace(-30, 30, 6001)
    return np.trapezoid(norm.pdf(x, *p) * (norm.logpdf(x, *p) - norm.logpdf(x, *q)), x)


def test_the_nudged_bell_is_higher_at_the_observation(reader):
    for x in np.linspace(-2.5, 2.5, 11):
        reader.drag("fisher-pull-observation", (x, 0))
        assert np.interp(x, *reader.path("fisher-pull-bell", 1).T) > norm.pdf(x)
        assert np.sign(reader.number("pull.by_mu")) == np.sign(x)
        assert np.sign(reader.number("pull.by_sigma")) == np.sign(abs(x) - 1)


@pytest.mark.parametrize(("sigma", "size"), [(1.2, 10), (0.7, 50), (1.6, 100)])
def test_the_clouds_follow_the_information_and_its_inverse(reader, sigma, size):
    reader.put("fisher-cloud-truth", A=(0.5, sigma))
    reader.set("fisher-cloud-size", size)
    for name, factor in (("mu", 1), ("sigma", 2)):
        information = factor / sigma**2
        bound = (size * information) ** -0.5
        assert reader.number(f"cloud.information_{name}") == pytest.approx(information, abs=0.005)
        assert reader.number(f"cloud.variance_{name}") == pytest.approx(information, rel=0.2)
        assert reader.number(f"cloud.bound_{name}") == pytest.approx(bound, abs=5e-4)
        assert reader.number(f"cloud.scatter_{name}") == pytest.approx(bound, rel=0.1)
    assert reader.number("cloud.inside") == pytest.approx(95, abs=3)
    scores, fits = (
        np.ptp(reader.path(f"fisher-cloud-{x}", FISHER), 0) for x in ("scores", "plane")
    )
    assert scores[1] / scores[0] == pytest.approx(fits[0] / fits[1]) == 2**0.5


def test_widths_from_three_observations_average_72_percent(reader):
    reader.set("fisher-cloud-size", 3)
    widths = reader.part("fisher-cloud-estimates").places[:, 1]
    assert round(chi.mean(2) / 3**0.5, 2) == 0.72 == pytest.approx(widths.mean() / 1.2, abs=0.04)


def test_both_divergences_close_in_on_half_the_squared_distance(reader):
    errors = []
    for step in (1, 0.1, 0.01):
        a, b = (0, 1), (step, 1 + step)
        reader.put("fisher-near-two", A=a, B=b)
        found = reader["near"].quantities()
        assert (found["kl_ab"], found["kl_ba"]) == pytest.approx((kl(a, b), kl(b, a)))
        errors += [
            abs(kl(*x) - found["half_square"]) / found["distance"] ** 3 for x in ((a, b), (b, a))
        ]
    assert max(errors) < 0.5
    reader.put("fisher-near-two", B=(0, 1))
    assert reader.number("near.kl_ab") == reader.number("near.half_square") == 0


def test_the_exercises(reader):
    bottles, coin, longest, _ = reader.view.script.exercises
    size = round(evaluate(bottles.answer, {"s": 3, "e": 0.5}))
    means = np.random.default_rng(0).normal(0, 3, (5000, size)).mean(axis=1)
    assert means.std() == pytest.approx(0.5, rel=0.03)
    scores = (bernoulli.logpmf([0, 1], 0.2 + 1e-6) - bernoulli.logpmf([0, 1], 0.2 - 1e-6)) / 2e-6
    assert evaluate(coin.answer, {"t": 0.2}) == pytest.approx(scores**2 @ [0.8, 0.2])
    steps = np.array([[[0, 1], [0.1, 0]], [[0, 1], [0, 0.1]], [[0, 5], [0.4, 0]]])
    lengths = [100 * np.sqrt(2 * kl(start, start + step / 100)) for start, step in steps]
    assert lengths == pytest.approx([0.10, 0.14, 0.08], abs=0.005)
    assert list(longest.correct) == [np.argmax(lengths)]
    assert reader.number("pull.by_sigma") > 1
    reader.drag("fisher-pull-observation", (-1, 0))
    assert reader.number("pull.by_sigma") == 0
