import io
import time

import numpy as np
import pandas as pd
import pytest

from raolab.viz.format_1 import upgrade
from raolab.viz.runtime.workspace import to_fragment
from support.monkey import run_monkey
from support.shared import link, picture, released, reopened, shared
from support.tables import as_csv, two_sheets


@pytest.fixture
def remote():
    return shared("mixtures")


def likelihoods(remote):
    return {row[0]: float(row[2].replace("−", "-")) for row in remote.rows("standings")}


def test_the_five_start_alike_and_cig_ends_where_em_does(remote):
    final = likelihoods(remote)
    assert len(final) == 5
    assert final["CIG-DS"] == pytest.approx(final["EM-FP"], abs=0.01)
    remote.send("race", "seek", 0)
    (first,) = set(likelihoods(remote).values())
    assert first < final["EM-FP"] - 0.3
    assert {row[3] for row in remote.rows("standings")} == {"running"}


def test_outliers_mislead_the_gaussian_mixture(remote):
    remote.choose("source", "Tails and outliers")
    final = likelihoods(remote)
    assert final["Gaussian mixture"] < final["CIG-DS"] - 0.1


def test_bic_counts_the_lumps_of_a_dropped_table(remote):
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(600, 3)) * [1, 1000, 0.01]
    rows[:200, 0] += 12
    remote.upload("table", ("two.csv", as_csv(pd.DataFrame(rows, columns=["a", "b", "c"]))))
    remote.choose("components", "By BIC")
    assert len(remote.all("Handle")) == 2


def test_a_table_too_wide_to_play_is_refused_until_columns_are_dropped(remote):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 61))).add_prefix("c")
    remote.upload("table", ("wide.csv", as_csv(wide)))
    assert "at most 60" in remote.text("error")
    remote.send("columns", "set", [0, 1, 2])
    assert len(likelihoods(remote)) == 5


def test_a_sprayed_stroke_is_fitted_and_undone_whole(remote):
    remote.choose("source", "Spray your own")
    for end in (0, 4):
        remote.send(
            "cloud", "drag", {"place": [end, 1], "trail": [[-4, 0], [end, 1]], "gesture": 1}
        )
    assert len(likelihoods(remote)) == 5
    remote.send("undo", "press")
    assert remote.all("Table") == []


def test_the_table_of_correct_fits_fills_in_and_can_be_stopped(remote):
    remote.choose("view", "Many problems")
    remote.patient = False
    remote.send("run", "press")
    while "–" in remote.rows("correct")[0]:
        assert remote.all("Progress")
        time.sleep(0.02)
        remote.ask()
    remote.send("run", "press")
    assert remote.all("Progress") == []
    assert remote.rows("correct")[0][1:3] == ["100 %", "100 %"]
    table = remote.rows("correct")
    assert reopened(remote).rows("correct") == table
    assert len(link(remote)) < 1000
    assert shared("mixtures", link(remote)).rows("correct") == table
    remote.choose("start", "Random points")
    assert "–" in remote.rows("correct")[0]
    remote.send("undo", "press")
    assert remote.rows("correct") == table
    remote.send("run", "press")
    remote.send("undo", "press")
    assert (remote.rows("correct"), remote.all("Progress")) == (table, [])
    for button in ("run", "run", "undo", "run"):  # Run, Stop, Undo, and Run with the same seed
        remote.send(button, "press")
    assert remote.find("run")["label"] == "Stop"
    remote.send("run", "press")


@pytest.mark.parametrize("patient", [False, True])
def test_no_sequence_of_moves_breaks_the_race(remote, patient, caplog):
    remote.patient = patient
    for move, notice in run_monkey(
        remote, 1, 40 if patient else 150, avoid=("view", "share", "address")
    ):
        assert notice == "", move
    assert caplog.text == ""


def diamonds(remote):
    return [handle["place"] for handle in remote.all("Handle")]


@pytest.mark.parametrize("source", ["Overlapping", "Penguins, or yours"])
def test_no_refused_file_or_look_elsewhere_changes_the_start_or_k(remote, source):
    remote.choose("source", source)
    remote.choose("components", "2")
    remote.send("start-0", "drag", {"place": [7.5, 8.5], "gesture": 1})
    stored, start = remote.page.stored(), diamonds(remote)
    for content in (b"a,b\nx,y\nz,w\n", b"a\n1.5\n2.5\n", b"", b"\x89PNG\r\n\x1a\n\0\0"):
        remote.upload("table", ("bad.csv", content))
        assert "bad.csv" in remote.text("message")
        assert remote.page.stored() == stored
    remote.upload("table", ("book.xlsx", two_sheets()))
    remote.send("back", "press")
    remote.choose("source", "A bad start")
    remote.choose("source", source)
    assert diamonds(remote) == start
    remote.send("restore", "press")
    assert diamonds(remote)[0] != [7.5, 8.5]
    remote.send("undo", "press")
    assert diamonds(remote) == start


def test_a_link_holds_sprayed_strokes_in_few_characters(remote):
    remote.choose("source", "Spray your own")
    for gesture, middle in enumerate(([-3, 0], [3, 1], [0, -2]), 1):
        trail = np.random.default_rng(gesture).normal(middle, 0.6, (60, 2)).tolist()
        remote.send("cloud", "drag", {"place": trail[-1], "trail": trail, "gesture": gesture})
    assert len(link(remote)) < 2000
    assert picture(shared("mixtures", link(remote))) == picture(remote)


def test_format_1_opens_whole():
    remote = released("mixtures", "link")
    assert diamonds(remote)[1:] == [[2, 2]]
    assert list(likelihoods(remote)) == ["EM-FP", "CIG-DS", "CIG-OB", "CIG-AS"]
    assert remote.find("race")["frame"] == 90
    remote = released("mixtures", "workspace")
    assert diamonds(remote)[:-1] == [[0.5, 3]]
    assert remote.find("cloud")["x"]["label"] == "noise"
    points = np.random.default_rng(0).normal(size=(99, 2))
    old = {"source": "spray", "sprayed": points.tolist()}
    sprayed = shared("mixtures", to_fragment(upgrade("mixtures", old))).view.setup.data
    np.testing.assert_array_equal(sprayed.sample.points, points)


def test_a_refused_file_can_be_read_in_another_way(remote):
    rows, buffer = np.random.default_rng(0).normal(size=(900, 2)), io.BytesIO()
    with pd.ExcelWriter(buffer, engine="openpyxl") as book:
        pd.DataFrame({"a": rows[:, 0], "b": "z"}).to_excel(book, sheet_name="One", index=False)
        pd.DataFrame(rows[:90], columns=["p", "q"]).to_excel(book, sheet_name="Two", index=False)
    remote.upload("table", ("book.xlsx", buffer.getvalue()))
    assert "needs 2 columns of numbers, and it has 1" in remote.text("message")
    remote.choose("refused-sheet", "Two")
    assert remote.find("cloud")["x"]["label"] == "p"


def test_the_components_take_the_place_of_the_standings(remote):
    assert [table["id"] for table in remote.all("Table")] == ["standings"]
    remote.send("shows_components", "set", True)
    assert [table["id"] for table in remote.all("Table")] == ["parameters"]
