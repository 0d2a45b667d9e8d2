import copy
import io
import json
from urllib.parse import urlsplit

import pandas as pd
import pytest

from support.app import running_app
from support.tables import AWKWARD_NAMES, batches, next_month, workbook


@pytest.fixture
def table(tmp_path):
    batches().to_csv(tmp_path / "$a$ batches.csv", index=False)
    return tmp_path / "$a$ batches.csv"


def test_from_a_drop_through_two_rules_to_exported_predictions(visit, table, tmp_path):
    visitor = visit("data")
    visitor.drop("table", table)
    assert visitor.page.get_by_role("heading", level=1).inner_text() == "$a$ batches.csv"
    assert visitor.block("summary").inner_text() == "36 populations, 3 classes, 2 bands"
    visitor.press("Validate")
    assert [len(visitor.table(id)) for id in ("accuracies", "baselines")] == [2, 3]
    assert visitor.block("reliability").is_visible()
    visitor.press("Show 6 more rules")
    assert visitor.table("accuracies")["Joint prior"][0].startswith("100")
    visitor.press("<b>x</b> taken for <b>x</b>: 12")
    assert len(visitor.table("populations")) == 12
    assert visitor.page.locator("b").count() == 0
    marked = visitor.block("confusion").locator("[aria-pressed=true]")
    assert marked.count() == 1
    visitor.choose("Rule", "Euclidean distance")
    assert marked.count() == visitor.block("populations").count() == 0
    next_month().to_csv(tmp_path / "next.csv", index=False)
    visitor.drop("sequel", tmp_path / "next.csv")
    visitor.press("Odd ones")
    assert "batch 3" in visitor.table("populations")
    visitor.press("Download")
    assert len(pd.read_csv(io.BytesIO(visitor.download("Predictions")))) == 36
    assert len(pd.read_csv(io.BytesIO(visitor.download("Predictions", nth=1)))) == 3


def test_lasso_table_and_plane_are_linked_and_survive_a_reload(visit, table):
    with running_app("open", str(table)) as app:
        visitor = visit(server=app)
        visitor.block("explore").click()
        visitor.settle()
        box, before = visitor.block("plane").bounding_box(), visitor.picture("band-0")
        left, top = box["x"] + 64, box["y"] + 10
        right, bottom = left + 0.3 * box["width"], top + box["height"] - 45
        visitor.press("Lasso (or drag with Shift)")
        visitor.lasso(left, top, right, bottom)
        selected = visitor.table("populations")
        assert [cells[0] for cells in selected.values()] == [AWKWARD_NAMES[0]] * 12
        assert visitor.picture("band-0") != before
        name = next(iter(selected))
        visitor.press(name)
        visitor.page.reload()
        assert visitor.block("population-name").inner_text() == f"{AWKWARD_NAMES[0]} · {name}"
        assert visitor.block("histogram").is_visible()
        assert len(visitor.table("neighbours")) == 5
        visitor.page.goto("about:blank")


def test_another_visitor_does_not_see_the_file(visit, table):
    visit("data").drop("table", table)
    assert visit("data").block("sample").is_visible()


def test_a_25_mb_file_loads_and_so_does_its_edit(visit, tmp_path):
    visitor, path = visit("data"), tmp_path / "large.csv"
    batches(("first class", "second class"), each=100, rows=4000).to_csv(path, index=False)
    assert path.stat().st_size > 25e6
    visitor.block("table").locator("input").set_input_files(path)
    visitor.page.get_by_text("200 populations, 2 classes").wait_for()
    batches().to_csv(path, index=False)
    visitor.block("table").locator("input").set_input_files(path)
    visitor.page.get_by_text("36 populations, 3 classes").wait_for()


def expect_summary(visitor, words):
    visitor.block("summary").get_by_text(words, exact=True).wait_for()
    visitor.settle()


def test_a_look_at_another_sheet_or_shape_keeps_the_column_choices(visit, tmp_path):
    classes = "low", "mid", "high"
    first, other = batches(classes, each=4), batches(classes, each=5).rename(columns=str.upper)
    sheets = {"First": first, "Other": other}
    (path := tmp_path / "book.xlsx").write_bytes(workbook(sheets))
    visitor = visit("data")
    visitor.drop("table", path)
    visitor.choose("Sheet", "First")
    visitor.choose("Label", "None")
    chosen = "12 populations, no labels, 2 bands"
    visitor.choose("Sheet", "Other")
    expect_summary(visitor, "15 populations, 3 classes, 2 bands")
    visitor.choose("Sheet", "First")
    expect_summary(visitor, chosen)
    visitor.choose("Shape", "One column a population")
    expect_summary(visitor, "2 populations, no labels, 1 band")
    visitor.choose("Shape", "One row a measurement")
    expect_summary(visitor, chosen)


def test_a_duplicated_tab_starts_with_the_work_and_then_goes_its_own_way(visit, table, tmp_path):
    first = visit("data")
    first.drop("table", table)
    first.choose("Label", "None")
    storage, state = first.page.evaluate("[{ ...sessionStorage }, history.state]")
    second = copy.copy(first)
    second.page = first.page.context.new_page()
    second.page.add_init_script(
        f"Object.assign(sessionStorage, {json.dumps(storage)});"
        f"history.replaceState({json.dumps(state)}, '');"
    )
    second.page.goto(first.page.url)
    expect_summary(second, "36 populations, no labels, 2 bands")
    batches(each=5).to_csv(tmp_path / "other.csv", index=False)
    second.block("table").locator("input").set_input_files(tmp_path / "other.csv")
    expect_summary(second, "15 populations, 3 classes, 2 bands")
    first.page.reload()
    expect_summary(first, "36 populations, no labels, 2 bands")
    assert first.block("back").count() == 0


def test_after_a_restart_the_files_are_sent_again_or_named(visit, table, tmp_path):
    def assert_work_is_back():
        visitor.page.get_by_text("New file: next.csv").wait_for()
        visitor.settle()
        assert visitor.table("populations") == rows
        assert visitor.block("population-name").inner_text() == "batch 2"
        assert visitor.block("rule").locator("option:checked").inner_text() == "Nearest centre"

    next_month().to_csv(new := tmp_path / "next.csv", index=False)
    with running_app() as app:
        visitor, port = visit("data", app), ("--port", str(urlsplit(app.url).port))
        visitor.drop("table", table)
        visitor.choose("Take them", "Differences")
        visitor.drop("sequel", new)
        visitor.choose("Rule", "Nearest centre")
        visitor.press("batch 2")
        rows = visitor.table("populations")
    with running_app(port=port) as app:
        # The old scene stays up meanwhile, so only an answer proves that the files have arrived.
        visitor.page.get_by_role("button", name="Columns", exact=True).click()
        expect_summary(visitor, "36 populations, 3 classes, 2 bands")
        visitor.block("explore").click()
        assert_work_is_back()
        assert "Traceback" not in app.errors
        visitor.page.reload()  # which makes the browser forget the files
        assert_work_is_back()
    with running_app(port=port) as app:
        visitor.block("missing").wait_for()
        visitor.page.reload()
        assert "next.csv, $a$ batches.csv" in visitor.block("missing").inner_text()
        visitor.drop("table", table, new)
        assert_work_is_back()
        assert "Traceback" not in app.errors
        visitor.page.goto("about:blank")
    visitor.problems[:] = [each for each in visitor.problems if "WebSocket" not in each]


def test_why_and_map_share_a_selection_and_the_distances_download(visit, table):
    visitor = visit("data")
    visitor.drop("table", table)
    visitor.press("Why")
    assert visitor.block("verdict").inner_text() == "The classes differ in the level of weight."
    assert "Means and spreads" in visitor.table("weights")
    # The top third of the plot is the class of the highest level.
    box = visitor.block("statistics").bounding_box()
    left, right = box["x"] + 0.5 * box["width"], box["x"] + box["width"] - 2
    top, bottom = box["y"] + 20, box["y"] + 0.32 * box["height"]
    visitor.lasso(left, top, right, bottom)
    visitor.press("Map")
    visitor.page.reload()
    assert "The map keeps" in visitor.block("kept").inner_text()
    assert [cells[0] for cells in visitor.table("populations").values()] == [AWKWARD_NAMES[2]] * 12
    distances = pd.read_csv(io.BytesIO(visitor.download("Download distances")), index_col=0)
    assert distances.shape == (12, 12)
