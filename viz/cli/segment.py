"""`raolab segment`: the Segment page's labels, from the shell."""

import argparse
from pathlib import Path

from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.viz.cli.common import Commands, existing


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "segment",
        help="divide a picture into regions by texture and colour",
        description="Divide a picture into K regions, and save them as a PNG of the same size "
        "whose pixel values are the labels 0 to K − 1. Transparent and no-data pixels take no "
        "part, and get 255.",
    )
    parser.add_argument(
        "image", type=existing, help="a PNG, JPEG, TIFF, HEIC, AVIF, WebP, BMP, GIF or PPM"
    )
    parser.add_argument(
        "-k", "--regions", type=int, required=True, metavar="K", help="the number of regions"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="LABELS.png")
    parser.add_argument(
        "--overlay", type=Path, metavar="OUT", help="the picture tinted by region: .png or .jpg"
    )
    parser.add_argument(
        "--method",
        choices=(*(key for key in METHODS if key != "literal"), "kmeans", "gaussian"),
        default="cig-ds",
        help="default: %(default)s",
    )
    parser.add_argument("--grey", action="store_true", help="ignore colour")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    from raolab.viz.cli.segment_job import run

    run(options)
