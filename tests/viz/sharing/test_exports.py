import gzip
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from raolab.viz.render.files import animation_file, still_file
from raolab.viz.runtime import recording
from raolab.viz.scene.blocks import Camera, Matrix, Span, Viewport
from raolab.viz.scene.chart import confusion_matrix
from raolab.viz.scene.figure import Figure, Panel
from raolab.viz.scene.layers import Box
from support.films import NAME, NOTE, SENTENCE, Race, Walk, frames_of
from support.scenes import Remote, nodes, plain, unpack
from support.shared import complaint, link

BLUE, RED, WHITE = (0, 114, 178), (209, 80, 10), (255, 255, 255)


def words_of(svg):
    """Letters are outlines, but matplotlib puts each text in a comment before them."""
    return set(re.findall(r"<!-- (.*?) -->", svg.decode()))


def across(frame, colour):
    return np.nonzero(abs(frame - colour).max(axis=2) < 25)[1].mean()


def test_a_saved_figure_has_its_own_words_and_all_its_panels_but_no_hint():
    remote = Remote.of(Race)
    words = words_of(remote.download("export-svg")[1])
    assert {"A race", "Hare", "Hound", "a runner", NOTE} <= words
    assert not {"Move the goal.", "The tortoise's walk"} & words
    remote.choose("export-figure", "The tortoise's walk")
    words = words_of(remote.download("export-svg")[1])
    assert "The tortoise's walk" in words and not {"a runner", NOTE} & words


def test_a_matrix_has_its_title_legend_and_note():
    matrix = Matrix("m", ["oak", "ash"], [(0, 1, 1234, 1.0)], None, print, [0, 1], False)
    figure = Figure(matrix, "Errors", legend=[Span("wrong", "alert", swatch="square")], note="Few.")
    assert {"Errors", "oak", "1,234", "wrong", "Few."} <= words_of(still_file(figure, "svg"))


def test_a_large_matrix_is_saved_with_its_worst_pair_first_and_its_mistakes_in_per_cent():
    names, counts = [f"class {k}" for k in range(16)], 200 * np.eye(16, dtype=int)
    counts[9, [9, 12]] = 126, 74
    svg = still_file(confusion_matrix(counts, names, None, print, "Errors")[1], "svg")
    assert re.findall(r"<!-- class (\d+) -->", svg.decode())[:3] == ["9", "12", "0"]
    assert "37" in words_of(svg) and "200" not in words_of(svg)


def test_a_figure_is_saved_as_the_user_has_framed_it():
    plot = replace(Remote.of(Walk).view.plot("p", 0), camera=Camera("c", "walk"))
    zoomed = Box(90, 110, 10, 20)
    for subject, box in (("walk", zoomed), ("another", plot.box)):
        view = Viewport(subject, zoomed, 800, 500, moved=True)
        assert recording.as_seen(plot, {"c": view}).box == box


def test_an_svg_has_its_axis_and_legend_and_one_figure_needs_no_choice():
    remote = Remote.of(Walk)
    assert not remote.all("Choice")
    name, svg = remote.download("export-svg")
    assert name == "plane-path.svg"
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert {"x", "the walker"} <= words_of(svg)
    assert NAME.encode() not in svg


@pytest.mark.parametrize("kind", ["gif", "webp"])
def test_an_animation_keeps_its_pace_and_its_axes(kind):
    remote = Remote.of(Walk)
    remote.send("walk", "seek", 2)
    before = link(remote)
    frames, lengths = frames_of(remote.download(f"export-{kind}")[1])
    assert link(remote) == before
    assert {tuple(frame[0, 0]) for frame in frames} == {WHITE}
    assert sum(lengths[:-1]) == 2000
    height, width, _ = frames[0].shape
    assert width == 960
    # Equal steps stay equal only if the axes stand still.
    places = [across(frame[: int(0.7 * height)], BLUE) for frame in frames]
    assert np.diff(places) == pytest.approx([width / 8] * 6, rel=0.06)
    # The caption, at the top right, counts the steps.
    assert len({frame[:30, -90:].tobytes() for frame in frames}) == 7


def test_a_gif_moves_every_panel_in_true_colours_over_its_note(monkeypatch):
    frames, _ = frames_of(Remote.of(Race).download("export-gif")[1])
    for colour, (left, right) in ((BLUE, (0, 660)), (RED, (660, 1320))):
        places = [across(frame, colour) for frame in frames]
        assert left < places[0] and (np.diff(places) > 50).all() and places[-1] < right
    colours, counts = np.unique(frames[3].reshape(-1, 3), axis=0, return_counts=True)
    commonest = [tuple(colour) for colour in colours[np.argsort(-counts)]]
    # The lawn is 2 % of (0, 158, 115) on white.
    assert commonest[:2] == [WHITE, (250, 253, 252)]
    assert {BLUE, RED} <= set(commonest[:8])
    monkeypatch.setattr(Race, "note", "")
    (without, *_), _ = frames_of(Remote.of(Race).download("export-gif")[1])
    assert frames[0][len(without) :].min() < 60


def test_a_panel_may_come_and_go_and_a_player_may_bounce():
    view = Remote.of(Walk).view
    both = [Panel("", view.plot("a", 0)), Panel("", view.plot("b", 4))]
    player = replace(view.walker(), bounce=True)
    figures = [Figure(panels, player=player) for panels in (both[:1], both, both[1:])]
    frames, lengths = frames_of(animation_file(figures, 10, "gif"))
    seen = [[(frame == colour).all(axis=2).any() for colour in (BLUE, RED)] for frame in frames]
    assert seen == [[True, False], [True, True], [False, True], [True, True]]
    assert lengths == [100] * 4


def recorded(remote):
    page = remote.download("export-html")[1]
    return unpack(gzip.decompress(b64decode(re.search(rb'id="packet">([^<]*)', page)[1])))


def test_a_page_carries_none_of_the_pictures_that_were_only_on_offer():
    remote = Remote.of(Race)
    offered, shown = (node["bitmap"] for node in remote.all("Thumbnail"))
    packet = recorded(remote)
    names = [name for name, _ in packet["new"]]
    assert shown in names and offered not in names
    assert len(names) == len(set(names))
    kinds = {node["type"] for node in nodes(packet["scene"])}
    assert not {"Handle", "Button", "Choice", "Toggle"} & kinds


def test_a_page_drops_leads_and_hints_and_no_other_words():
    texts = [node["spans"] for node in nodes(recorded(Remote.of(Race))["scene"]) if "spans" in node]
    words = {plain(span) for text in texts for span in ([text] if isinstance(text, str) else text)}
    assert words == {NAME, "A race", "Hare", "Hound", "a runner", NOTE, SENTENCE, "Tortoise"}


def test_an_edit_starts_the_recording_again(monkeypatch):
    monkeypatch.setattr(recording, "_TURN_SECONDS", -1)
    remote, recorder = Remote.of(Walk), recording.Recorder("path")
    remote.send("walk", "seek", 2)
    assert recorder.take(remote.page, remote.page.scene()) is None
    assert remote.view.frame == 2
    remote.view.colour = 3
    while not (whole := recorder.take(remote.page, remote.page.scene())):
        pass
    assert [figure.content.layers[0].colour for figure in whole.figures] == [3] * 7


def test_leaving_an_animation_ends_its_recording_with_a_message(monkeypatch):
    monkeypatch.setattr(recording, "_TURN_SECONDS", -1)
    remote = Remote.of(Walk, Race, patient=False)
    remote.send("export-html", "press")
    remote.choose("view", "Race")
    remote.wait()
    remote.ask()
    assert "left the page" in complaint(remote)


def test_the_engine_starts_without_the_libraries_that_draw_files():
    code = "import sys, raolab.viz.runtime.store; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"holoviews", "matplotlib", "PIL"} & set(loaded)
