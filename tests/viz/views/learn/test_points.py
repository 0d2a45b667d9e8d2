import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import norm

from raolab.core.arithmetic import evaluate
from raolab.viz.scene.layers import Dots
from support.reader import Reader


@pytest.fixture
def reader():
    return Reader("points")


def test_the_bell_follows_the_point_and_keeps_its_area(reader):
    for mu, sigma in ((-2, 2), (3, 0.5)):
        reader.put("points-point-one", A=(mu, sigma))
        x, y = reader.path("points-point-bell", 0).T
        assert (reader.number("point.mu"), reader.number("point.sigma"), x[y.argmax()]) == (
            mu,
            sigma,
            mu,
        )
        assert np.trapezoid(y, x) == pytest.approx(1, abs=1e-3)


def test_naming_the_nearer_mean_is_the_best_rule_and_the_wide_pair_is_hard(reader):
    for game in ("narrow", "wide"):
        for _ in range(20):
            (dots,) = [
                each for each in reader.part(f"points-game-{game}").layers if isinstance(each, Dots)
            ]
            reader.send(f"points-game-{game}-{'AB'[int(dots.places[:, 0].mean() > 0)]}", "press")
        assert reader.says(f"game.{game}_yours") == reader.says(f"game.{game}_rule")
        assert "Game over" in reader.text(f"points-game-{game}-score")
    assert reader.says("game.narrow_yours") == "20" != reader.says("game.wide_yours")
    assert reader.number("game.narrow_ceiling") > 99.9
    assert 50 < reader.number("game.wide_ceiling") < 200 / 3
    reader.send("points-game-wide-again", "press")
    assert reader.says("game.wide_yours") == reader.says("game.wide_rounds") == "0"


def test_one_euclidean_step_is_hard_at_the_top_and_easy_at_the_bottom(reader):
    for sigma, accuracy in ((2.5, 57.9), (0.25, 97.7)):
        reader.put("points-ruler-two", A=(-0.5, sigma), B=(0.5, sigma))
        assert (reader.number("ruler.euclid"), reader.number("ruler.accuracy")) == (1, accuracy)


def test_a_change_of_unit_moves_only_the_ruler(reader):
    euclid, accuracy = reader.number("ruler.euclid"), reader.number("ruler.accuracy")
    reader.send("points-ruler-halve", "press")
    assert (reader.number("ruler.euclid"), reader.number("ruler.accuracy")) == (
        euclid / 2,
        accuracy,
    )


def best_chance(a, b):
    x = np.linspace(-60, 60, 120_001)
    return 1 - np.trapezoid(np.minimum(norm.pdf(x, *a), norm.pdf(x, *b)), x) / 2


def test_the_games_ceilings_are_those_of_a_mean_of_three(reader):
    for game, sigma in (("narrow", 0.25), ("wide", 2.5)):
        expected = 100 * best_chance((0, sigma / 3**0.5), (1, sigma / 3**0.5))
        assert reader.number(f"game.{game}_ceiling") == pytest.approx(expected, abs=0.006)


def test_the_top_of_the_map_gives_56_percent_and_can_be_halved(reader):
    reader.put("points-ruler-two", A=(-1, 9), B=(1, 9))
    assert round(100 * best_chance(*reader["ruler"].two)) == 56
    assert round(reader.number("ruler.accuracy")) == 56
    assert reader.find("points-ruler-halve")["enabled"]


def test_the_ruler_reads_the_cost_of_the_cheapest_plan(reader):
    grains = norm.ppf((np.arange(300) + 0.5) / 300)
    start, end = (mu + sigma * grains for mu, sigma in reader["sand"].heaps)
    costs = (start[:, None] - end) ** 2
    rows, columns = linear_sum_assignment(costs)
    assert (rows == columns).all()
    cheapest = np.sqrt(costs[rows, columns].mean())
    assert reader.number("sand.distance") == pytest.approx(cheapest, abs=0.006)


def test_the_exercises(reader):
    number, choice, _ = reader.view.script.exercises
    z = norm.ppf((np.arange(10**5) + 0.5) / 10**5)
    cost = np.sqrt(np.mean((3 + 4 * z - z) ** 2))
    assert evaluate(number.answer, {"m": 3, "s": 4}) == pytest.approx(cost, rel=1e-4)
    chances = [best_chance((0, sd), (gap, sd)) for gap, sd in ((10, 20), (2, 1), (0.3, 0.1))]
    assert list(choice.correct) == [np.argmax(chances)]
    assert reader.number("ruler.euclid") > 1
    reader.put("points-ruler-two", A=(0, 0.2), B=(0.8, 0.2))
    assert (reader.number("ruler.euclid"), reader.number("ruler.accuracy")) == (0.8, 97.7)
