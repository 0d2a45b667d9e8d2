"""The steps that `raolab textures` and `raolab reproduce textures` share."""

from pathlib import Path

from raolab.core.experiments.textures import ProtocolResult, TileFeatures, run_protocol
from raolab.core.imaging.banks import Bank
from raolab.core.io.texture_files import list_files, read_textures
from raolab.viz.terminal import last_with_progress, with_progress

PUBLISHED_NOTE = (
    "The published figures (Said, Bombrun and Berthoumieu, 2014) are from 40 VisTex images, "
    "with the authors' own filters and random splits.\n"
    "± and sd are the standard deviation between splits."
)


def read_features(
    folder: Path, bank: Bank, tile: int | None = None
) -> tuple[TileFeatures, tuple[str, ...]]:
    """The features of a folder's tiles, and what was skipped."""
    textures = with_progress("Reading", read_textures(list_files([folder])))
    features = with_progress("Filtering", TileFeatures.of(textures.tiles(tile), bank))
    with_progress("Local binary patterns", features.lbp())
    return features, textures.skipped


def last_outcome(features: TileFeatures, splits: int, split: str) -> ProtocolResult:
    outcomes = run_protocol(features, splits=splits, split=split)
    return last_with_progress(f"{split.capitalize()} splits", outcomes, lambda x: x.done / splits)


def describe(features: TileFeatures) -> str:
    tiles, bank = features.tiles, features.bank
    return (
        f"{len(tiles.classes)} classes, {len(tiles.labels):,} tiles of {tiles.size}×{tiles.size} "
        f"pixels; the {bank.name} bank, in {'colour' if bank.colour else 'grey'}."
    )
