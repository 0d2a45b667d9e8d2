import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from support.pictures import encoded, stripes
from support.slow import slow_app


def paint(visitor):
    box = visitor.block("picture").bounding_box()
    visitor.drag((box["x"] + box["width"] / 2 - 150, box["y"] + box["height"] / 2 - 100), 0, 250)


def regions(visitor):
    return visitor.block("regions").locator("option:checked").inner_text()


def test_a_stroke_changes_the_regions_undo_restores_them_and_labels_download(visit):
    visitor = visit("segment")
    assert regions(visitor) == "4, suggested"
    visitor.choose("Regions, K", "4")
    visitor.press("Paint")
    score = visitor.block("score").inner_text()
    visitor.press("5")
    paint(visitor)
    assert regions(visitor) == "5"
    assert visitor.block("score").inner_text() != score
    visitor.press("Paint")
    visitor.page.keyboard.press("Control+z")
    visitor.settle()
    assert regions(visitor) == "4"
    assert visitor.block("score").inner_text() == score
    seen = set()
    for show in ("Fills", "Borders", "Errors", "Uncertainty", "Picture"):
        visitor.choose("Show", show)
        seen.add(visitor.picture("picture"))
    assert len(seen) == 5
    visitor.press("Download")
    assert Image.open(io.BytesIO(visitor.download("Labels, as PNG"))).size == (512, 512)


def test_a_workspace_holds_each_picture_with_its_strokes_and_k(visit, tmp_path):
    author, seen = visit("segment"), {}
    author.press("Paint")
    for name, count in (("a.png", "2"), ("b.png", "3")):
        (tmp_path / name).write_bytes(encoded(np.hstack([stripes(0), stripes(45 * int(count))])))
        author.drop("drop", tmp_path / name)
        author.choose("Regions, K", count)
        unpainted = author.picture("picture")
        paint(author)
        seen[name] = count, author.picture("picture")
        assert seen[name][1] != unpainted
    author.press("Share")
    (tmp_path / "work.raolab").write_bytes(author.download("Save a workspace"))
    colleague = visit("segment")
    colleague.drop("drop", tmp_path / "work.raolab")
    for name, expected in seen.items():
        colleague.choose("Picture", name)
        assert (regions(colleague), colleague.picture("picture")) == expected


def test_the_menu_of_textures_offers_nothing_that_would_be_refused(visit):
    visitor = visit("segment")
    visitor.press("Mosaic")
    visitor.press("Textures: 4 of 12")
    assert not visitor.page.get_by_role("button", name="None").count()
    for name in ("ballast", "soil"):
        visitor.tick(name)
    expect(visitor.page.get_by_role("checkbox", name="lawn")).to_be_disabled()
    assert regions(visitor) == "2, suggested"


def test_a_slow_run_plays_to_its_last_frame(visit):
    with slow_app("Segmenting") as app:
        visitor = visit("segment", server=app, reduced_motion="no-preference")
        caption = visitor.block("film").locator("output")
        expect(caption).to_have_text("done")
        visitor.slide("Position", 2)
        visitor.page.get_by_role("combobox", name="Estimator").select_option(label="EM-FP")
        expect(caption).not_to_have_text("done")
        expect(caption).to_have_text("done")
        expect(visitor.page.get_by_role("heading", name="cell: 4 regions")).to_be_visible()
        visitor.press("Download")
        assert len(np.unique(Image.open(io.BytesIO(visitor.download("Labels, as PNG"))))) == 4
        visitor.page.goto("about:blank")
