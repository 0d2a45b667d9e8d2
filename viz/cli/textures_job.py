"""The work of `raolab textures`."""

import argparse
import json

from raolab.core.experiments.textures import METHODS, PUBLISHED, ProtocolResult
from raolab.core.imaging.banks import filter_bank
from raolab.viz.cli.common import print_rows
from raolab.viz.reproduce.texture_runs import PUBLISHED_NOTE, describe, last_outcome, read_features

_IN_COLOUR = "Colour is used. For grey, as published and as the Textures page starts, add --grey."
_IN_GREY = "Colour is ignored, as published and as the Textures page starts. Omit --grey to use it."


def run(options: argparse.Namespace) -> None:
    bank = filter_bank(options.bank, not options.grey)
    features, skipped = read_features(options.folder, bank, options.tile)
    outcome = last_outcome(features, options.splits, options.split)
    tiles = features.tiles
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
        "split": options.split,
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
