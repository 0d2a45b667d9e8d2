"""Small views that the built-in lessons show. Any other course can show them too."""

from raolab.viz.course.page import CoursePage
from raolab.viz.runtime.tasks import Scheduler


def make_page(scheduler: Scheduler) -> CoursePage:
    from raolab.viz.course.folder import built_in  # A browser has no Markdown library.

    return CoursePage(scheduler, built_in().read)
