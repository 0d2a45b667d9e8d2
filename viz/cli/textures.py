"""`raolab textures`: the Textures page's experiment, from the shell."""

import argparse

from raolab.viz.cli.common import Commands, existing


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "textures",
        help="compare the rules on a folder of textures",
        description="Cut pictures into tiles, and train and test every rule and two baselines "
        "on the same splits.",
    )
    parser.add_argument(
        "folder", type=existing, metavar="FOLDER", help="an image a class, or a subfolder a class"
    )
    parser.add_argument(
        "--bank", choices=("gabor24", "rich"), default="gabor24", help="default: gabor24"
    )
    parser.add_argument(
        "--grey",
        action="store_true",
        help="ignore colour, as the paper and the Textures page do; default: use colour",
    )
    parser.add_argument("--splits", type=count, default=100, metavar="N", help="default: 100")
    parser.add_argument(
        "--split",
        choices=("random", "half"),
        default="random",
        help="train on random tiles (the default), or on one half of each picture",
    )
    parser.add_argument(
        "--tile",
        type=count,
        metavar="N",
        help="in pixels; default: 128, or less for small pictures",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(run=_run)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
    return int(text)


def _run(options: argparse.Namespace) -> None:
    from raolab.viz.cli.textures_job import run

    run(options)
