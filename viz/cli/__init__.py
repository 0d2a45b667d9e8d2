"""The `raolab` command. A command's module loads its libraries only when it runs."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from raolab.core.errors import InputError
from raolab.viz.cli import app

_COMMANDS = ("classify", "textures", "fit", "segment", "transfer", "reproduce")


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="raolab",
        description="An interactive laboratory for information geometry. "
        "With no command, it opens the app.",
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    app.register(parser, commands)
    for command in _COMMANDS:
        import_module(f"raolab.viz.cli.{command}").register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> None:
    # Our matrices are small. On a busy machine, BLAS threads that wait for each other made a
    # page many times slower. This must be set before NumPy loads. OMP_NUM_THREADS would also
    # hold Arrow to one thread, which slows the reading of large tables.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # On Windows, redirected output has a local code page, which lacks σ and many users' names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = make_parser().parse_args(arguments)
    try:
        options.run(options)
    except (InputError, OSError) as error:  # Any other is our fault, and shows its traceback.
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
