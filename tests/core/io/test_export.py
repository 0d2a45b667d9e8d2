import csv
import io

import pandas as pd
import pytest

from raolab.core.io.export import to_csv


def cells(frame, separator=","):
    text = to_csv(frame).decode()
    assert text[0] == "\ufeff"
    return list(csv.reader(io.StringIO(text[1:], newline=""), delimiter=separator))


@pytest.mark.parametrize("name", ["NA", "007", "<b>x</b>", "Zürich 東京", 'a,"b"\nc', "-12", "a-b"])
def test_names_and_negative_numbers_are_intact(name):
    assert cells(pd.DataFrame({name: [name], "μ": [-1.5e-9]})) == [[name, "μ"], [name, "-1.5e-09"]]


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\tA1", " =1"])
@pytest.mark.parametrize("kind", [str, object, "category"])
def test_no_cell_or_header_is_a_formula(name, kind):
    assert cells(pd.DataFrame({name: [name]}, dtype=kind)) == [[f"'{name}"]] * 2


def test_no_formula_appears_where_semicolons_separate():
    rows = cells(pd.DataFrame({"n": [1], "name": ["a;=1+1"]}), ";")
    assert not any(cell.startswith("=") for row in rows for cell in row)
