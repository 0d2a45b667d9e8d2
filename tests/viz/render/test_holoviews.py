from io import BytesIO

import holoviews as hv
import numpy as np
import pytest
from PIL import Image

from raolab.viz.render.files import save_figure
from raolab.viz.render.holoviews import to_holoviews
from raolab.viz.scene.blocks import Axis, Camera, Plot, Span
from raolab.viz.scene.figure import Panel
from raolab.viz.scene.layers import Area, Box, Dots, Handle, Label, Lines, Raster
from raolab.viz.scene.palette import CLASS_COLOURS, own_colours
from raolab.viz.scene.pictures import Bitmap

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
BOX = Box(-1, 1, -1, 1)
BLUE, WHITE = [0, 114, 178], [255, 255, 255]


@pytest.fixture
def painted(tmp_path):
    """The saved picture, cut to what is drawn."""

    def paint(layers, box=BOX, **options):
        save_figure([Panel("", Plot("p", "", box, layers, **options))], tmp_path / "a.png")
        pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))
        rows, columns = np.nonzero(pixels.min(axis=2) < 250)
        return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    return paint


def at(pixels, across, down=0.5):
    return pixels[int(down * len(pixels)), int(across * pixels.shape[1])].tolist()


@pytest.mark.parametrize("turn", [1, -1])
def test_areas_are_even_odd_whichever_way_rings_run(painted, turn):
    pixels = painted([Area([0.6 * SQUARE[::turn], SQUARE, 0.2 * SQUARE], 0)])
    assert [at(pixels, across) for across in (0.1, 0.3, 0.5)] == [BLUE, WHITE, BLUE]


def test_a_camera_fixes_the_aspect(painted):
    height, width, _ = painted([Area([SQUARE], 0)], camera=Camera("c", "", aspect=2)).shape
    assert height / width == pytest.approx(2, rel=0.01)


def test_a_disk_hides_the_corners(painted):
    pixels = painted([Area([SQUARE], CLASS_COLOURS)], disk=True)
    assert (at(pixels, 0.5), at(pixels, 0.08, 0.08)) == (BLUE, WHITE)


@pytest.mark.parametrize("box", [BOX, Box(-1, 1, 1, -1)])
def test_a_raster_is_upright(painted, box):
    picture = np.zeros((4, 4, 3), np.uint8)
    picture[:2, :2] = BLUE
    pixels = painted([Raster(Bitmap.exact(picture), box, smooth=False)], box)
    assert (at(pixels, 0.2, 0.2), at(pixels, 0.2, 0.8)) == (BLUE, [0, 0, 0])


@pytest.mark.parametrize("alone", [True, False])
def test_dots_may_have_colours_of_their_own(painted, alone):
    shades = [[255, 0, 17], [0, 136, 0]][: 1 if alone else 2]
    places = np.array([(-0.5, 0), (0.5, 0)])[: len(shades)]
    pixels = painted([Dots(places, own_colours(np.array(shades)), radius=30)])
    assert [at(pixels, 0.1), at(pixels, 0.9)] == [shades[0], shades[-1]]


def test_a_raster_keeps_its_alpha_and_clip(painted):
    black = Bitmap.exact(np.zeros((4, 4, 3), np.uint8))
    veil = Raster(black, BOX, alpha=0.5, clip=Box(0, 1, -1, 1), smooth=False)
    pixels = painted([Area([SQUARE], 0), veil])
    assert at(pixels, 0.2) == BLUE
    assert at(pixels, 0.8) == pytest.approx(np.array(BLUE) / 2, abs=2)


def test_a_brush_stroke_has_round_ends(painted):
    pixels = painted([Lines([np.array([(0, 0), (1e-3, 0)])], 0, width=40)])
    assert pixels.shape[1] == pytest.approx(len(pixels), rel=0.03)


def test_a_hundred_thousand_dots_make_a_small_svg(tmp_path):
    dots = Dots(np.random.default_rng(0).normal(size=(100_000, 2)), np.arange(100_000) % 3)
    save_figure([Panel("", Plot("p", "", BOX, [dots]))], tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_text("utf-8").count("<") < 200


def every_layer(text):
    layers = [
        Area([SQUARE + 2], 1, hatched=True, outline="ink"),
        Lines([SQUARE + 2], dash=(4, 2)),
        Dots(SQUARE + 2, np.arange(4), hollow=np.arange(4) < 2),
        Dots(np.empty((0, 2))),
        Label(np.array([2.0, 2.0]), text, offset=(4, 4)),
        Handle("h", np.array([2.0, 3.0]), "", print, caption=text),
    ]
    return Plot("p", "", Box(0.5, 4, 0, 4), layers, x=Axis(text, "log"), y=Axis(text, "count"))


def test_text_stays_text(tmp_path):
    text = r"$\nonsense$ {x}"
    panels, legend = [Panel(text, every_layer(text))], [Span(text, 0, swatch="dot")]
    save_figure(panels, tmp_path / "a.svg", title=text, legend=legend)
    # Read as mathematics, it would raise. The SVG names all text but the two haloed labels.
    assert (tmp_path / "a.svg").read_text("utf-8").count(text) == 5


def test_bokeh_draws_every_layer_and_the_legend():
    legend = [Span("a", 0, swatch="dot"), Span("b", 1, swatch="dashes")]
    figure = hv.render(to_holoviews(every_layer("$$a$$"), legend), backend="bokeh")
    assert [item.label.value for item in figure.legend[0].items] == ["a", "b"]
    assert figure.xaxis[0].axis_label.text == "$$a$$"
    assert type(figure.x_scale).__name__ == "LogScale"


def test_a_notebooks_matplotlib_figure_is_styled_too():
    plot = Plot("p", "", BOX, [Area([SQUARE], 0), Dots(np.zeros(2), "panel", radius=20)])
    figure = hv.render(to_holoviews(plot), backend="matplotlib")
    figure.savefig(file := BytesIO(), format="png")
    pixels = np.asarray(Image.open(file).convert("RGB"))
    assert (at(pixels, 0.3), at(pixels, 0.5)) == (BLUE, WHITE)


def test_separate_lines_are_not_joined(painted):
    pixels = painted([Lines([SQUARE[:2] / 2, SQUARE[:1:-1] / 2], 0, width=6)])
    assert (at(pixels, 0.5, 0.01), at(pixels, 0.5)) == (BLUE, WHITE)


def test_other_formats_are_refused(tmp_path):
    with pytest.raises(ValueError, match=r"\.png or \.svg"):
        save_figure([Panel("", every_layer(""))], tmp_path / "a.doc")
