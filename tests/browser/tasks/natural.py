import numpy as np
import pytest

from raolab.viz.views.learn.parts import EUCLID, EXPONENTIAL, FISHER
from support.tasks import task


def path(figure, plot, colour):
    lines = next(each for each in figure.drawn(plot, "Lines") if each["colour"] == colour)
    return np.reshape(lines["vertices"], (-1, 2))


@task("multiply feature 2 by 10")
def only_the_natural_path_stays(figure):
    before = {colour: path(figure, "race-weights", colour) for colour in (EUCLID, 4, FISHER)}
    assert figure.number("race.plain") == 18
    figure.set("race-factor", 10)
    figure.element.locator(".player input[type=range]").press("End")
    figure.visitor.settle()
    for colour, old in before.items():
        moved = np.abs(path(figure, "race-weights", colour) - old).max()
        assert moved < 1e-5 if colour == FISHER else moved > 1
    assert figure.says("race.plain") == "more than 100"
    assert max(len(x["places"]) for x in figure.drawn("race-weights", "Dots")) == 2 * 101


@task("drag W to about (5, 2)")
def a_whole_step_overshoots(figure):
    assert figure.number("rulers.after") < figure.number("rulers.before")
    figure.move("rulers-start", 5, 2)
    assert figure.number("rulers.after") > 3 * figure.number("rulers.before")
    assert path(figure, "rulers-rulers", FISHER)[-1, 0] < -6


@task("tick Whiten the features")
def gradient_descent_ties(figure):
    figure.tick("Whiten the features")
    assert figure.number("fair.plain") == figure.number("fair.natural") == 3
    figure.set("fair-factor", 0.2)
    assert figure.number("fair.plain") == 3


@task("lower the step size to 0.1")
def the_curved_paths_close_up(figure):
    def gap():
        natural, mirror = (path(figure, "routes-triangle", x) for x in (FISHER, EXPONENTIAL))
        return np.abs(natural - mirror).max()

    wide = gap()
    figure.set("routes-step_size", 0.1)
    assert gap() == pytest.approx(0, abs=wide / 5)
