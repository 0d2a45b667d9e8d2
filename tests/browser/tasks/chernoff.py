import numpy as np
import pytest

from support.tasks import task


def dots(figure, view, id):
    layers = figure.drawn(f"{view}-triangle", "Dots")
    return np.reshape(next(x["places"] for x in layers if x["id"].endswith(id)), (-1, 2))


@task("raise n from 10 to 60")
def the_mistakes_vanish(figure):
    assert len(dots(figure, "dice", "mistakes")) > 15
    figure.set("dice-rolls", 60)
    assert len(dots(figure, "dice", "mistakes")) == 0
    assert figure.number("dice.error") < 0.001


@task("raise n to 100, and watch")
def the_mistakes_gather(figure):
    def spread():
        return np.hypot(*(dots(figure, "rare", "rounds") - dots(figure, "rare", "point")).T).mean()

    before = spread()
    figure.set("rare-rolls", 100)
    assert spread() < min(before / 2.5, 0.05)


@task("slide t until")
def the_curves_meet(figure):
    assert figure.number("walk.to_q") > 3 * figure.number("walk.to_p")
    figure.set("walk-share", figure.number("walk.best"))
    for name in ("walk.to_p", "walk.to_q"):
        assert figure.number(name) == pytest.approx(figure.number("walk.information"), abs=0.035)


@task("raise n to 100. The measured")
def the_exponent_is_a_fifth_too_high(figure):
    figure.set("slow-rolls", 100)
    ratio = figure.number("slow.measured") / figure.number("slow.information")
    assert ratio == pytest.approx(1.2, abs=0.025)
    assert round(figure.number("slow.excess")) == 6
