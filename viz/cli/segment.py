"""`raolab segment`: the Segment page's labels, from the shell."""

import argparse
import json
from pathlib import Path

from raolab.core.errors import InputError
from raolab.core.imaging.segmentation import Features, run_segmentation
from raolab.core.imaging.segmentation.clustering import DEFAULT_METHOD, SEGMENTERS
from raolab.core.imaging.segmentation.labels import NO_REGION, region_sizes
from raolab.core.io.images import FORMAT_NAMES, read_image
from raolab.core.io.output import write_file
from raolab.viz.cli.common import check_outputs, existing
from raolab.viz.terminal import last_with_progress, print_rows, progress_bar
from raolab.viz.views.common.images.files import format_for, labels_file, lost_alpha, overlay_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Divide a picture into K regions, and save them as a PNG of the same size "
        "whose pixel values are the labels 0 to K − 1. Transparent and no-data pixels take no "
        "part, and get 255."
    )
    parser.add_argument("image", type=existing, help=f"a {FORMAT_NAMES}")
    parser.add_argument(
        "-k",
        "--regions",
        type=int,
        metavar="K",
        help="the number of regions, up to 32; default: suggested",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="LABELS.png")
    parser.add_argument(
        "--overlay", type=Path, metavar="OUT", help="the picture tinted by region: .png or .jpg"
    )
    parser.add_argument(
        "--method", choices=SEGMENTERS, default=DEFAULT_METHOD, help="default: %(default)s"
    )
    parser.add_argument("--grey", action="store_true", help="ignore colour")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = (
        "With --json, it prints `height`, `width`, the number of `regions` found, each label's "
        "count of `pixels`, `method`, `colour` and `notes`."
    )


def run(options: argparse.Namespace) -> None:
    output, tinted = options.output, options.overlay
    check_outputs([output, tinted], [options.image])
    if output.suffix.lower() != ".png":
        raise InputError(f"Labels are saved as PNG, which keeps them exact: end {output} in .png.")
    if tinted:
        format_for(tinted.suffix, "overlay")
    picture = read_image(options.image)
    with progress_bar("Filtering"):
        features = Features.of(picture.levels(), not options.grey, bands=picture.bands())
    frames = run_segmentation(features, options.regions, method=options.method)
    frame = last_with_progress("Segmenting", frames)
    labels = frame.labels()
    write_file(output, labels_file(labels))
    if tinted:
        write_file(tinted, overlay_file(picture, labels, tinted.suffix))
    regions = options.regions or frame.count
    sizes = region_sizes(labels, regions).tolist()
    notes = [*picture.notes, *frame.notes]
    if options.regions is None:
        notes.append(f"K = {regions} was suggested. Give -k for another number of regions.")
    if clear := labels.size - sum(sizes):
        notes.append(
            f"{clear:,} transparent or missing pixels are in no region, and have label {NO_REGION}."
        )
        notes += lost_alpha(picture, tinted.suffix) if tinted else []
    if options.json:
        result = {
            "height": labels.shape[0],
            "width": labels.shape[1],
            "regions": sum(map(bool, sizes)),
            "pixels": sizes,
            "method": options.method,
            "colour": not options.grey,
            "notes": notes,
        }
        print(json.dumps(result, indent=2))
        return
    rows = [(str(k), f"{n:,}", f"{100 * n / sum(sizes):.1f}") for k, n in enumerate(sizes)]
    print_rows([("Label", "Pixels", "Share, %"), *rows])
    saved = " and ".join(str(path) for path in (output, tinted) if path)
    print("", *notes, f"Saved {saved}.", sep="\n")
