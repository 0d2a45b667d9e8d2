import numpy as np

from support.tasks import task


def pick(figure, name, option):
    """Choose from a menu, or from a row of buttons."""
    control = figure.visitor.block(f"mixtures-{name}")
    if control.locator("select").count():
        control.locator("select").select_option(label=option)
    else:
        control.get_by_text(option, exact=True).click()
    figure.visitor.settle()


@task("slide the steps back to 0")
def every_start_closes_in_on_the_crossing(figure):
    figure.set("coins-steps", 0)
    assert figure.number("coins.weight") == 0.9
    figure.set("coins-steps", 24)
    assert 0.2 < figure.number("coins.weight") < 0.23
    figure.check_labels()
    figure.move("coins-guess", 0.167, 0.384)
    assert 0.1 < figure.number("coins.weight") < 0.2


@task("choose the data with outliers")
def a_gaussian_swells(figure):
    def widest():
        rings = [x for x in figure.drawn("plane-cloud", "Lines") if x["width"] == 2.6]
        return max(np.ptp(ring["vertices"][::2]) for ring in rings)

    pick(figure, "plane-source", "Tails and outliers")
    heavy = widest()
    pick(figure, "plane-focus", "Gaussian mixture")
    assert widest() > 2 * heavy


@task("choose k-means")
def k_means_is_not_behind(figure):
    mixture = figure.number("textures.accuracy")
    pick(figure, "textures-method", "k-means")
    assert figure.number("textures.accuracy") > mixture
    pick(figure, "textures-pipeline", "Full: merge and refine")
    assert figure.number("textures.accuracy") > 99


@task("choose MKL")
def the_mixture_is_nearer(figure):
    def cloud():
        return np.array(figure.drawn("colour-flow", "Dots")[-1]["places"])

    mixture = figure.number("colour.palette")
    pick(figure, "colour-mode", "MKL")
    assert figure.number("colour.palette") > 1.5 * mixture
    before = cloud()
    figure.set("colour-strength", 0.5)
    assert np.abs(cloud() - before).mean() > 1
