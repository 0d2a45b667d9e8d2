from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from numpy.testing import assert_allclose, assert_array_equal
from pyxlsbwriter import XlsbWriter

from raolab.core.io.options import MAX_BYTES, MAX_COLUMNS, AmbiguousError, ReadOptions
from raolab.core.io.tables import read_table
from support.table_numbers import numbers_in

HEADER = "site,day,load\n"
BODY = "Zürich,2024-01-30,1200.5\nZürich,2024-01-31,-3.25\nNA,2024-02-01,7\nNA,2024-02-02,0.5\n"
CLEAN = HEADER + BODY
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
DAYS = pd.date_range("2024-01-30", periods=4)


def seconds(dates):
    return [pd.Timestamp(date).timestamp() for date in dates]


def assert_clean(table):
    assert table.kinds == {"site": "text", "day": "date", "load": "number"}
    assert [row[0] for row in table.preview(9)] == ["Zürich", "Zürich", "NA", "NA"]
    assert_array_equal(numbers_in(table, "load"), [1200.5, -3.25, 7, 0.5])
    assert_array_equal(table.dates("day").clock, seconds(DAYS))


SPELLINGS = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\xa0200"),
    "money": CLEAN.replace("1200.5", '"$1,200.50"').replace("-3.25", "($3.25)"),
    "typographic minus": CLEAN.replace("-3.", "−3."),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",1200.5", ', "1,200.5"').replace(",7", ', "7"'),
    "padded with NUL": CLEAN.replace("NA", "NA\0"),
    "separator line": "sep=;\n" + GERMAN,
    "title": "Loads, by site\n\n" + CLEAN,
    "details": "Exported,2024-03-01\nRows,4\n" + CLEAN,
    "headings": "where,,what\n" + CLEAN,
    "units": HEADER + ",,kW\n" + BODY,
    "blank rows": CLEAN.replace("\nNA", "\n\n  \n,,\nNA") + "\n,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "total and note": CLEAN + "Total,,1204.75\nSource: the meters\n",
    "joined files": CLEAN.replace("\nNA", "\n" + HEADER + "NA", 1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, spelling):
    assert_clean(read(SPELLINGS[spelling]))


@pytest.mark.parametrize(
    "spelling",
    ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%d-%b-%y", "%B %d, %Y", "%a %d %b %Y 12:00 AM"],
)
def test_date_spellings(read, spelling):
    table = read(pd.DataFrame({"when": DAYS.strftime(spelling), "x": 1.5}))
    assert_array_equal(table.dates("when").clock, seconds(DAYS))


def test_offsets_order_dates_but_do_not_move_their_day(read):
    written = ["2024-10-27T02:30:00+02:00", "2024-10-27T02:10:00+01:00"]
    dates = read("t,x\n" + "".join(f"{each},1\n" for each in written)).dates("t")
    assert_array_equal(dates.instants, seconds(written))
    assert_array_equal(dates.clock, seconds(each[:19] for each in written))


def test_dates_in_doubt_ask_only_if_it_matters(read):
    text = "day,x\n01/01/2024,1.5\n01/02/2024,2\n01/03/2024,4\n"
    read(text).dates("day", order_only=True)
    with pytest.raises(AmbiguousError, match=r"line 3 \('01/02/2024'\)") as caught:
        read(text).dates("day")
    answers = [read(text, **{caught.value.option: c}) for c in caught.value.choices.values()]
    assert [a.dates("day").clock[1] for a in answers] == seconds(["2024-02-01", "2024-01-02"])


def test_dates_that_contradict_each_other_are_named(read):
    with pytest.raises(ValueError, match=r"line 2.*line 3"):
        read("day,x\n13/01/2024,1\n01/14/2024,2\n").dates("day")


@pytest.mark.parametrize(
    "text", ["k;x\na;12\nb;1.234\n", "k\tx\na\t12\nb\t1,234\n", 'k,x\na,12\nb,"1,234"\n']
)
def test_a_mark_in_doubt_asks(read, text):
    with pytest.raises(AmbiguousError, match=r"line 3 \('1.234'\)") as caught:
        numbers_in(read(text), "x")
    answers = {
        numbers_in(read(text, decimal=mark), "x")[1] for mark in caught.value.choices.values()
    }
    assert answers == {1.234, 1234}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("k,x\na,1.234\nb,2.345\n", 1.234),
        ("x;y\n1.234;0,5\n2.345;1,5\n", 1234),
        ("x;y\n1,234;0,5\n2,345;1,5\n", 1.234),
        ("k;x\na;.125\nb;1.234\n", 0.125),
        ("x\n1,5\n2,25\n3\n", 1.5),
        ("k;x\n" + "a;1,234\n" * 20_000 + "a;0,5\n", 1.234),
    ],
    ids=range(6),
)
def test_the_file_settles_the_mark(read, text, value):
    assert numbers_in(read(text), "x")[0] == value


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("Genève", "Århus", "°C", "µm", "Größe", "Tromsø", "€")),
        ("Łódź", "cp1250"),
        ("Plzeň", "cp1250"),
        ("Muğla", "cp1254"),
        ("Москва", "cp1251"),
        ("東京", "cp932"),
        ("é", "utf-8"),
    ],
)
@pytest.mark.parametrize("rows", [1, 40])
def test_names_are_decoded_and_the_encoding_is_told(read, name, encoding, rows):
    table = read(("site,x\n" + "Bern,1.5\n" * 50 + f"{name},2.5\n" * rows).encode(encoding))
    assert (table.preview(51)[-1][0], table.encoding) == (name, encoding)


def test_the_user_can_name_the_encoding(read):
    content = "site,x\nחיפה,2.5\n".encode("cp1255")
    assert read(content, encoding="windows-1255").preview(1)[0][0] == "חיפה"
    with pytest.raises(ValueError, match="Line 2 is not utf-8"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize("name", ["Genève", "Zürich", "São Paulo", "Málaga", "°C", "café"])
def test_western_names_raise_no_question(read, name):
    assert read(f"site,x\n{name},2.5\n".encode("cp1252")).preview(1)[0][0] == name


def test_names_that_look_the_same_are_one(read):
    table = read("site,x\nLe Pré,1\nLe\xa0Pré,2\nLe Pre\u0301,3\n")
    assert table.categories("site")[1].to_pylist() == ["Le Pré"]


def test_amounts_of_one_unit_are_numbers_but_doses_codes_and_mixed_units_are_not(read):
    rows = pd.DataFrame(
        {
            "mass": [f"{row / 4} kg" for row in range(40)],
            "heat": [f"{row - 9},5°C" for row in range(40)],
            "dose": ["0.5 mg", "2.5 mg"] * 20,
            "code": [f"{row}B" for row in range(40)],
            "mixed": [f"{row} {'kg' if row % 5 else 'g'}" for row in range(40)],
        }
    )
    table = read(rows)
    assert list(table.kinds.values()) == ["number", "number", "text", "text", "text"]
    assert_array_equal(numbers_in(table, "mass"), np.arange(40) / 4)
    assert (numbers_in(table, "heat")[0], table.preview(1)[0][0]) == (-9.5, "0.0 kg")


def test_missing_marks_are_nan_and_other_words_are_named(read):
    assert_allclose(
        numbers_in(read("k,x\na,1\nb,\nc,n/a\nd,#DIV/0!\ne\n"), "x"), [1, *[np.nan] * 4]
    )
    with pytest.raises(ValueError, match=r"line 6 \('about 3'\)"):
        numbers_in(read("Title\nk,x\na,1\n\nb,2\nc,about 3\nd,4\ne,5\nf,6\n"), "x")


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("1.5,2.5\n3.5,1\n4,2\n", ("column 1", "column 2"), 3),
        ("a,1.5\na,2\nb,3\n", ("column 1", "column 2"), 3),
        ("2019,2020,2021\n1.5,2,3\n4,5,6\n", ("2019", "2020", "2021"), 2),
        ("x,x,\n1,2,3\n4,5,6\n", ("x", "x (2)", "column 3"), 2),
        (",u,,v,\nk,m,s,m,s\na,1,2,3,4\nb,2,3,4,5\n", ("k", "u m", "u s", "v m", "v s"), 2),
        ("x\ty\nr1\t1.5\t2\nr2\t3\t4\n", ("column 1", "x", "y"), 2),
    ],
)
def test_headers(read, text, columns, rows):
    table = read(text)
    assert (table.columns, len(table)) == (columns, rows)


def test_the_header_can_be_named(read):
    assert read("7,3\n1,2\n4,5\n", header_row=1).columns == ("7", "3")
    assert len(read("2019,2020\n1,2\n4,5\n", header_row=0)) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("\n \n", "empty"),
        (HEADER, "no rows"),
        (CLEAN + "a,b,2024-01-01,3\n", "Line 6 has 4 cells"),
        (CLEAN + BODY * 100 + "a,b,2024-01-01,3\n", "Line 406 has 4 cells"),
        ("k,x\na,1,5\nb,2,5\nc,3,5\n", "Line 2 has 3 cells"),
        (CLEAN + BODY * 100 + '"open,2024-01-01,3\n' + BODY, "quotation mark.*line 406"),
        (CLEAN + BODY * 100 + 'a,2024-01-01,"3\n' + BODY, "quotation mark.*line 406"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a table"),
        ('[{"a": 1, "b": 2},\n{"a": 1, "b": 2}]', "not a table"),
        (b"PK\3\4 cut short", "workbook"),
        (("x," * MAX_COLUMNS + "x\n") * 2, "columns; the limit"),
    ],
    ids=range(12),
)
def test_bad_files_are_named(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ValueError, match="limit"):
        read_table(tmp_path / "huge.csv")


def test_a_workbook_under_an_uploads_name(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "upload"
    book.active.title = "About"
    book.active.append(["Nothing here"])
    sheet = book.create_sheet("Loads")
    rows = zip(["Zürich", None, "NA", "NA"], DAYS, [1200.5, -3.25, "7", 0.5], strict=True)
    for row in [["Loads by site"], [], ["site", "day", "load"], *rows]:
        sheet.append(row)
    sheet.merge_cells("A4:A5")
    other = book.create_sheet("Mixed")
    for row in [["batch", "x"], [12, 1.234], [12, "1,5"]]:
        other.append(row)
    book.save(path)
    table, mixed = (read_table(path, ReadOptions(sheet=s), "loads.xlsx") for s in (None, "Mixed"))
    with pytest.raises(ValueError, match="no sheet 'x'"):
        read_table(path, ReadOptions(sheet="x"))
    path.unlink()
    assert (table.name, table.sheet) == ("loads.xlsx", "Loads")
    assert table.sheets == ("About", "Loads", "Mixed")
    assert_clean(table)
    assert (mixed.preview(1)[0][0], list(numbers_in(mixed, "x"))) == ("12", [1.234, 1.5])


def write_xls(path, sheets):
    book, dated = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for top, row in enumerate(rows):
            for left, cell in enumerate(row):
                sheet.write(top, left, cell, *[dated] * isinstance(cell, datetime))
    book.save(path)


def write_xlsb(path, sheets):
    with XlsbWriter(str(path)) as book:
        for name, rows in sheets.items():
            book.add_sheet(name)
            book.write_sheet(rows)


def write_ods(path, sheets):
    with pd.ExcelWriter(path, engine="odf") as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)


@pytest.mark.parametrize(
    ("suffix", "write"), [(".xls", write_xls), (".xlsb", write_xlsb), (".ods", write_ods)]
)
def test_the_other_kinds_of_workbook(tmp_path, suffix, write):
    sites, loads = ["Zürich", "Zürich", "NA", "NA"], [1200.5, -3.25, 7, 0.5]
    rows = [
        ["site", "day", "load"],
        *map(list, zip(sites, DAYS.to_pydatetime(), loads, strict=True)),
    ]
    write(path := tmp_path / f"loads{suffix}", {"About": [["Nothing here"]], "Loads": rows})
    table = read_table(path.rename(tmp_path / "upload"), name=path.name)
    assert (table.sheets, table.sheet) == (("About", "Loads"), "Loads")
    assert_clean(table)


@pytest.mark.parametrize("days", [DAYS, DAYS.date, DAYS.tz_localize("Asia/Tokyo")])
def test_parquet(tmp_path, days):
    sites = pd.Categorical(["Zürich", "Zürich", "NA", "NA"])
    loads = np.float32([1200.5, -3.25, 7, 0.5])
    pd.DataFrame({"site": sites, "day": days, "load": loads}).to_parquet(tmp_path / "t.parquet")
    assert_clean(read_table(tmp_path / "t.parquet"))


def test_damage_never_raises_anything_but_a_value_error(read, rng):
    outcomes = set()
    for _ in range(100):
        content = bytearray((CLEAN + BODY).encode())
        for place in rng.integers(len(content), size=4):
            content[place] = rng.choice(list(b'",;\n\r\0\xff\t 1e-'))
        try:
            table = read(bytes(content[: rng.integers(1, 300)]))
            outcomes.add(len(table.kinds) == len(table.preview(1)[0]))
        except ValueError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_cells_that_span_lines_in_a_file_of_many_blocks(read):
    table = read("note,x\n" + '"two\nlines",1.5\n' * 150_000)
    assert (len(table), table.categories("note")[1].to_pylist()) == (150_000, ["two\nlines"])


@pytest.mark.parametrize("suffix", [".xlsx", ".ods"])
def test_a_cell_merged_downwards_holds_for_each_of_its_rows(tmp_path, suffix):
    index = pd.MultiIndex.from_product(
        [["a", "b", "c"], [2023, 2024], [1, 2]], names=["x", "y", "z"]
    )
    frame = pd.DataFrame({"load": np.arange(12) + 0.5}, index)
    with pd.ExcelWriter(tmp_path / f"t{suffix}") as book:
        frame[::-1].to_excel(book, sheet_name="Other", startrow=3)
        frame.to_excel(book, sheet_name="Loads", startrow=2, startcol=2)
    table = read_table(tmp_path / f"t{suffix}", ReadOptions(sheet="Loads"))
    assert [row[:2] for row in table.preview(20)] == [[x, str(y)] for x, y, _ in index]


@pytest.mark.parametrize(
    ("first", "chosen", "further", "column", "wanted"),
    [
        ("g;x\na;9,931\n", {"decimal": ","}, "g;x\nb;9,932\n", "x", 9.932),
        ("g;x\na;9,931\n", {"decimal": ","}, "g,x\nb,9.932\n", "x", 9.932),
        ("u,v\ng,x\na,1\n", {"header_row": 2}, "u,v\ng,x\nb,2\n", "x", 2),
        ("u,v\ng,x\na,1\n", {"header_row": 2}, "g,x\nb,2\nb,3\n", "x", 2),
        ("d,x\n01/02/2024,1\n", {"day_first": True}, "d,x\n01/03/2024,1\n", "d", "2024-03-01"),
        ("d,x\n01/02/2024,1\n", {"day_first": True}, "d,x\n03/14/2024,1\n", "d", "2024-03-14"),
    ],
)
def test_earlier_choices_settle_only_what_a_further_file_leaves_open(
    read, tmp_path, first, chosen, further, column, wanted
):
    (tmp_path / "further.csv").write_text(further)
    table = read_table(tmp_path / "further.csv", like=read(first, **chosen))
    if column == "d":
        assert list(table.dates("d").clock) == seconds([wanted])
    else:
        assert numbers_in(table, "x")[0] == wanted
