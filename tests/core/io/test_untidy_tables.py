"""Other files of the kinds that were once misread, and look-alikes that are not of them."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyxlsbwriter import XlsbWriter

from raolab.core import InputError
from raolab.core.io.grouping import build_populations
from raolab.core.io.recipe import carry_over, complete, propose
from raolab.core.io.tables import AmbiguousError, ReadOptions, read_table
from support.table_numbers import numbers_in


@pytest.fixture
def rows(rng):
    batch = np.arange(12).repeat(6)
    return pd.DataFrame(
        {
            "batch": [f"B{number}" for number in batch],
            "x": rng.normal(20, 3, 72).round(2),
            "y": rng.normal(500, 9, 72).round(2),
            "class": np.where(batch % 3, "good", "bad"),
        }
    )


def same(table, rows, columns=("x", "y")):
    for column in columns:
        assert_array_equal(numbers_in(table, column), rows[column])


def zipped(content, names=("t.csv",)):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compressed_files(read, rows, pack):
    packed = pack(rows.to_csv(index=False).encode("utf-16"))
    same(read(packed), rows)
    with pytest.raises(InputError, match="cut short"):
        read(packed[:-40])


def test_an_archive_of_several_files_is_not_called_damaged(read):
    with pytest.raises(InputError, match=r"a\.csv, b\.csv.*Unpack"):
        read(zipped(b"x\n1\n", ("a.csv", "b.csv")))


LAYOUTS = {
    "aligned": lambda rows: rows.to_string(index=False),
    "aligned, with row numbers": lambda rows: rows.to_string(),
    "aligned, with spaces in names": lambda rows: (
        rows.assign(batch=rows.batch + " a").to_csv(index=False).replace(",", "   ")
    ),
    "aligned, with decimal commas": lambda rows: rows.to_string(index=False, decimal=","),
    "aligned, with a title and a note": lambda rows: (
        f"Weights of the batches\n\n{rows.to_string(index=False)}\n\nSource: the line"
    ),
    "NumPy": lambda rows: "# x y\n" + rows[["x", "y"]].to_csv(sep=" ", header=False, index=False),
    "R's write.table": lambda rows: rows.rename(index=str).to_csv(
        sep=" ", quoting=2, index_label=False
    ),
    "a preamble of 400 lines": lambda rows: (
        "".join(f"# Note {n}: one, two, three, four\n" for n in range(400))
        + rows.to_csv(sep="\t", index=False)
    ),
    "a preamble of settings": lambda rows: (
        "".join(f"Setting {n}: on\n" for n in range(150)) + rows.to_csv(sep=";", index=False)
    ),
    "a remark after the last separator": lambda rows: (
        "batch,x,y,class\n" + rows.assign(z=["seen", *[""] * 71]).to_csv(header=False, index=False)
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(read, rows, layout):
    same(read(LAYOUTS[layout](rows)), rows)


def test_a_gap_among_aligned_columns_shifts_nothing(read, rows):
    rows.loc[40, "x"] = np.nan
    with pytest.raises(InputError, match="Line 42 has 3 of 4 cells"):
        read(rows.to_string(index=False, na_rep=""))


def test_an_unnamed_column_that_may_be_first_or_last_is_asked_about(read, rows):
    text = "x;y\n" + rows[["x", "y", "class"]].to_csv(sep=";", header=False, index=False)
    with pytest.raises(AmbiguousError) as question:
        read(text)
    same(read(text, **{question.value.option: False}), rows)


@pytest.mark.parametrize(
    "second",
    [
        "\nMeans\nbatch,x,y,class\nall,1,2,good\nsome,3,4,bad\n",
        "batch,y,x,class\nB1,500,20,good\nB1,501,21,good\n",
        "\nname,low,high,step,unit,note\nx,1,2,3,g,\ny,4,5,6,g,new\n",
        "\nLimits\nname,low\nx,1\ny,4\n",
    ],
)
def test_a_second_table_is_left_out_with_a_word(read, rows, second):
    table = read(rows.to_csv(index=False) + second)
    same(table, rows)
    assert "second table" in table.left_out[0].reason


@pytest.mark.parametrize("header", ["\nbatch,x,y,class", "site,depth,flow,kind"])
def test_what_may_be_a_second_table_is_asked_about(read, rows, header):
    text = f"{rows.to_csv(index=False)}{header}\nB1,1.5,2,good\nB2,2.5,3,bad\n"
    with pytest.raises(AmbiguousError, match="may start a second table"):
        read(text)
    same(read(text, join_tables=False), rows)
    assert read(text, join_tables=True).preview(99)[-1][1] == "2.5"


def test_the_few_labels_of_a_summary_are_not_filled_down(read, rows):
    labels = pd.Series(["ok", "bad"] * 6, range(0, 72, 6))
    summary = rows.assign(batch=labels, id=[f"S{n}" for n in range(72)]).drop(columns="class")
    assert read(summary).preview(2)[1][0] == ""


def test_a_page_break_starts_no_table(read, rows):
    pages = f"Log\n{rows[:30].to_csv(index=False)}\nPage 2\nLog\n{rows[30:].to_csv(index=False)}"
    assert_array_equal(pd.Series(numbers_in(read(pages), "x")).dropna(), rows.x)


def test_a_failed_measurement_after_a_blank_row_starts_no_table(read, rows):
    lines = rows.to_csv(index=False).splitlines()
    assert len(read("\n".join([*lines[:20], "", "B3,failed,error,bad", *lines[20:]]))) == 73


@pytest.mark.parametrize("index", ["batch", None])
def test_the_levels_of_a_pandas_header_are_joined(read, rows, index):
    summary = rows.groupby("batch")[["x", "y"]].agg(["mean", "std"]).rename_axis(index)
    table = read(summary.to_csv())
    assert_allclose(numbers_in(table, "y std"), summary["y", "std"])
    assert propose(table).sds == ("x std", "y std")


@pytest.mark.parametrize("code", [-999, -9999, -99.9, 999.9, 9999, -32768, 9.96921e36])
@pytest.mark.parametrize("count", [1, 40])
def test_a_far_code_is_missing(read, rows, code, count):
    rows.loc[: count - 1, "x"] = code
    assert_array_equal(numbers_in(read(rows), "x"), rows.x.mask(rows.x == code))
    same(read(rows, missing_codes=False), rows)


@pytest.mark.parametrize(
    "values",
    [
        [*np.linspace(950, 1040, 50).round(1), 999.9, 999],
        [70, 72, 75, 71, 73, 74, 99, 99],
        [9.99, 19.99, 29, 49, 59, 149, 199, 999, 999],
        [*np.linspace(-3000, 3000, 50).round(), -999],
        [*range(10, 30), 99],
        [*range(1, 400), 950, 999, 1100],
    ],
)
def test_a_measured_999_stays(read, values):
    assert_array_equal(numbers_in(read(pd.DataFrame({"x": values, "k": "a"})), "x"), values)


def test_results_past_a_limit(read):
    text = "k;x\n" + "".join(f"a;{x}\n" for x in ("<0,2", "< 0,1", ">50", *"123456"))
    assert list(numbers_in(read(text), "x")[:3]) == [0.1, 0.05, 50]
    assert list(numbers_in(read(text, below_limit="zero"), "x")[:3]) == [0, 0, 50]
    with pytest.raises(AmbiguousError, match=r"line 11 \('<LOD'\)"):
        numbers_in(read(text + "a;<LOD\n"), "x")
    assert numbers_in(read(text + "a;<LOD\n", below_limit="half"), "x")[-1] == 0.5


@pytest.mark.parametrize(
    ("spelling", "start", "step"),
    [
        ("%y/%m/%d", "2021-11-20", "D"),
        ("%y-%m-%d %H:%M", "1999-12-01", "12h"),
        ("%d.%m.%y", "2021-11-20", "D"),
        ("%d/%m/%y", "1930-12-31", "YE"),
        ("%m/%d/%y", "1965-01-31", "ME"),
        ("%d-%b-%y", "1962-01-31", "QE"),
        ("%Y%m%dT%H%M%SZ", "2022-03-01", "50min"),
        ("%Y%m%d_%H%M", "2022-03-01", "h"),
        ("%Y%m%d%H", "2022-03-01", "h"),
        ("%Y%m%d%H%M", "2022-03-01", "h"),
        ("%Y%m", "2012-03-01", "MS"),
    ],
)
def test_short_years_and_compact_stamps(read, spelling, start, step):
    days = pd.date_range(start, periods=90, freq=step, unit="s")
    table = read(pd.DataFrame({"date": days.strftime(spelling), "x": 1.5}))
    assert table.kinds["date"] == "date"
    assert_array_equal(table.dates("date").clock, days.astype(int))


def test_short_years_in_no_order_are_asked_about(read, rng):
    days = pd.date_range("2023-05-03", periods=60, unit="s")[rng.permutation(60)]
    rows = pd.DataFrame({"date": days.strftime("%y.%m.%d"), "x": 1.5})
    with pytest.raises(AmbiguousError, match="year may come first"):
        read(rows).dates("date")
    assert_array_equal(read(rows, year_first=True).dates("date").clock, days.astype(int))


def test_dates_in_doubt_do_not_silently_turn_off_the_blocks_of_time(read, rows):
    days = [f"{1 + n // 18:02}/{1 + n // 6 % 3:02}/2024" for n in range(72)]
    table = read(rows.assign(date=days))
    with pytest.raises(AmbiguousError):
        build_populations(table, complete(table, label="class"))
    assert build_populations(table, complete(table, label="class", date="")).times is None


@pytest.mark.parametrize("name", [None, "index", "row", "Unnamed: 0"])
def test_shuffled_row_numbers_are_no_band(read, rows, name):
    shuffled = rows.sample(frac=1, random_state=0).rename_axis(name)
    assert propose(read(shuffled.to_csv())).values == ("x", "y")


@pytest.mark.parametrize("name", ["Sample no", "rep", "k"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_counter_within_batches_is_neither_population_nor_label(read, rng, name, numbered):
    batch = np.arange(12).repeat(25)
    rows = pd.DataFrame({"Batch": batch if numbered else [f"B{n}" for n in batch]})
    rows = rows.assign(**{name: np.tile(np.arange(25) + 1, 12)}, x=rng.normal(size=300))
    found = propose(read(rows))
    assert (found.population, found.label, found.values) == (("Batch",), None, ("x",))


@pytest.mark.parametrize("order", [["batch", "x", "class"], ["class", "batch", "x"]])
@pytest.mark.parametrize("once", [["batch", "class"], ["class"]])
def test_a_name_holds_for_its_block_but_an_unlabelled_batch_stays_so(read, rows, order, once):
    rows.loc[rows.batch == "B5", "class"] = ""
    sparse = rows.copy()
    sparse.loc[rows.batch.duplicated(), once] = ""
    assert read(sparse[order]).preview(72) == read(rows[order]).preview(72)


def test_rare_measurements_and_remarks_are_not_filled_down(read, rows):
    rows = rows.assign(x=rows.x[::6].round(), note=pd.Series({0: "new", 17: "dent", 40: "wet"}))
    table = read(rows)
    same(table, rows)
    assert table.preview(2)[1][-1] == ""


def test_a_new_file_of_rows_may_have_other_readings(read, rng):
    def readings(count):
        values = pd.DataFrame(rng.normal(size=(9, count))).add_prefix("x")
        return values.assign(lot=list("abcdefghi"))

    recipe, new = propose(read(readings(5))), read(rows := readings(8))
    found = build_populations(new, carry_over(recipe, new), label_optional=True)
    assert_allclose(found.samples.values(3, 0), rows.iloc[3, :8].astype(float))


def test_joined_sheets_keep_their_columns_their_totals_and_their_lines_apart(rows, tmp_path):
    later = rows[36:].astype({"y": object})[["y", "class", "x", "batch"]]
    later.loc[40, "y"] = "oops"
    total = pd.DataFrame({"batch": ["Total"], "x": [9999.5]})
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.concat([rows[:36], total]).to_excel(book, sheet_name="H1", index=False)
        rows[["x"]].to_excel(book, sheet_name="Other", index=False)
        later.to_excel(book, sheet_name="H2", index=False, startrow=2)
    assert read_table(tmp_path / "t.xlsx").left_out[0].examples == ("H2",)
    table = read_table(tmp_path / "t.xlsx", ReadOptions(join_sheets=True))
    same(table, rows, ["x"])
    assert_array_equal(table.read_numbers("y")[0], rows.y.mask(rows.index == 40))
    with pytest.raises(InputError, match=r"line 8 of H2 \('oops'\)"):
        numbers_in(table, "y")


def test_a_stray_cell_in_a_binary_workbook(tmp_path):
    with XlsbWriter(str(tmp_path / "t.xlsb")) as book:
        book.add_sheet("Loads")
        book.write_sheet([["x", *[None] * 300, "y"], *[[1.5, *[None] * 301]] * 9000])
    with pytest.raises(InputError, match="stray cell"):
        read_table(tmp_path / "t.xlsb")


def test_parquet_columns_that_cannot_be_used_are_named(rows, tmp_path):
    rows.assign(blob=b"\xff\0", nested=[[1]] * 72).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    same(table, rows)
    assert set(table.left_out[0].examples) == {"blob", "nested"}


@pytest.mark.parametrize(
    ("name", "unit"), [("Sample weight", ""), ("lot yield", ""), ("mass", " kg")]
)
def test_a_measurement_taken_less_often_is_not_filled_in(read, rows, name, unit):
    sparse = rows.x.where(rows.index % 3 == 0)
    written = pd.DataFrame({name: sparse.map(f"{{}}{unit}".format, na_action="ignore")})
    assert_array_equal(numbers_in(read(written.assign(y=rows.y)), name), sparse)


@pytest.mark.parametrize("order", [["class", "batch", "x"], ["x", "batch", "class"]])
def test_blocks_without_a_label_stay_unlabelled_in_any_order_of_columns(read, rows, order):
    rows["class"] = np.where(rows.index // 6 % 2, "good", "bad")
    rows.loc[rows.index % 6 > 0, ["batch", "class"]] = None
    rows.loc[54:, "class"] = None
    table = read(rows[order])
    found = build_populations(table, propose(table))
    assert list(found.sizes.ravel()) == [6] * 12
    assert (found.labels < 0).sum() == 3


def test_an_outer_name_holds_for_all_its_inner_blocks(read, rows):
    site = pd.Series(np.array([*"aabcddefgghi"]).repeat(6))
    inner = rows[["batch", "x"]].assign(batch=rows.batch.mask(rows.batch.duplicated()))
    table = read(pd.concat([site.mask(site.duplicated()).rename("site"), inner], axis=1))
    assert table.cells("site").to_pylist() == list(site)


def test_999_is_no_wind_direction(read):
    degrees = [*range(0, 361, 5), 999]
    found = numbers_in(read(pd.DataFrame({"direction": degrees})), "direction")
    assert_array_equal(found, [*degrees[:-1], np.nan])


@pytest.mark.parametrize("cell", ["<LOQ (0.5)", "<0.5 U", "ND (0.5)", "< BG (0.5)"])
def test_a_detection_limit_among_words(read, rows, cell):
    table = read(rows.assign(x=[cell, *rows.x[1:]]))
    assert_array_equal(numbers_in(table, "x"), [0.25, *rows.x[1:]])


def test_a_column_that_is_nearly_all_below_the_limit_is_no_label(read, rows):
    table = read(rows.assign(x=[0.7, 0.9, 1.4, *["<0.5"] * 69]))
    assert table.kinds["x"] == "number"


@pytest.mark.parametrize(
    ("mean", "spread", "is_summary"),
    [("Mean", "Std. Error", False), ("Mean", "Rel. SD", False), ("error mean", "error sd", True)],
)
def test_only_a_standard_deviation_makes_a_summary(read, rows, mean, spread, is_summary):
    summary = rows.groupby("batch").x.agg(**{mean: "mean", spread: "sem"}).reset_index()
    assert (propose(read(summary)).shape == "summary") == is_summary


@pytest.mark.parametrize(
    ("prefix", "key", "shape"),
    [("PC", "sample", "long"), ("x", "id", "long"), ("x", "Subgroup", "across")],
)
def test_numbered_features_are_not_readings(read, rng, prefix, key, shape):
    features = pd.DataFrame(rng.normal(size=(60, 5))).add_prefix(prefix)
    features[key], features["label"] = [f"s{row}" for row in range(60)], [*"abc"] * 20
    assert propose(read(features)).shape == shape


def test_times_of_day_do_not_order_several_days(read, rows):
    hours = pd.date_range("2023-03-01", periods=72, freq="h")
    table = read(pd.DataFrame({"Date": hours.date, "Time": hours.time, "x": rows.x}))
    assert propose(table).period == "day"
    found = build_populations(table, complete(table, window=12))
    assert_allclose(found.points[:, 0, 0], rows.x.to_numpy().reshape(6, 12).mean(axis=1))


def test_a_row_of_formats_makes_no_class(read, rows):
    body = "".join(f"USGS\t{x}\n" for x in rows.x)
    recipe = propose(read(f"agency\tflow\n5s\t14n\n{body}"))
    assert (recipe.label, recipe.population) == (None, ())


def test_quoted_time_stamps_are_not_taken_for_row_names(read, rows):
    body = "".join(f'"2023-03-01 10:{at:02}",{x},7\n' for at, x in enumerate(rows.x[:50]))
    with pytest.raises(AmbiguousError, match="which column has no name"):
        read(f'"time","x"\n{body}')


def test_a_second_table_below_a_single_column(read, rows):
    table = read(f"{rows.x.to_csv(index=False)}\n{rows.y.to_csv(index=False)}")
    same(table, rows, ["x"])
    assert table.next_header == 75


def test_one_column_with_decimal_commas_and_a_missing_value(read):
    assert_array_equal(numbers_in(read("x\n1,5\nNA\n2,25\n3,5\n"), "x"), [1.5, np.nan, 2.25, 3.5])


def test_prose_and_a_short_row_of_units_round_aligned_names(read, rows):
    body = "".join(f"  {2000 + at}  1  {x}  {y}\n" for at, (x, y) in enumerate(rows.values[:, 1:3]))
    prose = "Estimated data is marked with a star after the value."
    table = read(f"{prose}\n  yyyy  mm  x  y\n           degC  mm\n{body}")
    assert table.columns == ("yyyy", "mm", "x", "y")
    assert_array_equal(pd.Series(numbers_in(table, "x")).dropna(), rows.x)


def test_a_quote_that_opens_the_file_and_never_closes(read):
    with pytest.raises(InputError):
        read('"\ndate\n2\n2\ndate')
