import csv
import io

import numpy as np
import pandas as pd
import pytest

from raolab.core.io.export import table_to_csv, to_csv
from raolab.core.steps import finish


def cells(frame, separator=","):
    text = to_csv(frame).decode()
    assert text[0] == "\ufeff"
    return list(csv.reader(io.StringIO(text[1:], newline=""), delimiter=separator))


@pytest.mark.parametrize(
    "name", ["NA", "007", "<b>x</b>", "Zürich 東京", 'a,"b"\nc', "-12", "-1.234,5", "+0.3 %", "a-b"]
)
def test_names_and_negative_numbers_are_intact(name):
    assert cells(pd.DataFrame({name: [name], "μ": [-1.5e-9]})) == [[name, "μ"], [name, "-1.5e-09"]]


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\tA1", " =1", "-1+2"])
@pytest.mark.parametrize("kind", [str, object, "category"])
def test_no_cell_or_header_is_a_formula(name, kind):
    assert cells(pd.DataFrame({name: [name]}, dtype=kind)) == [[f"'{name}"]] * 2


def test_no_formula_appears_where_semicolons_separate():
    rows = cells(pd.DataFrame({"n": [1], "name": ["a;=1+1"]}), ";")
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_a_whole_table_is_made_as_harmless_as_a_frame(read):
    texts = ["=1+1", "-A1", "＝1", "\x1f@x", "a;=1", "a\n-b", '"q"', "-1,5", "007", "NA", "東京"]
    frame = pd.DataFrame({"=name": texts, "x": [f"{n}.50" for n in range(len(texts))]})
    saved = finish(table_to_csv(read(frame), np.ones(len(texts), bool), {}))
    assert list(csv.reader(io.StringIO(saved.decode("utf-8-sig"), newline=""))) == cells(frame)


def test_results_stay_with_their_rows_across_steps(read):
    number = np.arange(120_000)
    kept = (number % 7 > 0) & ~((number > 20_000) & (number < 80_000))
    results = {"n": number[kept] / 2, "name": number[kept].astype(str).astype(object)}
    steps = table_to_csv(read(pd.DataFrame({"n": number})), kept, results)
    saved = pd.read_csv(io.BytesIO(finish(steps)))
    np.testing.assert_array_equal(saved.n, number)
    np.testing.assert_array_equal(saved["n (2)"], np.where(kept, number / 2, np.nan))
    np.testing.assert_array_equal(saved.name, np.where(kept, number, np.nan))


def test_names_written_once_are_not_filled_in(read):
    batch = [name if row == 0 else "" for name in "abcde" for row in range(6)]
    table = read(pd.DataFrame({"batch": batch, "x": np.sqrt(np.arange(30))}))
    assert "" not in table.cells("batch").to_pylist()
    saved = finish(table_to_csv(table, np.ones(30, bool), {}))
    assert list(pd.read_csv(io.BytesIO(saved), keep_default_na=False).batch) == batch
