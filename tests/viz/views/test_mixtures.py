import time

import numpy as np
import pandas as pd
import pytest

from raolab.viz.views.mixtures.page import MixturesPage
from support.monkey import run_monkey
from support.scenes import Remote
from support.tables import as_csv


@pytest.fixture
def remote():
    remote = Remote(MixturesPage())
    remote.wait()
    return remote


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


@pytest.mark.parametrize("patient", [False, True])
def test_no_sequence_of_moves_breaks_the_race(remote, patient, caplog):
    remote.patient = patient
    for move, notice in run_monkey(remote, 1, 40 if patient else 150, avoid=("view",)):
        assert notice == "", move
    assert caplog.text == ""
