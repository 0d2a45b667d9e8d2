"""What a view offers a lesson, in words, for `raolab course views`."""

from raolab.viz.course.exhibit import single_settings
from raolab.viz.course.page import CoursePage
from raolab.viz.course.script import Course, Embed, Script
from raolab.viz.runtime.embedding import range_of, slider_of
from raolab.viz.runtime.tasks import Scheduler
from raolab.viz.runtime.view import view_named


def described(name: str) -> dict[str, list[str]]:
    """Some lines under each of some headings."""
    view_named(name)
    course = Course("", {"lesson": Script("", "", [Embed(name, "it", 1, {}, {}, {}, {})])})
    view = CoursePage(Scheduler(seconds=0), lambda: course).view_at("lesson").exhibits["it"].view
    roles, fields = view.roles(), view.named_fields()
    parts = {
        f"{role}s": [part for part in roles if roles[part] == role]
        for role in ("figure", "control", "readout")
    } | {"by default": list(view.usual_parts())}
    values = dict.fromkeys([*view.quantities(), *single_settings(view), *view.offers("readout")])
    sections = {
        "show": [f"{kind}: {', '.join(names)}" for kind, names in parts.items() if names],
        "files": list(view.file_slots()),
        "live values": [", ".join(x for x in values if not x.startswith("earlier."))],
        "set": [f"{name}: {range_of(x)}" for name in roles if (x := slider_of(view, name))]
        + [
            f"{setting}: {field.expects}"
            for setting, (_, field) in fields.items()
            if not setting.startswith("earlier.")
        ],
    }
    return {heading: lines for heading, lines in sections.items() if any(lines)}
