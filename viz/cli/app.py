"""`raolab` and `raolab open`: the app."""

import argparse
from functools import partial
from pathlib import Path

from raolab.viz.cli.common import existing


def register(
    parser: argparse.ArgumentParser, commands: "argparse._SubParsersAction[argparse.ArgumentParser]"
) -> None:
    opener = commands.add_parser("open", help="open the app on a table, textures or a workspace")
    opener.add_argument("paths", nargs="+", type=existing, metavar="PATH")
    for each in (parser, opener):
        # Without defaults of its own, `open` keeps options that were given before it.
        group = each.add_argument_group("the app", argument_default=argparse.SUPPRESS)
        group.add_argument("--course", type=Path, metavar="FOLDER", help="serve your own course")
        group.add_argument(
            "--port", type=_port, help="default: 5006 or, if that is busy, a free port"
        )
        group.add_argument("--host", help="the address to listen on; default: 127.0.0.1")
        group.add_argument("--no-browser", action="store_true", help="only print the link")
        group.add_argument(
            "--token",
            action="store_true",
            help="ask for a token on 127.0.0.1 too, as behind a tunnel or on a shared computer",
        )
        group.add_argument(
            "--window",
            action="store_true",
            dest="own_window",
            help="open it without tabs or an address bar, in Chrome, Chromium, Edge or Brave",
        )
    parser.set_defaults(
        run=run,
        paths=[],
        course=None,
        port=None,
        host="127.0.0.1",
        no_browser=False,
        own_window=False,
        token=False,
    )


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def run(options: argparse.Namespace) -> None:
    from raolab.viz.hosts.server import serve, what_to_open, with_course
    from raolab.viz.hosts.window import show

    opener = None if options.no_browser else partial(show, own_window=options.own_window)
    opened = what_to_open(options.paths)
    if options.course:
        opened = with_course(opened, options.course)
    serve(options.host, options.port, opener, opened, options.token)
