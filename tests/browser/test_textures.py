import re

from playwright.sync_api import expect

from support.app import running_app
from support.pictures import encoded, stripes


def test_a_tile_and_a_band_change_every_later_step(visit):
    visitor = visit("textures")
    seen = [(visitor.picture("histogram"), visitor.picture("plane"))]
    box = visitor.block("picture").bounding_box()
    visitor.click(box["x"] + 0.9 * box["width"], box["y"] + 0.9 * box["height"])
    seen.append((visitor.picture("histogram"), visitor.picture("plane")))
    visitor.block("band-12").click()
    visitor.settle()
    seen.append((visitor.picture("histogram"), visitor.picture("plane")))
    assert len({picture for pair in seen for picture in pair}) == 6


def test_the_experiment_can_be_stopped_and_keeps_its_results(visit):
    visitor = visit("textures")
    visitor.page.get_by_role("button", name="The experiment").click()
    visitor.page.get_by_role("combobox", name="Splits").select_option(label="500")
    # Until the server has heard of the 500, the table is the default run's.
    painted = visitor.page.evaluate("paints.length")
    visitor.page.wait_for_function("n => paints.slice(n).some(x => x.settled)", arg=painted)
    visitor.block("accuracies").wait_for()
    visitor.press("Stop")
    assert 0 < int(re.search(r"over (\d+)", visitor.block("splits-done").inner_text())[1]) < 500
    assert len(visitor.table("accuracies")) == 9


def test_the_verdict_follows_the_window_during_the_drag(visit):
    visitor = visit("textures")
    visitor.press("Try a picture")
    assert next(iter(visitor.table("verdict"))) == "asphalt"
    visitor.drag("window", 250, -20, release=False)
    assert next(iter(visitor.table("verdict"))) == "ballast"


def test_a_folder_opens_from_the_command_line_and_by_a_drop(visit, tmp_path):
    for degrees in (0, 45, 90):
        (tmp_path / f"{degrees}.ppm").write_bytes(encoded(stripes(degrees), "PPM"))
    with running_app("open", str(tmp_path)) as app:
        opened = visit(server=app)
        assert opened.block("inventory").inner_text().startswith("3 classes")
        opened.page.goto("about:blank")
    visitor = visit("textures")
    visitor.drop("textures", tmp_path)
    visitor.page.get_by_text("3 classes").wait_for()


def test_a_class_is_made_with_buttons_and_outlasts_a_reload(visit, tmp_path):
    (tmp_path / "1.png").write_bytes(encoded(stripes(0)))
    visitor = visit("textures")
    visitor.press("Classes")
    visitor.press("New class")
    name = visitor.page.get_by_role("textbox", name="Name")
    name.fill("bark")
    visitor.drop("fill-0", tmp_path / "1.png")
    name.blur()
    visitor.settle()
    name.fill("")
    name.blur()
    expect(name).to_have_value("bark")
    visitor.page.reload()
    expect(visitor.block("class-0")).to_have_text("bark\n1 picture")


def test_every_tried_picture_stays_listed(visit, tmp_path):
    visitor, names = visit("textures"), ["a.png", "b.png", "c.png"]
    visitor.press("Try a picture")
    for name in names:
        (tmp_path / name).write_bytes(encoded(stripes(0)))
        visitor.drop("subject-drop", tmp_path / name)
    assert visitor.block("subject").locator("option").all_inner_texts()[:3] == names
