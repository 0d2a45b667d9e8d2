import gzip
import re
from base64 import b64decode
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from raolab.viz.scene.blocks import Viewport
from raolab.viz.scene.layers import Box
from raolab.viz.sharing import export_recording
from raolab.viz.sharing.export_figures import as_seen, figures_in
from support.films import NAME, Walk, walk
from support.scenes import nodes, unpack
from support.shared import link, shared


def legends(path):
    figures = figures_in(shared(path).exhibit.page.scene())
    return {f.block.id: [span.text for span in f.legend([f.block])] for f in figures}


def test_a_legend_names_what_its_own_figure_draws():
    found = legends("mixtures")
    assert "the truth" in found["cloud"] and "EM-FP" not in found["cloud"]
    assert "EM-FP" in found["log_likelihoods"] and "the truth" not in found["log_likelihoods"]
    plane = legends("plane")["plane"]
    assert {"training", "sand"} <= set(plane) and not any("drag" in text for text in plane)


def test_a_figure_is_saved_as_the_user_has_framed_it():
    page = shared("plane").exhibit.page
    plot, zoomed = figures_in(page.scene())[0].block, Box(90, 110, 10, 20)
    view = Viewport(plot.camera.subject, zoomed, 800, 500, moved=True)
    assert as_seen(plot, {plot.camera.id: view}).box == zoomed
    assert as_seen(plot, {plot.camera.id: Viewport("another", zoomed, 800, 500)}).box == plot.box


def test_an_svg_has_its_axis_and_legend_and_one_figure_needs_no_choice():
    remote = walk()
    assert not remote.all("Choice")
    name, svg = remote.download("export-svg")
    assert name == "walk-path.svg"
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert b"<!-- x -->" in svg and b'id="legend_1"' in svg
    assert NAME.encode() not in svg


@pytest.mark.parametrize("kind", ["gif", "webp"])
def test_an_animation_keeps_its_pace_and_its_axes(kind):
    remote = walk()
    before = link(remote)
    film = Image.open(BytesIO(remote.download(f"export-{kind}")[1]))
    assert link(remote) == before
    places, lengths = [], []
    for frame in ImageSequence.Iterator(film):
        pixels = np.asarray(frame.convert("RGB"), int)[: int(0.7 * film.height)]
        assert pixels[0, 0].min() >= 254
        places.append(np.nonzero(abs(pixels - (0, 114, 178)).max(axis=2) < 25)[1].mean())
        lengths.append(frame.info["duration"])
    assert sum(lengths[:-1]) == 2000
    # Equal steps stay equal only if the axes stand still.
    assert np.diff(places) == pytest.approx([film.width / 8] * 6, rel=0.06)


def test_a_page_carries_none_of_the_pictures_that_were_only_on_offer():
    remote = shared("colour")
    offered = {node["bitmap"] for node in remote.all("Thumbnail") if node["on_press"]}
    page = remote.download("export-html")[1]
    packet = unpack(gzip.decompress(b64decode(re.search(rb'id="packet">([^<]*)', page)[1])))
    names = [name for name, _ in packet["new"]]
    assert offered and not offered & set(names)
    assert len(names) == len(set(names))
    assert not {"Handle", "Button", "Choice"} & {node["type"] for node in nodes(packet["scene"])}


def test_an_edit_starts_the_recording_again(monkeypatch):
    monkeypatch.setattr(export_recording, "_TURN_SECONDS", -1)
    page, recorder = Walk(), export_recording.Recorder("walk")
    assert recorder.take(page, page.scene()) is None
    assert page.playhead.at(7) == 2
    page.colour = 3
    while not (recording := recorder.take(page, page.scene())):
        pass
    assert [plot.layers[0].colour for plot in recording.moments("path")] == [3] * 7


def test_leaving_an_animation_ends_its_recording_with_a_message(monkeypatch):
    monkeypatch.setattr(export_recording, "_TURN_SECONDS", -1)
    remote = shared("plane", patient=False)
    tabs = next(choice["id"] for choice in remote.all("Choice") if choice["style"] == "tabs")
    remote.choose(tabs, "Two normals")
    remote.send("export-html", "press")
    remote.choose(tabs, "Classify")
    remote.wait()
    assert "left the page" in remote.text("export-failure")
