"""`raolab course`: start a course, check one, or list the views that its lessons can show."""

import argparse
import sys
import textwrap
from pathlib import Path

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.io.output import write_file


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "A course is a folder of Markdown. `raolab --course FOLDER` serves it."
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for action, summary in (
        (_new, "write a small working course"),
        (_check, "report its mistakes"),
    ):
        command = actions.add_parser(action.__name__.lstrip("_"), help=summary)
        command.add_argument("subject", type=Path, metavar="FOLDER")
        command.set_defaults(action=action)
    views = actions.add_parser("views", help="list the views, or all that one of them offers")
    views.add_argument("subject", nargs="?", metavar="VIEW")
    views.set_defaults(action=_views)


def run(options: argparse.Namespace) -> None:
    options.action(options.subject)


def _new(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a new or empty folder.")
    if any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder} is not empty. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    files = {path.name: path for path in (ROOT / "starter").iterdir()}
    for name, path in (files | {"weather.csv": ROOT / "tables" / "seattle-weather.csv"}).items():
        write_file(folder / name, path.read_bytes())
    print(f"Wrote a course into {folder}. See it, and each change that you save, with:")
    print(f'  raolab --course "{folder}"')


def _check(folder: Path) -> None:
    from raolab.viz.course.check import mistakes_of
    from raolab.viz.course.folder import CourseFolder
    from raolab.viz.scene.numbers import count

    course = CourseFolder(folder).read()
    mistakes = mistakes_of(course)
    for mistake in mistakes:
        print(mistake._replace(file=str(folder / mistake.file)))
    exercises = count(sum(len(each.exercises) for each in course.lessons.values()), "exercise")
    found = count(len(mistakes), "mistake") if mistakes else "no mistakes"
    print(f"{course.title}: {count(len(course.numbers), 'lesson')}, {exercises}, {found}.")
    if mistakes:
        sys.exit(1)


def _views(name: str | None) -> None:
    from raolab.viz.course.catalogue import described
    from raolab.viz.runtime.view import all_views

    if name is None:
        width = max(map(len, all_views()))
        for view in all_views().values():
            print(view.name.ljust(width), view.title or view.tab, sep="  ")
        print("\n`raolab course views VIEW` lists what one of them offers.")
        return
    for heading, entries in described(name).items():
        print(f"{heading}:")
        for entry in entries:
            print(textwrap.fill(entry, 100, initial_indent="  ", subsequent_indent="      "))
