"""Copy as Python: a script that gives the Data page's numbers.

Whatever comes from the user's file enters the script only through `repr`, so it stays text.
"""

from collections.abc import Mapping
from dataclasses import MISSING, fields
from typing import Any

import numpy as np

from raolab.assets import ROOT
from raolab.core.populations.drift.series import Interval, Timeline
from raolab.viz.runtime.files import FrameSource
from raolab.viz.scene.blocks import Blocks, Text
from raolab.viz.scene.controls import Copy
from raolab.viz.views.common.tables import TableFile
from raolab.viz.views.data.analysis import Analysis

_WIDTH = 88


def copy_as_python(analysis: Analysis) -> Blocks:
    """The button, for a menu."""
    return copy_button(python_script(analysis))


def copy_button(script: str) -> Blocks:
    if not script:
        return []
    note = Text("The same numbers, from a script", "note")
    return [note, Copy("copy-python", "Copy as Python", script, "script")]


def python_script(analysis: Analysis) -> str:
    """The script for the present choices, or nothing while there is no table or no recipe."""
    file, new = analysis.file, analysis.file.new
    if file.reading is None or file.recipe is None:
        return ""
    readings = [file.reading, *([new.reading] if new.reading and not new.error else [])]
    options = analysis.model
    keywords = [f"rule={options.rule!r}", *(x for x in _keywords(options) if x[:5] != "rule=")]
    if analysis.false_alarms != analysis.fields["false_alarms"].default:
        keywords.append(f"false_alarms={analysis.false_alarms!r}")

    lines = _opening(readings, ", fit_table")
    arguments = [_table(file.reading), "recipe", *_reading(file.reading), *keywords]
    lines += [
        _call("recipe = Recipe", _keywords(file.recipe)),
        _call("model = fit_table", arguments),
        "",
        "predictions = model.predictions()",
        "posteriors = model.posteriors()",
        "parameters = model.parameters()",
        'print(*model.notes, predictions, sep="\\n")',
    ]
    for each in readings[1:]:
        call = _call("new_predictions = model.predictions", [_table(each), *_reading(each)])
        lines += ["", call, "print(new_predictions)"]
    if (findings := analysis.findings) and not findings.study.clustered:
        lines += ["", "validation = model.cross_validate()", "print(validation)"]
    return "\n".join([*lines, ""])


def drift_script(analysis: Analysis, timeline: Timeline, interval: Interval | None) -> str:
    """The script for the Time tab's download."""
    file = analysis.file
    assert file.reading
    lines = _opening([file.reading, *file.later], "\nfrom raolab.viz import drift_table")
    arguments = [_table(file.reading), "recipe", *_reading(file.reading)]
    later = [
        f"({_table(each)}, {options[0].removeprefix('reading=')})"
        if (options := _reading(each))
        else _table(each)
        for each in file.later
    ]
    arguments += [f"later=[{', '.join(later)}]"] if later else []
    if interval and timeline.is_dated:
        ends = (str(np.datetime64(int(np.floor(x)), "s")) for x in interval)
        arguments.append(f"baseline={tuple(ends)!r}")
    elif interval:
        arguments.append(f"baseline=range({int(interval[0]) - 1}, {int(interval[1])})")
    arguments.append(f"false_alarms={analysis.false_alarms!r}")
    lines += [
        _call("recipe = Recipe", _keywords(file.recipe)),
        _call("periods = drift_table", arguments),
        "",
        'print(periods[periods["change"].notna() | periods["alarm"]].to_string())',
    ]
    return "\n".join([*lines, ""])


def _opening(readings: list[TableFile], imports: str) -> list[str]:
    """The imports, which `imports` goes on with, and a comment on where the table is."""
    lines, source = [], readings[0].file
    if any(each.file.path.is_relative_to(ROOT) for each in readings):
        lines += ["from importlib.resources import files", ""]
    names = "ReadOptions, " * any(map(_reading, readings)) + "Recipe"
    lines += [f"from raolab.core import {names}" + imports, ""]
    if isinstance(source, FrameSource):
        lines.append("# `frame` is the DataFrame that you gave to the page.")
    elif not source.path.is_relative_to(ROOT):
        lines.append("# Run this in the folder of your file, or write its path below.")
    return lines


def _table(reading: TableFile) -> str:
    source = reading.file
    if isinstance(source, FrameSource):
        return "frame"
    if source.path.is_relative_to(ROOT):
        return f"files('raolab.assets') / {source.path.relative_to(ROOT).as_posix()!r}"
    return repr(source.name)


def _reading(reading: TableFile) -> list[str]:
    keywords = _keywords(reading.options)
    return [f"reading=ReadOptions({', '.join(keywords)})"] if keywords else []


def _keywords(record: Any) -> list[str]:
    """The fields of a dataclass that differ from their defaults."""
    keywords = []
    for field in fields(record):
        value = getattr(record, field.name)
        usual = field.default if field.default_factory is MISSING else field.default_factory()
        if value != usual:
            value = dict(value) if isinstance(value, Mapping) else value
            keywords.append(f"{field.name}={value!r}")
    return keywords


def _call(start: str, arguments: list[str]) -> str:
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"{start}(", *(f"    {each}," for each in arguments), ")"])
