"""`raolab transfer`: the Colour page's picture and look-up table, from the shell."""

import argparse
from pathlib import Path

from raolab.viz.cli.common import Commands, existing


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "transfer",
        help="give a picture the colours of another",
        description="Give a picture the colours of a reference, and save it at full size in sRGB.",
    )
    parser.add_argument(
        "image", type=existing, help="a PNG, JPEG, TIFF, HEIC, AVIF, WebP, BMP, GIF or PPM"
    )
    parser.add_argument("reference", type=existing, help="the picture whose colours it takes")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.jpg",
        help=".jpg, .png, .tif or .webp; a JPEG shows transparency as white",
    )
    parser.add_argument("--lut", type=Path, metavar="OUT.cube", help="also save the look-up table")
    parser.add_argument(
        "--mode",
        choices=("mixture", "single", "gradient", "reinhard", "mkl"),
        default="mixture",
        help="default: %(default)s",
    )
    parser.add_argument(
        "--method",
        choices=("moments", "fixed-point", "cig-offline", "cig-online"),
        default="cig-online",
        help="default: %(default)s; a mixture takes that or fixed-point",
    )
    parser.add_argument(
        "--family", choices=("mggd", "student-t"), default="mggd", help="default: %(default)s"
    )
    parser.add_argument("--strength", type=float, default=1.0, help="from 0 to 1; default: 1")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> None:
    from raolab.viz.cli.transfer_job import run

    run(options)
