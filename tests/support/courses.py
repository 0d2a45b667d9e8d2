"""Course folders, and reading one without a browser."""

import textwrap

from raolab.viz.course.check import mistakes_of
from raolab.viz.course.folder import CourseFolder
from raolab.viz.hosts.server import with_course
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.store import Opened, SessionStore
from support.shared import shared

PAIR = "```view plane.two\nname: pair\nset:\n  ends: [[0, 1], [1, 2]]\n```\n"


def write(folder, **lessons):
    for name, text in lessons.items():
        (folder / f"{name}.md").write_text(textwrap.dedent(text), "utf-8")
    return folder


def mistakes(folder):
    return [str(each) for each in mistakes_of(CourseFolder(folder).read())]


def student(folder, fragment="", progress=""):
    """A visitor whose browser holds some progress."""
    store = SessionStore(ThreadScheduler(), with_course(Opened(), folder))
    remote = shared("learn", fragment, store=store)
    if remote.all("Keeper"):
        remote.send("progress", "restore", progress)
    return remote


def said(remote):
    """The live values, by their names."""
    values = (value for prose in remote.all("Prose") for value in prose["values"])
    return {key.partition(":")[0]: text for key, text in values}
