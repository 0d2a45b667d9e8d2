import numpy as np

from support.tasks import task


@task("drag the centre C to the left")
def borders_stay_straight_in_the_disk(figure):
    before = figure.drawn("cells-plane", "Area")
    figure.move("cells-plane-2", -2, 3.2)
    assert figure.drawn("cells-plane", "Area") != before
    for cell in figure.drawn("cells-disk", "Area"):
        corners = np.reshape(cell["vertices"], (-1, 2))
        assert 1 <= np.count_nonzero(np.hypot(*corners.T) < 0.99) <= 5


@task("lower γ to 0.17")
def the_tight_class_is_an_island(figure):
    figure.set("island-gamma", 0.17)
    assert figure.says("island.winner") == "first"
    assert figure.number("island.to_second") < figure.number("island.to_first")
    figure.check_labels()
    figure.move("island-plane-probe", 1.6, 1.6)
    assert figure.says("island.winner") == "second"
    figure.move("island-plane-probe", 1.6, 0.6)
    assert figure.says("island.winner") == "first"


@task("raise n until")
def the_shortcut_becomes_safe(figure):
    assert figure.number("small.shortcut") > 2 * 0.28
    figure.set("small-size", 100)
    figure.page.locator('.prose [data-value^="small.size:"]', has_text="100").wait_for()
    assert abs(figure.number("small.shortcut") - figure.number("small.exact")) < 0.035


@task("lower γ to 0.15")
def the_priors_part_as_the_classes_widen(figure):
    figure.set("priors-gamma", 0.15)
    assert figure.number("priors.differ") == 0
    figure.check_labels()
    figure.set("priors-gamma", 1.4)
    assert figure.number("priors.differ") > 15


@task("cut the examples to 5")
def an_ordinary_classifier_wins_on_the_photographs(figure):
    def lead():
        return figure.number("contest.riemannian") - figure.number("contest.quadratic")

    assert abs(lead()) < 0.5
    figure.choose("Examples a class", "5")
    assert round(lead()) == 6
    figure.choose("Examples a class", "192")
    figure.choose("Populations", "Photographs")
    assert round(lead(), 1) == -3.4
