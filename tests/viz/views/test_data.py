import io
import json
import threading
import time
import zipfile

import numpy as np
import pandas as pd
import pytest

from raolab.core.io import recipe
from raolab.core.populations import feature_baselines, study
from raolab.core.populations.blend import Blend
from raolab.viz.format_1 import upgrade
from raolab.viz.runtime.failures import INTERNAL_ERROR
from raolab.viz.runtime.workspace import from_fragment, to_backup, to_fragment
from raolab.viz.scene.blocks import blocks_in
from raolab.viz.scene.figure import Figure
from raolab.viz.views.data import findings
from support.monkey import run_monkey
from support.shared import FORMAT_1, complaint, link, picture, released, reopened, shared
from support.tables import AWKWARD_NAMES, as_csv, batches, next_month, workbook

pytestmark = pytest.mark.usefixtures("quick_validation")


@pytest.fixture
def validated(monkeypatch):
    """The names of the rules, as each is cross-validated."""
    names, validate = [], study.cross_validate
    monkeypatch.setattr(
        study,
        "cross_validate",
        lambda x, rules, **k: names.extend(rules) or validate(x, rules, **k),
    )
    return names


def opened(table=None, name="batches.csv"):
    remote = shared("data")
    remote.upload("table", (name, as_csv(batches() if table is None else table)))
    return remote


def saved(remote, button):
    return pd.read_csv(io.BytesIO(remote.download(button)[1]), keep_default_na=False)


def test_a_dropped_table_is_understood_and_its_best_band_comes_first():
    remote = opened()
    assert remote.text("summary") == "36 populations, 3 classes, 2 bands"
    remote.send("explore", "press")
    assert remote.find("band")["options"] == ["weight", "noise"]
    assert "Riemannian rule's in weight alone" in remote.text("plane-legend")
    assert {row[0] for row in remote.rows("classes")} == set(AWKWARD_NAMES)


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"Dear all,\nhello\n"])
def test_a_bad_file_leaves_the_work_untouched(content):
    remote = opened()
    remote.send("explore", "press")
    remote.send("plane-dots", "pick", 3)
    before = remote.rows("populations"), remote.text("population-name")
    stored = remote.page.stored()
    remote.upload("table", ("bad.csv", content))
    assert remote.text("message") not in ("", INTERNAL_ERROR)
    assert (remote.rows("populations"), remote.text("population-name")) == before
    assert remote.page.stored() == stored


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
    remote, go_on, propose = opened(), threading.Event(), recipe._wide
    monkeypatch.setattr(recipe, "_wide", lambda survey: go_on.wait() and propose(survey))
    remote.patient = False
    try:
        remote.choose("shape", "One column a population")
        assert remote.find("values")["label"] == "Populations"
        assert remote.find("glimpse")["layers"]
        assert remote.text("summary").startswith("36 populations")
    finally:
        go_on.set()
    remote.wait()
    assert remote.text("summary") == "2 populations, no labels, 1 band"


def test_names_that_pass_for_western_can_be_read_in_their_own_code_page():
    remote = shared("data")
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
    remote.choose("view", "Odd ones")
    assert remote.rows("populations")[0][:2] == ["batch 7", "healthy"]
    remote.choose("view", "Validate")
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
    assert "weight" in remote.text("message")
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
    remote.choose("view", "Odd ones")
    assert remote.rows("populations")[0][:2] == ["batch 2", "low"]
    remote.send("populations", "pick", 0)
    remote.choose("view", "Explore")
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
    remote.choose("view", "Validate")
    matrix = remote.find("confusion")
    row, column, count, _ = next(cell for cell in matrix["cells"] if cell[0] != cell[1])
    remote.send("confusion", "pick", [row, column])
    assert [cells[1] for cells in remote.rows("populations")] == [matrix["names"][row]] * count


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_moves_breaks_the_page(seed, caplog):
    remote = opened(batches(each=6, rows=10))
    remote.upload("sequel", ("next.csv", as_csv(next_month())))
    remote.patient = seed > 0  # one stranger does not wait for jobs
    for move, notice in run_monkey(remote, seed, 150, avoid=("share", "address")):
        assert notice == "", move
    assert caplog.text == ""


def test_a_new_workbook_opens_on_the_chosen_sheet_and_outlives_another_table():
    book = workbook({"2023": batches(each=4), "2024": batches(each=5)})
    remote = shared("data")
    remote.upload("table", ("book.xlsx", book))
    remote.choose("sheet", "2024")
    remote.upload("sequel", ("book.xlsx", book))
    assert len(saved(remote, "new-predictions")) == 15
    remote.choose("new-sheet", "2023")
    remote.upload("table", ("other.csv", as_csv(batches())))
    remote.send("back", "press")
    assert len(saved(remote, "new-predictions")) == 12


def test_an_answer_about_the_decimal_mark_can_be_changed():
    remote = shared("data")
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


def recipe_of(remote):
    return remote.page.stored()["file.recipe"]


@pytest.mark.parametrize("other", [batches(each=3).rename(columns=str.upper), batches(each=3)])
def test_each_sheet_keeps_its_column_choices(other):
    remote = shared("data")
    remote.upload("table", ("book.xlsx", workbook({"first": batches(each=4), "other": other})))
    remote.send("values", "set", [1])
    remote.choose("transform", "Differences")
    chosen = recipe_of(remote)
    remote.choose("sheet", "other")
    assert remote.text("summary").startswith("9 ")
    assert (recipe_of(remote) == chosen) == ("weight" in other)
    remote.choose("label", "None")
    remote = reopened(remote)
    remote.choose("sheet", "first")
    assert recipe_of(remote) == chosen
    remote.choose("sheet", "other")
    assert "no labels" in remote.text("summary")


def test_each_shape_keeps_its_column_choices():
    remote = opened()
    remote.send("values", "set", [1])
    remote.choose("shape", "One column a population")
    remote.choose("transform", "Differences")
    remote.choose("shape", "One row a measurement")
    assert (recipe_of(remote)["values"], recipe_of(remote)["transform"]) == (["weight"], "none")
    remote.choose("shape", "One column a population")
    assert recipe_of(remote)["transform"] == "difference"


def test_undo_takes_back_one_choice_at_a_time_and_at_last_the_file():
    remote = opened()
    remote.send("values", "set", [1])
    remote.choose("shape", "One column a population")
    remote.send("undo", "press")
    assert remote.text("summary") == "36 populations, 3 classes, 1 band"
    remote.send("undo", "press")
    assert remote.text("summary") == "36 populations, 3 classes, 2 bands"
    remote.send("undo", "press")
    assert remote.find("sample")
    for _ in range(3):
        remote.send("redo", "press")
    assert remote.text("summary") == "2 populations, no labels, 1 band"


def test_a_file_without_populations_comes_in_only_if_the_user_insists():
    remote = opened()
    remote.upload("table", ("words.csv", b"a,b\nx,y\nz,w\n"))
    assert remote.text("summary").startswith("36 ")
    remote.send("insist", "press")
    assert "column of values" in remote.text("error")
    remote.send("back", "press")
    assert remote.text("summary").startswith("36 ")


@pytest.mark.parametrize(
    ("control", "option", "anew"),
    [
        ("rule", "Automatic blend", []),
        ("rule", "Euclidean distance", ["euclidean"]),
        ("laplace", "Ignore, as published", ["riemannian"]),
    ],
)
def test_another_model_drops_the_selected_cell(control, option, anew, validated):
    remote = opened(batches(each=3, rows=10))
    remote.choose("view", "Validate")
    remote.choose("rule", "Riemannian prior")
    remote.send("confusion", "pick", [0, 0])
    assert len(remote.rows("populations")) == 3
    assert validated == ["auto", "riemannian", "lda", "knn", "forest"]
    remote.choose(control, option)
    assert remote.find("confusion")["marked"] is None
    assert "Click a cell" in remote.text()
    assert validated[5:] == anew


def test_a_baseline_can_be_looked_at_and_folded_rules_wait_to_be_unfolded(validated):
    remote = opened(batches(each=3, rows=10))
    remote.choose("view", "Validate")
    remote.send("baselines", "pick", 1)
    assert "5 nearest neighbours: its held-out" in remote.text()
    assert "5 nearest neighbours: calibration error" in remote.text()
    assert (remote.view.analysis.rule, len(validated)) == ("auto", 5)
    remote.send("unfold", "press")
    assert len(remote.rows("accuracies")) + 3 == len(validated) == 11
    remote.send("accuracies", "pick", 7)
    remote.send("unfold", "press")
    assert remote.rows("accuracies")[2][0] == "Joint prior"
    assert "Joint prior: its held-out" in remote.text()


def test_the_blend_has_neither_shrinkage_nor_small_n():
    remote = opened(batches(each=5, rows=4))
    remote.send("explore", "press")
    usual = saved(remote, "parameters")
    assert "Riemannian rule's" in remote.text("csv-scale")
    remote.choose("rule", "Riemannian prior")
    assert saved(remote, "parameters").equals(usual)
    remote.choose("shrinkage", "None, as published")
    assert not saved(remote, "parameters").equals(usual)
    remote.choose("rule", "Automatic blend")
    assert not {"shrinkage", "laplace"} & {each["id"] for each in remote.all("Choice")}
    assert saved(remote, "parameters").equals(usual)


def endless(*_, **__):
    while True:
        time.sleep(0.005)
        yield 0.5


def until(remote, words):
    deadline = time.monotonic() + 30
    while words not in remote.text():
        assert time.monotonic() < deadline
        time.sleep(0.01)
        remote.ask()


def test_results_show_as_they_come_and_validation_can_stop_and_go_on(monkeypatch):
    remote = opened(batches(each=3, rows=10))
    with monkeypatch.context() as patch:
        patch.setattr(feature_baselines, "_lda", endless)
        remote.patient = False
        remote.choose("view", "Validate")
        until(remote, "calibration error")
        remote.patient = True
        remote.send("stop", "press")
    assert [row[1] for row in remote.rows("baselines")] == ["–"] * 3
    assert "chosen rule" not in remote.text("verdict")
    remote.send("stop", "press")
    assert "chosen rule" in remote.text("verdict")


def test_a_long_fit_of_the_blend_has_a_preview_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr(Blend, "fit", endless)
    monkeypatch.setattr(findings, "_MANY", 36)
    remote = shared("data")
    remote.patient = False
    remote.upload("table", ("batches.csv", as_csv(batches())))
    until(remote, "36 populations… Meanwhile, you see the Riemannian prior's results.")
    analysis = remote.view.analysis
    assert (analysis.rule, analysis.findings.study.model.rule) == ("auto", "riemannian")
    assert analysis.working
    remote.patient = True
    remote.send("stop-fit", "press")
    assert remote.view.analysis.findings.study.model.rule == "riemannian"


def test_the_preview_is_on_show_even_if_another_rule_has_classified_a_new_file(monkeypatch):
    monkeypatch.setattr(findings, "_MANY", 36)
    remote = opened(batches())
    remote.upload("sequel", ("next.csv", as_csv(next_month())))
    remote.choose("rule", "Euclidean distance")
    monkeypatch.setattr(Blend, "fit", endless)
    remote.patient = False
    remote.choose("rule", "Automatic blend")
    until(remote, "Meanwhile, you see the Riemannian prior's results.")
    assert remote.view.analysis.findings.study.model.rule == "riemannian"
    remote.patient = True
    remote.send("stop-fit", "press")
    assert remote.view.analysis.findings.new


def test_the_blend_replaces_its_preview(monkeypatch):
    monkeypatch.setattr(findings, "_MANY", 36)
    assert opened(batches()).view.analysis.findings.study.blend


def test_format_1_without_a_rule_had_the_riemannian_one():
    assert upgrade("data", {})["rule"] == "riemannian"


def test_a_workspace_holds_the_proposed_recipe_and_the_earlier_file(monkeypatch):
    remote = opened(batches(each=4), "earlier.csv")
    remote.send("values", "set", [1])
    remote.upload("table", ("later.csv", as_csv(batches())))
    remote.upload("sequel", ("next.csv", as_csv(next_month())))
    remote.send("plane", "lasso", [[5, 0], [15, 0], [15, 9], [5, 9]])
    remote.send("populations", "sort", 4)
    monkeypatch.setattr(recipe, "_long", lambda _: recipe.Recipe(values=("noise",), window=9))
    other = reopened(remote)
    assert other.rows("populations") == remote.rows("populations")
    assert picture(other) == picture(remote)
    other.choose("view", "Columns")
    other.send("back", "press")
    assert other.text("summary") == "12 populations, 3 classes, 1 band"


def test_a_link_tells_nothing_of_the_users_files():
    remote = opened(batches().rename(columns={"weight": "secret"}), "secret.csv")
    remote.choose("transform", "Differences")
    remote.upload("table", ("other.csv", as_csv(batches())))
    assert "secret" not in json.dumps(from_fragment("data", link(remote)))


def test_a_link_to_the_sample_is_short_and_whole():
    remote = shared("data")
    remote.send("sample", "press")
    remote.choose("cut", "Windows of rows")
    remote.send("window", "set", 4)
    remote.send("explore", "press")
    remote.send("plane", "lasso", [[10, 0], [20, 0], [20, 9], [10, 9]])
    assert len(remote.page.view_at("explore").analysis.file.selection.members) > 100
    assert len(link(remote)) < 1000
    assert picture(shared("data", link(remote))) == picture(remote)


def test_stale_columns_and_indices_break_nothing(caplog):
    remote = shared("data")
    remote.send("sample", "press")
    stale = {f"file.selection.{name}": 999 for name in ("band", "focus", "page")}
    stored = remote.page.stored() | stale | {"file.selection.members": "ff" * 99}
    for view in ("explore", "odd"):
        assert shared("data", to_fragment(stored | {"view": view})).all("Plot")
    stored["file.recipe"]["label"] = "gone"
    other = shared("data", to_fragment(stored | {"view": "explore"}))
    assert "gone" in other.text("error")
    other.choose("label", "season")
    assert "4 classes" in other.text("summary")
    assert caplog.text == ""


def test_after_a_restart_the_work_goes_on_without_the_earlier_file():
    remote = opened(batches(each=4), "earlier.csv")
    remote.upload("table", later := ("later.csv", as_csv(batches())))
    remote.send("values", "set", [1])
    other = shared("data", backups={"data": to_backup(remote.page.stored())}, place="columns")
    other.upload("missing-files", later)
    assert "earlier.csv" in other.text("missing")
    other.send("do-without", "press")
    assert other.text("summary") == "36 populations, 3 classes, 1 band"


def test_a_released_link_opens_whole():
    remote = released("data", "link")
    assert "Joint prior" in remote.find("rule")["options"][remote.find("rule")["chosen"]]
    month, season, *_ = remote.rows("populations")[5]
    assert remote.text("population-name") == f"{season} · {month}"
    assert all("temp" in band or "wind" in band for band in remote.find("band")["options"])
    assert recipe_of(remote)["transform"] == "difference"


def test_a_released_workspace_opens_whole():
    remote = released("data", "workspace")
    assert "New file: secret 2.csv" in remote.text()
    assert remote.text("population-name") == remote.rows("populations")[25][0]
    remote.choose("view", "Odd ones")
    assert "Too far from every class" in remote.text("misfits")


@pytest.mark.parametrize("kind", ["sheet", "code page"])
def test_format_1_finds_its_columns_where_the_release_read_them(kind):
    column = "משקל"
    rows = batches(each=3, rows=4).rename(columns={"weight": column})
    if kind == "sheet":
        content = workbook({"Small": rows, "Large": batches(rows=40)})
    else:
        content = rows.to_csv(index=False).encode("cp1255")
    manifest = json.loads(zipfile.ZipFile(FORMAT_1 / "data.raolab").read("workspace.json"))
    manifest["view"] |= {"new table": None, "selected": [], "focus": None}
    manifest["view"]["recipe"]["values"] = [column]
    with zipfile.ZipFile(old := io.BytesIO(), "w") as archive:
        archive.writestr("workspace.json", json.dumps(manifest))
        archive.writestr("files/0", content)
    remote = shared("data")
    remote.upload("open-workspace", ("old.raolab", old.getvalue()))
    assert complaint(remote) == ""
    assert f"Centres in {column}" in remote.text()
    if kind == "sheet":
        remote.choose("view", "Columns")
        remote.choose("sheet", "Large")
        remote.choose("sheet", "Small")
    assert recipe_of(remote)["values"] == [column]


@pytest.mark.parametrize(
    ("tab", "plots"),
    [
        ("Explore", [["plane"], ["band-1", "band-0"], ["histogram"]]),
        ("Odd ones", [["qq-0", "qq-1"], ["misfit-plane"]]),
    ],
)
def test_every_plot_stands_in_a_figure_with_a_title_and_a_legend(tab, plots):
    remote = opened(batches(("a", "b"), each=5))
    remote.send("glimpse-dots", "pick", 0)
    remote.choose("view", tab)
    figures = list(blocks_in(remote.page.scene(), Figure))
    assert [[panel.plot.id for panel in each.panels] for each in figures] == plots
    assert len(remote.all("Plot")) == sum(map(len, plots))
    assert all(each.title and each.legend for each in figures)


def test_spreads_that_span_decades_get_a_log_scale_in_which_a_lasso_still_selects():
    rng, spreads = np.random.default_rng(0), np.geomspace(1e-3, 1e2, 30)
    rows = [
        f"b{at},{'ab'[at // 15]},{x}"
        for at, sd in enumerate(spreads)
        for x in rng.normal(0, sd, 20)
    ]
    remote = shared("data")
    remote.upload("table", ("wide.csv", "\n".join(["batch,label,value", *rows]).encode()))
    remote.send("explore", "press")
    assert remote.find("plane")["y"]["scale"] == "decades"
    remote.send("plane", "lasso", [[-999, -9], [999, -9], [999, -0.5], [-999, -0.5]])
    chosen = remote.view.analysis.file.selection.members
    assert remote.view.analysis.findings.points[chosen, 0, 1].max() < 10**-0.5
    assert 14 <= len(chosen) <= 16
    remote.choose("geometry", "Half-plane")
    assert remote.find("plane")["y"]["scale"] == "linear"
