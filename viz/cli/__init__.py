"""The `raolab` command. A subcommand is a module with `configure(parser)` and `run(options)`."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Container, Sequence
from importlib import import_module

from raolab.core.errors import InputError
from raolab.viz.cli import app

_COMMANDS = {
    "course": "start or check a course of your own, written in Markdown",
    "publish": "write a course as a site that needs no server",
    "classify": "fit, validate and apply a classifier of populations",
    "drift": "find when the distributions in a table changed, and chart them against a baseline",
    "textures": "compare the rules on a folder of textures",
    "fit": "fit Gaussian, MGGD and Student-t distributions to a table's columns",
    "segment": "divide a picture into regions by texture and colour",
    "transfer": "give a picture the colours of another",
    "reproduce": "run the published experiments, and save their tables and figures",
}


def make_parser(wanted: Container[str] = _COMMANDS) -> argparse.ArgumentParser:
    """Only the `wanted` commands get their options, since their modules are slow to import."""
    parser = argparse.ArgumentParser(
        prog="raolab",
        description="An interactive laboratory for information geometry. "
        "With no command, it opens the app.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    app.register(parser, commands)
    for name, summary in _COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name in wanted:
            module = import_module(f"raolab.viz.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    # Our matrices are small. On a busy machine, BLAS threads that wait for each other made a
    # page many times slower. This must be set before NumPy loads. OMP_NUM_THREADS would also
    # hold Arrow to one thread, which slows the reading of large tables.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # Looking for garbage among the libraries' objects, while they load and again at the exit,
    # took a fifth of a short command's time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # On Windows, redirected output has a local code page, which lacks σ and many users' names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        options = make_parser(arguments).parse_args(arguments)
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python would try to flush again at its exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (InputError, OSError) as error:  # Any other is our fault, and shows its traceback.
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
