import io

import pandas as pd


def test_dragging_the_start_changes_the_race_and_spraying_makes_one(visit):
    visitor = visit("mixtures")
    visitor.slide("Position", 0)
    first = visitor.table("standings")
    visitor.drag("start-0", -90, -30)
    assert visitor.table("standings") != first
    visitor.choose("Data", "Spray your own")
    assert visitor.block("standings").count() == 0
    visitor.drag((180, 250), 300, 150)
    assert len(visitor.table("standings")) == 5


def test_a_refused_file_keeps_the_start_and_k_and_reset_can_be_undone(visit, tmp_path):
    visitor = visit("mixtures")
    visitor.choose("K", "2")
    visitor.drag("start-0", -60, -30)
    standings = visitor.table("standings")
    (file := tmp_path / "words.csv").write_text("a,b\nx,y\nz,w\n")
    visitor.drop("table", file)
    assert "no column of numbers" in visitor.block("message").inner_text()
    visitor.press("Dismiss")
    assert visitor.table("standings") == standings
    assert visitor.handle("start-2").count() == 0
    moved = visitor.where("start-0")
    visitor.press("Reset")
    assert visitor.where("start-0") != moved
    visitor.press("Undo")
    assert visitor.where("start-0") == moved


def test_a_workspace_and_a_link_keep_the_results_of_many_problems(visit, tmp_path):
    visitor = visit("mixtures")
    visitor.press("Many problems")
    visitor.page.get_by_role("button", name="Run", exact=True).click()
    visitor.block("correct").get_by_text("ms").first.wait_for()
    visitor.press("Stop")
    results = visitor.table("correct")
    visitor.press("Share")
    (file := tmp_path / "work.raolab").write_bytes(visitor.download("Save a workspace"))
    assert visit("mixtures#" + visitor.address().partition("#")[2]).table("correct") == results
    other = visit("mixtures")
    other.drop("table", file)
    assert other.table("correct") == results


def test_the_penguins_leave_with_their_components(visit):
    visitor = visit("mixtures")
    visitor.choose("Data", "Penguins, or yours")
    visitor.choose("Take them", "Logarithms")
    assert list(visitor.table("parameters")) == ["1", "2", "3"]
    visitor.press("Download")
    saved = pd.read_csv(io.BytesIO(visitor.download("Each row's component")))
    assert (len(saved), saved.component.isna().sum()) == (344, 2)
    assert pd.crosstab(saved.species, saved.component).max().sum() > 320
