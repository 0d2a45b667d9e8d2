"""`raolab` and `raolab open`: the app."""

import argparse

from raolab.viz.cli.common import Commands, existing


def register(parser: argparse.ArgumentParser, commands: Commands) -> None:
    opener = commands.add_parser("open", help="open the app on a table")
    opener.add_argument("paths", nargs="+", type=existing, metavar="PATH")
    for each in (parser, opener):
        # Without defaults of its own, `open` keeps options that were given before it.
        group = each.add_argument_group("the app", argument_default=argparse.SUPPRESS)
        group.add_argument("--port", type=_port, help="default: 5006, or a free port")
        group.add_argument("--host", help="the address to listen on; default: 127.0.0.1")
        group.add_argument("--no-browser", action="store_true", help="only print the link")
    parser.set_defaults(run=run, paths=[], port=None, host="127.0.0.1", no_browser=False)


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def run(options: argparse.Namespace) -> None:
    from raolab.viz.figure.files import Source
    from raolab.viz.server import serve

    if len(options.paths) > 1 or any(path.is_dir() for path in options.paths):
        raise ValueError("Name one table to open.")
    sources = [Source(path.name, path.resolve()) for path in options.paths]
    opened = {"data": sources} if sources else {}
    serve(options.host, options.port, not options.no_browser, opened)
