import numpy as np
import pytest

from support.tasks import task


@task("pull the tips of A and B outwards")
def needles_swell_only_when_they_cross(figure):
    figure.move("film-tip-A", -9.2, 0)
    figure.move("film-tip-B", 12.5, 3.3)
    assert figure.number("film.plain") > 4
    assert figure.number("film.geodesic") == 1
    figure.check_labels()
    figure.move("film-tip-B", 15.8, 0)
    assert figure.number("film.plain") < 1.05


@task("take A once round the middle")
def once_round_is_half_a_turn(figure):
    for angle in (100, 190, 280, 340, 40):
        figure.move("one-shape", 0.5 * np.cos(np.radians(angle)), 0.5 * np.sin(np.radians(angle)))
        assert figure.number("one.tilt") == pytest.approx(angle / 2, abs=2)
        figure.check_labels()
    correlation, spread = figure.number("one.correlation"), figure.number("one.first")
    figure.set("one-size", 2)
    assert figure.number("one.correlation") == correlation
    assert figure.number("one.first") > 1.4 * spread


@task("set the size of B to 4")
def the_bulge_shrinks(figure):
    figure.set("path-size", 4)
    assert figure.number("path.size_distance") == 1.39
    assert figure.number("path.swelling") > 2
    figure.check_labels()
    figure.move("path-shape-B", 0.4, 0.15)
    assert 1.25 <= figure.number("path.swelling") < 1.35


@task("raise the largest turn")
def each_average_wins_once(figure):
    figure.set("many-turn", 90)
    figure.set("many-rows", 3)
    assert figure.number("many.turned_centre") == 1 < 1.7 < figure.number("many.turned_plain")
    assert figure.number("many.fitted_plain") == pytest.approx(1, abs=0.06)
    assert figure.number("many.fitted_centre") == pytest.approx(0.5, abs=0.06)
