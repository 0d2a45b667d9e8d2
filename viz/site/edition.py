"""What a published site holds, and its pages. This runs in the browser, and at build time too."""

import pickle
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from raolab.core.errors import InputError
from raolab.viz.course.page import CoursePage
from raolab.viz.course.script import Course
from raolab.viz.runtime.files import Source
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.store import Opened
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.view import MAKERS, VIEWS, views_of
from raolab.viz.site.recorded import Reel, recorded_view
from raolab.viz.site.reduced import Reduced, reduced_view

#: Gets a file of the site's folder `static`, by its name.
Fetch = Callable[[str], bytes]

SITE_PAGES = ("plane", "estimate", "mixtures", "learn")
#: The only file there whose name stays the same when its content changes.
EDITION_FILE = "edition.pickle"


@dataclass(frozen=True)
class Edition:
    #: It names no file of the lecturer's, and its lessons have no handouts.
    course: Course
    #: By the name of the view that plays each.
    reels: Mapping[str, Reel]
    #: By the name of the view that shows each.
    tables: Mapping[str, Reduced]
    #: For each lesson and each of its links' targets, the name to save as and the site's file.
    handouts: Mapping[str, Mapping[str, tuple[str, str]]]


@dataclass(frozen=True, eq=False)
class _Handout(Source):
    fetch: Fetch = field(kw_only=True)

    def read(self) -> bytes:
        return self.fetch(self.path.as_posix())


def opened(fetch: Fetch) -> Opened:
    # The query keeps a browser from using last week's course.
    edition: Edition = pickle.loads(fetch(f"{EDITION_FILE}?{time.time():.0f}"))
    recorded = {name: recorded_view(name, reel, fetch) for name, reel in edition.reels.items()}
    for name, table in edition.tables.items():
        VIEWS.pop(name, None)  # An earlier build in this process may have had another table.
        MAKERS[name] = partial(reduced_view, name, table, fetch)
    lessons = {
        key: replace(
            script,
            handouts={
                target: _Handout(name, Path(file), fetch=fetch)
                for target, (name, file) in edition.handouts[key].items()
            },
        )
        for key, script in edition.course.lessons.items()
    }
    course = replace(edition.course, lessons=lessons)

    def make_page(path: str, scheduler: Scheduler) -> Page:
        if path not in SITE_PAGES:
            raise InputError("That page is only in the installed app.")
        if path == "learn":
            page: Page = CoursePage(scheduler, lambda: course)
        else:
            tabs = [recorded.get(f"recorded-{view.name}", view) for view in views_of(path)]
            page = Page(path, scheduler, tabs)
        page.is_published = True
        return page

    return Opened(make_page=make_page)
