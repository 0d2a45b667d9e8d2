import base64
import io
import json
import zipfile
import zlib

import numpy as np
import pytest

from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.page import PAGES
from raolab.viz.runtime.store import SessionStore
from raolab.viz.runtime.workspace import from_fragment, to_fragment
from support.monkey import run_monkey
from support.pictures import encoded, stripes
from support.shared import complaint, link, picture, released, shared
from support.tables import as_csv, batches, next_month


def drag(remote, target, x, y, **more):
    assert (
        remote.send(target, "drag", {"place": [x, y], "gesture": int(1e6 * abs(x)), **more}) == ""
    )


def use_plane(remote):
    remote.choose("preset_name", "An island")
    drag(remote, "centre-1", -1, 1.2)
    drag(remote, "rim-0", 2, 6)
    remote.send("editing", "set", True)
    remote.send("add-class", "press")
    remote.choose("geometry", "Klein disk")


def use_data(remote):
    remote.send("sample", "press")
    remote.choose("transform", "Differences")
    remote.send("explore", "press")
    remote.choose("rule", "Joint prior")
    remote.send("plane-dots", "pick", 5)


def use_textures(remote):
    remote.send("samples", "set", [0, 3, 5])
    remote.choose("texture", "planks")
    remote.send("band-9", "press")


def use_estimate(remote):
    remote.choose("family", "Student-t")
    remote.send("redraw", "press")
    drag(remote, "truth-tip", 3, 3)
    remote.send("throw", "press")
    remote.send("race", "seek", 200)


def use_mixtures(remote):
    remote.choose("source", "Overlapping")
    remote.choose("components", "2")
    drag(remote, "start-1", 2, 2)
    remote.send("enter-sg", "set", False)
    remote.send("race", "seek", 90)


def use_segment(remote):
    remote.send("textures", "set", [1, 2, 5])
    remote.send("shuffle", "press")
    remote.send("painting", "set", True)
    drag(remote, "picture", 90, -300, trail=[[50, -50], [90, -300]])
    remote.choose("show", "Borders")


def use_colour(remote):
    remote.send("reference-3", "press")
    remote.send("strength", "set", 0.5)
    drag(remote, "divider", 300, -100)


USES = {name[4:]: use for name, use in list(globals().items()) if name.startswith("use_")}


@pytest.mark.parametrize("path", USES)
def test_a_link_gives_a_colleague_the_same_picture(path):
    author = shared(path)
    assert author.find("address")["fragment"] == ""
    untouched = picture(author)
    USES[path](author)
    author.ask()
    colleague = shared(path, author.find("address")["fragment"])
    assert complaint(colleague) == ""
    assert picture(colleague) == picture(author) != untouched
    assert link(colleague) == link(author)
    assert len(link(author)) < 2000
    while author.find("undo")["enabled"]:
        author.send("undo", "press")
    assert picture(author) == untouched


def bring_table(remote):
    table = batches(("secret a", "secret b")).rename(columns={"weight": "secret weight"})
    remote.upload("table", ("secret.csv", as_csv(table)))


def bring_data(remote):
    bring_table(remote)
    remote.send("values", "set", [1])
    remote.upload(
        "sequel", ("secret 2.csv", as_csv(next_month().rename(columns={"weight": "secret weight"})))
    )
    remote.send("plane-dots", "pick", 25)


def bring_estimate(remote):
    remote.choose("view", "Your table")
    bring_table(remote)
    remote.send("columns", "set", [1])


def bring_mixtures(remote):
    bring_table(remote)
    remote.choose("components", "2")
    drag(remote, "start-0", 0.5, 3)


def bring_textures(remote):
    remote.upload("textures", *((f"secret {d}.png", encoded(stripes(d))) for d in (0, 60)))
    remote.choose("view", "Try a picture")
    remote.upload("subject-drop", ("secret.png", encoded(stripes(60, seed=3))))


def bring_segment(remote):
    remote.upload("drop", ("secret.png", encoded(np.hstack([stripes(0), stripes(90)]))))
    remote.choose("regions", "2")
    remote.send("painting", "set", True)
    drag(remote, "picture", 400, -90, trail=[[400, -50], [400, -90]])


def bring_colour(remote):
    remote.upload("drop-reference", ("secret.png", encoded(stripes(0))))


BRINGS = {
    name[6:]: use
    for name, use in list(globals().items())
    if name.startswith("bring_") and name != "bring_table"
}


@pytest.mark.parametrize("path", BRINGS)
def test_a_workspace_carries_the_users_files_and_a_link_does_not(path):
    author = shared(path)
    BRINGS[path](author)
    assert "secret" not in json.dumps(from_fragment(path, link(author)))
    assert "without your files" in author.find("copy-link")["label"]
    assert complaint(shared(path, link(author))).endswith("open the files again.")
    colleague = shared(path)
    colleague.upload("open-workspace", author.download("save-workspace"))
    assert complaint(colleague) == ""
    assert picture(colleague) == picture(author)


@pytest.mark.parametrize(
    "mangle",
    [
        lambda text: text[:-9],
        lambda text: text[:20] + "é" + text[25:],
        lambda text: "w1" + text[2:],
        lambda _: to_fragment([1]),
    ],
)
def test_a_mangled_link_gives_a_message_and_the_usual_page(mangle):
    usual = shared("plane")
    opened = shared("plane", mangle(link(usual)))
    assert "damaged" in complaint(opened)
    assert picture(opened) == picture(usual)


def typed_by_hand(view):
    """A link, which unlike ours may hold NaN."""
    return "v2=" + base64.urlsafe_b64encode(zlib.compress(json.dumps(view).encode())).decode()


def damaged(value, generator):
    if isinstance(value, dict | list) and value and generator.random() < 0.7:
        key = (
            list(value)[generator.integers(len(value))]
            if isinstance(value, dict)
            else int(generator.integers(len(value)))
        )
        value[key] = damaged(value[key], generator)
        return value
    wrong = [
        None,
        -1,
        0,
        1e308,
        float("nan"),
        10**30,
        "/etc/passwd",
        [],
        {},
        [[0, 0]],
        True,
        {"$file": "x", "name": "y"},
    ]
    return wrong[generator.integers(len(wrong))]


@pytest.mark.parametrize("path", USES)
def test_a_link_with_any_values_gives_a_usable_page(path, caplog):
    author, generator = shared(path), np.random.default_rng(0)
    USES[path](author)
    complaints = []
    for _ in range(12 if path == "plane" else 2):
        view = from_fragment(path, link(author))
        for name in generator.choice(list(view), len(view) // 3):
            view[name] = damaged(view[name], generator)
        complaints.append(complaint(shared(path, typed_by_hand(view))))
    assert any("out of range" in each for each in complaints)
    assert caplog.text == ""


def test_a_link_does_not_destroy_work_and_a_reload_keeps_it():
    store = SessionStore(ThreadScheduler())
    remote = shared("data", store=store, tab="mine")
    bring_table(remote)
    mine = picture(remote)
    remote = shared("data", link(remote), store=store, tab="mine", place=remote.page.view)
    assert (picture(remote), complaint(remote)) == (mine, "")
    remote.send("address", "follow", link(shared("data")))
    assert picture(remote) == []
    remote.send("back-to-work", "press")
    assert picture(remote) == mine


def test_each_displaced_work_comes_back_in_turn():
    remote, pictures = shared("plane"), []
    for place in ([60, 20], [120, 40]):
        remote.send("test", "drag", {"place": place, "gesture": 1})
        pictures.append(picture(remote))
        remote.send("address", "follow", link(shared("plane")))
    for wanted in reversed(pictures):
        remote.send("back-to-work", "press")
        assert picture(remote) == wanted


def zipped(manifest):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("workspace.json", json.dumps(manifest))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a raolab workspace"),
        (zipped([]), "not a raolab workspace"),
        (zipped({"format": 3}), "newer raolab"),
        (zipped({"format": 1, "page": "atlas", "view": {}}), "no page called 'atlas'"),
        (
            zipped({"format": 1, "page": "plane", "view": {"a": {"$file": "../x", "name": "x"}}}),
            "damaged",
        ),
    ],
    ids=range(5),
)
def test_a_bad_workspace_is_refused_and_displaces_nothing(content, cause):
    remote = shared("plane")
    use_plane(remote)
    before = picture(remote)
    remote.upload("open-workspace", ("bad.raolab", content))
    assert cause in complaint(remote)
    assert picture(remote) == before


def test_whatever_a_stranger_does_on_the_plane_survives_a_link():
    remote = shared("plane")
    avoid = ("address", "share", "dots", "dots-rival", "next")
    for turn, _ in enumerate(run_monkey(remote, 3, 120, avoid=avoid)):
        if turn % 15 == 0:
            opened = shared("plane", link(remote))
            assert (complaint(opened), link(opened)) == ("", link(remote))


@pytest.mark.parametrize(
    ("fragment", "cause"),
    [(to_fragment({"points": [0.5] * 2_000_000}), "limit of 5 MB"), ("v99=abc", "newer raolab")],
    ids=["too large", "newer"],
)
def test_a_whole_link_that_cannot_be_opened_is_not_called_damaged(fragment, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        from_fragment("plane", fragment)
    assert "damaged" not in str(refusal.value)


def test_one_workspace_holds_every_pages_work():
    def tab_of(store):
        return lambda path: shared(path, store=store, tab="mine")

    author, colleague = (tab_of(SessionStore(ThreadScheduler())) for _ in range(2))
    pictures = {}
    for path, use in (("plane", use_plane), ("data", bring_data), ("colour", bring_colour)):
        use(remote := author(path))
        pictures[path] = picture(remote)
    colleague("data").upload("open-workspace", author("plane").download("save-workspace"))
    assert {path: picture(colleague(path)) for path in pictures} == pictures


@pytest.mark.parametrize(
    ("path", "kind"),
    [*((path, "link") for path in PAGES), *((path, "workspace") for path in BRINGS)],
)
def test_what_the_first_release_stored_opens_whole(path, kind):
    """Never make these files anew."""
    assert picture(released(path, kind))
