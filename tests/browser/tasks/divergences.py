import numpy as np
import pytest

from support.tasks import task


@task("drag B straight above A")
def the_wide_source_gives_more_evidence(figure):
    assert figure.says("order.kl_ab") == figure.says("order.kl_ba")
    figure.move("order-pair-B", 0, 3)
    assert figure.number("order.kl_ab") == pytest.approx(0.65, abs=0.03)
    assert figure.number("order.kl_ba") == pytest.approx(2.9, abs=0.15)


@task("slide α slowly")
def the_fit_jumps_to_the_heavier_lump(figure):
    for alpha, sigma in ((-1, 2.05), (0.2, 1.96), (0.25, 0.61), (1, 0.6)):
        figure.set("fit-alpha", alpha)
        assert figure.number("fit.sigma") == sigma
        figure.check_labels()
    assert figure.number("fit.mu") == -2
    figure.move("fit-left", -1, 0.4)
    figure.move("fit-right", 1, 0.266)
    assert figure.number("fit.sigma") > 1
    figure.check_labels()
    figure.press("Reset")
    figure.set("fit-alpha", 0.3)


@task("shrink the radius")
def the_rings_become_one(figure):
    assert figure.number("near.stray") > 20
    figure.set("near-radius", 0.05)
    assert figure.number("near.stray") < 2


@task("narrow the bells")
def wasserstein_slides_and_fisher_widens(figure):
    figure.set("sand-sigma", 0.1)
    said = [figure.number(f"sand.{name}") for name in ("wasserstein", "kl", "hellinger")]
    assert said == [2, 200, 4]
    lines = figure.drawn("sand-halfway", "Lines")
    slid, widened = (np.max(each["vertices"][1::2]) for each in lines)
    assert slid == pytest.approx(3.99, abs=0.01) and widened < slid / 5
