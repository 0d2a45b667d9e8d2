"""`raolab textures`: the Textures page's experiment, from the shell."""

import argparse
import json

from raolab.core.experiments.textures import (
    METHODS,
    PUBLISHED,
    SPLITS,
    ProtocolResult,
    default_split,
)
from raolab.core.imaging.banks import BANKS, filter_bank
from raolab.viz.cli.common import existing
from raolab.viz.reproduce.texture_runs import PUBLISHED_NOTE, describe, last_outcome, read_features
from raolab.viz.terminal import print_rows

_IN_COLOUR = "Colour is used. For grey, as published and as the Textures page starts, add --grey."
_IN_GREY = "Colour is ignored, as published and as the Textures page starts. Omit --grey to use it."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Cut pictures into tiles, and train and test every rule and two baselines "
        "on the same splits."
    )
    parser.add_argument(
        "folder",
        type=existing,
        metavar="FOLDER",
        help="with a picture or a subfolder for each class",
    )
    parser.add_argument(
        "--bank",
        choices=BANKS,
        default="gabor24",
        help="the filter bank; default: gabor24, as published",
    )
    parser.add_argument(
        "--grey",
        action="store_true",
        help="ignore colour, as the paper and the Textures page do; default: use colour",
    )
    parser.add_argument(
        "--splits",
        type=count,
        default=100,
        metavar="N",
        help="how often to train and test; default: 100",
    )
    parser.add_argument(
        "--split",
        choices=SPLITS,
        help="train on random tiles, on one half of each picture, or on whole pictures; "
        "default: pictures if a class has several, and otherwise random",
    )
    parser.add_argument(
        "--tile",
        type=count,
        metavar="N",
        help="in pixels; default: 128, or less for small pictures",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = (
        "A folder round all the classes is passed over. Parts such as train/ and test/ are "
        "pooled and split anew.\n"
        "With --json, `accuracy` has each method's `mean` and `sd`, from 0 to 1. "
        "`published_on_other_images` has the paper's figures.\n"
        "`classes`, `tiles`, `tile`, `bank`, `colour`, `splits` and `split` say what was used, "
        "and `skipped` and `notes` what was not."
    )


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, not {text}")
    return int(text)


def run(options: argparse.Namespace) -> None:
    bank = filter_bank(options.bank, not options.grey)
    features, skipped = read_features(options.folder, bank, options.tile)
    tiles = features.tiles
    split = options.split or default_split(tiles)
    outcome = last_outcome(features, options.splits, split)
    if not options.json:
        print(describe(features), _IN_GREY if options.grey else _IN_COLOUR, sep="\n")
        print(f"Splits: {outcome.done}. {outcome.scheme}\n")
        print_rows([("Method", "Accuracy, %", "Published, on other images"), *_rows(outcome)])
        print("", PUBLISHED_NOTE, *skipped, *tiles.notes, sep="\n")
        return
    result = {
        "accuracy": {
            name: {"mean": outcome.mean(name), "sd": outcome.sd(name)} for name in METHODS
        },
        "published_on_other_images": {
            name: {"mean": mean, "sd": sd} for name, (mean, sd) in PUBLISHED.items()
        },
        "classes": tiles.classes,
        "tiles": len(tiles.labels),
        "tile": tiles.size,
        "bank": options.bank,
        "colour": not options.grey,
        "splits": outcome.done,
        "split": split,
        "skipped": skipped,
        "notes": tiles.notes,
    }
    print(json.dumps(result, indent=2))


def _rows(outcome: ProtocolResult) -> list[tuple[str, str, str]]:
    return [
        (
            title,
            _percent(outcome.mean(name), outcome.sd(name) if outcome.done > 1 else None),
            _percent(*PUBLISHED[name]) if name in PUBLISHED else "",
        )
        for name, title in METHODS.items()
    ]


def _percent(mean: float, sd: float | None) -> str:
    return f"{100 * mean:.2f}" + ("" if sd is None else f" ± {100 * sd:.2f}")
