"""What leaves Mixtures, Estimate's Your table and `raolab fit`."""

import io
import json
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from raolab.core import MGGD
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.elliptical.mixtures.reports import assignments
from raolab.core.simulations import mixture_trials
from raolab.core.steps import finish
from raolab.viz.cli import main
from support.shared import link, reopened, shared
from support.tables import as_csv

SHARES = ["probability of 1", "probability of 2"]


def lumps(n):
    """As text. The first quarter lie apart, and row 3 lacks a number."""
    rows = np.random.default_rng(0).normal(20, 1, (n, 2))
    rows[: n // 4] += 4
    frame = pd.DataFrame(rows, columns=["x", "y"]).map("{:.6f}".format)
    frame.loc[3, "y"] = "n/a"
    return frame.assign(id=[f"{row:06}" for row in range(n)], day="31.01.2024", component="=A1")


def read(content, **options):
    return pd.read_csv(io.BytesIO(content), **options)


def check_against_scipy(frame, rows, parameters):
    text = read(rows, dtype=str, keep_default_na=False)
    assert text[frame.columns].equals(frame.assign(component="'=A1"))
    assert set(text.iloc[3, frame.shape[1] :]) == {""}
    saved = read(rows).drop(index=3)
    joint = np.column_stack(
        [
            law.weight.iloc[0]
            * stats.multivariate_t(law.location, law.filter(like="scatter"), law.beta.iloc[0]).pdf(
                saved[["x", "y"]]
            )
            for _, law in read(parameters).groupby("component")
        ]
    )
    shares = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(saved[SHARES], shares, atol=1e-8)
    np.testing.assert_allclose(saved.probability, shares.max(axis=1))
    np.testing.assert_array_equal(saved["component (2)"], shares.argmax(axis=1) + 1)
    apart = saved["component (2)"] == saved["component (2)"][0]
    assert (apart == (saved.index < len(frame) // 4)).mean() > 0.99


def test_the_command_assigns_every_row(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (frame := lumps(400)).to_csv("in.csv", index=False)
    main("fit in.csv --components 2 --family student-t -o p.csv --assignments r.csv".split())  # noqa: SIM905
    check_against_scipy(frame, *((tmp_path / name).read_bytes() for name in ("r.csv", "p.csv")))
    assert pd.read_csv("p.csv").weight.is_monotonic_decreasing
    capsys.readouterr()
    flags = ["--transform", "log", "--components", "1", "--family", "gaussian", "--json"]
    main(["fit", "in.csv", *flags, "--assignments", "r.csv"])
    saved, found = pd.read_csv("r.csv").dropna(), json.loads(capsys.readouterr().out)
    assert found["columns"] == ["log x", "log y"]
    np.testing.assert_allclose(saved["log x"], np.log(saved.x))
    assert found["components"][0]["loc"][0] == pytest.approx(saved["log x"].mean())
    for flags, message in (
        (["--assignments", "r.csv"], "needs --components"),
        (["--components", "2", "--assignments", "in.csv"], "is an input"),
        (["--within", "id"], "needs --transform"),
    ):
        with pytest.raises(SystemExit, match=message):
            main(["fit", "in.csv", *flags])


def test_the_page_assigns_rows_that_it_did_not_draw_by_the_final_fit():
    remote, frame = shared("mixtures"), lumps(6000)
    remote.upload("table", ("lumps.csv", as_csv(frame)))
    remote.choose("components", "2")
    shown = remote.rows("parameters")
    remote.send("race", "seek", 0)
    assert remote.rows("parameters") != shown
    (name, rows), (_, parameters) = map(remote.download, ("save-rows", "save-parameters"))
    assert name == "lumps-components.csv"
    check_against_scipy(frame, rows, parameters)
    for row, (_, law) in zip(
        shown, read(parameters).query("column == 'x'").iterrows(), strict=True
    ):
        sd = np.sqrt(law["scatter: x"] * law.beta / (law.beta - 2))
        assert list(map(float, row[3].split("±"))) == pytest.approx([law.location, sd], abs=0.006)
        assert float(row[1][:-2]) == pytest.approx(100 * law.weight, abs=0.06)


def test_simulated_points_and_rows_on_a_point_mass_are_saved_too():
    remote = shared("mixtures")
    saved = read(remote.download("save-rows")[1])
    assert len(saved) == 3000 and set(saved.component) == {1, 2, 3}
    frame = lumps(400)[["x", "y"]].drop(index=3)
    frame.iloc[::3, 0] = "0"
    remote.upload("table", ("zeros.csv", as_csv(frame)))
    saved = read(remote.download("save-rows")[1])
    assert list(saved.component == "point mass") == list(saved.x == 0)


def test_a_row_without_any_density_gets_no_component():
    mixture = Mixture([1, 1], (MGGD(0, 1, 10), MGGD(5, 1, 10)))
    found = finish(assignments(mixture, np.array([[5.0], [1e30]])))
    assert list(found["component"]) == ["2", None] and np.isnan(found["probability"][1])


def test_log_returns_are_fitted_kept_and_plotted_on_logarithmic_axes():
    remote = shared("estimate")
    remote.choose("view", "Your table")
    assert remote.find("quantiles")["y"]["scale"] == "linear"
    prices = 100 * np.exp(1e-3 * np.random.default_rng(0).standard_t(2, 1500).cumsum())
    days = pd.date_range("2020-01-01", periods=1500)
    remote.upload("table", ("p.csv", as_csv(pd.DataFrame({"day": days, "gold": prices})[::-1])))
    remote.choose("transform", "Log returns")
    fits = read(remote.download("save")[1], index_col="family")
    assert fits.location["Gaussian"] == pytest.approx(np.diff(np.log(prices)).mean())
    assert fits.beta["Student-t"] == pytest.approx(2, rel=0.2)
    assert remote.find("quantiles")["y"]["scale"] == "log"
    assert reopened(remote).find("rows")["x"]["label"] == "gold log return"
    assert "transformations" not in str(remote.page.public(remote.page.stored()))
    remote.send("undo", "press")
    assert remote.find("rows")["x"]["label"] == "gold"


def test_undo_keeps_a_finished_table_and_an_unfinished_one_says_so(monkeypatch):
    reached = [3]

    def correct_fits(problems, start, seed):
        keys = [(f, m) for f in ("mggd", "student-t") for m in mixture_trials.METHODS]
        while True:
            tried = reached[0]
            counts, seconds = dict.fromkeys(keys, tried - 1), dict.fromkeys(keys, 0.1)
            yield mixture_trials.Tally(0.5, counts, {"mggd": tried, "student-t": tried}, seconds)
            if tried == problems:
                return
            time.sleep(0.005)

    monkeypatch.setattr(mixture_trials, "correct_fits", correct_fits)
    remote = shared("mixtures")
    remote.choose("view", "Many problems")
    remote.patient = False
    remote.send("run", "press")
    while "–" in remote.rows("correct")[0]:
        remote.ask()
    assert "Unfinished" in shared("mixtures", link(remote)).text("run-status")
    remote.choose("view", "Race")
    remote.choose("components", "2")
    reached[0], remote.patient = 20, True
    remote.choose("view", "Many problems")
    remote.send("undo", "press")
    remote.choose("view", "Many problems")
    assert remote.text("run-status") == "Finished: all 40 problems."
    saved = read(remote.download("save")[1])
    assert len(saved) == 14 and set(saved["share correct"]) == {0.95}
    assert set(saved["problems tried"]) == {20}
