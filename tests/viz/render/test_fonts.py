"""Names in any script, or with control characters, in every kind of saved figure."""

import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from raolab.core.errors import InputError
from raolab.viz.render.files import animation_file, save_figure, still_file
from raolab.viz.scene.blocks import Axis, Matrix, Plot, Span
from raolab.viz.scene.controls import Player
from raolab.viz.scene.figure import Figure, Panel
from raolab.viz.scene.layers import Box, Label


def plot_of(name):
    label = Label(np.array([3.0, 1.0]), name, bold=True)
    return Plot("p", "", Box(1, 9, 0, 2), [label], x=Axis(name, "log"), y=Axis(name))


def svgs_of(name, folder):
    legend = [Span(name, 0, swatch="dot")]
    save_figure([Panel(name, plot_of(name))], folder / "a.svg", title=name, legend=legend)
    matrix = Matrix("m", [name, "b"], [(0, 0, 1, 1.0)], None, print, [0, 1], False)
    saved = (folder / "a.svg").read_bytes()
    figures = [Figure(each, name, legend=legend, note=name) for each in (plot_of(name), matrix)]
    return [saved, *(still_file(figure, "svg") for figure in figures)]


def is_installed(name):
    fonts = map(FT2Font, font_manager.findSystemFonts())
    return any(all(font.get_char_index(ord(letter)) for letter in name) for font in fonts)


@pytest.mark.parametrize("name", ["温度ひらがな한국어", "อุณหภูมิ"])
def test_every_letter_is_drawn_where_a_font_has_it(name, tmp_path):
    if not is_installed(name):
        pytest.skip("No installed font has these letters.")
    with warnings.catch_warnings():
        # matplotlib warns of each letter that it draws as a box.
        warnings.simplefilter("error", UserWarning)
        assert not any(b"LastResort" in svg for svg in svgs_of(name, tmp_path))
        figures = [
            Figure(plot_of(each), each, player=Player("p", 2, 0, each, print))
            for each in ("a", name)
        ]
        assert animation_file(figures, 5, "gif").startswith(b"GIF")


def test_a_control_character_gives_valid_xml(tmp_path):
    for svg in svgs_of("a\x00\x01b\x1b\uffff--c", tmp_path):
        assert ElementTree.fromstring(svg).tag.endswith("svg")


def test_a_figure_that_cannot_be_written_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"Cannot write .*a\.png"):
        save_figure([Panel("", plot_of("a"))], tmp_path / "missing" / "a.png")
