"""Views in a lecturer's lessons."""

import shutil

import pytest

from raolab.assets import ROOT
from support.courses import PAIR, mistakes, said, student, write
from support.monkey import run_monkey
from support.shared import complaint, link, shared
from support.tables import batches


def copied(remote):
    remote.ask()
    return remote.find("copy-markdown")["text"]


def drawn(remote, plot):
    """A plot's marks, whose arrays are named by their content, without their ids."""
    layers = remote.find(plot)["layers"]
    return [
        {key: x for key, x in each.items() if key not in ("id", "grips", "exact")}
        for each in layers
    ]


def test_one_view_stands_twice_with_a_state_for_each(tmp_path):
    other = "```view plane.two\nname: other\nset: {ends: [[0, 1], [0, 4]], scale: paper}\n```\n"
    prose = "{{pair.kl_ab}} {{pair.kl_ba:.3f}} {{other.distance}} {{other.path}} {{other.measures}}"
    remote = student(write(tmp_path, a=PAIR + other + prose))
    first = said(remote)
    assert list(first.values())[:4] == ["0.443", "1.307", "1.39", "Fisher–Rao"]
    assert "KL(A ‖ B): 0.918" in first["other.measures"]
    remote.send("a-pair-B", "drag", {"place": [0, 1], "gesture": 1})
    assert said(remote) == first | {"pair.kl_ab": "0", "pair.kl_ba": "0.000"}
    assert said(student(tmp_path, link(remote))) == said(remote)
    remote.send("a-pair-reset-all", "press")
    assert said(remote) == first
    remote.send("undo", "press")
    assert said(remote)["pair.kl_ab"] == "0"


def test_a_drag_leaves_the_other_figures_uncomputed(tmp_path, monkeypatch):
    remote = student(write(tmp_path, a=PAIR + "```view plane.centre\nname: other\n```"))
    monkeypatch.setattr(remote.view.exhibits["other"].view, "show", None)
    assert remote.send("a-pair-B", "drag", {"place": [3, 1], "gesture": 1}) == ""
    assert remote.find("a-pair-B")["place"] == [3, 1]


def test_a_saved_file_shows_and_the_readers_drags_stay_unless_the_start_changed(tmp_path):
    remote = student(write(tmp_path, a=PAIR + "{{pair.mu_b}}"))
    remote.send("a-pair-B", "drag", {"place": [3, 1], "gesture": 1})
    write(tmp_path, a=f"# New\n\n{PAIR}{{{{pair.mu_b}}}} {{{{pair.oops}}}}", b="# Second")
    remote.ask()
    assert remote.find("view")["options"] == ["1. New", "2. Second"]
    assert said(remote)["pair.mu_b"] == "3.00"
    assert remote.text("mistakes").startswith("a.md:8: ")
    write(tmp_path, a=PAIR.replace("[1, 2]", "[7, 2]") + "{{pair.mu_b}}")
    remote.ask()
    assert said(remote) == {"pair.mu_b": "7.00"}
    assert "a.md" not in remote.text()
    (tmp_path / "a.md").unlink()
    assert (remote.ask(), remote.page.view) == ("", "b")


@pytest.mark.parametrize(
    ("path", "tab", "plot"),
    [
        ("plane", "Classify", "plane"),
        ("plane", "Two normals", "two"),
        ("plane", "Centre of mass", "centre"),
        ("estimate", "Race", "cloud"),
        ("mixtures", "Race", "cloud"),
    ],
)
def test_a_scene_that_is_arranged_by_hand_and_pasted_is_the_same_scene(tmp_path, path, tab, plot):
    author = shared(path)
    author.choose("view", tab)
    list(run_monkey(author, 1, 10, ("view", "share", "address", "table", "against")))
    for gesture, handle in enumerate(author.all("Handle")[:3], 10**6):
        place = [0.9 * at + 0.05 for at in handle["place"]]
        author.send(handle["id"], "drag", {"place": place, "gesture": gesture})
    author.page.viewports.clear()
    author.view.restored()
    block = copied(author)
    assert "set:" in block
    assert mistakes(write(tmp_path, a=block)) == []
    reader = student(tmp_path)
    assert drawn(reader, f"a-{author.page.view}-{plot}") == drawn(author, plot)
    assert copied(reader) == block


def test_a_pasted_table_keeps_its_columns_and_its_zoom(tmp_path):
    table = batches().rename(columns={"weight": "weight: #1, 'net'", "class": "no"})
    table.to_csv(file := tmp_path / "my bottles.csv", index=False)
    author = shared("data")
    author.upload("table", (file.name, file.read_bytes()))
    author.view.analysis.file.edit(values=("weight: #1, 'net'",))
    author.choose("view", "Explore")
    camera = author.find("plane")["camera"]
    look = {"subject": camera["subject"], "box": [0, 9, 0, 4], "size": [600, 400], "moved": True}
    author.send(camera["id"], "look", look)
    assert mistakes(write(tmp_path, a=f"{copied(author)}[page](view:explore)")) == []
    reader = student(tmp_path)
    analysis = reader.view.exhibits["explore"].view.analysis
    assert analysis.file.recipe == author.view.analysis.file.recipe
    assert reader.find("address")["cameras"] == [[f"a-explore-{camera['id']}", [0, 9, 0, 4]]]
    # The course has the table, so a link needs none.
    assert "without" not in reader.find("copy-link")["label"]
    assert complaint(student(tmp_path, link(reader))) == ""
    reader.send("prose-0", "follow", 0)
    opened = reader.session.workspace.page("data").views["explore"].analysis
    assert (opened.file.name, opened.file.recipe) == (file.name, analysis.file.recipe)


def test_a_pasted_picture_keeps_its_own_number_of_regions(tmp_path):
    shutil.copy(ROOT / "textures" / "sand.jpg", tmp_path)
    author = shared("segment", patient=False)
    for name in ("other.jpg", "sand.jpg"):
        author.upload("drop", (name, (tmp_path / "sand.jpg").read_bytes()))
        author.wait()
    author.choose("regions", "2")
    state = student(write(tmp_path, a=copied(author))).view.exhibits["segment"].view.state
    assert (state.album.source.name, state.guidance.regions) == ("sand.jpg", 2)


def test_links_turn_to_lessons_and_hand_out_files(tmp_path):
    (tmp_path / "notes.txt").write_text("Notes")
    remote = student(write(tmp_path, a="[x](notes.txt) [y](b.md#far-down)", b="## Far down"))
    remote.send("prose-0", "follow", 0)
    assert remote.answer["downloads"] == [["notes.txt", 5]]
    remote.send("prose-0", "follow", 1)
    assert (remote.page.view, remote.all("Jump")[0]["anchor"]) == ("b", "far-down")


def test_a_view_that_would_turn_to_another_tab_stays_in_its_lesson(tmp_path):
    write(tmp_path, a="```view colour.compare\nname: maps\nshow: [scores]\n```")
    remote = student(tmp_path)
    (table,) = remote.all("Table")
    assert remote.send(table["id"], "pick", 0) == ""
    assert remote.page.view == "a"
