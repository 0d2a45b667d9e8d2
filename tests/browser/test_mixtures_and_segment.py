import io

from PIL import Image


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


def test_a_stroke_changes_the_regions_undo_restores_them_and_labels_download(visit):
    visitor = visit("segment")
    visitor.press("Paint")
    score, box = visitor.block("score").inner_text(), visitor.block("picture").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    visitor.drag((x - 150, y - 150), 0, 330)
    assert visitor.block("score").inner_text() != score
    visitor.press("Undo")
    assert visitor.block("score").inner_text() == score
    seen = set()
    for show in ("Fills", "Borders", "Errors", "Uncertainty", "Picture"):
        visitor.choose("Show", show)
        seen.add(visitor.picture("picture"))
    assert len(seen) == 5
    visitor.press("Download")
    assert Image.open(io.BytesIO(visitor.download("Labels, as PNG"))).size == (512, 512)
