"""`raolab transfer`: the Colour page's picture and look-up table, from the shell."""

import argparse
import json
from dataclasses import asdict, replace
from pathlib import Path

from raolab.core.errors import InputError
from raolab.core.imaging.transfer import BASELINES, ESTIMATORS, MODES, fit_transfer, score
from raolab.core.imaging.transfer.keeping import TOLERANCE, KeptColours, colour_at
from raolab.core.imaging.transfer.pixels import split_alpha
from raolab.core.imaging.transfer.states import NO_TABLE, check_strength
from raolab.core.io.images import FORMAT_NAMES, read_image
from raolab.core.io.output import write_file
from raolab.viz.cli.common import check_outputs, existing
from raolab.viz.terminal import last_with_progress, print_rows, with_progress
from raolab.viz.views.common.images.files import format_for, lost_alpha, picture_file


def _place(text: str) -> tuple[int, int]:
    try:
        x, y = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"write a place as 220,120, not “{text}”") from None
    return x, y


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Give a picture the colours of a reference, and save it at full size in sRGB."
    )
    parser.add_argument("image", type=existing, help=f"a {FORMAT_NAMES}")
    parser.add_argument("reference", type=existing, help="the picture whose colours it takes")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="OUT.jpg",
        help=".jpg, .png, .tif or .webp; a JPEG shows transparency as white",
    )
    parser.add_argument(
        "--lut",
        type=Path,
        metavar="OUT.cube",
        help="also save a look-up table for sRGB pictures; the mode gradient has none",
    )
    parser.add_argument("--mode", choices=MODES, default="mixture", help="default: %(default)s")
    parser.add_argument(
        "--method",
        choices=ESTIMATORS,
        default="cig-online",
        help="default: %(default)s; a mixture takes that or fixed-point",
    )
    parser.add_argument(
        "--family", choices=("mggd", "student-t"), default="mggd", help="default: %(default)s"
    )
    parser.add_argument("--strength", type=float, default=1.0, help="from 0 to 1; default: 1")
    keeping = parser.add_argument_group("colours to leave as they are; repeat a flag for more")
    keeping.add_argument(
        "--keep", action="append", default=[], metavar="RRGGBB", help="a colour, such as d9b8a0"
    )
    keeping.add_argument(
        "--keep-at",
        action="append",
        default=[],
        type=_place,
        metavar="X,Y",
        help="the picture's colour there, in pixels from its top left corner",
    )
    keeping.add_argument(
        "--tolerance",
        type=float,
        default=TOLERANCE,
        help="how far round them is kept too, from 7 to 30; default: %(default)g",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.epilog = (
        "The output has 8 bits, and none of the input's metadata.\n"
        "With --json, `height`, `width`, `mode`, `method`, `family`, `strength` and `kept` say "
        "what was made. A baseline's method and family are null.\n"
        "`palette`, `structure`, `reversals` and `clipped` are its scores, and `notes` holds "
        "cautions."
    )


def run(options: argparse.Namespace) -> None:
    output, lut, strength = options.output, options.lut, options.strength
    check_outputs([output, lut], [options.image, options.reference])
    format_for(output.suffix)
    check_strength(strength)
    KeptColours.of(options.keep, options.tolerance)
    if lut and lut.suffix.lower() != ".cube":
        raise InputError(f"A look-up table is saved as .cube: end {lut} in .cube.")
    if lut and options.mode == "gradient":
        raise InputError(f"{NO_TABLE} Leave out --lut, or choose another --mode.")
    picture = read_image(options.image).as_photograph()
    image, reference = picture.levels(), read_image(options.reference).as_photograph().levels()
    picked = [colour_at(*split_alpha(image), *place) for place in options.keep_at]
    states = fit_transfer(
        image,
        reference,
        mode=options.mode,
        method=options.method,
        family=options.family,
        keep=[*options.keep, *picked],
        tolerance=options.tolerance,
    )
    transfer = last_with_progress("Fitting", states)
    result = with_progress("Recolouring", transfer.apply_in_steps(image, strength))
    write_file(output, picture_file(replace(picture, rgb=result[..., :3]), output.suffix))
    if lut:
        write_file(lut, transfer.cube(strength))
    scores = score(image, reference, result)
    notes = [*picture.notes, *transfer.notes, *lost_alpha(picture, output.suffix)]
    if options.json:
        fitted = options.mode not in BASELINES
        summary = {
            "height": result.shape[0],
            "width": result.shape[1],
            "mode": options.mode,
            "method": options.method if fitted else None,
            "family": options.family if fitted else None,
            "strength": strength,
            "kept": transfer.kept.codes,
            **asdict(scores),
            "clipped": transfer.clipped,
            "notes": notes,
        }
        print(json.dumps(summary, indent=2))
        return
    print_rows(
        [
            ("Palette distance", f"{scores.palette:.2f}"),
            ("Structure (SSIM)", f"{scores.structure:.3f}"),
            ("Tone reversals, %", f"{100 * scores.reversals:.2f}"),
            ("Clipped at full strength, %", f"{100 * transfer.clipped:.1f}"),
        ]
    )
    saved = " and ".join(str(path) for path in (output, lut) if path)
    if transfer.kept.codes:
        notes.append(f"Kept {', '.join(transfer.kept.codes)}.")
    print("", *notes, f"Saved {saved}.", sep="\n")
