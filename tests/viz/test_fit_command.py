import json

import pandas as pd
import pytest

from raolab.core import StudentT
from raolab.viz.cli import main


@pytest.fixture
def path(tmp_path):
    rows = StudentT([10, 0], [[4, 1], [1, 1]], 3).rvs(2000, 0)
    frame = pd.DataFrame(rows, columns=["=a", "b"]).assign(flat=1)
    frame.to_csv(tmp_path / "rows.csv", sep=";", decimal=",", index_label="id")
    return tmp_path / "rows.csv"


def test_json_and_csv_hold_the_same_fit(path, capsys):
    main(["fit", str(path), "--json", "-o", str(path.with_name("fits.csv"))])
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["columns"], found["best"]) == (2000, ["=a", "b"], "student-t")
    assert found["fits"]["student-t"]["beta"] == pytest.approx(3, rel=0.15)
    saved = pd.read_csv(path.with_name("fits.csv")).query("family == 'Student-t'")
    assert list(saved.location) == pytest.approx(found["fits"]["student-t"]["loc"])
    assert list(saved.column) == ["'=a", "b"]


def test_one_family_of_one_column(path, capsys):
    main(["fit", str(path), "--column", "b", "--family", "mggd", "--method", "cig-online"])
    printed = capsys.readouterr().out
    assert "2,000 rows of b" in printed and "MGGD" in printed and "Student" not in printed


def test_errors_name_their_cause(path):
    with pytest.raises(SystemExit, match="“flat” is constant"):
        main(["fit", str(path), "--column", "b", "flat"])
    with pytest.raises(SystemExit, match="is an input"):
        main(["fit", str(path), "-o", str(path)])
