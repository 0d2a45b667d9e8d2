"""The 5-D colour transfer of Zhou (2021) by four estimators, on our own photographs."""

from raolab.assets import ROOT
from raolab.core.experiments.colour import compare_estimators
from raolab.core.io.images import read_image
from raolab.viz.reproduce.report import Report
from raolab.viz.scene.figure import Panel
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.terminal import progress_bar
from raolab.viz.views.common.images.parts import picture_plot

_PAIRS = ("sunset", "dandelions"), ("autumn-hills", "brushes")
_NOTES = (
    "Run on bundled photographs of 1920×1080 pixels, not on the publication's. One MGGD is fitted "
    "to a random sample of each picture's colours and gradients, with β kept from 0.5 to 2.",
    "The five dimensions, the map and the rebuilding of the picture are our reading. The scores, "
    "and the rows for MKL and the mixture, are ours.",
    "Palette is the distance from the reference's colours: lower is better. Structure is the SSIM "
    "of the lightness against the picture's: higher is better.",
    "Photographs, recoloured here: sunset and autumn-hills by Aitzol Berasategi and brushes by "
    "Trevor “Freespace”, CC BY 4.0; dandelions by Clemens Engelhardt, CC0.",
)


def run(report: Report) -> None:
    report.heading("Colour transfer in 5-D", _NOTES)
    for first, second in _PAIRS[:1] if report.quick else _PAIRS:
        image, reference = (
            read_image(ROOT / "photos" / f"{name}.jpg").rgb for name in (first, second)
        )
        with progress_bar(f"Recolouring {first}"):
            frame, results = compare_estimators(image, reference)
        title = f"{first} in the colours of {second}"
        panels = [
            Panel(name, picture_plot(name, name, Bitmap.photo(rgb), rgb.shape))
            for name, rgb in {"The picture": image, "The reference": reference, **results}.items()
        ]
        report.table(first, title, frame)
        report.figure(first, title, panels, legend=(), columns=2)
