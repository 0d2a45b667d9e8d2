"""Files that were once misread or refused, through the commands. All are made up."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from odf import opendocument, table

from raolab.viz.cli import main

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture
def run(capsys):
    def command(name, file, *flags):
        main([name, str(CASES / file), *map(str, flags), "--json"])
        return json.loads(capsys.readouterr().out)

    return command


@pytest.mark.parametrize(
    ("file", "column", "rows", "mean", "said"),
    [
        ("shifted-names-a.csv", "temp", 40, 10.885, ""),
        ("missing-code-a.csv", "temp", 144, 13.785, "6 rows left out.* code for a missing value"),
        ("stacked-a.csv", "alpha", 120, 0.67417, "second table, whose header is on line 126"),
        ("spaces-a.dat", "Resistance", 30, 195.97, ""),
        ("long-preamble-a.csv", "direct", 30, 13.785, ""),
        ("row-names-a.csv", "s1", 40, 3.4328, ""),
        ("two-row-header-a.csv", "Close BBB", 70, 102.59, ""),
        ("gzip-a.csv.gz", "x", 50, 4.8678, ""),
    ],
)
def test_a_columns_mean(run, file, column, rows, mean, said):
    found = run("fit", file, "--column", column, "--family", "gaussian")
    assert found["rows"] == rows
    assert found["fits"]["gaussian"]["loc"][0] == pytest.approx(mean, rel=5e-5)
    assert re.search(said, " ".join(found["notes"]))


def test_the_user_can_overrule_a_code_and_read_the_second_table(run):
    flags = "--family", "gaussian"
    assert run("fit", "missing-code-a.csv", *flags, "--keep-codes")["rows"] == 150
    assert run("fit", "stacked-a.csv", *flags, "--header-row", 126)["rows"] == 10


def test_results_below_the_detection_limit_are_counted(run):
    lead = pd.read_csv(CASES / "below-limit-a.csv").lead.replace("<0.05", "0.025").astype(float)
    found = run("fit", "below-limit-a.csv", "--family", "gaussian")
    assert found["columns"] == ["lead", "ph"]
    assert found["fits"]["gaussian"]["loc"][0] == pytest.approx(lead.mean(), rel=1e-9)
    for notes in (found["notes"], run("classify", "below-limit-a.csv")["notes"]):
        assert re.search("40 values taken as half the limit.*detection limit", " ".join(notes))


@pytest.mark.parametrize(
    ("file", "period", "first", "last", "count"),
    [
        ("year-first-a.csv", "month", "2023-05", "2023-07", 3),
        ("century-a.csv", "month", "1968-10", "1969-03", 6),
        ("compact-stamp-a.csv", "day", "2022-03-01", "2022-03-04", 4),
    ],
)
def test_periods(run, file, period, first, last, count):
    found = run("classify", file, "--period", period, "--clusters", 1)
    names = [each["population"] for each in found["predictions"]]
    assert (names[0], names[-1], len(names)) == (first, last, count)


@pytest.mark.parametrize(
    ("file", "flags", "populations", "columns"),
    [
        (
            "false-summary-a.csv",
            (),
            4,
            {"shape": "long", "values": ["air", "humidity", "pressure"]},
        ),
        ("two-row-header-a.csv", (), 60, {"date": "Date"}),
        ("shuffled.parquet", (), 60, {"values": ["x"]}),
        ("uuid_column.parquet", (), 8, {"values": ["weight", "offset"]}),
        ("multiline_long.csv", (), 8, {"values": ["weight", "offset"]}),
        ("about_first.xlsx", (), 8, {"values": ["weight", "offset"]}),
        ("rowwise.xlsx", (), 60, {"shape": "across", "label": "QC result"}),
        ("firstrow.xlsx", (), 60, {"population": ["Batch"], "label": "QC result"}),
        ("halves.xlsx", ("--join-sheets",), 60, {"population": ["Batch"], "label": "QC result"}),
        ("b24.xlsx", (), 24, {"population": ["Batch"], "label": "QC result"}),
    ],
)
def test_proposals(run, file, flags, populations, columns):
    found = run("classify", file, *flags)
    assert found["populations"] == populations
    assert {key: found["columns"].get(key) for key in columns} == columns


def test_each_row_of_readings_gives_its_own_mean_and_sd(run, tmp_path):
    run("classify", "rowwise.xlsx", "-o", tmp_path / "out.csv")
    found = pd.read_csv(tmp_path / "out.csv", index_col="Batch").sort_index().iloc[:, -3:]
    rows = pd.read_excel(CASES / "rowwise.xlsx", header=2, index_col=0, engine="openpyxl").iloc[
        :, 1:
    ]
    np.testing.assert_allclose(found, np.c_[rows.mean(axis=1), rows.std(axis=1, ddof=0), [10] * 60])


@pytest.mark.parametrize("new", ["jan2026.xlsx", "jan_blankdate.xlsx", "jan_nodate.csv"])
def test_a_new_files_dates_cost_no_row(run, new, tmp_path):
    found = run("classify", "b24.xlsx", "--predict", CASES / new, "-o", tmp_path / "out.csv")
    assert len(found["predictions"]) == 12
    assert (pd.read_csv(tmp_path / "out.csv").iloc[:, -1] == 25).all()


def test_a_blank_date_does_not_turn_off_the_blocks_of_time(run, tmp_path):
    rows = pd.read_csv(CASES / "dated.csv")
    rows.loc[[0, 620], "date"] = None
    rows.to_csv(tmp_path / "blank.csv", index=False)
    clean, blank = (
        run("classify", file, "--rule", "mixture") for file in ("dated.csv", tmp_path / "blank.csv")
    )
    assert "blocks of time" in clean["validation"]
    assert blank == clean


@pytest.mark.parametrize(("classes", "bands", "limit"), [(201, 1, "classes"), (2, 201, "bands")])
def test_a_limit_is_named(run, tmp_path, classes, bands, limit):
    batch = np.arange(2 * classes * 3) // 3
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(len(batch), bands))).add_prefix("x")
    rows.assign(batch=batch, label=batch // 2).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(SystemExit, match=f"201 {limit}.*the limit is 200"):
        run("classify", tmp_path / "t.csv")


def test_rows_that_are_each_one_quoted_cell_are_named(run):
    with pytest.raises(SystemExit, match="Each row is one quoted cell"):
        run("fit", "quoted-rows-a.csv")


def far_cell(path):
    book = openpyxl.load_workbook(CASES / "about_first.xlsx")
    book["Sheet"]["XFD1048576"] = "x"
    book.save(path)


def far_cell_in_open_document(path):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Loads")
    for rows, columns in ((1, 1), (1_000_000, 0), (1, 60)):
        sheet.addElement(row := table.TableRow(numberrowsrepeated=rows))
        row.addElement(table.TableCell(numbercolumnsrepeated=columns or 1))
        if columns:
            row.addElement(table.TableCell(valuetype="float", value=1.5))
    book.spreadsheet.addElement(sheet)
    book.save(path)


def long_text(path, rows=1_000_000):
    note = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), ["long " * 1000])
    columns = {"x": np.arange(rows) % 7 / 3, "note": note}
    pyarrow.parquet.write_table(pa.table(columns), path, store_schema=False)


def packed_zeros(path):
    with pa.CompressedOutputStream(str(path), "zstd") as stream:
        for _ in range(110):
            stream.write(b"0\n" * 5_000_000)


_CAPPED = """
import resource, sys
from pathlib import Path
from raolab.core.io.tables import read_table
from support.peak import peak_bytes
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
try:
    print(read_table(Path(sys.argv[1])).left_out)
except ValueError as refusal:
    print(refusal)
print(peak_bytes())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's")
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda path: path.write_bytes((CASES / "stray_Z.xlsx").read_bytes()), "stray cell"),
        (far_cell, "row 1,048,576 and column 16,384"),
        (far_cell_in_open_document, "stray cell"),
        (long_text, "long texts.*note"),
        (packed_zeros, "unpacks to more than the limit"),
    ],
)
def test_a_small_file_cannot_swell(tmp_path, make, said):
    make(tmp_path / "upload")
    command = [sys.executable, "-c", _CAPPED, tmp_path / "upload"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=CASES.parent, check=True)
    message, peak = result.stdout.splitlines()
    assert re.search(said, message)
    assert int(peak) < 500e6
