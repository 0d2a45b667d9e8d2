"""Point masses in `raolab fit`, and on the Estimate and Mixtures pages."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from raolab.viz.cli import main
from support.shared import shared
from support.tables import as_csv

SUNSHINE = Path(__file__).parents[1] / "cases" / "tie-noise-a.csv"


def spending(zeros):
    rng = np.random.default_rng(0)
    spend = rng.uniform(100, 110, 2000).round(2) * (np.arange(2000) >= 2000 * zeros)
    return pd.DataFrame({"spend": spend, "age": rng.normal(40, 8, 2000).round(1)})


@pytest.mark.parametrize("flags", [["--family", "gaussian"], []])
def test_a_gaussian_has_the_rows_own_mean_and_variance(capsys, flags):
    main(["fit", str(SUNSHINE), "--column", "sunshine", "--json", *flags])
    found = json.loads(capsys.readouterr().out)
    fit = found["fits"]["gaussian"]
    assert (fit["loc"][0], fit["scatter"][0][0]) == pytest.approx((396.69, 164_810), rel=3e-5)
    assert found["point_masses"] == [{"column": "sunshine", "value": 0, "share": 0.5}]


@pytest.mark.parametrize("zeros", [0.5, 0.95])
def test_the_command_reports_and_saves_a_mass(tmp_path, capsys, zeros):
    spending(zeros).to_csv(tmp_path / "in.csv", index=False)
    command = ["fit", str(tmp_path / "in.csv"), "--column", "spend", "--components", "2"]
    main([*command, "--json", "-o", str(tmp_path / "out.csv")])
    found = json.loads(capsys.readouterr().out)
    mass, rest = found["components"]
    assert mass == {"loc": [0], "scatter": [[0]], "beta": None, "point_mass": ["spend"]}
    assert rest["loc"] == pytest.approx([105], abs=0.5)
    assert found["weights"] == pytest.approx([zeros, 1 - zeros])
    assert list(pd.read_csv(tmp_path / "out.csv")["point mass"]) == [True, False]
    main(command)
    assert "point mass at 0" in capsys.readouterr().out.splitlines()[-1]


def test_the_race_is_for_the_rows_off_the_mass():
    remote = shared("mixtures")
    remote.upload("table", ("spend.csv", as_csv(spending(0.6))))
    assert "“spend” has a point mass at 0, which holds 60.0 %" in remote.text()
    assert "the other 800 rows" in remote.text()
