import io

import pandas as pd
import pytest

from support.app import running_app
from support.tables import AWKWARD_NAMES, batches, next_month


@pytest.fixture
def table(tmp_path):
    batches().to_csv(tmp_path / "$a$ batches.csv", index=False)
    return tmp_path / "$a$ batches.csv"


def test_from_a_drop_to_exported_predictions(visit, table, tmp_path):
    visitor = visit("data")
    visitor.drop("table", table)
    assert visitor.page.get_by_role("heading", level=1).inner_text() == "$a$ batches.csv"
    assert visitor.block("summary").inner_text() == "36 populations, 3 classes, 2 bands"
    visitor.press("Validate")
    assert len(visitor.table("accuracies")) == 7
    visitor.press("<b>x</b> taken for <b>x</b>: 12")
    assert len(visitor.table("populations")) == 12
    assert visitor.page.locator("b").count() == 0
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
        visitor.page.mouse.move(left, top)
        visitor.page.mouse.down()
        for corner in ((right, top), (right, bottom), (left, bottom)):
            visitor.page.mouse.move(*corner, steps=3)
        visitor.page.mouse.up()
        visitor.settle()
        selected = visitor.table("populations")
        assert [cells[0] for cells in selected.values()] == [AWKWARD_NAMES[0]] * 12
        assert visitor.picture("band-0") != before
        name = next(iter(selected))
        visitor.press(name)
        visitor.page.reload()
        assert visitor.block("population-name").inner_text() == name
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
