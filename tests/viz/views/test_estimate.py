import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from raolab.viz.runtime.workspace import to_fragment
from support.monkey import run_monkey
from support.scenes import nodes
from support.shared import link, picture, released, reopened, shared
from support.tables import as_csv, two_sheets


def figure(text):
    return float(text.replace("−", "-").replace(",", ""))


def opened(view="Race"):
    remote = shared("estimate")
    remote.choose("view", view)
    return remote


def test_the_race_starts_far_off_and_ends_near_the_cramer_rao_level():
    remote = opened()
    assert figure(remote.rows("standings")[0][1]) < 4 * 6 / 10_000
    remote.send("race", "seek", 0)
    assert figure(remote.rows("standings")[0][1]) > 0.5
    assert [row[3] for row in remote.rows("standings")] == ["running"] * 2


def cig_by_frame(remote):
    """CIG's centre and its squared error at each frame of the player."""
    race, frames = remote.view.race, remote.find("race")["frames"]
    track = race.tracks["online-cig"]
    states = [race.moment(frame)[0]["online-cig"] for frame in range(frames)]
    return track.estimates.loc[states], track.errors[states]


def cig_alone():
    remote = opened()
    remote.send("enter-online-full", "set", False)
    return remote


def test_cig_is_seen_to_travel_from_the_start_to_the_truth_in_every_draw():
    remote = cig_alone()
    for _ in range(20):
        centres, errors = cig_by_frame(remote)
        away = np.linalg.norm(centres - [1, 0.5], axis=1)
        assert (centres[:10] == [-3, -1.5]).all()
        assert (away > 1).mean() > 0.17
        assert (errors > 0.2).mean() > 0.25
        assert away[-1] < 0.1
        assert errors[-1] < 0.06
        remote.send("redraw", "press")


@pytest.mark.parametrize("place", [[-4, 3], [5.5, -3], [5, 4], [1, -3], [-8, 6]])
def test_dragging_the_start_changes_cigs_path_and_it_still_arrives(place):
    remote = cig_alone()
    usual, _ = cig_by_frame(remote)
    remote.send("start", "drag", {"place": place, "gesture": 1})
    centres, errors = cig_by_frame(remote)
    assert (np.linalg.norm(centres - usual, axis=1) > 0.5).mean() > 0.2
    assert errors[-1] < 0.06


def test_a_gain_that_is_too_small_or_too_large_does_worse():
    remote = cig_alone()
    for _ in range(3):
        late = {}
        for gain in (0.1, 1, 30):
            remote.send("gain", "set", gain)
            late[gain] = cig_by_frame(remote)[1][165:].mean()
        assert min(late[0.1], late[30]) > 5 * late[1]
        remote.send("redraw", "press")


def test_only_the_race_starts_cold_and_its_warm_start_leaves_the_other_tabs_alone():
    remote = opened()
    assert remote.find("steps")["label"] == "Steps"
    assert "gain" not in [node.get("id") for node in nodes(remote.find("steps"))]
    for warm in (True, False):
        remote.send("warm_start", "set", warm)
        assert bool(remote.view.race.tracks["online-cig"].warm_up) == warm
        assert remote.view.setup.stepping.warm_start
    assert not remote.page.is_changed()


@pytest.mark.parametrize(("stored", "warm"), [({}, True), ({"warm_start": False}, False)])
def test_format_1_keeps_its_warm_start_in_every_tab(stored, warm):
    remote = shared("estimate", to_fragment(stored).replace("v2=", "v1=", 1))
    assert bool(remote.view.race.tracks["online-cig"].warm_up) == warm
    assert remote.view.setup.stepping.warm_start == warm


def test_the_menu_counts_the_estimators_and_an_empty_race_says_so():
    remote = opened()
    assert remote.find("estimators")["label"] == "Estimators: 2 of 7"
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
    remote.send("warm_start", "set", True)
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
    assert "no column of numbers" in remote.text("message")
    assert remote.rows("fits") == fits
    assert remote.download("save")[0] == "tails-fits.csv"


@pytest.mark.parametrize("view", ["Race", "Step size", "Line search", "One dimension"])
def test_no_sequence_of_moves_breaks_the_page(view, caplog):
    remote = opened(view)
    remote.patient = False
    for move, notice in run_monkey(remote, 0, 100, avoid=("share", "address")):
        assert notice == "", move
    assert caplog.text == ""


def test_the_start_matters_only_without_the_warm_start():
    remote = opened()
    errors = {}
    for warm in (True, False):
        remote.send("warm_start", "set", warm)
        for place in ([-3, -1.5], [-30, 20]):
            remote.send("start", "drag", {"place": place, "gesture": len(errors) + 1})
            errors[warm, place[0]] = figure(remote.rows("standings")[0][1])
    assert errors[True, -30] < 3 * errors[True, -3]
    assert errors[False, -30] > 10 * errors[True, -30]


def test_eight_gaussian_rows_are_not_called_light_tailed():
    remote = opened("Your table")
    rows = np.random.default_rng(0).normal(size=(8, 3))
    remote.upload("table", ("few.csv", as_csv(pd.DataFrame(rows, columns=["a", "b", "c"]))))
    assert [row[0] for row in remote.rows("fits") if row[-1] == "best"] == ["Gaussian"]


def test_each_edit_is_one_step_to_undo_and_the_link_stays_short():
    remote = opened()
    edits = [
        ("beta", "set", 2),
        ("family", "choose", 1),
        ("dimension", "choose", 2),
        ("axis-0", "choose", 4),
        ("truth-tip", "drag", {"place": [np.pi, np.e], "gesture": 1}),
        ("cloud", "click", [1 / 3, 9 / 7]),
        ("throw", "press"),
        ("gain", "set", 0.7),
        ("enter-sg", "set", True),
        ("redraw", "press"),
        ("reset", "press"),
    ]
    before = []
    for edit in edits:
        before.append(remote.page.stored())
        assert len(link(remote)) < 1000
        assert remote.send(*edit) == ""
    for stored in reversed(before):
        assert remote.page.stored() != stored
        remote.send("undo", "press")
        assert remote.page.stored() == stored


def test_stale_axes_and_wild_values_in_a_link_are_resolved():
    stored = {"axes": [4, 4], "betas": {"mggd": 99}, "gains": {"decreasing": -1}}
    remote = shared("estimate", to_fragment(stored))
    assert remote.find("beta")["value"] == 4
    assert remote.find("cloud")["y"]["label"] == "coordinate 2"
    assert len(remote.rows("standings")) == 2


def test_a_workspace_keeps_each_sheets_columns_and_the_way_back():
    remote = opened("Your table")
    remote.upload("table", ("book.xlsx", two_sheets()))
    remote.send("columns", "set", [0, 2])
    remote.choose("sheet", "Second")
    remote.upload("table", ("next.csv", as_csv(pd.DataFrame({"z": np.sqrt(np.arange(99))}))))
    assert [each["names"] for each in remote.page.stored()["table.source.proposed"].values()] == [
        ["z"],
        ["p", "q"],
        ["a", "b", "c"],
    ]
    assert "names" not in str(remote.page.public(remote.page.stored()))
    other = reopened(remote)
    assert picture(other) == picture(remote)
    other.send("back", "press")
    other.choose("sheet", "First")
    assert other.view.source.columns == ("a", "c")


def test_format_1_opens_whole():
    remote = released("estimate", "link")
    assert remote.find("problem")["label"].startswith("Student-t")
    assert remote.find("truth-tip")["place"] == [3, 3]
    assert remote.find("race")["frame"] == 200
    assert "5 outliers, from sample 501 on" in remote.text()
    remote = released("estimate", "workspace")
    assert remote.find("rows")["x"]["label"] == "secret weight"


@pytest.mark.parametrize("path", ["estimate", "mixtures"])
def test_the_simulated_views_load_no_heavy_library(path):
    code = f"""
import sys
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.tasks import Scheduler
Page.at("{path}", Scheduler(60)).scene()
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "pyarrow", "sklearn", "PIL", "scipy.stats"} & set(loaded)


def test_the_many_runs_start_once_the_gains_slider_rests():
    remote = opened("Step size")
    slopes = remote.rows("slopes")
    remote.ask({"target": "gain", "action": "set", "value": 0.2, "gesture": 1})
    assert "a is not above" in remote.text("verdict") and remote.rows("slopes") == slopes
    remote.wait()
    assert figure(remote.rows("slopes")[1][1]) == -0.4
