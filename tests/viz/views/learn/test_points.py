import numpy as np
import pytest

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


def test_monkey(reader):
    assert reader.survives_a_monkey(60)
