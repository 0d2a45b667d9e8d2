import io
import threading

import pandas as pd
import pytest

from raolab.viz.figure.jobs import INTERNAL_ERROR
from raolab.viz.views.data import draft
from raolab.viz.views.data.page import DataPage
from support.monkey import run_monkey
from support.scenes import Remote
from support.tables import AWKWARD_NAMES, as_csv, batches, next_month


def opened(table=None, name="batches.csv"):
    remote = Remote(DataPage())
    remote.upload("table", (name, as_csv(batches() if table is None else table)))
    return remote


def saved(remote, button):
    return pd.read_csv(io.BytesIO(remote.download(button)[1]), keep_default_na=False)


def test_a_dropped_table_is_understood_and_its_best_band_comes_first():
    remote = opened()
    assert remote.text("summary") == "36 populations, 3 classes, 2 bands"
    remote.send("explore", "press")
    assert remote.find("band")["options"] == ["weight", "noise"]
    assert "those of weight alone" in remote.text("plane-legend")
    assert {row[0] for row in remote.rows("classes")} == set(AWKWARD_NAMES)


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"Dear all,\nhello\n"])
def test_a_bad_file_leaves_the_work_untouched(content):
    remote = opened()
    remote.send("explore", "press")
    remote.send("plane-dots", "pick", 3)
    before = remote.rows("populations"), remote.text("population-name")
    remote.upload("table", ("bad.csv", content))
    assert remote.text("incoming-error") not in ("", INTERNAL_ERROR)
    assert (remote.rows("populations"), remote.text("population-name")) == before


def test_a_file_past_the_limit_is_refused_at_its_first_chunk():
    remote = opened()
    chunk = {"name": "x.csv", "bytes": b"a", "total": 10**12, "opens_drop": True}
    assert "the limit is" in remote.send("table", "upload", chunk)


def test_the_same_name_with_new_content_is_read_anew_and_the_old_can_return():
    remote = opened()
    remote.upload("table", ("batches.csv", as_csv(batches(each=15))))
    assert remote.text("summary").startswith("45 ")
    remote.send("back", "press")
    assert remote.text("summary").startswith("36 ")


def test_an_ambiguous_date_is_a_question_with_buttons():
    table = batches(("a",), each=12, rows=12).drop(columns=["batch", "class"])
    table["date"] = [f"{a:02}/{b:02}/2024" for a in range(1, 13) for b in range(1, 13)]
    remote = opened(table)
    assert "/2024" in remote.text("error")
    remote.send("error-0", "press")
    assert remote.text("summary").startswith("12 ")


def test_the_form_and_the_figure_stay_while_another_shape_is_proposed(monkeypatch):
    remote, released, propose = opened(), threading.Event(), draft.propose
    monkeypatch.setattr(draft, "propose", lambda *given: released.wait() and propose(*given))
    remote.patient = False
    try:
        remote.choose("shape", "One column a population")
        assert remote.find("values")["label"] == "Populations"
        assert remote.find("glimpse")["layers"]
        assert remote.text("summary").startswith("36 populations")
    finally:
        released.set()
    remote.wait()
    assert remote.text("summary") == "2 populations, no labels, 1 band"


def test_names_that_pass_for_western_can_be_read_in_their_own_code_page():
    remote = Remote(DataPage())
    content = batches(("Genčve", "Bern")).to_csv(index=False).encode("cp1250")
    remote.upload("table", ("sites.csv", content))
    assert remote.rows("preview")[0][-1] == "Genève"
    remote.choose("encoding", "Central European")
    assert set(saved(remote, "predictions")["class"]) == {"Genčve", "Bern"}


def test_a_table_of_one_class_finds_its_odd_ones():
    table = batches(("healthy",), each=30)
    table.loc[table["batch"] == "batch 7", "weight"] += 20
    remote = opened(table)
    assert remote.text("summary") == "30 populations, 1 class, 2 bands"
    remote.choose("tab", "Odd ones")
    assert remote.rows("populations")[0][0] == "healthy · batch 7"
    remote.choose("tab", "Validate")
    assert "at least two classes" in remote.text()


def test_without_a_label_the_same_populations_are_clustered():
    remote = opened()
    remote.choose("label", "None")
    assert remote.text("summary").startswith("36 populations, no labels")
    table = saved(remote, "predictions")
    assert pd.crosstab(table["class"], table["predicted"]).max(axis=1).tolist() == [12, 12, 12]
    assert table["predicted"].nunique() == 3


def test_unlabelled_populations_get_predictions():
    table = batches(("low", "mid", "high"))
    table.loc[(table["class"] == "high") & (table["batch"] == "batch 2"), "class"] = ""
    predictions = saved(opened(table), "predictions")
    assert predictions.loc[~predictions["fitted_to"], "predicted"].tolist() == ["high"]


def test_next_months_file_is_classified_by_the_present_fit():
    remote = opened(batches(("low", "mid", "high")))
    parameters = saved(remote, "parameters")
    remote.upload("sequel", ("next.csv", as_csv(next_month())))
    assert [row[2] for row in remote.rows("populations")][:2] == ["mid", "mid"]
    assert saved(remote, "new-predictions")["fits_no_class"].tolist() == [False, False, True]
    assert saved(remote, "new-posteriors").filter(like="P(").sum(axis=1).tolist() == pytest.approx(
        [1] * 3
    )
    assert saved(remote, "parameters").equals(parameters)


def test_a_new_file_without_a_band_says_which_and_the_one_before_stays():
    remote = opened()
    remote.upload("sequel", ("good.csv", as_csv(next_month())))
    remote.upload("sequel", ("next.csv", as_csv(next_month().drop(columns="weight"))))
    assert "weight" in remote.text("incoming_sequel-error")
    assert len(saved(remote, "new-predictions")) == 3


def test_a_mislabelled_batch_fits_a_class_but_is_odd_for_its_own():
    table = batches(("low", "high"))
    table.loc[(table["class"] == "low") & (table["batch"] == "batch 2"), "weight"] += 10
    row = saved(opened(table), "predictions").query("`class` == 'low' and batch == 'batch 2'")
    assert (row["odd_for_its_class"].item(), row["fits_no_class"].item()) == (True, False)


def test_odd_ones_opens_on_those_that_another_class_would_cover_for():
    table = batches(("low", "high"))
    table.loc[(table["class"] == "low") & (table["batch"] == "batch 2"), "weight"] += 10
    remote = opened(table)
    remote.choose("tab", "Odd ones")
    assert remote.rows("populations")[0][0] == "low · batch 2"
    remote.send("populations", "pick", 0)
    remote.choose("tab", "Explore")
    assert "It is odd for its class" in remote.text()


def test_the_table_sorts_and_follows_the_lasso():
    remote = opened()
    remote.send("explore", "press")
    remote.send("plane", "lasso", [[5, 0], [15, 0], [15, 9], [5, 9]])
    column = remote.find("populations")["header"].index("μ")
    for _ in range(2):
        remote.send("populations", "sort", column)
    means = [float(row[column]) for row in remote.rows("populations")]
    assert len(means) == 12
    assert means == sorted(means, reverse=True)


def test_a_cell_of_the_confusion_matrix_selects_its_populations():
    remote = opened()
    remote.send("values", "set", [0])  # noise alone, so that there are mistakes
    remote.choose("tab", "Validate")
    matrix = remote.find("confusion")
    row, column, count, _ = next(cell for cell in matrix["cells"] if cell[0] != cell[1])
    remote.send("confusion", "pick", [row, column])
    names = [cells[0] for cells in remote.rows("populations")]
    assert len(names) == count
    assert all(matrix["names"][row] in name for name in names)


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_moves_breaks_the_page(seed, caplog):
    remote = opened(batches(each=6, rows=10))
    remote.upload("sequel", ("next.csv", as_csv(next_month())))
    remote.patient = seed > 0  # one stranger does not wait for jobs
    for move, notice in run_monkey(remote, seed, 150):
        assert notice == "", move
    assert caplog.text == ""


def test_a_new_workbook_opens_on_the_chosen_sheet_and_outlives_another_table():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        batches(each=4).to_excel(writer, sheet_name="2023", index=False)
        batches(each=5).to_excel(writer, sheet_name="2024", index=False)
    remote = Remote(DataPage())
    remote.upload("table", ("book.xlsx", book.getvalue()))
    remote.choose("sheet", "2024")
    remote.upload("sequel", ("book.xlsx", book.getvalue()))
    assert len(saved(remote, "new-predictions")) == 15
    remote.choose("new-sheet", "2023")
    remote.upload("table", ("other.csv", as_csv(batches())))
    remote.send("back", "press")
    assert len(saved(remote, "new-predictions")) == 12


def test_an_answer_about_the_decimal_mark_can_be_changed():
    remote = Remote(DataPage())
    remote.upload("table", ("marks.csv", b"batch;x\na;9,931\na;9,933\nb;8,001\nb;8,003\n"))
    means = []
    for mark in ("Point: 1,234.5", "Comma: 1.234,5"):
        remote.choose("decimal", mark)
        means.append(saved(remote, "predictions")["x_mean"][0])
    assert means == pytest.approx([9932, 9.932])


def test_a_transformed_band_says_so():
    remote = opened()
    remote.choose("transform", "Logarithms")
    assert "log weight_mean" in saved(remote, "predictions")
