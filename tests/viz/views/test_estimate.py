import numpy as np
import pandas as pd
import pytest

from raolab.viz.views.estimate.page import EstimatePage
from support.monkey import run_monkey
from support.scenes import Remote
from support.tables import as_csv


def figure(text):
    return float(text.replace("−", "-").replace(",", ""))


def opened(view="Race"):
    remote = Remote(EstimatePage())
    remote.choose("view", view)
    return remote


def test_the_race_starts_far_off_and_ends_near_the_cramer_rao_level():
    remote = opened()
    assert figure(remote.rows("standings")[0][1]) < 4 * 6 / 10_000
    remote.send("race", "seek", 0)
    assert figure(remote.rows("standings")[0][1]) > 0.5
    assert [row[3] for row in remote.rows("standings")] == ["running"] * 2


def test_the_menu_counts_the_estimators_and_an_empty_race_says_so():
    remote = opened()
    assert remote.find("entrants")["label"] == "Estimators: 2 of 7"
    for key in ("online-full", "online-cig"):
        remote.send(f"enter-{key}", "set", False)
    assert "No estimator is in the race" in remote.text()


def test_the_information_gradient_ignores_the_unit_and_plain_gradient_does_not():
    remote = opened()
    remote.send("enter-online-cig", "set", False)
    remote.send("enter-sg", "set", True)
    plain = remote.rows("standings")
    remote.choose("stretch", "× 1000")
    stretched = remote.rows("standings")
    assert stretched[0] == plain[0]
    assert figure(stretched[1][1]) > 2 * figure(plain[1][1])


def test_outliers_wreck_the_moments_and_a_run_without_safeguards():
    remote = opened()
    remote.send("enter-online-cig", "set", False)
    remote.send("enter-moments", "set", True)
    remote.send("throw", "press")
    online, moments = (figure(row[1]) for row in remote.rows("standings"))
    assert moments > 10 * online
    remote.send("beta", "set", 3)
    remote.send("safeguards", "set", False)
    assert "diverged" in remote.rows("standings")[0][3].lower()


def test_the_slope_is_as_predicted_on_both_sides_of_the_threshold():
    remote = opened("Step size")
    assert remote.find("gain")["marks"] == [[0.5, "1/(2λ)"]]
    remote.send("gain", "set", 0.25)
    assert [figure(row[1]) for row in remote.rows("slopes")] == pytest.approx(
        [-0.5, -0.5], abs=0.12
    )
    remote.send("best", "press")
    assert [figure(row[1]) for row in remote.rows("slopes")] == pytest.approx([-1, -1], abs=0.12)


def test_the_histogram_fills_and_its_mean_is_the_number_of_unknowns():
    remote = opened("χ² law")
    tally = dict(remote.rows("tally"))
    assert tally["runs"] == "1,000"
    assert figure(tally["their mean n·d²"]) == pytest.approx(6, rel=0.12)
    remote.send("runs", "seek", 9)
    assert dict(remote.rows("tally"))["runs"] == "10"


def test_the_line_search_shows_both_kinds_of_trial():
    assert {row[-1] for row in opened("Line search").rows("trial-list")} == {"accepted", "rejected"}


def test_a_heavy_tailed_table_is_called_student_t_and_a_bad_file_displaces_nothing():
    remote = opened("Your table")
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(3000, 2)) / np.sqrt(generator.chisquare(3, (3000, 1)) / 3)
    remote.upload("table", ("tails.csv", as_csv(pd.DataFrame(rows, columns=["<b>x</b>", "y"]))))
    fits = remote.rows("fits")
    assert [row[0] for row in fits if row[-1] == "best"] == ["Student-t"]
    remote.upload("table", ("words.csv", b"a,b\nx,y\nz,w\n"))
    assert "no column of numbers" in remote.text("error")
    assert remote.rows("fits") == fits
    assert remote.download("save")[0] == "tails-fits.csv"


@pytest.mark.parametrize("view", ["Race", "Step size", "Line search", "One dimension"])
def test_no_sequence_of_moves_breaks_the_page(view, caplog):
    remote = opened(view)
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 100):
        assert notice == "", move
    assert caplog.text == ""


def test_the_start_matters_only_without_the_warm_start():
    remote = opened()
    errors = {}
    for warm in (True, False):
        remote.send("warm_start", "set", warm)
        for place in ([-3, -1.5], [-30, 20]):
            remote.send("start", "drag", {"place": place, "gesture": len(errors)})
            errors[warm, place[0]] = figure(remote.rows("standings")[0][1])
    assert errors[True, -30] < 3 * errors[True, -3]
    assert errors[False, -30] > 10 * errors[True, -30]


def test_eight_gaussian_rows_are_not_called_light_tailed():
    remote = opened("Your table")
    rows = np.random.default_rng(0).normal(size=(8, 3))
    remote.upload("table", ("few.csv", as_csv(pd.DataFrame(rows, columns=["a", "b", "c"]))))
    assert [row[0] for row in remote.rows("fits") if row[-1] == "best"] == ["Gaussian"]
