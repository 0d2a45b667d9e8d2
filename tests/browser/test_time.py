from support.drift import stepped


def test_a_brushed_baseline_judges_next_months_file(visit, tmp_path):
    table = stepped(last="2022-07-31")
    table[table["date"] < "2022-07"].to_csv(tmp_path / "old.csv", index=False)
    table[table["date"] >= "2022-07"].to_csv(tmp_path / "july.csv", index=False)
    visitor = visit("data")
    visitor.drop("table", tmp_path / "old.csv")
    visitor.press("Time")
    assert "in 15 periods" in visitor.block("verdict").inner_text()
    box = visitor.block("control-chart").bounding_box()
    visitor.drag((box["x"] + 100, box["y"] + 15), box["width"] - 150, 0)
    label = visitor.handle("baseline-end").get_attribute("aria-label")
    assert "2022-0" in label
    visitor.drop("later", tmp_path / "july.csv")
    assert visitor.handle("baseline-end").get_attribute("aria-label") == label
    assert visitor.block("what-changed").inner_text().startswith("Alarm at 2022-07. The spread")
