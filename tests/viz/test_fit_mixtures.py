import json

import numpy as np
import pandas as pd
import pytest

from raolab.core.simulations.mixture_race import choose_k
from raolab.core.steps import finish
from raolab.viz.cli import main


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(0, 1, (300, 2)), rng.normal(8, 1, (100, 2))])
    pd.DataFrame(rows, columns=["length", "mass"]).to_csv(tmp_path / "in.csv", index=False)
    return str(tmp_path / "in.csv")


def test_bic_finds_two_gaussians_and_saves_them(table, tmp_path, capsys):
    main(["fit", table, "--components", "bic", "--json", "-o", str(tmp_path / "out.csv")])
    found = json.loads(capsys.readouterr().out)
    assert found["best"] == "gaussian" and len(found["tried"]) == 24
    assert found["weights"] == pytest.approx([0.75, 0.25])
    saved = pd.read_csv(tmp_path / "out.csv")
    np.testing.assert_allclose(saved["location"], [0, 0, 8, 8], atol=0.3)


def test_a_given_size_is_printed(table, capsys):
    main(["fit", table, "--components", "2", "--family", "student-t", "--method", "cig-ob"])
    assert "Student-t with 2 components:" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--components", "0"], "whole number"),
        (["--components", "200"], "at least 600 rows"),
        (["--method", "em"], "needs --components"),
        (["--components", "2", "--method", "moments"], "does not go with"),
    ],
)
def test_bad_flags_are_named(table, capsys, flags, message):
    with pytest.raises(SystemExit) as stop:
        main(["fit", table, *flags])
    assert message in capsys.readouterr().err + str(stop.value)


def test_reproduce_saves_the_table_of_correct_fits(tmp_path):
    main(["reproduce", "mixtures", "--quick", "-o", str(tmp_path)])
    shares = pd.read_csv(tmp_path / "mixtures-correct.csv", index_col="case")["CIG-DS"]
    assert len(shares) == 7 and shares["MGGD, trimmed start"] == 100 and shares.iloc[-1] == 90


def test_the_page_and_the_command_give_rounded_rows_the_same_bic(tmp_path, capsys):
    rows = np.random.default_rng(0).normal([[0, 0], [4, 1]] * 15).round(1)
    pd.DataFrame(rows, columns=["x", "y"]).to_csv(tmp_path / "t.csv", index=False)
    options = ["--components", "bic", "--family", "student-t", "--json"]
    main(["fit", str(tmp_path / "t.csv"), *options])
    tried = {fit["components"]: fit["bic"] for fit in json.loads(capsys.readouterr().out)["tried"]}
    on_page = finish(choose_k(rows, "student-t"))
    assert len(on_page) > 1
    assert on_page == pytest.approx({k: tried[k] for k in on_page})
